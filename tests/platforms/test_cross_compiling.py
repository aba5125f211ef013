"""Object code for other platforms may need only the symbols that the loader can find there."""

from functools import cache

import lief
import llvmlite.binding as llvm
import pytest
import sympy as sp

import modelc as mc
from modelc.driver.programs import run_program, stepper_program
from modelc.ir.ops import OPS
from modelc.motion.binding import Target
from modelc.motion.flow import Flow
from modelc.runtime.model import compiled_of
from modelc.targets.llvm.engine import object_code
from modelc.targets.llvm.host import Host
from modelc.targets.llvm.maths import LIBM_PREFIX
from modelc.targets.llvm.module import module_text
from tests.support import METHODS, chain, t
from tests.targets.test_ops import ALL_FUNCTIONS

OURS = {LIBM_PREFIX + name for name, op in OPS.items() if op.libm}
# LLVM calls these of its own accord. Every process has them.
COMMON = {"memcpy", "memmove", "memset"}
PLATFORMS = {
    # On Windows, llvmlite adds the -elf itself.
    "windows": (Host("x86_64-pc-windows-msvc-elf", "haswell", "+avx,+avx2,+fma"), {"__chkstk"}),
    "macos": (Host("arm64-apple-darwin", "apple-m1"), {"bzero", "memset_pattern16"}),
    "linux-arm": (Host("aarch64-unknown-linux-gnu"), set()),
}


@cache
def programs():
    """Between them: frames of many pages, every op, every kind of event, loops and lanes."""
    large = chain(10)
    first = large.coordinates[0]
    events = [mc.Impact(first + 1), mc.Event(first - sp.Heaviside(t - 1))]
    dynamics = compiled_of(large.replace(events=events)).dynamics
    flow = Flow(dynamics, Target(hoists=True), dynamics.surfaces.located(adaptive=True))
    every_op = Flow(compiled_of(ALL_FUNCTIONS).dynamics, Target())
    return [
        (run_program(flow, METHODS["dop853"]), 1),
        (run_program(Flow(compiled_of(large).dynamics, Target(hoists=True)), METHODS["rk4"]), 4),
        (stepper_program(every_op, None, ["rhs"]), 1),
        (stepper_program(every_op, None, ["rhs"]), 4),
    ]


def undefined_symbols(code):
    binary = lief.parse(code)
    if isinstance(binary, lief.ELF.Binary):
        return {s.name for s in binary.symbols if s.name and s.shndx == 0}
    assert isinstance(binary, lief.MachO.Binary)
    return {s.name[1:] for s in binary.symbols if s.type == s.TYPE.UNDEFINED}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_no_unexpected_undefined_symbol(platform):
    host, allowed = PLATFORMS[platform]
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    needed = set()
    for program, lanes in programs():
        needed |= undefined_symbols(object_code(module_text(program, lanes, host)[0], host))
    assert needed - OURS - COMMON - allowed == set()
    assert LIBM_PREFIX + "erfc" in needed
    # Without a probe, a frame of several pages can skip the guard page that grows the stack.
    assert platform != "windows" or "__chkstk" in needed
