"""C99 with its header, and the same as CUDA."""

from __future__ import annotations

import math
import re
import textwrap
import warnings
from collections.abc import Iterable, Sequence

import numpy as np

from modelc.errors import ModelError
from modelc.ir.graph import Kind, Node
from modelc.ir.ops import OPS
from modelc.ir.program import Array, Function, Program, Variable
from modelc.targets.description import Description
from modelc.targets.names import identifier, in_comment, unique
from modelc.targets.printer import ATOM, UNARY, Printer, Text
from modelc.targets.wrapping import wrapped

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
_MEMBERS = """initial rhs step advance outputs points jacobian step_jacobian default_params
    mass_matrix inverse_dynamics"""
# Those of standard C, and those that they include on common systems.
_SYSTEM_HEADERS = """
    assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign
    stdarg stdatomic stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string tgmath
    threads time uchar wchar wctype alloca endian features malloc memory pthread sched strings
    unistd
"""
# By name, since a double has only single precision on some small processors, such as AVR's.
DOUBLE_LIMITS = [Variable(name, Kind.REAL, stable=True) for name in ("DBL_EPSILON", "DBL_MIN")]
_USUAL_STACK = 2**20  # bytes, of a thread on Windows
_CUDA_LOCAL_MEMORY = 2**19  # the most for one thread
_LIBRARY_STACK = 4096  # for the C library's functions, and a dynamic linker that binds them
_LARGEST_INLINED_FUNCTION = 150  # in nodes
_MACRO_LIKE = re.compile(r"[A-Z][A-Z_][A-Z0-9_]+|M_.*|B\d{2,}")


C_RESERVED = frozenset([*_KEYWORDS.split(), *_LIBM])


def c_name(wish: str, prefix: str) -> str:
    """Any header may define a macro in capitals, and the public names start with the prefix."""
    name = identifier(wish)
    is_public = name in (f"{prefix}_{member}" for member in _MEMBERS.split())
    return f"the_{name}" if _MACRO_LIKE.fullmatch(name) or is_public else name


class CPrinter(Printer):
    RESERVED = C_RESERVED
    ASCII_ONLY = DEFINES_FIRST = True
    MEMBER = "->"

    def __init__(self, program: Program, about: Description, *, cuda: bool) -> None:
        self.cuda = cuda
        self.real_type, self.suffix = ("float", "f") if about.single_precision else ("double", "")
        self.types = {Kind.REAL: self.real_type, Kind.INT: "long long", Kind.BOOL: "int"}
        self.prefix = identifier(about.stem)
        self.hot = {call.function for f in program.functions for call in f.calls if call.hot}
        super().__init__(program, about)
        self.taken.update(dict.fromkeys(map(self.status, self.statuses)))
        self.known.update({limit: Text(limit.name) for limit in DOUBLE_LIMITS})

    def new_name(self, wish: str) -> str:
        return super().new_name(c_name(wish, self.prefix))

    def number(self, value: float) -> str:
        if self.suffix:
            with np.errstate(all="ignore"):
                single = np.float32(value)
            value = float(str(single))
        if not math.isfinite(value):
            return "NAN" if math.isnan(value) else "INFINITY"
        return repr(value) + self.suffix

    def status(self, code: int) -> str:
        """Not the header's enum itself, which C++ would not mix with an integer."""
        return f"status_{super().status(code).lower()}"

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
        result = "void" if function.result is None else "int"
        if function.result is not None and function.result.kind is Kind.REAL:
            result = self.real_type
        if function.summary:
            self.comment(function.summary)
        is_hot = function in self.hot and len(function.nodes) <= _LARGEST_INLINED_FUNCTION
        qualifier = "__host__ __device__" if self.cuda else "HOT" if is_hot else "inline"
        record = ["Run *run"] * function.uses_record
        self.write(f"static {qualifier} {result} {name}({', '.join(record + typed)}) {{")
        self.depth = 1
        for table in self.program.tables if self.cuda else ():
            if table in function.read:
                self.write(self.table(self.globals[table], table.values or ()))
        # Away from a plain step, compilers cannot always see that an array is written before it
        # is read, and would warn.
        is_hot_path = function in self.hot or any(call.hot for call in function.calls)
        is_step = is_hot_path and not function.uses_record
        arrays = [
            f"{self.name_of(a)}[{max(a.size, 1)}]{' = {0}' * (a.size <= 64 and not is_step)}"
            for a in function.scratch
        ]
        for line in textwrap.wrap(", ".join(array.replace(" ", "~") for array in arrays), 84):
            self.write(f"{self.real_type} {line.rstrip(',').replace('~', ' ')};")
        touched = set(function.touched)
        unused = [f"(void){self.name_of(p)};" for p in function.params if p not in touched]
        if unused:
            self.write(" ".join(unused))

    def loop_head(self, counter: str, start: str, stop: str) -> str:
        return f"for (int {counter} = {start}; {counter} < {stop}; {counter}++)"

    def fields(self) -> list[str]:
        """Those of one type share a declaration."""
        by_type: dict[str, list[str]] = {name: [] for name in self.types.values()}
        for x in self.program.record.fields.values():
            if isinstance(x, Array):
                by_type[self.real_type].append(f"{x.name}[{max(x.size, 1)}]")
            else:
                by_type[self.types[x.kind]].append(x.name)
        lines = (f"{kind} {', '.join(names)};" for kind, names in by_type.items() if names)
        return [part for line in lines for part in wrapped(line, 4)]


