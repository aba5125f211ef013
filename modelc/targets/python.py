"""A stand-alone NumPy module."""

from __future__ import annotations

import keyword
import math
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import ClassVar

from modelc.ir.graph import Kind, Node, dependents, walk
from modelc.ir.ops import OPS
from modelc.ir.passes.batching import Batching, is_shared
from modelc.ir.program import Array, Assign, For, Function, Program, Variable
from modelc.targets.description import Description
from modelc.targets.printer import AND, ATOM, CHOICE, NAMES_IN_A_LINE, NOT, OR, Printer, Text

_LONGEST_LITERAL = 82
_SPECIAL = {
    "erf": "math.erf",
    "erfc": "math.erfc",
    "to_real": "float",
    "to_int": "int",
    "abs": "abs",
    "mod": "np.mod",
}
_FOR_ARRAYS = {
    "select": "_where",
    "not": "np.logical_not",
    "to_real": "np.float64",
    "to_int": "np.int64",
    **{name: f"np.vectorize(math.{name}, otypes=[float])" for name in ("erf", "erfc")},
}
_OF_MANY_STATES = ("rhs", "step", "outputs", "points")
_ELEMENTWISE = ("add", "sub", "mul", "neg")


class PythonPrinter(Printer):
    RESERVED = frozenset([*keyword.kwlist, "np", "math", "range", "abs", "int", "float", "run"])
    OPERATORS: ClassVar[Mapping[str, tuple[str, int]]] = {
        **Printer.OPERATORS,
        "and": ("and", AND),
        "or": ("or", OR),
    }
    END = ""
    GAP = "\n\n\n"

    def __init__(self, program: Program, about: Description) -> None:
        super().__init__(program, about)
        self.globals = {item: f"_{name}" for item, name in self.globals.items()}
        self.taken.maps[0] = dict.fromkeys([*self.RESERVED, *about.statuses.values()])
        self._batching = Batching()
        entries = program.entries.items()
        # The entry points that take all states at once, along the first axis of their arrays.
        self.at_once = {
            name for name, f in entries if name in _OF_MANY_STATES and self._batching.add(f)
        }
        for helper in self.helpers.values():
            self._batching.add(helper)
        self.selects_in_arrays = False

    @property
    def _wide(self) -> Container[Node]:
        return self._batching.wide.get(self.function, ())

    def number(self, value: float) -> str:
        return repr(value) if math.isfinite(value) else f"math.{value}"

    def literal(self, value: bool) -> str:
        return str(value)

    def builtin(self, op: str) -> str | None:
        name = getattr(OPS[op].numpy, "__name__", "")
        return _SPECIAL.get(op) or (f"np.{name}" if name.isidentifier() else None)

    def declaration(self, name: str, kind: Kind, is_constant: bool) -> str:
        return name

    def begin_function(self, function: Function, name: str, params: Sequence[str]) -> None:
        self.write(f"def {name}({', '.join(['run'] * function.uses_record + list(params))}):")
        self.depth = 1
        if function.summary:
            self.write(f'"""{function.summary}"""')
        like = [p for p in function.params if isinstance(p, Array) and not is_shared(p)]
        batch = (
            f", *{self.name_of(like[0])}.shape[1:]"
            if like and function in self._batching.wide
            else ""
        )
        for size, arrays in groupby(function.scratch, lambda array: array.size):
            names = [self.name_of(array) for array in arrays]
            shape = f"{len(names)}, " * (len(names) > 1) + f"{size}{batch}"
            self.write(
                f"{', '.join(names)} = np.empty({shape if shape.isdigit() else f'({shape})'})"
            )

    def declarations(self, names: Sequence[str], values: Sequence[str]) -> None:
        for first in range(0, len(names), NAMES_IN_A_LINE):
            part = slice(first, first + NAMES_IN_A_LINE)
            self.write(self.stores(names[part], values[part]))

    def stores(self, places: Sequence[str], values: Sequence[str]) -> str:
        return f"{', '.join(places)} = {', '.join(values)}"

    def kept(self, value: Node, text: Text) -> Text:
        """An element of a batch is a view, which would change with its array."""
        is_view = value in self._wide and not value.stable and value.op in ("load", "select")
        return Text(f"np.copy({text.code})[()]") if is_view and value.kind is Kind.REAL else text

    def loop(self, s: For) -> None:
        """One assignment to whole arrays stands for a loop over their elements."""
        store = s.body[0]
        if len(s.body) == 1 and isinstance(store, Assign) and len(store.targets) == 1:
            nodes = walk([*store.targets, *store.values])
            own = dependents(nodes, lambda node: node is s.counter) - {s.counter}
            loads = [node for node in own if node.op == "load"]
            is_whole = s.start.value == 0 and all(
                x.args[0] is s.counter and x.value.size == s.stop.value and not is_shared(x.value)
                for x in loads
            )
            is_arithmetic = all(
                x.op in _ELEMENTWISE and s.counter not in x.args for x in own.difference(loads)
            )
            if s.parallel and store.targets[0] in loads and is_whole and is_arithmetic:
                with self.scope():
                    self.known.update({x: Text(self.name_of(x.value)) for x in loads})
                    (value,) = self.texts(store.values)
                    self.write(f"{self.name_of(store.targets[0].value)}[:] = {value.code}")
                return
        super().loop(s)

    def blank(self, place: Variable | Array) -> str:
        if isinstance(place, Array):
            return f"np.zeros({place.size})"
        return {Kind.REAL: "0.0", Kind.INT: "0", Kind.BOOL: "False"}[place.kind]

    def end_function(self) -> None:
        pass

    def loop_head(self, counter: str, start: str, stop: str) -> str:
        return f"for {counter} in range({stop if start == '0' else f'{start}, {stop}'})"

    def choice(self, condition: Text, then: Text, otherwise: Text) -> Text:
        return Text(
            f"{then.within(OR)} if {condition.within(OR)} else {otherwise.within(OR)}", CHOICE
        )

    def negation(self, operand: Text) -> Text:
        return Text(f"not {operand.within(ATOM)}", NOT)

    def head(self, keyword: str, condition: str) -> str:
        return f"{keyword} {condition}"

    def comment(self, text: str) -> None:
        self.write(f"# {text}")

    @contextmanager
    def block(self, head: str, *, may_join: bool = False) -> Iterator[None]:
        self.write(head + ":")
        length = len(self.lines)
        with self.indented():
            yield
            if all(line.lstrip().startswith("#") for line in self.lines[length:]):
                self.write("pass")

    def operation(self, node: Node, operands: Sequence[Text]) -> Text:
        if node in self._wide and (text := self._on_arrays(node, operands)):
            return text
        # Python's own floats raise on a division by zero, where NumPy's give an infinity.
        may_be_zero = node.op == "div" and not (node.args[1].op == "const" and node.args[1].value)
        if may_be_zero and not _is_numpy(node):
            return Text(f"np.divide({operands[0].code}, {operands[1].code})")
        return super().operation(node, operands)

    def _on_arrays(self, node: Node, operands: Sequence[Text]) -> Text | None:
        """Where Python's own form takes only single values."""
        if node.op in ("and", "or"):
            return Text(
                f" {'&' if node.op == 'and' else '|'} ".join(x.within(ATOM) for x in operands), NOT
            )
        if node.op not in _FOR_ARRAYS or (node.op == "select" and node.args[0] not in self._wide):
            return None
        self.selects_in_arrays |= node.op == "select"
        return Text(f"{_FOR_ARRAYS[node.op]}({', '.join(x.code for x in operands)})")


def _is_numpy(node: Node, depth: int = 6) -> bool:
    if node.op in ("add", "sub", "mul", "div", "neg"):
        return depth > 0 and any(_is_numpy(arg, depth - 1) for arg in node.args)
    return node.op == "load" or (node.op in OPS and OPS[node.op].libm and node.op not in _SPECIAL)


def quoted(value: object) -> str:
    text = repr(value)
    return f'"{text[1:-1]}"' if text[0] == "'" and '"' not in text else text


def literal(value: Mapping[object, object] | Sequence[object]) -> str:
    """A dict or a tuple, with a line for each item if it is long."""
    if isinstance(value, Mapping):
        items = [f"{quoted(k)}: {quoted(v)}" for k, v in value.items()]
        line = "{" + ", ".join(items) + "}"
    else:
        items = [quoted(item) for item in value]
        line = "(" + ", ".join(items) + "," * (len(items) == 1) + ")"
    lines = "".join(f"    {item},\n" for item in items)
    return line if len(line) <= _LONGEST_LITERAL else f"{line[0]}\n{lines}{line[-1]}"


def python_module(program: Program, about: Description) -> list[str]:
    return [PythonPrinter(program, about).render("module.py.jinja", literal=literal, quoted=quoted)]
