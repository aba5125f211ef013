"""Derive the equations of motion in the graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from modelc.errors import ModelError
from modelc.ir.differentiate import gradient
from modelc.ir.dynamics import (
    TIME,
    Constraint,
    Dynamics,
    Pairs,
    indices_in,
    state,
    varies,
)
from modelc.ir.graph import ONE, ZERO, Node, dependents, dot
from modelc.ir.homogeneity import degrees
from modelc.ir.matrices.linear import Matrix
from modelc.ir.matrices.tree import TreeMass
from modelc.ir.ops import can_jump
from modelc.ir.rewrite import cancel_terms, share_angles
from modelc.lowering.cancelling import cancelled
from modelc.lowering.events import lower_event
from modelc.lowering.expressions import Expressions
from modelc.lowering.implied import implied
from modelc.lowering.jumps import warn_of_jumps
from modelc.lowering.lagrange import lagranges_equations
from modelc.lowering.omissions import warn_of_kicks, warn_of_omissions
from modelc.lowering.scene import Drawing
from modelc.lowering.surfaces import classify
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.systems import Equations, Hamiltonian, Lagrangian, Particles
from modelc.textbook.derivation import Derivation
from modelc.threads import cached_property


class Lowering(Expressions):
    """A declaration's `dynamics`."""

    def __init__(self, declaration: Declaration, *, shows_jumps: bool = False) -> None:
        super().__init__(declaration, shows_jumps=shows_jumps)
        system, options = declaration.system, declaration.options
        if isinstance(system, Particles):
            dynamics = self._particles(system)
        else:
            dynamics = self._motion(system)
        differentiated = dict(self.converter.differentiated)
        filled = self.converter.fill_inputs(list(differentiated))
        differentiated = dict(zip(filled, differentiated.values(), strict=True))
        events = [lower_event(self, i, *item) for i, item in enumerate(options.events.items())]
        shown = self.graphs(list(options.outputs.values()))
        outputs = dict(zip(options.outputs, shown, strict=True))
        given = declaration.start_values
        formulas = {i: value for i, value in given.items() if not isinstance(value, float)}
        self.initial_numbers = [
            0.0 if i in formulas else given.get(i, 0.0) for i in range(len(declaration.states))
        ]
        constraints = {
            name: self.constraint(f"constraint {name!r}", expr)
            for name, expr in options.constraints.items()
        }
        dynamics = replace(dynamics, constraints=list(constraints.values()))
        idle = implied(dynamics, self.initial_numbers, list(declaration.params.values()))
        self.implied = [name for name, constraint in constraints.items() if constraint in idle]
        rows = [
            Constraint(c.name, c.position, ZERO, {}, ZERO) if c in idle else c
            for c in constraints.values()
        ]
        dynamics = replace(dynamics, events=events, outputs=outputs, constraints=rows)
        self.dynamics = replace(dynamics, energy=lambda: self.energy, surfaces=classify(dynamics))
        self.points = {
            name: self.without_rates(axes, f"The point {name!r}")
            for name, axes in options.points.items()
        }
        graphs = self.graphs(list(formulas.values()))
        self.initial_formulas = dict(zip(formulas, graphs, strict=True))
        self._check_inertia()
        warn_of_omissions(self.dynamics, declaration, differentiated, self.converter.missing_rates)
        if any(event.resets for event in self.dynamics.crossings):
            momenta = (
                self.finished(self._lagrange.momenta) if isinstance(system, Lagrangian) else []
            )
            warn_of_kicks(self.dynamics, momenta)
        lacking = [i for i, value in enumerate(declaration.params.values()) if value is None]
        shown = [*graphs, *(axis for point in self.points.values() for axis in point)]
        for i, shape in enumerate(options.shapes):
            shown += self.without_rates(shape._expressions, f"The shape at shapes[{i}]")
        # The parameters without a value for which any will do.
        self.cancelled = cancelled(self.dynamics, lacking, shown) if lacking else []
        self.default_values = list(self.defaults.values())
        self.lacks_defaults = None in self.default_values

    @property
    def defaults(self) -> dict[str, float | None]:
        """The declared values, and 1 for each parameter that has none and needs none."""
        params = enumerate(self.declared.params.items())
        return {name: 1.0 if i in self.cancelled else value for i, (name, value) in params}

    @property
    def leaves_speed_open(self) -> bool:
        """Whether the momenta depend only on the velocity's direction, as those of a length do."""
        is_lagrangian = isinstance(self.declared.system, Lagrangian)
        return is_lagrangian and degrees(self._lagrange.momenta, set(self.speeds)) == {0}

    def _particles(self, system: Particles) -> Dynamics:
        given = self.converter.convert([system.potential, *system.accelerations])
        self.converter.note_derivatives(given)
        (potential,) = self.finished(given[:1])
        if indices_in([potential], "state"):
            raise ModelError(
                "The pair potential may depend only on r, m1, m2, time and parameters."
            )
        pairs = Pairs(len(system.bodies), system.dimensions, potential)
        states, params = self.declared.states, list(self.declared.params)
        velocities = range(len(states) // 2, len(states))
        added = self.in_states(given[1:], "The added acceleration")
        for i, node in enumerate(added):
            bodies = {k % len(added) // system.dimensions for k in indices_in([node], "state")}
            if bodies - {i // system.dimensions}:
                raise ModelError(
                    f"The added acceleration of {system.bodies[i // system.dimensions]} holds a "
                    "state of another body. Put what acts between bodies into the potential."
                )
        return Dynamics(states, params, {}, velocities, {}, added, pairs=pairs)

    def _motion(self, system: Lagrangian | Hamiltonian | Equations) -> Dynamics:
        declared = self.declared
        self.solved = declared.solved
        self.speeds = [state(i) for i in self.solved]
        others = sorted(set(range(len(system.unknowns.states))) - set(self.solved))
        changes = self.converter.total_derivative([state(i) for i in others])
        self._rates = dict(zip(others, changes, strict=True))
        if isinstance(system, Hamiltonian):
            slopes = self._hamilton(system)
        elif isinstance(system, Equations):
            rates = self.converter.convert(system.rates)
            self.converter.note_derivatives(rates)
            self._rates |= dict(enumerate(self.converter.fill_inputs(rates)))
        self._add_extra_states()
        if isinstance(system, Lagrangian):
            self._lagrange = lagranges_equations(self, system)
            mass, force = self._lagrange.mass, self._lagrange.force
        elif isinstance(system, Hamiltonian):
            mass, force = {(i, i): ONE for i in range(len(slopes))}, [-slope for slope in slopes]
        else:
            residuals = self.converter.convert(system.residuals)
            self.converter.check_input_derivatives(residuals)
            mass, force = self.split(self.finished(residuals))
        symmetric = isinstance(mass, TreeMass)
        if not symmetric:
            mass, force = self._tidied(mass, force)
            kane = isinstance(system, Equations) and bool(system.rates)
            symmetric = kane or all(mass.get((j, i)) is entry for (i, j), entry in mass.items())
        dynamics = Dynamics(
            declared.states, list(declared.params), self._rates, self.solved, mass, force,
            symmetric, declared.unknowns.extras,
        )  # fmt: skip
        if isinstance(system, Lagrangian) and symmetric and not self._lagrange.has_added_mass:
            return replace(dynamics, canonical=self._canonical, momenta=self._jumping_momenta())
        return dynamics

    def _tidied(self, mass: Matrix, force: Sequence[Node]) -> tuple[Matrix, list[Node]]:
        parts = share_angles(self.finished([*mass.values(), *force]))
        if indices_in(parts, "rate"):
            raise ModelError(
                "The equations are not linear in their highest derivatives. Solve for them first."
            )
        entries = {key: entry for key, entry in zip(mass, parts, strict=False) if entry is not ZERO}
        return entries, parts[len(mass) :]

    def _add_extra_states(self) -> None:
        """One's rate may hold the rates of others."""
        given = self.declared.extra_states
        nodes = self.converter.convert(list(given.values()))
        self.converter.check_input_derivatives(nodes)
        for _ in given:
            self._rates |= dict(zip(given, nodes, strict=True))
            nodes = self.finished(nodes)
        self._rates |= dict(zip(given, nodes, strict=True))
        for i in (i for i in given if indices_in([self._rates[i]], "rate")):
            raise ModelError(
                f"The rate of {self.declared.states[i]} in odes holds an acceleration, or itself. "
                "Write it in the states. For z' = a*x'' + f, take w = z - a*x' as the state."
            )

    def _jumping_momenta(self) -> list[Node]:
        momenta = self.finished(self._lagrange.momenta)
        timed = dependents(momenta, lambda node: node is TIME)
        return momenta if any(map(can_jump, timed)) else []

    def _canonical(self) -> tuple[list[Node], list[Node]]:
        pairs = zip(self.finished(self._lagrange.pulls), self._lagrange.applied, strict=True)
        return self.finished(self._lagrange.momenta), [pull + applied for pull, applied in pairs]

    def _hamilton(self, system: Hamiltonian) -> list[Node]:
        """Sets the coordinates' rates, and returns the derivatives by the coordinates."""
        n = len(self.solved)
        (energy,) = self.converter.convert([system.hamiltonian])
        if indices_in([energy], "rate"):
            raise ModelError(
                "The Hamiltonian holds a velocity. Write it in coordinates and momenta."
            )
        self.converter.note_derivatives([energy])
        warn_of_jumps(self.converter.fill_inputs([energy])[0], self.declared)
        slopes = self.converter.fill_inputs(gradient(energy, [state(i) for i in range(2 * n)]))
        self._rates = dict(enumerate(slopes[n:]))
        return slopes[:n]

    def _check_inertia(self) -> None:
        dynamics = self.dynamics
        if dynamics.tree is not None:  # which has a pivot for each coordinate
            return
        moved = {j for _, j in dynamics.mass} | {j for c in dynamics.constraints for j in c.row}
        for j, index in enumerate(self.solved):
            if j not in moved:
                name = self.declared.unknowns.names[self.declared.slots[index][0]]
                raise ModelError(
                    f"The coordinate {name} has no inertia: no equation holds its acceleration, "
                    "so the mass matrix is singular. Give it a kinetic energy or mass, or leave "
                    f"it out of the coordinates. Write its velocity as {name}.diff()."
                )

    @cached_property
    def drawn_points(self) -> dict[str, list[Node]]:
        """The declared points, or the bodies that stand for themselves."""
        size = getattr(self.declared.system, "dimensions", 0)
        bodies = enumerate(self.declared.drawn_bodies)
        return self.points or {b: [state(i * size + k) for k in range(size)] for i, b in bodies}

    @cached_property
    def drawing(self) -> Drawing:
        return Drawing(self, self.drawn_points, self.dynamics.contacts)

    @cached_property
    def energy(self) -> Node | None:
        """None for particles too, whose motion sums it over the pairs."""
        system = self.declared.system
        if isinstance(system, Lagrangian):
            energy = dot(self.speeds, self._lagrange.momenta) - self._lagrange.lagrangian
            return self.finished(cancel_terms([energy], self.speeds, varies))[0]
        if isinstance(system, Particles):
            return None
        expr = Derivation(self.declared, tidied=False).energy
        return None if expr is None else self.graphs([expr])[0]
