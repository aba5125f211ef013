"""A stand-alone NumPy module."""

from __future__ import annotations

import keyword
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import ClassVar

from modelc.ir.graph import Kind, Node
from modelc.ir.ops import OPS
from modelc.ir.program import Array, Function, Program, Variable
from modelc.targets.description import Description
from modelc.targets.printer import AND, ATOM, CHOICE, NOT, OR, Printer, Text

_LONGEST_LITERAL = 82
_SPECIAL = {
    "erf": "math.erf",
    "erfc": "math.erfc",
    "to_real": "float",
    "to_int": "int",
    "abs": "abs",
    "mod": "np.mod",
}


class PythonPrinter(Printer):
    RESERVED = frozenset([*keyword.kwlist, "np", "math", "range", "abs", "int", "float", "run"])
    OPERATORS: ClassVar[Mapping[str, tuple[str, int]]] = {
        **Printer.OPERATORS,
        "and": ("and", AND),
        "or": ("or", OR),
    }
    END = ""
    GAP = "\n\n\n"

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.globals = {item: f"_{name}" for item, name in self.globals.items()}
        self.taken.maps[0] = dict.fromkeys(self.RESERVED)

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
        for array in function.scratch:
            self.write(f"{self.name_of(array)} = np.empty({array.size})")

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
    def block(self, head: str) -> Iterator[None]:
        self.write(head + ":")
        length = len(self.lines)
        with self.indented():
            yield
            if all(line.lstrip().startswith("#") for line in self.lines[length:]):
                self.write("pass")

    def operation(self, node: Node, operands: Sequence[Text]) -> Text:
        # Python's own floats raise on a division by zero, where NumPy's give an infinity.
        may_be_zero = node.op == "div" and not (node.args[1].op == "const" and node.args[1].value)
        if may_be_zero and not _is_numpy(node):
            return Text(f"np.divide({operands[0].code}, {operands[1].code})")
        return super().operation(node, operands)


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
    return [PythonPrinter(program).render("module.py.jinja", about, literal=literal)]
