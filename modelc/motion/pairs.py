"""The accelerations of N bodies, as loops whose code does not grow with N."""

from __future__ import annotations

from itertools import combinations

from modelc.ir.builder import Builder
from modelc.ir.differentiate import along
from modelc.ir.dynamics import (
    DISTANCE_SQUARED,
    FIRST_MASS,
    SECOND_MASS,
    TIME,
    Pairs,
    parameter,
    state,
)
from modelc.ir.graph import ONE, ZERO, Node, dot, substitute, total, walk
from modelc.ir.program import Array
from modelc.ir.rewrite import cancel_factors


def _pulls(pairs: Pairs) -> tuple[list[Node], bool]:
    """What multiplies the separation to give each body's acceleration, or else its force.

    Where the masses cancel, as in gravity, a body without mass is a test particle.
    """
    tension = 2 * along([pairs.potential], {DISTANCE_SQUARED: ONE})[0]
    masses = (FIRST_MASS, SECOND_MASS)
    pulls = [cancel_factors(tension, m, {DISTANCE_SQUARED, TIME}.__contains__) for m in masses]
    divides = any(node.op == "div" and node.args[1] in masses for node in walk(pulls))
    return ([tension, tension], False) if divides else (pulls, True)


def pair_loops(f: Builder, pairs: Pairs, y: Array, p: Array, dydt: Array) -> None:
    count, d = pairs.count, pairs.dimensions
    pulls, per_mass = _pulls(pairs)
    # One array an axis, so that the inner loop reads and writes consecutive elements.
    places = [f.scratch(f"{axis}s", count) for axis in "xyz"[:d]]
    sums = [f.scratch(f"a{axis}s", count) for axis in "xyz"[:d]]
    for i in f.range(count):
        f.assign([a[i] for a in (*places, *sums)], [*(y[i * d + k] for k in range(d)), *[0.0] * d])
    for i in f.range(count):
        own = [f.variable(f"a{axis}", 0.0) for axis in "xyz"[:d]]
        here = [f.let(f"{axis}i", a[i]) for axis, a in zip("xyz", places, strict=False)]
        for j in f.range(count, start=i + 1, name="j", parallel=True):
            apart = [
                f.let(f"d{axis}", a[j] - x) for axis, a, x in zip("xyz", places, here, strict=False)
            ]
            pair = {DISTANCE_SQUARED: dot(apart, apart), FIRST_MASS: p[i], SECOND_MASS: p[j]}
            first, second = substitute(pulls, pair)
            f.assign(
                [*own, *(a[j] for a in sums)],
                [
                    *(a + first * x for a, x in zip(own, apart, strict=True)),
                    *(a[j] - second * x for a, x in zip(sums, apart, strict=True)),
                ],
            )
        totals = [a[i] + mine for a, mine in zip(sums, own, strict=True)]
        f.assign(
            [dydt[(count + i) * d + k] for k in range(d)],
            totals if per_mass else [force / p[i] for force in totals],
        )
    f.fill(dydt, lambda i: y[count * d + i], count * d)


def energy_graph(pairs: Pairs) -> Node:
    """The energy written out, for few bodies."""
    half, d = pairs.count * pairs.dimensions, pairs.dimensions
    energy = total(0.5 * parameter(i // d) * state(half + i) ** 2 for i in range(half))
    for i, j in combinations(range(pairs.count), 2):
        energy += substitute([pairs.potential], _pair(pairs, i, j)[1])[0]
    return energy


def _pair(pairs: Pairs, i: int, j: int) -> tuple[list[Node], dict[Node, Node]]:
    """The separation of two bodies, and the values of the potential's symbols for them."""
    d = pairs.dimensions
    apart = [state(j * d + k) - state(i * d + k) for k in range(d)]
    return apart, {
        DISTANCE_SQUARED: dot(apart, apart),
        FIRST_MASS: parameter(i),
        SECOND_MASS: parameter(j),
    }


def pair_graph(pairs: Pairs) -> list[Node]:
    """The same right-hand side written out, for few bodies."""
    count, d = pairs.count, pairs.dimensions
    pulls, per_mass = _pulls(pairs)
    sums = [ZERO] * (count * d)
    for i, j in combinations(range(count), 2):
        apart, pair = _pair(pairs, i, j)
        first, second = substitute(pulls, pair)
        for k, x in enumerate(apart):
            sums[i * d + k] += first * x
            sums[j * d + k] -= second * x
    if not per_mass:
        sums = [force / parameter(i // d) for i, force in enumerate(sums)]
    return [*(state(count * d + i) for i in range(count * d)), *sums]
