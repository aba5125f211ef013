"""C99 with its header, and the same as CUDA."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Iterable, Sequence

import numpy as np

from modelc.ir.graph import Kind, Node
from modelc.ir.ops import OPS
from modelc.ir.program import Array, Function, Program, Variable
from modelc.targets.description import Description, fill
from modelc.targets.names import identifier, in_comment, unique
from modelc.targets.printer import ATOM, UNARY, Printer, Text

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires restrict
    return short signed sizeof static static_assert static_cast struct switch template this
    thread_local throw true try typedef typeid typename typeof union unsigned using virtual void
    volatile wchar_t while xor xor_eq
    errno linux unix i386 sun math_errhandling stdin stdout stderr threadIdx blockIdx blockDim
    gridDim warpSize run Run defaults or_defaults checked memset memcpy
"""
_LIBM = [
    name + f for name in (*(name for name, op in OPS.items() if op.libm), "fabs") for f in ("", "f")
]
_LARGEST_INLINED_FUNCTION = 150  # in nodes
_MACRO_LIKE = re.compile(r"[A-Z][A-Z0-9_]{2,}|M_.*")


class CPrinter(Printer):
    RESERVED = frozenset([*_KEYWORDS.split(), *_LIBM])
    ASCII_ONLY = True
    MEMBER = "->"

    def __init__(self, program: Program, about: Description, *, cuda: bool) -> None:
        self.cuda = cuda
        self.real_type, self.suffix = ("float", "f") if about.single_precision else ("double", "")
        self.types = {Kind.REAL: self.real_type, Kind.INT: "long long", Kind.BOOL: "int"}
        self.prefix = identifier(about.stem)
        self.hot = {call.function for f in program.functions for call in f.calls if call.hot}
        super().__init__(program)

    def new_name(self, wish: str) -> str:
        """Any header may define a macro in capitals, and the public names start with the prefix."""
        name = identifier(wish)
        is_public = name.partition(self.prefix + "_")[::2] in [("", member) for member in _MEMBERS]
        return super().new_name(f"the_{name}" if _MACRO_LIKE.fullmatch(name) or is_public else name)

    def number(self, value: float) -> str:
        if self.suffix:
            with np.errstate(all="ignore"):
                single = np.float32(value)
            value = float(str(single))
        if not math.isfinite(value):
            return "NAN" if math.isnan(value) else "INFINITY" if self.suffix else "HUGE_VAL"
        return repr(value) + self.suffix

    def literal(self, value: bool) -> str:
        return str(int(value))

    def builtin(self, op: str) -> str | None:
        return "fabs" + self.suffix if op == "abs" else op + self.suffix if OPS[op].libm else None

    def operation(self, node: Node, operands: Sequence[Text]) -> Text:
        if node.op in ("to_real", "to_int"):
            return Text(f"({self.types[node.kind]}){operands[0].within(ATOM)}", UNARY)
        return super().operation(node, operands)

    def declaration(self, name: str, kind: Kind, is_constant: bool) -> str:
        return f"{'const ' * is_constant}{self.types[kind]} {name}"

    def table(self, name: str, values: Iterable[float]) -> str:
        numbers = [self.real(value) for value in values] or [self.real(0.0)]
        body = textwrap.fill(
            ", ".join(numbers), 96, subsequent_indent="    ", break_on_hyphens=False
        )
        return f"static const {self.real_type} {name}[{len(numbers)}] = {{{body}}};"

    def begin_function(self, function: Function, name: str, params: Sequence[str]) -> None:
        typed = [
            f"{'const ' * (not place.writable)}{self.real_type} *{text}"
            if isinstance(place, Array)
            else f"{self.types[place.kind]} {text}"
            for place, text in zip(function.params, params, strict=True)
        ]
        result = (
            "void"
            if function.result is None
            else "int"
            if function.result.kind is not Kind.REAL
            else self.real_type
        )
        if function.summary:
            self.comment(function.summary)
        is_hot = function in self.hot and len(function.nodes) <= _LARGEST_INLINED_FUNCTION
        qualifiers = (
            "static __host__ __device__"
            if self.cuda
            else "static HOT"
            if is_hot
            else "static inline"
        )
        record = ["Run *run"] * function.uses_record
        self.write(f"{qualifiers} {result} {name}({', '.join(record + typed)}) {{")
        self.depth = 1
        for table in self.program.tables if self.cuda else ():
            if table in function.read:
                self.write(self.table(self.globals[table], table.values or ()))
        # Away from a plain step, compilers cannot always see that an array is written before it
        # is read, and would warn.
        is_step = not function.uses_record and (
            function in self.hot or any(call.hot for call in function.calls)
        )
        arrays = [
            f"{self.name_of(a)}[{max(a.size, 1)}]{' = {0}' * (a.size <= 64 and not is_step)}"
            for a in function.scratch
        ]
        for line in textwrap.wrap(", ".join(array.replace(" ", "~") for array in arrays), 84):
            self.write(f"{self.real_type} {line.rstrip(',').replace('~', ' ')};")
        unused = [
            f"(void){text};"
            for place, text in zip(function.params, params, strict=True)
            if place not in function.touched
        ]
        if unused:
            self.write(" ".join(unused))

    def loop_head(self, counter: str, start: str, stop: str) -> str:
        return f"for (int {counter} = {start}; {counter} < {stop}; {counter}++)"

    def field(self, place: Variable | Array) -> str:
        if isinstance(place, Array):
            return f"{self.real_type} {place.name}[{max(place.size, 1)}];"
        return f"{self.types[place.kind]} {place.name};"


