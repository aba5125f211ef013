"""A model's rates and projections as plain formulas, from SymPy's own derivation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from modelc.errors import ModelError
from modelc.ir.dynamics import Constraint, Dynamics, indices_in, rate, state
from modelc.ir.graph import FALSE, TRUE, ZERO, Node, any_of, real, substitute, total
from modelc.ir.matrices.linear import ByLibrary, Factors, factor, is_diagonal
from modelc.lowering.lower import Lowering
from modelc.mechanics.systems import derivative_name
from modelc.mechanics.trees import printed_size
from modelc.motion.dense import constrained_rates, mass_sign
from modelc.motion.flow import is_zero
from modelc.motion.mass import with_added_inertia, with_definite_mass
from modelc.motion.projector import Projector, damping, row_length
from modelc.textbook.calculus import jacobian
from modelc.textbook.equations import Textbook
from modelc.threads import cached_property
from modelc.unrolled.convert import NamingConverter, initial_graphs, output_graphs, with_its_sign

_LONGEST_TIDIED = 3_000  # parts of the declared expressions; tidying more would take seconds
_LARGEST_WRITTEN_SOLVE = 3  # for a reader, who would rather see a call than an elimination


class Unrolled:
    """Each formula is a whole state, or its rates, in the time, the states and the parameters."""

    def __init__(self, lowering: Lowering, epsilon: float, *, for_people: bool) -> None:
        self._lowering, self._epsilon, self._for_people = lowering, epsilon, for_people
        declared = lowering.declared
        size = printed_size([*declared.system.expressions, *declared.options.constraints.values()])
        self._book = Textbook(declared, tidied=size <= _LONGEST_TIDIED, implied=lowering.implied)
        self._converter = NamingConverter(self._book, for_people=for_people)
        self.names = self._converter.names
        self.y = [state(i) for i in range(len(declared.states))]
        self.is_constrained = bool(declared.options.constraints)
        self.is_singular = FALSE
        self._dynamics, quotients = self._converted()
        slopes = self._constrained() if self.is_constrained else self._free(quotients)
        by_state = dict(zip([*self._dynamics.rates, *self._dynamics.solved], slopes, strict=True))
        self.rates = [by_state[i] for i in range(len(self.y))]
        self.rates = substitute(self.rates, {rate(i): e for i, e in self._dynamics.rates.items()})
        if indices_in(self.rates, "rate"):
            raise ModelError(
                "An input holds an acceleration, which only the native code and the full exports "
                "solve for. Write its formula into the model in its place."
            )
        if for_people:
            self._suggest(
                dict(zip(output_graphs(self._book), declared.options.outputs, strict=True))
            )
        for node, (unknown, order) in zip(self.rates, declared.slots, strict=True):
            if node.op != "symbol":
                name = derivative_name(declared.unknowns.names[unknown], order + 1)
                self.names[node] = name + "_projected" * (name in declared.states)

    def _converted(self) -> tuple[Dynamics, list[Node]]:
        """And the accelerations, where each is a quotient that has been cancelled already."""
        book, native = self._book, self._lowering.dynamics
        entries = {
            (i, j): m for i, row in enumerate(book.mass) for j, m in enumerate(row) if m != 0
        }
        is_solved = book.tidied and book.is_diagonal and not self.is_constrained
        forces = [eq.rhs for eq in book.dynamic] if is_solved else book.force
        nodes = self._converter.with_distances([*book.rates.values(), *forces])
        rates = dict(zip(book.rates, nodes, strict=False))
        mass = dict(zip(entries, self._converter.graphs(list(entries.values())), strict=True))
        if native.symmetric and not native.pairs:
            mass = {(i, j): mass.get((max(i, j), min(i, j)), m) for (i, j), m in mass.items()}
        force = nodes[len(rates) :]
        dynamics = replace(
            native, rates=rates, mass=mass, force=force, constraints=self._rows(), pairs=None
        )
        if with_definite_mass(native) is not native:
            dynamics = with_added_inertia(dynamics)
        return dynamics, force if is_solved else []

    def _rows(self) -> list[Constraint]:
        book, graphs, found = self._book, self._converter.graphs, []
        names = book.declared.options.constraints
        for name, (gap, speed), row in zip(
            names, book.constraints, book.constraint_rows, strict=True
        ):
            exprs = [speed, *book.time_derivative([speed]), *row]
            velocity, bias, *entries = graphs([book.tidy(expr) for expr in exprs])
            position = None if gap is None else graphs([gap])[0]
            nonzero = {j: entry for j, entry in enumerate(entries) if entry is not ZERO}
            found.append(Constraint(str(name), position, velocity, nonzero, bias))
            self._suggest({velocity if position is None else position: f"{name}_miss"})
            self._suggest({entry: f"J{len(found)}_{j + 1}" for j, entry in nonzero.items()})
        return found

    def _suggest(self, names: dict[Node, str]) -> None:
        for node, name in names.items():
            if node.args and (node.op != "neg" or node.args[0].args):
                self.names.setdefault(node, name)

    @cached_property
    def _mass(self) -> Factors:
        dynamics, n = self._dynamics, len(self._dynamics.solved)
        is_long = len(dynamics.mass) > n * _LARGEST_WRITTEN_SOLVE
        if self._for_people and is_long and not self.is_constrained:
            return ByLibrary(dynamics.mass, n)
        return factor(None, dynamics.mass, n, dynamics.symmetric)

    def _free(self, quotients: Sequence[Node]) -> list[Node]:
        dynamics = self._dynamics
        mass, force, n = dynamics.mass, dynamics.force, len(dynamics.solved)
        if is_diagonal(mass):
            if not self._lowering.dynamics.pairs:  # where a body without mass is a test particle
                self.is_singular = any_of(is_zero(mass.get((i, i), ZERO)) for i in range(n))
            solved = quotients or [f / mass.get((i, i), ZERO) for i, f in enumerate(force)]
            return [*dynamics.rates.values(), *solved]
        if self._for_people:
            force = list(map(with_its_sign, force))
        if n <= 9:
            for i, j in sorted(mass):
                self._suggest({mass[i, j]: f"M{i + 1}{j + 1}"})
        self._suggest({f: f"f{i + 1}" for i, f in enumerate(force)})
        if n == 2:
            a, b, c, d = (mass.get((i, j), ZERO) for i in (0, 1) for j in (0, 1))
            self._suggest({(determinant := a * d - b * c): "determinant"})
            pairs = ((d * force[0], b * force[1]), (a * force[1], c * force[0]))
            solved = [(own - other) / determinant for own, other in pairs]
        else:
            solved = self._mass.solve(force)
            self._suggest({x.args[0]: "accelerations" for x in solved if x.op == "item"})
        self.is_singular = _is_lost(mass_sign(dynamics, self._mass, self._epsilon))
        return [*dynamics.rates.values(), *solved]

    def _projector(self, mass: Factors | None, n: int, rows: Sequence[Constraint]) -> Projector:
        def has_own_column(c: Constraint) -> bool:
            fixed = {j for j, entry in c.row.items() if entry.op == "const"}
            return bool(fixed.difference(*(other.row for other in rows if other is not c)))

        are_independent = len(rows) == 1 or all(map(has_own_column, rows))
        native = self._lowering.dynamics if mass else None
        return Projector(
            None, mass, n, rows, 0.0 if are_independent else damping(self._epsilon, native)
        )

    def _constrained(self) -> list[Node]:
        dynamics = self._dynamics
        projector = self._projector(self._mass, len(dynamics.solved), dynamics.constraints)
        slopes, found = constrained_rates(dynamics, self._mass, projector)
        pairs = zip(found.multipliers, dynamics.constraints, strict=True)
        for multiplier, c in pairs:
            is_negated = multiplier.op == "neg"
            self._suggest(
                {
                    -multiplier if is_negated else multiplier: "minus_" * is_negated
                    + f"lambda_{c.name}"
                }
            )
        return slopes

    @cached_property
    def _normals(self) -> list[Constraint]:
        """The holonomic constraints, with their derivatives by the coordinates as rows."""
        book, found = self._book, []
        for c, (gap, _) in zip(self._dynamics.constraints, book.constraints, strict=True):
            if c.position is not None:
                slopes = self._converter.graphs(
                    list(map(book.tidy, jacobian([gap], book.coordinates)[0]))
                )
                row = {j: slope for j, slope in enumerate(slopes) if slope is not ZERO}
                found.append(replace(c, velocity=c.position, row=row))
        return found

    def _moved(
        self, rows: Sequence[Constraint], places: Sequence[int], mass: Factors | None
    ) -> list[Node]:
        """The state after a Newton step towards each row's `velocity` being zero."""
        change, _ = self._projector(mass, len(places), rows).correction([c.velocity for c in rows])
        changes = dict(zip(places, change, strict=True))
        return [x + changes.get(i, ZERO) for i, x in enumerate(self.y)]

    @cached_property
    def positions_corrected(self) -> list[Node] | None:
        if not (rows := self._normals):
            return None
        places = range(self._dynamics.positions)
        return self._moved(rows, places, self._mass if self._dynamics.is_second_order else None)

    @cached_property
    def velocities_corrected(self) -> list[Node] | None:
        rows = self._dynamics.constraints
        return self._moved(rows, self._dynamics.solved, self._mass) if rows else None

    @cached_property
    def start_corrected(self) -> list[Node]:
        """A Newton step in just those initial values that were not given."""
        dynamics, held, y = self._dynamics, self._book.declared.initial, list(self.y)
        for rows, places in (
            (self._normals, range(dynamics.positions)),
            (dynamics.constraints, dynamics.solved),
        ):
            free = [
                replace(c, row={j: x for j, x in c.row.items() if places[j] not in held})
                for c in rows
            ]
            if free := [c for c in free if c.row]:
                moved = self._moved(free, places, None)
                y = [moved[i] if i in places else x for i, x in enumerate(y)]
        return y

    @cached_property
    def is_consistent(self) -> Node:
        """Whether the constraints hold to half of the digits."""
        dynamics, holds = self._dynamics, TRUE
        for rows, places in (
            (self._normals, range(dynamics.positions)),
            (dynamics.constraints, dynamics.solved),
        ):
            extent = total(abs(self.y[i]) for i in places)
            for c in rows:
                size = _size_of_terms(c.velocity) + extent * row_length(c)
                holds &= abs(c.velocity) <= real(float(f"{self._epsilon**0.5:.0e}")) * size
        return holds

    @cached_property
    def initial(self) -> dict[int, Node]:
        """The values that are formulas in the parameters."""
        return initial_graphs(self._book)


def _size_of_terms(node: Node) -> Node:
    return total(map(_size_of_terms, node.args)) if node.op in ("add", "sub", "neg") else abs(node)


def _is_lost(sign: Node) -> Node:
    """Whether the sign of a determinant is 0, without working out the sign."""
    return sign.args[0] if sign.op == "select" and sign.args[1] is ZERO else sign.eq(0)
