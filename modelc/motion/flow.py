"""A model's right-hand side, as functions of a program."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

from modelc.ir.builder import Builder
from modelc.ir.dynamics import Dynamics, Surfaces, indices_in, rates_of_change
from modelc.ir.graph import Node, Operand, any_of, constant, select
from modelc.ir.matrices.sparsity import Pattern
from modelc.ir.program import Array, Function
from modelc.ir.tangent import Tangents
from modelc.motion.binding import Binder, Context, Formula, Modes, Observation, Target
from modelc.motion.contacts.held import held_motion
from modelc.motion.contacts.projection import contact_projection
from modelc.motion.contacts.rows import ContactRows
from modelc.motion.coupling import coupling
from modelc.motion.dense import DenseMotion, TreeMotion
from modelc.motion.freezing import frozen
from modelc.motion.mass import with_definite_mass
from modelc.motion.pairs import PairMotion
from modelc.motion.projection import projection
from modelc.motion.protocol import Motion
from modelc.motion.status import Status
from modelc.threads import cached_property

_UNSEEN = 2.0  # the mass matrix's sign before its first evaluation


def motion_of(dynamics: Dynamics, epsilon: Operand = Target.epsilon) -> Motion:
    """The form that suits the model's structure."""
    if dynamics.pairs:
        return PairMotion(dynamics)
    return (DenseMotion if dynamics.tree is None else TreeMotion)(dynamics, epsilon)


def is_zero(mass: Node) -> Node:
    """Factor by factor, since a product of small ones can underflow."""
    if mass.op == "mul":
        return is_zero(mass.args[0]) | is_zero(mass.args[1])
    is_power = mass.op == "pow" and mass.args[1].op == "const" and mass.args[1].value > 0
    return is_zero(mass.args[0]) if is_power else mass.eq(0)


