"""Minimal exports: the formulas and one step, as a teacher would write them."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from modelc.ir.dynamics import TIME, parameter, state
from modelc.ir.graph import ONE, Node, apply, transform, walk
from modelc.ir.ops import Hazard, hazards_of
from modelc.targets.c import C_RESERVED, c_name, check_stem, indices
from modelc.targets.description import SIGNATURE, Description
from modelc.targets.formulas import Formulas, Line, spelt_out
from modelc.targets.javascript import JavaScriptPrinter
from modelc.targets.names import as_json, identifier, in_comment, unique
from modelc.targets.printer import TEMPLATES
from modelc.targets.python import PythonPrinter, literal, quoted
from modelc.targets.spellings import SPELLINGS
from modelc.targets.wrapping import WIDTH, wrapped

_OWN_NAMES = """
    t y state dt p params out dydt initial rhs step parameters solve lookup lookup_slope erf erfc
    STATES PARAMS Object Number isfinite is_consistent check_constraints correct_positions
    correct_velocities correct_start name overrides i
"""
_PRIVATE = {op: f"_{op}" for op in ("solve", "lookup_slope", "erf", "erfc")}
_CORRECTIONS = {
    "correct_positions": "A Newton step of the positions towards the constraints.",
    "correct_velocities": "The nearest velocities that the constraints allow.",
    "correct_start": "A Newton step in the initial values that were not given.",
}

Weights = Mapping[int, Fraction]


@dataclass(frozen=True)
class Minimal:
    """A model as formulas. Each list is a whole state, or its rates."""

    names: Mapping[Node, str]
    initial: Sequence[Node]
    rates: Sequence[Node]
    stages: Sequence[Weights]  # of the earlier slopes, in each stage
    weights: Weights
    method: str
    # Only with constraints: Newton steps, and whether a start meets them.
    positions_corrected: Sequence[Node] | None
    velocities_corrected: Sequence[Node] | None
    start_corrected: Sequence[Node] | None
    is_consistent: Node | None
    newton_steps: int


class Body(NamedTuple):
    """One function's formulas. States and parameters come as (number, name in the code)."""

    states: Sequence[tuple[int, str]]
    params: Sequence[tuple[int, str]]
    lines: Sequence[Line]
    results: Sequence[str]
    whole: str  # the name of the state's array
    is_timed: bool
    may_warn: bool  # a branch that is not taken can be NaN


def _with_roots(node: Node) -> Node:
    """A reader expects sqrt, and a division for a negative power or a reciprocal."""
    if node.op == "mul" and node.args[1].op == "div" and node.args[1].args[0] is ONE:
        return node.args[0] / node.args[1].args[1]
    if node.op != "pow" or node.args[1].op != "const":
        return node
    base, exponent = node.args[0], node.args[1].value
    if exponent < 0:
        return 1 / _with_roots(base**-exponent)
    is_half = exponent % 1 == 0.5
    return apply("sqrt", base) ** (2 * exponent) if is_half else node