def _stack_bytes(program: Program, word: int, per_node: int) -> int:
    """The most that a call needs, even if all that it calls is inlined into one frame."""
    frames: dict[Function, int] = {}
    for f in program.functions:
        own = word * sum(array.size for array in f.scratch) + per_node * len([*f.nodes, *f.params])
        inlined = [call.function for call in f.calls if call.hot]
        frames[f] = own + sum(
            frames[g] for g in inlined if len(g.nodes) <= _LARGEST_INLINED_FUNCTION
        )

    def need(*entries: Function) -> int:
        return sum(frames[f] for f in Program({e.name: e for e in entries}).functions)

    fields = program.record.fields.values()
    record = sum(word * place.size if isinstance(place, Array) else 8 for place in fields)
    advance = record + need(program.entries["start"], program.entries["proceed"])
    return max(advance, *map(need, program.entries.values()))


def _size(count: int) -> str:
    return f"{count / 2**20:.1f} MiB" if count > 2**20 else f"{count / 2**10:.1f} KiB"


def indices(about: Description, prefix: str) -> list[list[str]]:
    """The members of each enum that numbers the model's names."""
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
            lines.append(
                f"{constant} = {number}" + ("" if is_plain else f" /* {in_comment(str(name))} */")
            )
        enums += [lines] * bool(lines)
    return enums


def _render(program: Program, about: Description, *templates: str, cuda: bool) -> list[str]:
    printer = CPrinter(program, about, cuda=cuda)
    prefix, word = printer.prefix.upper(), 4 if about.single_precision else 8
    # The arrays are certain. Without optimisation, a compiler may also give each value a slot.
    arrays, stack = _stack_bytes(program, word, 0), _stack_bytes(program, word, 8) + _LIBRARY_STACK
    if arrays > (_CUDA_LOCAL_MEMORY if cuda else _USUAL_STACK):
        limit = "the 512 KiB of local memory of a GPU's thread" if cuda else "many threads have"
        warnings.warn(
            f"This export needs about {_size(arrays)} of stack, more than {limit}. Use an explicit "
            f"method or fewer states{'' if cuda else ', or call it on a larger stack'}.",
            stacklevel=4,
        )
    values = {"p": printer.prefix, "P": prefix, "real": printer.real_type, "cuda": cuda}
    values |= {"public": "__host__ __device__ " * cuda, "indices": indices(about, prefix)}
    values |= {
        "stack": stack,
        "stack_text": f"{_size(arrays)} of arrays, at most {_size(stack)} in all",
    }
    return [printer.render(template, **values) for template in templates]


def check_stem(stem: str) -> None:
    if re.search(r"[\"'\\\x00-\x1f]|\?\?", stem):
        raise ModelError(f"C cannot include a header named {stem!r}. Choose a plainer name.")
    if stem.lower() in _SYSTEM_HEADERS.split():
        warnings.warn(
            f"{stem}.h shadows the standard header <{stem.lower()}.h> wherever its "
            "folder is on the include path. Choose another file name.",
            stacklevel=4,
        )


def c_files(program: Program, about: Description) -> list[str]:
    check_stem(about.stem)
    return _render(program, about, "source.c.jinja", "header.h.jinja", cuda=False)


def cuda_file(program: Program, about: Description) -> list[str]:
    return _render(program, about, "kernel.cu.jinja", cuda=True)
