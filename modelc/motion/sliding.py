"""Sliding modes: motion along a switch that both sides push into, as when dry friction sticks."""

from __future__ import annotations

from modelc.ir.builder import Builder
from modelc.ir.graph import any_of, select
from modelc.ir.linear import lu_functions
from modelc.ir.program import Function
from modelc.motion.binding import Binder, Observation

_PASSES = 2  # the second removes the rounding error of the first, which would make a body creep


def sliding_motion(binder: Binder, observe: Function, sizes: Observation) -> Function:
    """Filippov's mixture of the two sides, in the shares that keep each stuck guard at zero.

    A stuck switch is frozen on its positive side. It slips when the share of its negative side
    leaves [0, 1].
    """
    f = Builder("sliding_motion", "The motion, with the stuck switches held on their surfaces.")
    t, y, context = f.scalar("t"), f.input("y", binder.n), binder.accept_context(f)
    out, slip, stuck = sizes.remade(f.output), context.modes.slip, context.modes.stuck
    count = stuck.size
    f.call(observe, t, y, *context, *out, hot=True)
    with f.when(any_of(entry.ne(0) for entry in stuck)):
        # Row j of each of the jumps is what flipping switch j alone changes.
        flipped = out.remade(f.scratch, "flipped_")
        jumps = out.remade(lambda name, size: f.scratch(name, count * size), "jump_")
        parts = [
            part for part in zip(out, flipped, jumps, strict=True) if part[0] is not out.shares
        ]
        matrix, swaps = f.scratch("matrix", count * count), f.scratch("swaps", count)
        f.clear(*(jump for _, _, jump in parts))
        for j in f.range(count, name="j"):
            with f.when(stuck[j].ne(0)):
                f.set(slip[j], -1.0)
                f.call(observe, t, y, *context, *flipped)
                f.set(slip[j], 1.0)
                for own, other, jump in parts:
                    for i in f.range(own.size):
                        f.set(jump[j * own.size + i], other[i] - own[i])
            for i in f.range(count):
                entry = jumps.slip_rates[j * count + i] * stuck[i]
                # A switch without a jump, as in friction under no load, has no share to find.
                f.set(matrix[i * count + j], select(i.eq(j) & entry.eq(0), 1.0, entry))
        (factor, solve), more = lu_functions(count), f.scratch("more", count)
        f.call(factor, matrix, swaps)
        for _pass in f.range(_PASSES, name="refinement"):
            f.fill(more, lambda j: -out.slip_rates[j] * stuck[j])
            f.call(solve, matrix, swaps, more)
            for j in f.range(count, name="j"):
                f.set(out.shares[j], out.shares[j] + more[j])
                for own, _, jump in parts:
                    for i in f.range(own.size):
                        f.set(own[i], own[i] + more[j] * jump[j * own.size + i])
    return f.finish()