class Flow(Binder):
    """With `surfaces`, the equations are frozen on the sides that the modes give, as in a run."""

    directions: Sequence[int] = ()  # of the tangents that follow the state, if any do

    def __init__(
        self, dynamics: Dynamics, target: Target, surfaces: Surfaces | None = None
    ) -> None:
        self.as_declared, dynamics = dynamics, with_definite_mass(dynamics)
        self.surfaces = surfaces = surfaces or Surfaces()
        self.motion = motion_of(frozen(dynamics, surfaces), target.epsilon)
        self.tangents = Tangents()
        contacts, sliding = len(surfaces.contacts), len(surfaces.sliding)
        slips = sum(contact.friction is not None for contact in surfaces.contacts)
        rows = contacts + slips + sliding
        is_mixed = bool(sliding and indices_in(self.motion.dynamics.roots, "share"))
        modes = Modes.sized(
            mass_sign=int(self.motion.can_degenerate),
            unmet=int(bool(self.motion.rows or contacts or is_mixed)),
            window=2 * bool(surfaces.clocks),
            side=len(surfaces.switches),
            sliding_side=sliding,
            share=sliding * is_mixed,
            skid=slips,
            held=rows,
        )
        super().__init__(dynamics, target, modes)
        self.observation = Observation.sized(
            dydt=self.n,
            multipliers=len(dynamics.constraints),
            forces=rows,
            loads=rows,
            side_rates=len(surfaces.switches),
            sliding_rates=sliding,
        )
        # Whether the equations change in the course of a run.
        self.has_modes = bool(surfaces.clocks or surfaces.switches or sliding or contacts)

    def carried(
        self,
        function: Function,
        states: Collection[str],
        others: Collection[str] = (),
        *,
        at_events: bool = False,
    ) -> Function:
        """A function of (t, ...), made to take any tangents after each of the arrays named.

        Those are the size of a state, or `others`. One that acts `at_events` takes the timing too.
        """
        return function

    def own_context(self, f: Builder) -> Context:
        """For a function that stands alone: it takes `p`, and keeps the modes to itself."""
        context = Context(f.accept(self.p), self.modes.remade(f.scratch))
        self.clear_modes(f, context.modes)
        return context

    @staticmethod
    def clear_modes(f: Builder, modes: Modes) -> None:
        f.clear(modes.side, modes.sliding_side, modes.share, modes.skid, modes.held)
        f.update(dict.fromkeys(modes.mass_sign, _UNSEEN) | dict.fromkeys(modes.unmet, 0.0))
        f.update(dict(zip(modes.window, (-math.inf, math.inf), strict=False)))

    def failure(self, modes: Modes, otherwise: Operand = Status.RUNNING) -> Node:
        """The code of what evaluating or projecting has met with."""
        code = constant(otherwise)
        for unmet in modes.unmet:
            code = select(unmet.ne(0), self.target.code(Status.UNMET_CONSTRAINTS), code)
        for sign in modes.mass_sign:
            code = select(sign.eq(0), Status.SINGULAR, code)
        return code

    def lacks_inertia(self, f: Builder, t: Node, y: Array, context: Context) -> Node:
        """Whether a constant mass is zero. `derivative` watches only those that can change."""
        if self._lacks_inertia is None:
            return constant(False)
        return f.result_of("is_massless", self._lacks_inertia, t, y, *context)

    @cached_property
    def _lacks_inertia(self) -> Function | None:
        masses = [m for m in self.dynamics.inertia if m.op != "const"]
        if self.motion.can_degenerate or not masses:
            return None
        f = Formula(self, "lacks_inertia", "Whether a mass is zero.")
        return f.finish(any_of(map(is_zero, masses)))

    @cached_property
    def contact_rows(self) -> ContactRows | None:
        if not self.modes.held.size:
            return None
        f = Formula(self, "free_motion", "dy/dt while nothing rests or sticks.")
        dydt, count = f.output("dydt", len(self.dynamics.states)), len(self.motion.rows)
        self._write_rates(f, dydt, f.output("multipliers", count) if count else Array("none", 0))
        return ContactRows(self, self.motion, self.surfaces, f.finish())

    @cached_property
    def _held_motion(self) -> Function | None:
        return held_motion(self.contact_rows) if self.contact_rows else None

    def _write_rates(self, f: Formula, dydt: Array, multipliers: Array) -> None:
        found = self.motion.write_rates(f, dydt)
        f.assign(multipliers, found.multipliers)
        if (sign := found.mass_sign) is not None:
            (old,) = self.modes.mass_sign
            f.set(old, select(sign.eq(old) | old.eq(_UNSEEN), sign, 0.0))

    @cached_property
    def derivative(self) -> Function:
        """(t, y, *context, dydt)"""
        if not self._observes_more:
            return self.observe
        f = Builder("derivative", "The right-hand side, dy/dt.")
        t, y, context = f.scalar("t"), f.input("y", self.n), self.accept_context(f)
        _, *others = self.observation.remade(f.scratch)
        inner = self._held_motion or self.observe
        args: list[Node | Array] = [t, y, *context, f.output("dydt", self.n), *others]
        f.call(inner, *args[: len(inner.params)], hot=True)
        return f.finish()

    @cached_property
    def observe(self) -> Function:
        """(t, y, *context, *observation)"""
        if self._observes_more:
            f = Formula(self, "motion", "dy/dt, the multipliers, and the rates of the guards.")
        else:
            f = Formula(self, "derivative", "The right-hand side, dy/dt.")
        out, surfaces = self.observation.remade(f.output), self.surfaces
        if inner := self._held_motion:
            args: list[Node | Array] = [f.t, f.y, f.p, *self.modes, *out]
            f.call(inner, *args[: len(inner.params)])
        else:
            self._write_rates(f, out.dydt, out.multipliers)
        f.symbols["rate"] = out.dydt
        guards = [*surfaces.switches, *surfaces.sliding]
        f.assign([*out.side_rates, *out.sliding_rates], rates_of_change(guards))
        return f.finish()

    @property
    def _observes_more(self) -> bool:
        return len(list(self.observation)) > 1

    @cached_property
    def project_on_constraints(self) -> Function | None:
        return projection(self, self.motion) if self.motion.rows else None

    @cached_property
    def project_on_all(self) -> Function | None:
        """Onto the stuck switches too, which drift too little to need that after every step."""
        rows, onto_constraints = self.contact_rows, self.project_on_constraints
        return contact_projection(rows, onto_constraints) if rows else onto_constraints

    @cached_property
    def project(self) -> Function | None:
        """(t, y, *context): moves y onto constraints and contacts, or notes them as `unmet`."""
        return self.project_on_all if self.surfaces.contacts else self.project_on_constraints

    @cached_property
    def coupling(self) -> Pattern | None:
        """The sparsity of dy/dt's derivative by the state."""
        return coupling(self.motion.dynamics, self.surfaces.sliding)
