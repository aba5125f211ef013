"""Motion along a switch that is pushed into from both sides, as when dry friction sticks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from modelc.ir.builder import Builder
from modelc.ir.graph import any_of, select
from modelc.ir.linear import lu_functions
from modelc.ir.program import Function

if TYPE_CHECKING:
    from modelc.motion.flow import System


def mix_stuck_switches(system: System, motion: Function) -> Function:
    """Filippov's mixture of the two sides, in the shares that keep each stuck guard at zero.

    A stuck switch is held on its positive side. Its share of the negative side is reported, and
    it slips when that leaves [0, 1].
    """
    count, size, mode = system.sliding, system.mixtures, system.mode
    f = Builder("sliding_motion", "The motion, with the stuck switches held on their surfaces.")
    t, y, context = f.scalar("t"), f.input("y", system.n), system.accept_context(f)
    out = f.output("dydt", system.observed)
    f.call(motion, t, y, *context, out, hot=True)
    for j in f.range(count, name="j"):
        f.set(out[size + j], 0.0)
    with f.when(any_of(mode[system.stuck + j].ne(0) for j in range(count))):
        flipped, jumps = f.scratch("flipped", system.observed), f.scratch("jumps", count * size)
        matrix, swaps = f.scratch("matrix", count * count), f.scratch("swaps", count)
        shares = f.scratch("shares", count)
        f.fill(jumps, lambda _: 0.0)
        for j in f.range(count, name="j"):
            with f.when(mode[system.stuck + j].ne(0)):
                f.set(mode[system.sides + j], -1.0)
                f.call(motion, t, y, *context, flipped)
                f.set(mode[system.sides + j], 1.0)
                for i in f.range(size):
                    f.set(jumps[j * size + i], flipped[i] - out[i])
            for i in f.range(count):
                entry = jumps[j * size + system.guard_rates + i] * mode[system.stuck + i]
                # A switch without a jump, as in friction under no load, has no share to find.
                f.set(matrix[i * count + j], select(i.eq(j) & entry.eq(0), 1.0, entry))
        factor, solve = lu_functions(count)
        f.call(factor, matrix, swaps)
        f.comment("The second pass removes the rounding error, which would make it creep.")
        for _ in f.range(2, name="refinement"):
            for j in f.range(count, name="j"):
                f.set(shares[j], -out[system.guard_rates + j] * mode[system.stuck + j])
            f.call(solve, matrix, swaps, shares)
            for j in f.range(count, name="j"):
                f.set(out[size + j], out[size + j] + shares[j])
                for i in f.range(size):
                    f.set(out[i], out[i] + shares[j] * jumps[j * size + i])
    return f.finish()
