"""Python functions for a model's rates and for a whole step. No user's name enters the code."""

from __future__ import annotations

import struct
from collections.abc import Callable, Container, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from modelc.ir.dynamics import TIME, group_of, parameter, state, varies
from modelc.ir.graph import ONE, Kind, Node, dependents, substitute, symbol, total, transform, walk
from modelc.ir.ops import OPS, expand_power, is_whole_power
from modelc.mechanics.options import PLAIN_NUMBERS
from modelc.methods.tableaus import Row, Tableau
from modelc.targets.formulas import Formulas, spelt_out
from modelc.targets.spellings import SPELLINGS
from modelc.unrolled.libraries import FOR_FLOATS

STEP = symbol("step")
NEWTON_STEPS = 4  # of a projection: each squares a step's drift

# What Python's floats raise where NumPy's give NaN or infinity, and what a wrong argument raises.
_NEEDS_NUMPY = (ArithmeticError, ValueError, TypeError, struct.error)
_FOR_ONE_STATE = """
def {name}(self, t, y, {dt}params=None):
    try:
        if type(t) is not float or type({step}) is not float:
            t, {step} = plain([t, {step}])
        {states} = y.tolist() if type(y) is ndarray and y.ndim == 1 else plain(y)
        {constants} = DEFAULTS if params is None else constants(params)
        {body}
        if t - t == {step} - {step} and not ({is_singular}):
            result = empty({n})
            pack(result, 0, {results})
            return result
    except NEEDS_NUMPY:
        pass
    return general(t, y, {dt}params)
"""


def _plain(values: Any) -> list[float]:
    if type(values) not in (list, tuple) or not PLAIN_NUMBERS.issuperset(map(type, values)):
        raise TypeError
    return [*map(float, values)]


def _at(formula: Sequence[Node], t: Node, y: Sequence[Node]) -> list[Node]:
    return substitute(formula, {TIME: t, **{state(i): x for i, x in enumerate(y)}})


def _moved(
    y: Sequence[Node], row: Row, slopes: Sequence[Sequence[Node]], factors: Sequence[Node]
) -> list[Node]:
    """Slopes of one weight are added first, which saves a multiplication of whole arrays."""
    weights = sorted(row, key=row.__getitem__)
    groups = [(weight, list(stages)) for weight, stages in groupby(weights, row.__getitem__)]
    least = groups[0][0] if groups else 1
    sums = (
        total(
            float(weight / least) * total(slopes[s][i] for s in stages) for weight, stages in groups
        )
        for i in range(len(y))
    )
    return [
        x + float(least) * STEP * factor * slope
        for x, factor, slope in zip(y, factors, sums, strict=True)
    ]


def _constant_and_rest(rate: Node, moving: Container[Node]) -> tuple[Node, Node]:
    if rate.op == "neg":
        constant, rest = _constant_and_rest(rate.args[0], moving)
        return -constant, rest
    is_scaled = rate.op == "mul" and rate.args[0] not in moving
    return (rate.args[0], rate.args[1]) if is_scaled else (ONE, rate)


def whole_step(
    tableau: Tableau, rates: Sequence[Node], positions: Sequence[Node], velocities: Sequence[Node]
) -> list[Node]:
    """Every stage written out, then any corrections onto the constraints."""
    y, slopes = [state(i) for i in range(len(rates))], list[list[Node]]()
    # A rate's constant factor goes with dt, where it costs no pass over an array.
    moving = dependents(rates, varies)
    factors, rests = zip(*(_constant_and_rest(rate, moving) for rate in rates), strict=True)
    for c, row in zip(tableau.c, tableau.a, strict=True):
        slopes.append(_at(rests, TIME + float(c) * STEP, _moved(y, row, slopes, factors)))
    y = _moved(y, tableau.b, slopes, factors)
    for correction in filter(None, [*[positions] * NEWTON_STEPS, velocities]):
        y = _at(correction, TIME + STEP, y)
    return y


def _multiplied_out(node: Node) -> Node:
    """Of half powers only a root, since x·√x has no derivative at 0 by the product rule."""
    is_root = node.op == "pow" and node.args[1].value == 0.5
    return expand_power(node) if is_whole_power(node) or is_root else node


