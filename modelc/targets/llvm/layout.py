"""Where things lie in memory, and the definitions that a module's functions share."""

from __future__ import annotations

from modelc.ir.ops import OPS
from modelc.ir.program import Array, Function, Program, Record, Variable
from modelc.targets.llvm import maths
from modelc.targets.llvm.host import Host

_CACHE_LINE = 8  # in doubles; a long array starts on one, so that no vector straddles two


def record_slots(record: Record) -> tuple[dict[str, slice], int]:
    """Each field's slots, and their number. A slot holds eight bytes for each lane."""
    slots, end = {}, 0
    for name, place in record.fields.items():
        size = place.size if isinstance(place, Array) else 1
        end += -end % _CACHE_LINE if size > 2 * _CACHE_LINE else 0
        slots[name] = slice(end, end + size)
        end = slots[name].stop
    return slots, end


class Module:
    def __init__(self, program: Program, lanes: int, host: Host) -> None:
        self.lanes, self.host = lanes, host
        self.entries = set(program.entries.values())
        slots, _ = record_slots(program.record)
        self.slots: dict[Variable | Array, int] = {
            p: slots[name].start for name, p in program.record.fields.items()
        }
        self.names: dict[Function | Array, str] = {
            f: f"@{f.name}.f{i}" for i, f in enumerate(program.functions)
        }
        self.names |= {array: f"@table.{i}" for i, array in enumerate(program.tables)}
        self.workspace_size = 0  # in doubles: scratch that is too large for the stack
        self.definitions: dict[str, str] = {}
        self.sizes: dict[Function, int] = {}
        for function in program.functions:
            inlined = sum(self.sizes[call.function] for call in function.calls if call.hot)
            self.sizes[function] = len(function.nodes) + inlined

    def reserve(self, doubles: int) -> int:
        start = self.workspace_size
        self.workspace_size += doubles + -doubles % _CACHE_LINE
        return start

    def intrinsic(self, name: str, result: str, *parameters: str) -> str:
        self.definitions.setdefault(name, f"declare {result} @llvm.{name}({', '.join(parameters)})")
        return f"@llvm.{name}"

    def libm(self, name: str, width: int) -> str:
        arity = OPS[name].arity
        self.definitions.setdefault(name, maths.libm_declaration(name, arity))
        if width == 1:
            return f"@{maths.LIBM_PREFIX}{name}"
        if f"{name}.{width}" not in self.definitions:
            self.definitions[f"{name}.{width}"] = maths.lane_by_lane(name, arity, width)
        return f"@{name}.{width}"

    def any_lane(self, width: int) -> str:
        return self.intrinsic(f"vector.reduce.or.v{width}i1", "i1", maths.vector("i1", width))

    def inverse_root(self) -> str:
        v = maths.vector("double", maths.ESTIMATE_WIDTH)
        self.definitions["inverse_root"] = maths.inverse_root()
        self.intrinsic(f"fma.v{maths.ESTIMATE_WIDTH}f64", v, v, v, v)
        self.intrinsic("x86.avx512.rsqrt14.pd.512", v, v, v, "i8")
        return "@inverse_root"

    def sincos(self, width: int) -> str:
        if f"sincos.{width}" not in self.definitions:
            v = maths.vector("double", width)
            self.definitions[f"sincos.{width}"] = maths.sincos(width)
            self.intrinsic(f"fma.v{width}f64", v, v, v, v)
            self.intrinsic(f"fabs.v{width}f64", v, v)
            self.any_lane(width)
            self.libm("sin", width)
            self.libm("cos", width)
        return f"@sincos.{width}"