class _Writer:
    """What the templates call."""

    START_STEPS = 30  # of Newton's method, which may start far from the solution

    def __init__(
        self,
        model: Minimal,
        about: Description,
        spelling: str,
        safe: Callable[[str], str],
        reserved: Iterable[str],
    ) -> None:
        self.model, self.about, self.spelling = model, about, SPELLINGS[spelling]
        self._safe, self._reserved = safe, {*reserved, *_OWN_NAMES.split()}
        self.tables: dict[object, str] = {}
        self.ops: set[str] = set()
        self.reads_params = False

    def _prepared(self, roots: Sequence[Node]) -> list[Node]:
        return spelt_out(transform(roots, _with_roots), self.spelling)

    def body(self, roots: Sequence[Node]) -> Body:
        roots, taken = self._prepared(roots), set(self._reserved)
        wishes = dict(
            zip(self._prepared(list(self.model.names)), self.model.names.values(), strict=True)
        )
        wishes = {node: wish for node, wish in wishes.items() if node.args}
        used = set(walk(roots))
        self.ops.update(node.op for node in used)

        def new_name(wish: str) -> str:
            name = self._safe(wish)
            taken.add(
                name := unique(
                    name + "_" * (name in self._reserved or bool(re.fullmatch(r"TABLE\d+", name))),
                    taken,
                )
            )
            return name

        # A coordinate keeps the name y, and the whole state is then called state.
        states = [(i, "y" if n == "y" else new_name(n)) for i, n in enumerate(self.about.states)]
        params = [
            (i, new_name(name)) for i, name in enumerate(self.about.params) if parameter(i) in used
        ]
        known = (
            {TIME: "t"} | {state(i): n for i, n in states} | {parameter(i): n for i, n in params}
        )
        self.reads_params |= bool(params)
        formulas = Formulas(self.spelling, known)
        formulas.tables = self.tables
        lines, results = formulas.for_people(roots, wishes, new_name)
        can_fail = any(node.op == "div" or hazards_of(node) is not Hazard.NONE for node in used)
        return Body(
            [(i, name) for i, name in states if state(i) in used],
            params,
            lines,
            results,
            "state" if "y" in self.about.states else "y",
            TIME in used,
            can_fail and any(node.op == "select" for node in used),
        )

    @staticmethod
    def corrections(*bodies: Body | None) -> list[tuple[str, str, Body]]:
        return [
            (*item, body) for item, body in zip(_CORRECTIONS.items(), bodies, strict=True) if body
        ]

    def unpacked(self, body: Body, blank: str) -> str:
        """The targets that a whole state is assigned to."""
        names = [dict(body.states).get(i, blank) for i in range(len(self.about.states))]
        text = ", ".join(names)
        return (
            f"[{text}]"
            if blank and (len(names) == 1 or len(text) > WIDTH // 2)
            else text.rstrip(", ")
        )

    def each(self, params: Sequence[tuple[int, str]], form: str) -> str:
        keys = list(self.about.params)
        return ", ".join(form.format(quoted(keys[i])) for i, _ in params)

    def destructured(self, params: Sequence[tuple[int, str]]) -> str:
        keys = list(self.about.params)
        return ", ".join(
            name if keys[i] == name else f"{as_json(keys[i])}: {name}" for i, name in params
        )

    @staticmethod
    def as_object(values: Mapping[str, float | None]) -> str:
        def key(name: str) -> str:
            return name if re.fullmatch(r"[A-Za-z]\w*", name, re.A) else f"[{as_json(name)}]"

        return "{ " + ", ".join(f"{key(k)}: {as_json(v)}" for k, v in values.items()) + " }"

    @staticmethod
    def loaded(items: Sequence[tuple[int, str]], array: str) -> str:
        return ", ".join(f"{name} = {array}[{i}]" for i, name in items)

    def numbers(self, values: Iterable[float]) -> str:
        return ", ".join(map(Formulas(self.spelling, {}).number, values))

    def weighted(self, row: Weights, slope: str) -> str:
        """dt / 6 * (k1 + 2 * k2 + ...), where `slope` says how k{} is written."""
        denominator = math.lcm(*(weight.denominator for weight in row.values()))
        terms = [
            f"{w * denominator} * " * (w * denominator != 1) + slope.format(j + 1)
            for j, w in row.items()
        ]
        total = terms[0] if len(terms) == 1 else f"({' + '.join(terms)})"
        return "dt" + f" / {denominator}" * (denominator != 1) + f" * {total}"

    @staticmethod
    def time(row: Weights) -> str:
        c = sum(row.values(), Fraction(0))
        step = (
            f"{c.numerator} * " * (c.numerator != 1)
            + "dt"
            + f" / {c.denominator}" * (c.denominator != 1)
        )
        return f"t + {step}" if c else "t"

    def header(self) -> list[str]:
        about = self.about
        first, *rest = about.equations or [""]
        lines = [f"{about.name}: {first}. Exported by modelc."]
        if rest or not first or len(lines[0]) > WIDTH - 6:
            lines = [f"{about.name}. Exported by modelc.", *[""] * bool(first)]
            for equation in about.equations:
                lines += wrapped(equation, 4)
        if names := ", ".join(map(str, about.events)):
            left_out = f"Events are left out: {names}. A full export handles them."
            lines += ["", *textwrap.wrap(left_out, 92)]
        return [in_comment(line) for line in lines]

    def render(self, template: str, **more: object) -> str:
        model = self.model
        formulas = {
            "initial": model.initial,
            "rhs": model.rates,
            "positions": model.positions_corrected,
            "velocities": model.velocities_corrected,
            "start": model.start_corrected,
            "check": None if model.is_consistent is None else [model.is_consistent],
        }
        bodies = {name: self.body(roots) if roots else None for name, roots in formulas.items()}
        shared = {
            "w": self,
            "about": self.about,
            "model": model,
            "wrapped": _wrapped,
            "json": as_json,
        }
        return TEMPLATES.get_template(template).render(shared | bodies | more)


def _wrapped(line: str, indent: int = 4, brackets: bool = False, least_depth: int = 0) -> str:
    """A statement. With `brackets`, its two sides get those that Python needs to break a line."""
    name, _, value = line.partition(" = ")
    if brackets and len(line) + indent > WIDTH and not value.startswith("_solve("):
        line = f"({name}) = ({value})" if "," in name else f"{name} = ({value})"
    return "\n".join(wrapped(line, indent, least_depth))


def minimal_python(model: Minimal, about: Description) -> list[str]:
    writer = _Writer(
        model, about, "numpy", partial(identifier, ascii_only=False), PythonPrinter.RESERVED
    )
    writer.spelling = replace(writer.spelling, functions={**writer.spelling.functions, **_PRIVATE})
    return [
        writer.render("minimal.py.jinja", literal=literal, wrapped=partial(_wrapped, least_depth=1))
    ]


def minimal_javascript(model: Minimal, about: Description) -> list[str]:
    writer = _Writer(
        model,
        about,
        "javascript",
        partial(identifier, ascii_only=False),
        JavaScriptPrinter.RESERVED,
    )
    return [writer.render("minimal.js.jinja")]


def minimal_c(model: Minimal, about: Description) -> list[str]:
    check_stem(about.stem)
    prefix, is_single = identifier(about.stem), about.single_precision
    writer = _Writer(
        model, about, "c float" if is_single else "c", partial(c_name, prefix=prefix), C_RESERVED
    )
    named = replace(about, outputs=(), points={}, events=())
    sizes = [
        f"{prefix.upper()}_NSTATES = {len(about.states)}",
        f"{prefix.upper()}_NPARAMS = {len(about.params)}",
    ]
    enums = [
        _wrapped(f"enum {{ {', '.join(members)} }};", 0)
        for members in (sizes, *indices(named, prefix.upper()))
    ]
    values = {"p": prefix, "P": prefix.upper(), "real": "float" if is_single else "double"}
    values |= {"indices": "\n".join(enums), "title": in_comment(f"Model {about.name}, {SIGNATURE}")}
    return [writer.render(f"minimal.{suffix}.jinja", **values) for suffix in "ch"]
