"""How much of each state's rate is rounding, which no step is short enough to resolve."""

from __future__ import annotations

from itertools import chain

from modelc.ir.builder import Builder
from modelc.ir.differentiate import magnitudes
from modelc.ir.dynamics import group_of, moves, state
from modelc.ir.graph import (
    Node,
    apply,
    constant,
    dependents,
    integer,
    is_finite,
    real,
    select,
    substitute,
    symbol,
)
from modelc.ir.program import Array, Function, table
from modelc.ir.ranges import greater
from modelc.ir.tape import OPERANDS, Entry, Instruction, Tape, plain_entry
from modelc.motion.balances import Ledger, balances
from modelc.motion.binding import Formula
from modelc.motion.flow import Flow
from modelc.motion.pairs import PairMotion

_ROUNDINGS = 8  # of a rate: more than any method's error estimate makes of them
_SHAKES = 4  # since any one may happen to be rounded the same way
_MOST_PASSES = 6  # each carries the rounding on to the states whose rates hold one that is noise


def rate_noise(flow: Flow) -> Function:
    """(t, y, *context, durations, allowed, noise) -> whether any state is noise.

    A state is noise if its rate's rounding, over its duration, exceeds the error that it is
    allowed. That then counts as a rounding of the state itself, but once only: a second time
    would feed back in a stiff model.
    """
    n, epsilon = len(flow.dynamics.states), flow.target.epsilon
    f = Builder("measure_noise", "The rounding error of each rate.")
    t, y, context = f.scalar("t"), f.input("y", flow.n), flow.accept_context(f)
    durations, allowed, noise = f.input("durations", n), f.input("allowed", n), f.output("noise", n)
    sizes, carried, drift = (f.scratch(name, n) for name in ("sizes", "carried", "drift"))
    measure = _rate_sizes(flow)
    f.clear(carried, drift)
    passes, has_spread = f.variable("passes", 0), f.variable("has_spread", True)
    with f.repeat_while(has_spread & (passes < _MOST_PASSES)):
        f.call(measure, t, y, *context, carried, drift, sizes)
        f.update({passes: passes + 1, has_spread: False})
        for i in f.range(n):
            with f.when(carried[i].eq(0)):
                f.set(noise[i], select(sizes[i] < float("inf"), _ROUNDINGS * epsilon * sizes[i], 0))
                with f.when(noise[i] * durations[i] > allowed[i]):
                    f.update({carried[i]: sizes[i], drift[i]: sizes[i] * durations[i]})
                    f.set(has_spread, True)
    return f.finish(passes > 1)


def tangent_noise(flow: Flow) -> Function:
    """The same for the tangents, whose rates are programs and have no graphs to go by.

    So it shakes all that they read by a rounding, and sees how much they change. A second pass
    shakes each tangent that is noise by that, to reach those whose rates hold one.
    """
    n, epsilon = len(flow.dynamics.states), flow.target.epsilon
    f = Builder("measure_tangent_noise", "The rounding error of each tangent's rate.")
    t, y, context = f.scalar("t"), f.input("y", flow.n), flow.accept_context(f)
    durations, allowed = f.input("durations", flow.n), f.input("allowed", flow.n)
    noise, p = f.output("noise", flow.n), f.scratch("shaken_p", flow.p.size)
    slope, shaken, other, drift = (f.scratch(name, flow.n) for name in ("a", "b", "c", "drift"))
    f.call(flow.derivative, t, y, *context, slope)
    f.clear(drift)
    for i in f.range(flow.n, start=n):
        f.set(noise[i], 0.0)
    for k, direction in enumerate(flow.directions, 1):
        f.comment("The terms of a derivative by p are about those of the rate itself, over p.")
        size = abs(context.p[direction]) if direction >= 0 else real(0)
        for i in f.range(n):
            f.set(noise[k * n + i], select(size > 0, noise[i] / size, 0.0))
    for _ in f.range(2, name="turn"):
        for trial in f.range(_SHAKES, name="trial"):

            def shake(i: Node, size: Node, trial: Node = trial) -> Node:
                return size * apply("sin", real((i + 1) * (_SHAKES * i + trial + 1)))

            f.fill(shaken, lambda i: y[i] + shake(i, 2 * epsilon * abs(y[i]) + drift[i]))
            f.fill(p, lambda i: context.p[i] + shake(flow.n + i, 2 * epsilon * context.p[i]))
            time = t + shake(constant(flow.n + p.size), 2 * epsilon * t)
            f.call(flow.derivative, time, shaken, p, *context.modes, other)
            for i in f.range(flow.n, start=n):
                change = _ROUNDINGS * abs(other[i] - slope[i])
                f.set(noise[i], select((change > noise[i]) & is_finite(change), change, noise[i]))
        for i in f.range(flow.n):
            error = noise[i] * durations[i]
            f.set(drift[i], select(error > allowed[i], error / _ROUNDINGS, 0.0))
    return f.finish(f.largest("any", flow.n, drift.__getitem__) > 0)


