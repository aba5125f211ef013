"""A dependency-free ES module."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar

from modelc.ir.graph import Kind, Node
from modelc.ir.ops import OPS
from modelc.ir.program import Array, Function, Program
from modelc.targets.description import Description, fill
from modelc.targets.names import as_json, identifier
from modelc.targets.printer import COMPARISON, PRODUCT, Printer, Text

_KEYWORDS = """
    arguments await break case catch class const continue debugger default delete do else enum eval
    export extends false finally for function if implements import in instanceof interface let new
    null package private protected public return static super switch this throw true try typeof
    undefined var void while with yield Infinity NaN Math Float64Array
    run erf erfc pow initial rhs outputs points energy jacobian advance simulate
"""


class JavaScriptPrinter(Printer):
    RESERVED = frozenset(_KEYWORDS.split())
    OPERATORS: ClassVar[Mapping[str, tuple[str, int]]] = {
        **Printer.OPERATORS,
        "eq": ("===", COMPARISON),
        "ne": ("!==", COMPARISON),
        "fmod": ("%", PRODUCT),
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        # Scratch arrays live at the top level, so that a step allocates nothing.
        self.scratch = {
            (function, array): self.new_name(f"{self.globals[function]}_{array.name}")
            for function in program.functions
            for array in function.scratch
        }

    def number(self, value: float) -> str:
        return (
            repr(value).removesuffix(".0")
            if math.isfinite(value)
            else "NaN"
            if math.isnan(value)
            else "Infinity"
        )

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
        for array in function.scratch:
            self.write(f"const {self.scratch[function, array]} = new Float64Array({array.size});")
        if function.summary:
            self.comment(function.summary)
        self.write(
            f"function {name}({', '.join(['run'] * function.uses_record + list(params))}) {{"
        )
        self.depth = 1
        for array in function.scratch:
            self.write(f"const {self.name_of(array)} = {self.scratch[function, array]};")

    def loop_head(self, counter: str, start: str, stop: str) -> str:
        return f"for (let {counter} = {start}; {counter} < {stop}; {counter}++)"


def javascript_module(program: Program, about: Description) -> str:
    printer = JavaScriptPrinter(program)
    tables = [
        f"const {printer.globals[table]} = new Float64Array([\n{printer.rows(table)}\n]);\n\n"
        for table in program.tables
    ]
    fields = [
        f"{name}: "
        + (
            f"new Float64Array({place.size})"
            if isinstance(place, Array)
            else "false"
            if place.kind is Kind.BOOL
            else "0"
        )
        for name, place in program.record.fields.items()
    ]
    return fill(
        "javascript.in",
        {
            **printer.entry_names(),
            "header": "\n".join(f" * {line}".rstrip() for line in about.header(printer.cost())),
            "module": identifier(about.stem),
            "states": as_json(list(about.states)),
            "params": as_json(list(about.params.items())),
            "output_names": as_json(list(about.outputs)),
            "point_sizes": as_json(list(about.points.items())),
            "events": as_json(list(about.events)),
            "failures": "\n".join(
                f"    [{code}, {as_json(meaning)}],"
                for code, (_, meaning) in about.failures.items()
            ),
            "code": "".join(tables) + printer.functions(),
            "fields": ",\n    ".join(fields),
            "has_points": bool(about.points),
            "has_energy": "energy" in program.entries,
            "has_jacobians": "jacobian" in program.entries,
            "has_pow": "pow" in printer.ops,
            "has_erf": "erf" in printer.ops or "erfc" in printer.ops,
            "is_adaptive": about.is_adaptive,
            "max_steps": about.max_steps,
            "n_points": sum(about.points.values()),
        },
    )
