"""A dependency-free ES module."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

from modelc.ir.graph import Kind, Node
from modelc.ir.ops import OPS
from modelc.ir.program import Array, Function, Program, Variable
from modelc.targets.description import Description
from modelc.targets.names import as_json
from modelc.targets.printer import COMPARISON, PRODUCT, Printer, Text
from modelc.targets.wrapping import wrapped

_KEYWORDS = """
    arguments await break case catch class const continue debugger default delete do else enum eval
    export extends false finally for function if implements import in instanceof interface let new
    null package private protected public return static super switch this throw true try typeof
    undefined var void while with yield Infinity NaN Math Float64Array
    run erf erfc pow initial rhs outputs points energy jacobian advance simulate step
    step_jacobian mass_matrix inverse_dynamics zeros begin check pose runs load parameters rows
"""


class JavaScriptPrinter(Printer):
    RESERVED = frozenset(_KEYWORDS.split())
    OPERATORS: ClassVar[Mapping[str, tuple[str, int]]] = {
        **Printer.OPERATORS,
        "eq": ("===", COMPARISON),
        "ne": ("!==", COMPARISON),
        "fmod": ("%", PRODUCT),
    }

    def __init__(self, program: Program, about: Description) -> None:
        super().__init__(program, about)
        # Scratch arrays live at the top level, so that a step allocates nothing.
        self.scratch = {
            f: self.new_name(f"{self.globals[f]}_arrays") for f in program.functions if f.scratch
        }

    def number(self, value: float) -> str:
        return {"nan": "NaN", "inf": "Infinity"}.get(repr(value), repr(value).removesuffix(".0"))

    def builtin(self, op: str) -> str | None:
        if op in ("erf", "erfc", "pow"):
            return op
        return f"Math.{op}" if OPS[op].libm or op in ("abs", "sign", "min", "max") else None

    def operation(self, node: Node, operands: Sequence[Text]) -> Text:
        return (
            operands[0] if node.op in ("to_real", "to_int") else super().operation(node, operands)
        )

    def declaration(self, name: str, kind: Kind, is_constant: bool) -> str:
        return f"{'const' if is_constant else 'let'} {name}"

    def begin_function(self, function: Function, name: str, params: Sequence[str]) -> None:
        names = [self.name_of(array) for array in function.scratch]
        if names:
            made = ", ".join(
                f"{n}: zeros({a.size})" for n, a in zip(names, function.scratch, strict=True)
            )
            self.lines += wrapped(f"const {self.scratch[function]} = {{ {made} }};", 0)
        if function.summary:
            self.comment(function.summary)
        self.write(
            f"function {name}({', '.join(['run'] * function.uses_record + list(params))}) {{"
        )
        self.depth = 1
        if names:
            self.lines += wrapped(f"const {{ {', '.join(names)} }} = {self.scratch[function]};", 4)

    def loop_head(self, counter: str, start: str, stop: str) -> str:
        return f"for (let {counter} = {start}; {counter} < {stop}; {counter}++)"

    def blank(self, place: Variable | Array) -> str:
        if isinstance(place, Array):
            return f"zeros({place.size})"
        return "false" if place.kind is Kind.BOOL else "0"


def javascript_module(program: Program, about: Description) -> list[str]:
    return [JavaScriptPrinter(program, about).render("module.js.jinja", json=as_json)]
