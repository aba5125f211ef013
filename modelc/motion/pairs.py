"""The form for N bodies under a pair potential: loops, whose code does not grow with N."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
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
from modelc.ir.graph import FALSE, ONE, TRUE, ZERO, Node, dot, select, substitute, walk
from modelc.ir.matrices.linear import Factors, UnrolledLDL
from modelc.ir.program import Array
from modelc.ir.rewrite import cancel_factors
from modelc.motion.binding import Formula, Target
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

    def skips_massless(self, target: Target) -> bool:
        """Whether pairs of bodies without mass are left out. A derivative by a mass needs them."""
        sources = zip(self._pulls, (SECOND_MASS, FIRST_MASS), strict=True)
        vanish = all(substitute([pull], {mass: ZERO})[0] is ZERO for pull, mass in sources)
        return target.hoists and vanish and not self._pulls_are_forces

    def _pulls_between(
        self, f: Formula, places: Mapping[str, Array], here: Mapping[str, Node], i: Node, j: Node
    ) -> tuple[Mapping[str, Node], Node, Node]:
        """The separation by axis, and the two bodies' pulls."""
        apart = {axis: f.let(f"d{axis}", places[axis][j] - here[axis]) for axis in places}
        first, second = _for_pair(self._pulls, list(apart.values()), f.p[i], f.p[j])
        return apart, first, second

    def partners(self, f: Formula, i: Node) -> Iterator[Node]:
        """A loop over the bodies that make a pair with one, so that no pair comes twice."""
        if not self.skips_massless(f.target):
            yield from f.range(self.bodies, start=i + 1, name="j")
            return
        with f.when(f.p[i].ne(0)):
            for j in f.range(self.bodies, name="j"):
                with f.when((j > i) | f.p[j].eq(0)):
                    yield j

    def _apart(self, y: Array, i: Node, j: Node) -> list[Node]:
        d = self.dimensions
        return [y[j * d + k] - y[i * d + k] for k in range(d)]

    def write_rates(self, f: Formula, dydt: Array) -> Byproducts:
        count, d, y, p = self.bodies, self.dimensions, f.y, f.p
        # One array an axis, so that the inner loop reads and writes consecutive elements.
        places = {axis: f.scratch(f"{axis}s", count) for axis in "xyz"[:d]}
        sums = {axis: f.scratch(f"a{axis}s", count) for axis in places}
        for i in f.range(count, parallel=True):
            f.assign([a[i] for a in places.values()], [y[i * d + k] for k in range(d)])
            f.update({a[i]: 0.0 for a in sums.values()})
        skips = self.skips_massless(f.target)
        follows_massless = f.variable("follows_massless", False)
        for i in f.range(count):
            with f.when(p[i].ne(0) if skips else TRUE):
                own = {axis: f.variable(f"a{axis}", 0.0) for axis in places}
                here = {axis: f.let(f"{axis}i", places[axis][i]) for axis in places}
                for j in f.range(count, start=i + 1, name="j", parallel=True):
                    apart, first, second = self._pulls_between(f, places, here, i, j)
                    f.update(
                        {own[axis]: own[axis] + first * apart[axis] for axis in places}
                        | {sums[axis][j]: sums[axis][j] - second * apart[axis] for axis in places}
                    )
                f.update({sums[axis][i]: sums[axis][i] + own[axis] for axis in places})
                with f.when(follows_massless if skips else FALSE):
                    f.comment("Earlier bodies without mass have had no turn of their own.")
                    for j in f.range(i, name="j", parallel=True):
                        apart, _, second = self._pulls_between(f, places, here, i, j)
                        pull = select(p[j].eq(0), second, 0.0)
                        f.update(
                            {sums[axis][j]: sums[axis][j] - pull * apart[axis] for axis in places}
                        )
            f.set(follows_massless, follows_massless | p[i].eq(0) if skips else False)
        for i in f.range(count, parallel=True):
            mass = p[i] if self._pulls_are_forces else ONE
            totals = enumerate(sums.values())
            f.update({dydt[self._half + k + i * d]: pull[i] / mass for k, pull in totals})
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