_MEMBERS = (
    "initial",
    "rhs",
    "step",
    "advance",
    "outputs",
    "points",
    "jacobian",
    "step_jacobian",
    "default_params",
)


def _indices(about: Description, prefix: str) -> str:
    taken: set[str] = set()
    groups: dict[str, Iterable[tuple[int, object]]] = {
        "STATE": enumerate(about.states),
        "PARAM": enumerate(about.params),
        "OUTPUT": enumerate(about.outputs),
        "POINT": zip(np.cumsum([0, *about.points.values()]).tolist(), about.points, strict=False),
        "EVENT": enumerate(about.events, 1),
    }
    enums = []
    for group, members in groups.items():
        lines = []
        for number, name in members:
            constant = unique(f"{prefix}_{group}_{identifier(str(name)).upper()}", taken)
            taken.add(constant)
            is_plain = constant == f"{prefix}_{group}_{str(name).upper()}"
            note = "" if is_plain else f"  /* {in_comment(str(name))} */"
            lines.append(f"    {constant} = {number},{note}")
        enums += ["enum {\n" + "\n".join(lines) + "\n};"] * bool(lines)
    return "\n".join(enums)


def _values(program: Program, about: Description, *, cuda: bool) -> dict[str, object]:
    printer = CPrinter(program, about, cuda=cuda)
    prefix = printer.prefix.upper()
    defaults = printer.table(
        "defaults", (math.nan if v is None else v for v in about.params.values())
    )
    tables = [
        printer.table(printer.globals[t], t.values or ()) + "\n\n"
        for t in program.tables
        if not cuda
    ]
    failures = [
        f"    {prefix}_{name} = {code},  // {meaning}"
        for code, (name, meaning) in about.failures.items()
    ]
    return {
        **printer.entry_names(),
        "header": "\n".join(
            f" * {line}".rstrip() for line in about.header(printer.cost())
        ).lstrip(),
        "stem": about.stem,
        "p": printer.prefix,
        "P": prefix,
        "real": printer.real_type,
        "zero": printer.real(0.0),
        "infinity": printer.real(math.inf),
        "public": "__host__ __device__ " * cuda,
        "n_states": len(about.states),
        "n_params": len(about.params),
        "n_outputs": len(about.outputs),
        "n_points": sum(about.points.values()),
        "indices": _indices(about, prefix),
        "failures": "\n".join(failures),
        "defaults": defaults,
        "fields": "\n    ".join(map(printer.field, program.record.fields.values())),
        "code": "".join(tables) + printer.functions(),
        "rtol": printer.real(about.tolerances[0]),
        "atol": printer.real(about.tolerances[1]),
        "max_steps": about.max_steps,
        "has_points": bool(about.points),
        "has_jacobians": "jacobian" in program.entries,
        "is_adaptive": about.is_adaptive,
        "is_c": not cuda,
    }


def c_files(program: Program, about: Description) -> tuple[str, str]:
    """The source and its header."""
    values = _values(program, about, cuda=False)
    intro = fill("c_intro.in", values)
    return intro + fill("c_source.in", values), intro + fill("c_header.in", values)


def cuda_file(program: Program, about: Description) -> str:
    values = _values(program, about, cuda=True)
    return "\n".join(
        fill(part, values) for part in ("c_intro.in", "c_header.in", "c_source.in", "cuda.in")
    )
