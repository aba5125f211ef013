"""A model's right-hand side and projection, as functions of a program."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

from modelc.ir.builder import Builder
from modelc.ir.differentiate import along, jacobian, magnitudes
from modelc.ir.dynamics import TIME, Constraint, Dynamics, state, varies
from modelc.ir.graph import (
    ONE,
    TRUE,
    ZERO,
    Node,
    any_of,
    clamp,
    dependents,
    maximum,
    select,
    substitute,
    total,
)
from modelc.ir.linear import Factors, UnrolledLDL, factor, is_diagonal
from modelc.ir.program import Array, Function
from modelc.ir.rewrite import cancel_factors
from modelc.ir.tangent import Tangents
from modelc.lowering.surfaces import StateSwitches, time_switches
from modelc.motion.binding import Constants, Target
from modelc.motion.pairs import pair_loops
from modelc.motion.projector import Projector, Row, row_times, with_definite_mass
from modelc.motion.sliding import mix_stuck_switches

Context = Sequence[Array]

_UNSEEN = 2.0  # the mass matrix's orientation before its first evaluation
_MOST_CORRECTIONS = 12
_CONTRADICTION = 1e-4  # above what the damped solve leaves near a singular position


class System:
    """Each function takes the time, the state and a context: `p`, and `mode` if there is one.

    `mode` holds the sign of the mass matrix's determinant, which becomes 0 once that vanishes or
    changes. With `frozen` it also holds what a step keeps fixed: the time window between two
    switches, each switch's side and whether it is stuck, and whether each contact rests.
    """

    def __init__(
        self, dynamics: Dynamics, target: Target, *, frozen: bool = False, kinks: bool = False
    ) -> None:
        self.dynamics = dynamics = with_definite_mass(dynamics)
        self.target = target
        self.n = len(dynamics.states)
        self.constants = Constants(dynamics.params, target)
        self.tangents = Tangents()
        self.time_switches = time_switches(dynamics) if frozen else []
        self.switches = StateSwitches(dynamics, kinks=kinks) if frozen else None
        self.guards = self.switches.guards if self.switches else []
        self.sliding = self.switches.sliding if self.switches else 0
        self.contacts = dynamics.contacts if frozen else []
        self.rows = [*dynamics.constraints, *(contact.gap for contact in self.contacts)]
        self._is_plain = is_diagonal(dynamics.mass) and not self.rows
        self.watches_mass = not self._is_plain or bool(dependents(dynamics.mass.values(), varies))

        # Where each part of `mode` starts.
        self.window = int(self.watches_mass)
        self.sides = self.window + 2 * bool(self.time_switches)
        self.stuck = self.sides + len(self.guards)
        self.resting = self.stuck + self.sliding
        self.mode = Array("mode", self.resting + len(self.contacts))

        # Where each part of what `observe` writes starts, after dy/dt.
        self.multipliers = self.n
        self.gap_accelerations = self.multipliers + len(self.rows)
        self.guard_rates = self.gap_accelerations + len(self.contacts)
        self.mixtures = self.guard_rates + len(self.guards)
        self.observed = self.mixtures + self.sliding

    @property
    def has_modes(self) -> bool:
        return self.mode.size > self.window

    def accept_context(self, f: Builder) -> Context:
        return [f.accept(self.constants.array), *([f.accept(self.mode)] if self.mode.size else [])]

    def own_context(self, f: Builder) -> Context:
        """For a function that stands alone: it takes `p`, and keeps `mode` to itself."""
        context = [f.accept(self.constants.array)]
        if self.mode.size:
            context.append(f.scratch("mode", self.mode.size))
            self.clear_modes(f, context)
        return context

    def clear_modes(self, f: Builder, context: Context) -> None:
        if self.mode.size > self.sides:
            f.fill(context[1], lambda _: 0.0)
        if self.watches_mass:
            f.set(context[1][0], _UNSEEN)
        if self.time_switches:
            f.assign([context[1][self.window + i] for i in (0, 1)], [-math.inf, math.inf])

    def is_regular(self, context: Context) -> Node:
        return context[1][0].ne(0) if self.watches_mass else TRUE

    def begin(self, name: str, summary: str) -> tuple[Builder, Node, Array]:
        """A function of the time, the state and the context, to hold the model's graphs."""
        f = Builder(name, summary)
        t: Node = f.scalar("t")
        y = f.input("y", self.n, self.dynamics.states)
        self.accept_context(f)
        if self.time_switches:
            t = f.let("time", clamp(t, self.mode[self.window], self.mode[self.window + 1]))
        return f, t, y

    def bind(self, function: Function, t: Node, y: Array, **arrays: Array) -> Function:
        return self.constants.bind(function, t, {"state": y, **arrays})

    @cached_property
    def derivative(self) -> Function:
        """(t, y, *context, dydt)"""
        if self.observed == self.n:
            return self.observe
        f = Builder("derivative", "The right-hand side, dy/dt.")
        t, y, context = f.scalar("t"), f.input("y", self.n), self.accept_context(f)
        dydt, observed = f.output("dydt", self.n), f.scratch("observed", self.observed)
        f.call(self.observe, t, y, *context, observed, hot=True)
        f.copy(dydt, observed)
        return f.finish()

    @cached_property
    def observe(self) -> Function:
        """(t, y, *context, out): dy/dt, then the multipliers and the rates of gaps and guards."""
        if self.observed == self.n:
            f, t, y = self.begin("derivative", "The right-hand side, dy/dt.")
        else:
            f, t, y = self.begin("motion", "dy/dt, then the multipliers and the guards' rates.")
        out = f.output("dydt", self.observed)
        if self.dynamics.pairs:
            pair_loops(f, self.dynamics.pairs, y, self.constants.array, out)
        else:
            self._motion(f, out)
        function = self.bind(f.finish(), t, y)
        return mix_stuck_switches(self, function) if self.sliding else function

    def _motion(self, f: Builder, out: Array) -> None:
        dynamics = self.dynamics
        rates, force = list(dynamics.rates.values()), list(dynamics.force)
        frozen = self._frozen(f, [*rates, *force])
        rates, force = frozen[: len(rates)], frozen[len(rates) :]
        mass = factor(f, dynamics.mass, len(force), dynamics.symmetric)
        extras: list[Node] = []
        if self._is_plain:
            pairs = ((entry, dynamics.mass[i, i]) for i, entry in enumerate(force))
            solved = [a if m is ONE else cancel_factors(a, m, _changes) for a, m in pairs]
        elif self.rows:
            rates, solved, extras = self._constrained(f, mass, rates, force)
        else:
            solved = mass.solve(force)
        slopes = dict(zip([*dynamics.rates, *dynamics.solved], [*rates, *solved], strict=True))
        extras += along(self.guards, {TIME: ONE, **{state(i): s for i, s in slopes.items()}})
        orientation = self._orientation(mass)
        values = [*(slopes[i] for i in range(self.n)), *extras]
        f.assign([out[i] for i in range(len(values))], values)
        if orientation is not None:
            f.set(
                self.mode[0],
                select(orientation.eq(self.mode[0]) | self.mode[0].eq(_UNSEEN), orientation, 0.0),
            )

    def _frozen(self, f: Builder, nodes: Sequence[Node]) -> list[Node]:
        if not self.switches:
            return list(nodes)
        sides = [f.let("side", self.mode[self.sides + j]) for j in range(len(self.guards))]
        gaps = [1 - self.mode[self.resting + c] for c in range(len(self.contacts))]
        return self.switches.freeze(nodes, [*sides, *gaps])

    def _frozen_rows(self, f: Builder) -> list[Constraint]:
        """So a step keeps to one face of a surface that has corners."""
        if not self.guards:
            return self.rows
        return [c.mapped(lambda nodes: self._frozen(f, nodes)) for c in self.rows]

    def _orientation(self, mass: Factors) -> Node | None:
        tolerance = 4 * (len(self.dynamics.solved) + 1) * self.target.epsilon
        return mass.orientation(tolerance) if self.watches_mass else None

    def _active(self, f: Builder) -> list[Node]:
        resting = [self.mode[self.resting + c].ne(0) for c in range(len(self.contacts))]
        return [*[TRUE] * len(self.dynamics.constraints), *(f.let("rests", r) for r in resting)]

    def _projector(
        self, f: Builder, mass: Factors, n: int, rows: Sequence[Row], active: Sequence[Node]
    ) -> Projector:
        masked = [
            {j: select(on, x, ZERO) for j, x in row.items()}
            for row, on in zip(rows, active, strict=True)
        ]
        return Projector(f, mass, n, masked, self.target.epsilon)

    def _constrained(
        self, f: Builder, mass: Factors, rates: Sequence[Node], force: Sequence[Node]
    ) -> tuple[list[Node], list[Node], list[Node]]:
        """Forces are evaluated at the projected velocity, which singular positions need."""
        active, rows = self._active(f), self._frozen_rows(f)
        projector = self._projector(f, mass, len(force), [c.row for c in rows], active)
        change, _ = projector.correction(_masked([c.velocity for c in rows], active))
        projected = {
            state(i): state(i) + d for i, d in zip(self.dynamics.solved, change, strict=True)
        }
        parts = iter(substitute([*rates, *force, *(c.bias for c in rows)], projected))
        rates, force, biases = ([next(parts) for _ in group] for group in (rates, force, rows))
        free = mass.solve(force)

        def second_derivatives(a: Sequence[Node]) -> list[Node]:
            return [row_times(c.row, a) + bias for c, bias in zip(rows, biases, strict=True)]

        change, multipliers = projector.correction(_masked(second_derivatives(free), active))
        solved = [a + d for a, d in zip(free, change, strict=True)]
        return (
            rates,
            solved,
            [*multipliers, *second_derivatives(solved)[len(self.dynamics.constraints) :]],
        )

    @cached_property
    def has_inertia(self) -> Function | None:
        """(t, y, *context) -> bool, for constant masses, which `derivative` does not watch."""
        masses = [m for m in self.dynamics.mass.values() if m.op != "const"]
        if self.watches_mass or not masses:
            return None
        f, t, y = self.begin("has_inertia", "Whether no mass is zero.")
        return self.bind(f.finish(~any_of(m.eq(0) for m in masses)), t, y)

    @cached_property
    def project(self) -> Function | None:
        """(t, y, *context): moves y onto the constraints, or marks the mass matrix singular."""
        if not self.rows:
            return None
        f = Builder("project", "Move the state onto the constraints: positions, then velocities.")
        t, y, context = f.scalar("t"), f.output("y", self.n), self.accept_context(f)
        change = f.scratch("change", self.n + 1)
        if any(c.position is not None for c in self.rows):
            size = f.variable("size", 0.0)
            for i in f.range(len(self.dynamics.rates)):
                f.set(size, maximum(size, abs(y[i])))
            count, error = f.variable("count", 0), f.variable("error", math.inf)
            unfinished = (count < 2) | (error > 100 * self.target.epsilon)
            with f.repeat_while(unfinished & (count < _MOST_CORRECTIONS)):
                f.call(self._position_correction, t, y, *context, size, change)
                f.fill(y, lambda i: y[i] + change[i])
                f.assign([count, error], [count + 1, change[self.n]])
            with f.when(error > math.sqrt(self.target.epsilon)):
                f.set(self.mode[0], 0.0)
        f.call(self._velocity_correction, t, y, *context, change)
        f.fill(y, lambda i: y[i] + change[i])
        if any(c.position is None for c in self.rows):
            with f.when(change[self.n] > _CONTRADICTION):
                f.set(self.mode[0], 0.0)
        return f.finish()

    @cached_property
    def _position_correction(self) -> Function:
        f, t, y = self.begin(
            "correct_positions", "A Newton step, then the relative error before it."
        )
        size, out = f.scalar("size"), f.output("change", self.n + 1)
        held = [
            (c, on)
            for c, on in zip(self._frozen_rows(f), self._active(f), strict=True)
            if c.position is not None
        ]
        active = [on for _, on in held]
        gaps = _masked([_position(c) for c, _ in held], active)
        count = len(self.dynamics.rates)
        if self.is_second_order:
            mass, rows = (
                factor(f, self.dynamics.mass, count, self.dynamics.symmetric),
                [c.row for c, _ in held],
            )
        else:
            mass = UnrolledLDL({(i, i): ONE for i in range(count)}, count)
            rows = [*jacobian([_position(c) for c, _ in held], [state(i) for i in range(count)])]
        change, _ = self._projector(f, mass, count, rows, active).correction(gaps)
        error = ZERO
        for gap, noise, row in zip(gaps, magnitudes(gaps), rows, strict=True):
            scale = noise + size * total(abs(entry) for entry in row.values())
            error = maximum(error, select(gap.eq(0), 0.0, abs(gap) / scale))
        f.assign(out, [*change, *[ZERO] * (self.n - count), error])
        return self.bind(f.finish(), t, y)

    @cached_property
    def _velocity_correction(self) -> Function:
        f, t, y = self.begin(
            "correct_velocities", "The change that meets them, then the relative error left."
        )
        out, count = f.output("change", self.n + 1), len(self.dynamics.solved)
        active, rows = self._active(f), self._frozen_rows(f)
        mass = factor(f, self.dynamics.mass, count, self.dynamics.symmetric)
        projector = self._projector(f, mass, count, [c.row for c in rows], active)
        change, _ = projector.correction(_masked([c.velocity for c in rows], active))
        error, speed = ZERO, total(abs(state(i)) for i in self.dynamics.solved)
        for c in (c for c in rows if c.position is None):
            left = c.velocity + row_times(c.row, change)
            scale = magnitudes([c.velocity])[0] + speed * total(abs(x) for x in c.row.values())
            error = maximum(error, select(left.eq(0), 0.0, abs(left) / scale))
        f.assign(out, [*[ZERO] * (self.n - count), *change, error])
        return self.bind(f.finish(), t, y)

    @property
    def is_second_order(self) -> bool:
        """Whether the states are coordinates, then exactly their velocities."""
        half = self.n // 2
        rates = self.dynamics.rates
        return bool(self.dynamics.pairs) or (
            2 * len(rates) == self.n and all(rates.get(i) is state(half + i) for i in range(half))
        )

    @cached_property
    def state_jacobian(self) -> Function:
        """(t, y, *context, matrix): ∂(dy/dt)/∂y, row-major."""
        n = self.n
        f = Builder("state_jacobian", "The derivative of dy/dt by the state, row-major.")
        t, y, context = f.scalar("t"), f.input("y", n), self.accept_context(f)
        matrix = f.output("matrix", n * n)
        tangent_columns(f, self.tangents, self.derivative, [t, y, *context], "y", matrix)
        return f.finish(constant_slope=True)


def tangent_columns(
    f: Builder,
    tangents: Tangents,
    function: Function,
    args: Sequence[Node | Array],
    by: str,
    matrix: Array,
) -> None:
    """Fill a square matrix with the derivative of a function's last argument by the one named."""
    out = function.params[-1]
    assert isinstance(out, Array)
    n = out.size
    value, seed, column = (f.scratch(name, n) for name in ("value", "seed", "column"))
    f.fill(seed, lambda _: 0.0)
    for j in f.range(n, name="j"):
        f.set(seed[j], 1.0)
        f.call(tangents.of(function, [by, out.name]), *args, value, seed, column)
        f.set(seed[j], 0.0)
        for i in f.range(n):
            f.set(matrix[i * n + j], column[i])


def _position(constraint: Constraint) -> Node:
    assert constraint.position is not None
    return constraint.position


def _masked(values: Sequence[Node], active: Sequence[Node]) -> list[Node]:
    return [select(on, value, ZERO) for value, on in zip(values, active, strict=True)]


def _changes(node: Node) -> bool:
    return varies(node) or node.op == "variable"
