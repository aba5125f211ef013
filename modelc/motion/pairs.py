"""The form for N bodies under a pair potential: loops, whose code does not grow with N."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from modelc.ir.builder import Builder
from modelc.ir.differentiate import along
from modelc.ir.dynamics import (
    DISTANCE_SQUARED,
    FIRST_MASS,
    SECOND_MASS,
    TIME,
    Constraint,
    Dynamics,
    parameter,
    rate,
    state,
)
from modelc.ir.graph import ONE, ZERO, Node, dot, substitute, walk
from modelc.ir.linear import Factors, UnrolledLDL
from modelc.ir.program import Array
from modelc.ir.rewrite import cancel_factors
from modelc.motion.binding import Formula
from modelc.motion.fields import fields_of
from modelc.motion.protocol import Byproducts
from modelc.threads import cached_property


def _for_pair(graphs: Sequence[Node], apart: Sequence[Node], m1: Node, m2: Node) -> list[Node]:
    values = {DISTANCE_SQUARED: dot(apart, apart), FIRST_MASS: m1, SECOND_MASS: m2}
    return substitute(graphs, values)


class PairMotion:
    rows: Sequence[Constraint] = ()
    is_second_order = has_energy = True
    can_degenerate = False

    def __init__(self, dynamics: Dynamics) -> None:
        assert dynamics.pairs
        self.dynamics, self._potential = dynamics, dynamics.pairs.potential
        self.bodies, self.dimensions = dynamics.pairs.count, dynamics.pairs.dimensions
        self._half = self.bodies * self.dimensions
        self.fields = fields_of(dynamics)
        # `_pulls` times the separation is each body's acceleration, or else its force. Where the
        # masses cancel, as in gravity, a body without mass is then a test particle.
        tension = 2 * along([self._potential], {DISTANCE_SQUARED: ONE})[0]
        masses, changes = (FIRST_MASS, SECOND_MASS), {DISTANCE_SQUARED, TIME}.__contains__
        pulls = [cancel_factors(tension, mass, changes) for mass in masses]
        self._pulls_are_forces = any(n.op == "div" and n.args[1] in masses for n in walk(pulls))
        self._pulls = [tension, tension] if self._pulls_are_forces else pulls

    def _apart(self, y: Array, i: Node, j: Node) -> list[Node]:
        d = self.dimensions
        return [y[j * d + k] - y[i * d + k] for k in range(d)]

    def write_rates(self, f: Formula, dydt: Array) -> Byproducts:
        count, d, y, p = self.bodies, self.dimensions, f.y, f.p
        # One array an axis, so that the inner loop reads and writes consecutive elements.
        places = {axis: f.scratch(f"{axis}s", count) for axis in "xyz"[:d]}
        sums = {axis: f.scratch(f"a{axis}s", count) for axis in places}
        for i in f.range(count):
            f.assign([a[i] for a in places.values()], [y[i * d + k] for k in range(d)])
            f.update({a[i]: 0.0 for a in sums.values()})
        for i in f.range(count):
            own = {axis: f.variable(f"a{axis}", 0.0) for axis in places}
            here = {axis: f.let(f"{axis}i", places[axis][i]) for axis in places}
            for j in f.range(count, start=i + 1, name="j", parallel=True):
                apart = {axis: f.let(f"d{axis}", places[axis][j] - here[axis]) for axis in places}
                first, second = _for_pair(self._pulls, list(apart.values()), p[i], p[j])
                f.update(
                    {own[axis]: own[axis] + first * apart[axis] for axis in places}
                    | {sums[axis][j]: sums[axis][j] - second * apart[axis] for axis in places}
                )
            mass = p[i] if self._pulls_are_forces else ONE
            totals = enumerate(sums[axis][i] + own[axis] for axis in places)
            f.update({dydt[(count + i) * d + k]: pull / mass for k, pull in totals})
        f.fill(dydt, lambda i: y[self._half + i], self._half)
        for field in self.fields:
            for states in field.each_body(f):
                added = zip(states[d:], field.at(field.accelerations, y, states), strict=True)
                f.update({dydt[k]: dydt[k] + acceleration for k, acceleration in added})
        return Byproducts()

    def factor(self, f: Builder) -> Factors:
        masses = {(i, i): parameter(i // self.dimensions) for i in range(self._half)}
        return UnrolledLDL(masses, self._half)

    def energy(self, f: Formula) -> Node:
        energy, d = f.variable("energy", 0.0), self.dimensions
        for i in f.range(self.bodies):
            speed = [f.y[self._half + i * d + k] for k in range(d)]
            own = f.variable("own", 0.5 * f.p[i] * dot(speed, speed))
            for j in f.range(self.bodies, start=i + 1, name="j"):
                apart = self._apart(f.y, i, j)
                f.set(own, own + _for_pair([self._potential], apart, f.p[i], f.p[j])[0])
            f.set(energy, energy + own)
        return energy

    @cached_property
    def accelerations(self) -> list[Node]:
        """Of the two bodies of a pair, where the first states are their separation."""
        apart, masses = [state(k) for k in range(self.dimensions)], (FIRST_MASS, SECOND_MASS)
        pulls = zip(_for_pair(self._pulls, apart, *masses), masses, strict=True)
        return [
            x * (pull / mass if self._pulls_are_forces else pull)
            for pull, mass in pulls
            for x in apart
        ]

    def for_pair(
        self, graphs: Sequence[Node], masses: Sequence[Node], apart: Sequence[Node]
    ) -> list[Node]:
        """Graphs like the `accelerations`, given the separation and then any rate of it."""
        axes = range(self.dimensions)
        values = dict(zip([*map(state, axes), *map(rate, axes)], apart, strict=False))
        return substitute(graphs, values | {FIRST_MASS: masses[0], SECOND_MASS: masses[1]})

    def velocities_of(self, i: Node, j: Node) -> list[Node]:
        """The numbers of the states that those accelerations change."""
        d = self.dimensions
        return [self._half + body * d + k for body in (i, j) for k in range(d)]

    def written_out(self) -> Dynamics:
        d, sums = self.dimensions, [ZERO] * self._half
        for i, j in combinations(range(self.bodies), 2):
            apart = [state(j * d + k) - state(i * d + k) for k in range(d)]
            first, second = _for_pair(self._pulls, apart, parameter(i), parameter(j))
            for k, x in enumerate(apart):
                sums[i * d + k] += first * x
                sums[j * d + k] -= second * x
        if self._pulls_are_forces:
            sums = [force / parameter(i // d) for i, force in enumerate(sums)]
        rates = dict(enumerate([*map(state, self.dynamics.solved), *sums]))
        rates |= {i: rates[i] + added for i, added in enumerate(self.dynamics.force, self._half)}
        return replace(self.dynamics, rates=rates, solved=[], force=[], pairs=None)