class Code:
    """One list of formulas in one spelling. Work on the parameters alone is split off."""

    def __init__(self, roots: Sequence[Node], spelling: str, n: int, parameters: int) -> None:
        self._spelling, self._n = SPELLINGS[spelling], n
        is_plain = spelling in ("numpy", "math")
        roots = transform(roots, expand_power if is_plain else _multiplied_out)
        self._roots = roots = spelt_out(roots, self._spelling)
        self._parameters = {parameter(i): f"p{i}" for i in range(parameters)}
        self._inputs = {TIME: "t", STEP: "dt", **{state(i): f"y{i}" for i in range(n)}}
        moving = dependents(roots, varies)
        used = [*(arg for node in walk(roots) if node in moving for arg in node.args), *roots]
        fixed = dict.fromkeys(node for node in used if node not in moving and node.op != "const")
        self._constants = {node: f"c{i}" for i, node in enumerate(fixed)}
        self._tables: dict[object, str] = {}

    @property
    def needs_arrays(self) -> bool:
        return any(node.op == "solve" for node in walk(self._roots))

    def _body(
        self, roots: Sequence[Node], known: Mapping[Node, str], in_place: Container[Node] = ()
    ) -> tuple[list[str], list[str]]:
        formulas = Formulas(self._spelling, known)
        formulas.tables = self._tables
        lines, results = formulas.for_speed(roots, in_place)
        return [f"{line.name} = {line.code}" for line in lines], results

    def _defined(self, name: str, source: str, namespace: Mapping[str, Any]) -> Any:
        names = {**namespace, **{label: table for table, label in self._tables.items()}}
        exec(compile(source, f"<modelc {name}>", "exec"), names)
        return names[name]

    def _function(
        self, roots: Sequence[Node], known: Mapping[Node, str], namespace: Mapping[str, Any]
    ) -> Callable[..., list[Any]]:
        lines, results = self._body(roots, known)
        head = f"def formulas({', '.join([*known.values(), 'number=None'])}):"
        source = "\n    ".join([head, *lines, f"return [{', '.join(results)}]"])
        function: Callable[..., list[Any]] = self._defined("formulas", source, namespace)
        return function

    def constants(self, namespace: Mapping[str, Any]) -> Callable[..., list[Any]]:
        """Of the parameters."""
        return self._function(list(self._constants), self._parameters, namespace)

    def values(self, namespace: Mapping[str, Any]) -> Callable[..., list[Any]]:
        """Of t, dt, the states and those constants."""
        return self._function(self._roots, self._inputs | self._constants, namespace)

    def for_a_batch(self, namespace: Mapping[str, Any]) -> Callable[..., list[Any]]:
        """Of t, dt, y, the shape of the batch, and the constants.

        All of its arrays are rows of one. Made one by one, they would take as long to get from the
        system as to compute.
        """
        wide = dependents(self._roots, lambda node: group_of(node) == "state")
        ufuncs = {name for name, op in OPS.items() if isinstance(op.numpy, np.ufunc)}
        in_place = {node for node in wide if node.kind is Kind.REAL and node.op in ufuncs}
        lines, results = self._body(self._roots, self._inputs | self._constants, in_place)
        n, rows = self._n, len({line.partition(" ")[0] for line in lines})
        source = [
            f"def formulas(t, dt, y, shape, {', '.join(self._constants.values())}):",
            f"block = np.empty(({rows + n}, *shape))",
            f"work = [block[i, ...] for i in range({rows + n})]",
            *(f"y{i} = np.positive(y[..., {i}], out=work[{rows + i}])" for i in range(n)),
            *lines,
            f"return [{', '.join(results)}]",
        ]
        function: Callable[..., list[Any]] = self._defined(
            "formulas", "\n    ".join(source), namespace
        )
        return function

    def for_one_state(
        self, name: str, general: Callable[..., Any], numbers: Callable[[Any], Sequence[float]]
    ) -> Callable[..., Any]:
        """`rhs` or `step` as a method, in Python's floats. It leaves the unusual to `general`.

        The last formula says whether the mass matrix is singular.
        """
        of_numbers = self.constants(FOR_FLOATS)
        try:
            defaults = of_numbers(*numbers(None))
        except _NEEDS_NUMPY:
            defaults = None
        lines, (*results, is_singular) = self._body(self._roots, self._inputs | self._constants)
        source = _FOR_ONE_STATE.format(
            name=name,
            dt="dt, " * (name == "step"),
            step="dt" if name == "step" else "t",
            states=f"[{', '.join(f'y{i}' for i in range(self._n))}]",
            constants=f"[{', '.join(self._constants.values())}]",
            body=("\n" + " " * 8).join(lines),
            is_singular=is_singular,
            n=self._n,
            results=", ".join(results),
        )
        own = {"plain": _plain, "NEEDS_NUMPY": _NEEDS_NUMPY, "DEFAULTS": defaults}
        arrays = {
            "ndarray": np.ndarray,
            "empty": np.empty,
            "pack": struct.Struct(f"{self._n}d").pack_into,
        }
        calls = {"general": general, "constants": lambda params: of_numbers(*numbers(params))}
        function: Callable[..., Any] = self._defined(
            name, source, FOR_FLOATS | own | arrays | calls
        )
        function.__doc__ = general.__doc__
        return function