def _rate_sizes(flow: Flow) -> Function:
    f = Formula(flow, "rate_sizes", "The size that each rate's rounding goes by.")
    n = len(flow.dynamics.states)
    carried, drift, sizes = f.input("carried", n), f.input("drift", n), f.output("sizes", n)
    kept = real(flow.target.epsilon) ** -0.5  # a divisor counts as having half of its digits
    f.clear(sizes)
    if isinstance(flow.motion, PairMotion):
        _sum_over_pairs(f, flow.motion, kept, drift, sizes)
        return f.finish()

    seen = flow.observation.remade(f.scratch)
    f.call(flow.observe, f.t, f.y, f.p, *flow.modes, *seen)
    f.symbols |= {"rate": seen.dydt, "multiplier": [*seen.multipliers, *seen.forces]}
    multipliers = [symbol("multiplier", k) for k in range(len(flow.motion.dynamics.rows))]
    ledger = Ledger(balances(flow.motion.dynamics, multipliers))
    moving = dependents(ledger.roots, lambda node: moves(node) or node in multipliers)

    def entry_of(node: Node) -> Entry | None:
        return None if node.op == "load" or moving.isdisjoint(node.args) else plain_entry(node)

    def execute(instruction: Instruction, operands: list[list[Node]]) -> list[Node]:
        values, given = (
            {x: own[k] for x, own in zip(OPERANDS, operands, strict=False)} for k in (0, 1)
        )
        return substitute(
            [real(instruction.op), *magnitudes([instruction.op], given, kept)], values
        )

    tape = Tape(ledger.roots, entry_of)
    value, size = f.scratch("value", tape.size), f.scratch("size", tape.size)
    f.clear(size)
    listed = {"state": (f.y, drift), "rate": (seen.dydt, carried)}
    leaves = list(enumerate(tape.leaf_values))
    f.update({value[k]: leaf for k, leaf in leaves if group_of(leaf) not in listed})
    # The forces of contacts come from one solve, so each has the rounding of the largest.
    first, count = len(flow.motion.rows), len(multipliers) - len(flow.motion.rows)
    forces = [k for k, leaf in leaves if leaf in multipliers[first:]]
    if forces[1:]:
        strongest = f.largest("strongest", count, lambda k: abs(seen.forces[k]))
        f.update({size[k]: strongest for k in forces})
    for group, (source, more) in listed.items():
        pairs = [(k, leaf.value[1]) for k, leaf in leaves if group_of(leaf) == group]
        places = table(f"{group}_slots", chain.from_iterable(pairs))
        for k in f.range(len(pairs), name="k"):
            slot, i = (
                f.let(name, integer(places[2 * k + j])) for j, name in enumerate(("slot", "i"))
            )
            f.update({value[slot]: source[i], size[slot]: more[i]})
    f.fill(size, lambda i: size[i] + abs(value[i]), len(leaves))
    for place, results in tape.play(f, [value, size], execute):
        f.assign([value[place], size[place]], results)
    lengths = f.scratch("lengths", ledger.count)
    f.clear(lengths)
    for weight, balance, _ in ledger.weights(f):
        f.set(lengths[balance], lengths[balance] + abs(value[tape.slot_of_root(weight)]))
    for weight, balance, j in ledger.weights(f):
        share = abs(value[tape.slot_of_root(weight)]) / lengths[balance]
        own = share * size[tape.slot_of_root(balance)] / lengths[balance]
        f.set(sizes[j], greater(own, sizes[j]))
    return f.finish()


def _sum_over_pairs(f: Formula, motion: PairMotion, kept: Node, drift: Array, sizes: Array) -> None:
    d, count = motion.dimensions, motion.bodies
    f.fill(sizes, lambda i: abs(f.y[count * d + i]) + drift[count * d + i], count * d)
    for i in f.range(count):
        for j in motion.partners(f, i):
            apart, given = [], {}
            for k in range(d):
                a, b = i * d + k, j * d + k
                apart.append(f.let("apart", f.y[b] - f.y[a]))
                given[state(k)] = f.let("size", abs(f.y[a]) + abs(f.y[b]) + drift[a] + drift[b])
            own = motion.for_pair(
                magnitudes(motion.accelerations, given, kept), (f.p[i], f.p[j]), apart
            )
            targets = [sizes[index] for index in motion.velocities_of(i, j)]
            f.assign(targets, [old + new for old, new in zip(targets, own, strict=True)])
    for field in motion.fields:
        for states in field.each_body(f):
            own = field.at(magnitudes(field.accelerations, kept=kept), f.y, states)
            f.update({sizes[k]: sizes[k] + size for k, size in zip(states[d:], own, strict=True)})
