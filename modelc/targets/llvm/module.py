"""A program as the text of an LLVM module."""

from __future__ import annotations

from modelc.ir.graph import Kind
from modelc.ir.program import Array, Function, Program
from modelc.targets.llvm.functions import FunctionWriter, result_type
from modelc.targets.llvm.host import Host
from modelc.targets.llvm.layout import Module
from modelc.targets.llvm.maths import literal, vector
from modelc.targets.llvm.values import SCALARS

ENTRY_PREFIX = "entry_"


def module_text(program: Program, lanes: int, host: Host) -> tuple[str, int]:
    """The text, and how many doubles of workspace a call needs."""
    module = Module(program, lanes, host)
    parts = [FunctionWriter(module, function).write() for function in program.functions]
    parts += [_entry(module, name, function) for name, function in program.entries.items()]
    for array in program.tables:
        scalar, spell = ("i32", int) if array.holds_indices else ("double", literal)
        numbers = ", ".join(f"{scalar} {spell(value)}" for value in array.values or ())
        parts.append(
            f"{module.names[array]} = private constant [{array.size} x {scalar}] [{numbers}]"
        )
    bits = 64 * host.vector_width
    attributes = f'nounwind "prefer-vector-width"="{bits}" "min-legal-vector-width"="{bits}"'
    # A large frame must touch each page of the stack. On Windows LLVM sees to that unasked, and
    # would take this value for the name of a function to call.
    attributes += ' "probe-stack"="inline-asm"' * ("windows" not in host.triple)
    # Otherwise a vector that is put on the stack may straddle two cache lines.
    attributes += ' "stackrealign"'
    # The scheduling models of recent processors take LLVM long, and gain nothing out of order.
    attributes += ' "tune-cpu"="generic"'
    parts += [*module.definitions.values(), f"attributes #0 = {{ {attributes} }}"]
    return "\n".join(parts), module.workspace_size


def _entry(module: Module, name: str, function: Function) -> str:
    """Calls a function for each of many items, as a NumPy ufunc does.

    Its one argument is a block of integers: the count, the workspace, and then an address and a
    stride for the record, for each argument, and for the result.
    """
    lanes = module.lanes
    everyone = [f"<{lanes} x i1> splat (i1 true)"] * (lanes > 1)
    setup, body = [], []
    for word in range(2 * len(function.params) + 6):
        setup.append(f"%at{word} = getelementptr i64, ptr %block, i64 {word}")
        is_address = word == 1 or (word > 0 and word % 2 == 0)
        setup.append(f"%word{word} = load {'ptr' if is_address else 'i64'}, ptr %at{word}")
    for i in range(len(function.params) + 2):
        body.append(f"%offset{i} = mul i64 %item, %word{2 * i + 3}")
        body.append(f"%address{i} = getelementptr i8, ptr %word{2 * i + 2}, i64 %offset{i}")
    args = ["ptr %address0", "ptr %word1", *everyone]
    for i, param in enumerate(function.params, 1):
        if isinstance(param, Array):
            args += [f"ptr %address{i}", *(everyone if param.writable else [])]
        else:
            kind = vector(SCALARS[param.kind], lanes)
            body.append(f"%value{i} = load {kind}, ptr %address{i}, align 8")
            args.append(f"{kind} %value{i}")
    result = result_type(function, lanes)
    call = f"call {result} {module.names[function]}({', '.join(args)}) noinline"
    if function.result is None:
        body.append(call)
    else:
        wide = vector("i64", lanes)
        widening = "zext" if function.result.kind is Kind.BOOL else "bitcast"
        body += [f"%result = {call}", f"%wide = {widening} {result} %result to {wide}"]
        body.append(f"store {wide} %wide, ptr %address{len(function.params) + 1}, align 8")
    return "\n".join(
        [
            f"define void @{ENTRY_PREFIX}{name}(ptr %block) #0 {{",
            "start:",
            *setup,
            "br label %test",
            "test:",
            "%item = phi i64 [0, %start], [%next, %call]",
            "%more = icmp slt i64 %item, %word0",
            "br i1 %more, label %call, label %done",
            "call:",
            *body,
            "%next = add i64 %item, 1",
            "br label %test",
            "done:",
            "ret void",
            "}",
        ]
    )
