"""Contacts, their friction and the switches that can stick, as the rows of one linear system.

Each row has a velocity, and a multiplier that can hold it at zero:

    row      velocity               multiplier
    gap      the gap's rate         the normal force, which only pushes
    slip     along the tangent      the friction, up to a share of the normal force
    switch   its guard              the share that its other side has in the motion (Filippov)

The rates of those velocities are linear in the multipliers, with J M⁻¹ Jᵀ as the matrix.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from modelc.ir.builder import Builder
from modelc.ir.differentiate import along, jacobian
from modelc.ir.dynamics import TIME, Surfaces, indices_in, state
from modelc.ir.graph import ONE, ZERO, Node, integer, select
from modelc.ir.matrices.complementarity import unless_cancelled
from modelc.ir.program import Array, Bundle, Function, table
from modelc.motion.binding import Binder, Context, Formula, Modes
from modelc.motion.many_rows import projector_for
from modelc.motion.projector import damping, row_times
from modelc.motion.protocol import Motion
from modelc.threads import cached_property

# A row's entry in the mode `held`. A loaded one's multiplier is solved for. An idle one stays at
# zero because loaded ones repeat it, as one corner of a box does for the other's slip.
FREE, LOADED, IDLE = 0.0, 1.0, -1.0


@dataclass(frozen=True)
class Linearised(Bundle):
    """At one state. Responses and the matrix are filled in for the loaded rows only."""

    free_rates: Array  # dy/dt with every multiplier at zero
    free_reactions: Array  # the constraints' multipliers then
    velocities: Array
    offsets: Array  # a velocity's rate is its offset, plus its gradient times dy/dt
    gradients: Array
    responses: Array  # what a unit of each multiplier adds to dy/dt, and then to the reactions
    matrix: Array  # what it adds to each velocity's rate
    kinetic: Array  # each slip's coefficients of friction
    static: Array


def each(f: Builder, flags: Array, name: str = "k", start: Node | int = 0) -> Iterator[Node]:
    """A loop over the rows whose flag is positive."""
    for k in f.range(flags.size, start=start, name=name):
        with f.when(flags[k] > 0):
            yield k


class ContactRows:
    """`free` is (t, y, *context, dydt, [reactions]), the motion as if there were no such rows."""

    def __init__(self, binder: Binder, motion: Motion, surfaces: Surfaces, free: Function) -> None:
        self.binder, self.motion, self.free = binder, motion, free
        self.contacts = motion.dynamics.contacts if surfaces.contacts else []
        self.frictions = [contact.friction for contact in self.contacts if contact.friction]
        self._guards = surfaces.sliding
        self.first_slip = len(self.contacts)
        self.first_switch = self.first_slip + len(self.frictions)
        self.count = m = self.first_switch + len(self._guards)
        # The gap that goes with each slip.
        self._owners = table("slip_gaps", (c for c, x in enumerate(self.contacts) if x.friction))
        self.n, self.epsilon = len(motion.dynamics.states), binder.target.epsilon
        self.width = self.n + len(motion.rows)
        self.sizes = Linearised.sized(
            free_rates=self.n, free_reactions=len(motion.rows), velocities=m, offsets=m,
            gradients=m * self.n, responses=m * self.width, matrix=m * m,
            kinetic=len(self.frictions), static=len(self.frictions),
        )  # fmt: skip

    def slips(self, f: Builder) -> Iterator[tuple[Node, Node, Node]]:
        """A loop that gives each slip's number, its row, and the row of its gap."""
        for s in f.range(len(self.frictions), name="s"):
            yield s, self.first_slip + s, f.let("gap", integer(self._owners[s]))

    def times_gradient(self, f: Builder, at: Linearised, k: Node, x: Array) -> Node:
        return f.sum("along", self.n, lambda i: at.gradients[k * self.n + i] * x[i])

    def size_along_gradient(self, f: Builder, at: Linearised, k: Node, x: Array) -> Node:
        return f.sum("terms", self.n, lambda i: abs(at.gradients[k * self.n + i] * x[i]))

    def drag(self, at: Linearised, s: Node, modes: Modes) -> Node:
        """The friction of a slip that is not loaded, for each unit of the normal force."""
        is_stuck = modes.held[self.first_slip + s].eq(IDLE)
        return -modes.skid[s] * select(is_stuck, at.static[s], at.kinetic[s])

    @cached_property
    def curved_guards(self) -> dict[int, Node]:
        """By row, the switches' guards that are not linear in the states that jumps push."""
        dynamics = self.motion.dynamics
        pushed = {*dynamics.solved}
        pushed |= {i for i, rate in dynamics.rates.items() if indices_in([rate], "sliding_side")}
        slopes = jacobian(self._guards, [state(i) for i in sorted(pushed)])
        return {
            self.first_switch + j: guard
            for j, guard in enumerate(self._guards)
            if pushed & indices_in(slopes[j].values(), "state")
        }

    @cached_property
    def displacement(self) -> Function:
        """(t, y, *context, speeds, shift)"""
        f = Formula(self.binder, "displacement", "How far the given speeds go in a unit of time.")
        dynamics, speeds = self.motion.dynamics, f.input("speeds", self.n)
        rates = [dynamics.rates[i] for i in range(dynamics.positions)]
        moved = along(rates, {state(i): speeds[i] for i in dynamics.solved})
        f.assign(f.output("shift", len(rates)), moved)
        return f.finish()

    @cached_property
    def linearise(self) -> Function:
        """(t, y, *context, *linearised). A gap's response includes its sliding friction."""
        f = Builder("linearise_contacts", "How the multipliers of the loaded rows act.")
        t, y, context = f.scalar("t"), f.input("y", self.binder.n), self.binder.accept_context(f)
        at, held = self.sizes.remade(f.output), context.modes.held
        base = [array for array in (at.free_rates, at.free_reactions) if array.size]
        f.call(self.free, t, y, *context, *base, hot=True)
        f.call(self._geometry, t, y, *context, *self._geometric(at), hot=True)
        for j in f.range(len(self._guards), name="j"):
            with f.when(held[self.first_switch + j] > 0):
                self._write_jump(f, t, y, context, at, j)
        for j in f.range(context.modes.share.size, name="j"):
            for own, first in zip(base, (0, self.n), strict=False):
                for i in f.range(own.size):
                    jump = at.responses[(self.first_switch + j) * self.width + first + i]
                    f.set(own[i], own[i] - context.modes.share[j] * jump)
        f.clear(at.matrix)
        for k in each(f, held):
            for other in each(f, held, "other"):
                entry, size = f.variable("entry", 0.0), f.variable("size", 0.0)
                for i in f.range(self.n):
                    term = at.gradients[k * self.n + i] * at.responses[other * self.width + i]
                    f.update({entry: entry + term, size: size + abs(term)})
                f.set(
                    at.matrix[k * self.count + other], unless_cancelled(entry, size, self.epsilon)
                )
        return f.finish()

    def _write_jump(
        self, f: Builder, t: Node, y: Array, context: Context, at: Linearised, j: Node
    ) -> None:
        """A switch's response is the difference between its two sides."""
        side, share = context.modes.sliding_side[j], context.modes.share
        sides = [[array for array in (at.free_rates, at.free_reactions) if array.size]]
        kept = [f.let("share", share[j])] if share.size else []
        for _ in range(1 + len(kept)):
            sides.append([f.scratch(f"flipped_{array.name}", array.size) for array in sides[0]])
        if kept:
            f.set(share[j], 0.0)
            f.call(self.free, t, y, *context, *sides[1])
        f.set(side, -side)
        f.call(self.free, t, y, *context, *sides[-1])
        f.assign([side, *[share[j]] * len(kept)], [-side, *kept])
        for first, own, other in zip((0, self.n), *sides[-2:], strict=False):
            for i in f.range(own.size):
                f.set(
                    at.responses[(self.first_switch + j) * self.width + first + i],
                    other[i] - own[i],
                )

    @staticmethod
    def _geometric(at: Linearised) -> list[Array]:
        arrays = (at.velocities, at.offsets, at.gradients, at.responses, at.kinetic, at.static)
        return [array for array in arrays if array.size]

    @cached_property
    def _geometry(self) -> Function:
        f = Formula(self.binder, "contact_geometry", "The rows, and the responses to their forces.")
        at, n, solved = self.sizes.remade(Array), self.n, self.motion.dynamics.solved
        for array in self._geometric(at):
            f.accept(array)
        rows = [*(contact.gap for contact in self.contacts), *(own.slip for own in self.frictions)]
        gradients = [{solved[j]: entry for j, entry in c.row.items()} for c in rows]
        gradients += jacobian(self._guards, [state(i) for i in range(n)])
        f.clear(at.gradients, at.responses)
        values = {
            at.gradients[k * n + i]: x for k, row in enumerate(gradients) for i, x in row.items()
        }
        values |= zip(at.velocities, [*(c.velocity for c in rows), *self._guards], strict=True)
        offsets = [*(c.bias for c in rows), *along(self._guards, {TIME: ONE})]
        values |= zip(at.offsets, offsets, strict=True)
        values |= zip(at.kinetic, (own.kinetic for own in self.frictions), strict=True)
        values |= zip(at.static, (own.static for own in self.frictions), strict=True)
        f.update(values)
        if rows:
            self._write_responses(f, at, {j for c in rows for j in c.row})
        return f.finish()

    def _write_responses(self, f: Formula, at: Linearised, pushed: set[int]) -> None:
        """In a loop over the rows, so that the solve with M is written once."""
        dynamics, modes, rows = self.motion.dynamics, self.binder.modes, self.motion.rows
        mass = self.motion.factor(f)
        damped, count = damping(self.epsilon, dynamics), len(dynamics.solved)
        projector = projector_for(f, mass, count, rows, damped) if rows else None
        for k in f.range(self.first_switch, name="k"):
            with f.when(modes.held[k] > 0):
                place = {j: dynamics.solved[j] for j in sorted(pushed)}
                force = {
                    j: f.variable("force", at.gradients[k * self.n + i]) for j, i in place.items()
                }
                for s, row, gap in self.slips(f):
                    with f.when(gap.eq(k)):
                        drag = f.let("drag", self.drag(at, s, modes))
                        pulls = {j: at.gradients[row * self.n + i] for j, i in place.items()}
                        f.update({force[j]: force[j] + drag * pulls[j] for j in place})
                response = mass.solve([force.get(j, ZERO) for j in range(count)])
                reactions: list[Node] = []
                if projector:
                    change, reactions = projector.correction(
                        [row_times(c.row, response) for c in rows]
                    )
                    pairs = zip(response, change, strict=True)
                    response = [unless_cancelled(a + d, a, self.epsilon) for a, d in pairs]
                places = [*dynamics.solved, *range(self.n, self.width)]
                f.assign(
                    [at.responses[k * self.width + i] for i in places], [*response, *reactions]
                )
