"""A mass matrix that is kept as the kinetic energy was written, and solved in linear time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from modelc.ir.differentiate import jacobian
from modelc.ir.graph import ONE, ZERO, Node, Operand, dependents, real, symbol, total
from modelc.ir.matrices.fronts import Stage
from modelc.ir.matrices.linear import sign_of_pivots
from modelc.ir.matrices.quadratic import QuadraticForm, Row
from modelc.threads import cached_property


class TreeMass(Mapping[tuple[int, int], Node]):
    """The Hessian of a form. Reading it as a mapping multiplies it out, which takes far longer."""

    def __init__(
        self, form: QuadraticForm, stages: Sequence[Stage], varies: Callable[[Node], bool]
    ) -> None:
        self.form, self.stages, self._varies = form, stages, varies

    @cached_property
    def factors(self) -> TreeFactors:
        return TreeFactors(self.form, self.stages, self._sweep(eliminates=True))

    @cached_property
    def diagonal(self) -> dict[int, Node]:
        """Each joint's inertia with all those beyond it locked."""
        pairs = zip(self.stages, self._sweep(eliminates=False), strict=True)
        return {stage.unknown: pivot.value for stage, pivot in pairs}

    def _sweep(self, *, eliminates: bool) -> list[_Pivot]:
        varying, pivots = dependents(self.form.graphs, self._varies), []
        inertias = defaultdict[int | None, _Inertia](lambda: _Inertia(varying))
        for stage in self.stages:
            inertia, heir = inertias.pop(stage.unknown, _Inertia(varying)), inertias[stage.heir]
            for weight, first, second in (self.form.products[k] for k in stage.products):
                inertia.add(first, second, real(2) if first == second else ONE, weight)
            inertia.expand({z: self.form.rows[z] for z in stage.expanded})
            pivots.append(inertia.pivot(stage.unknown, eliminates=eliminates))
            inertia.pass_to(heir)
        return pivots

    @cached_property
    def _entries(self) -> dict[tuple[int, int], Node]:
        unknowns = [symbol("unknown", i) for i in range(self.form.size)]
        rows = enumerate(jacobian(self.form.gradient(unknowns), unknowns))
        lower = {(i, j): entry for i, row in rows for j, entry in row.items() if j <= i}
        return lower | {(j, i): entry for (i, j), entry in lower.items()}

    def __getitem__(self, place: tuple[int, int]) -> Node:
        return self._entries[place]

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


class _Pivot(NamedTuple):
    value: Node
    size: Node  # about what it would be, had nothing been eliminated before
    ratios: Row  # its column over itself


class _Inertia:
    """A symmetric matrix over some of a form's variables: the inertia of all beyond a joint."""

    def __init__(self, varying: set[Node]) -> None:
        self._varying = varying
        # Each entry's fixed and varying terms, apart so that the first are summed once for a run.
        self._terms: dict[int, dict[int, list[Node]]] = defaultdict(dict)
        self._removed: dict[int, Node] = {}  # from the diagonal, by eliminations

    def add(self, x: int, y: int, factor: Node, value: Node) -> None:
        if factor is not ZERO and value is not ZERO:
            terms = self._terms[y][x] = self._terms[x].setdefault(y, [ZERO, ZERO])
            terms[factor in self._varying or value in self._varying] += factor * value

    def _sum(self, terms: Sequence[Node]) -> Node:
        whole = terms[0] + terms[1]
        if terms[1] is not ZERO:
            self._varying.add(whole)
        return whole

    def _take(self, z: int) -> tuple[Node, dict[int, Node]]:
        """Remove a variable. Returns its diagonal entry, and the rest of its column."""
        column = {x: self._sum(terms) for x, terms in self._terms.pop(z, {}).items()}
        own = column.pop(z, ZERO)
        for x in column:
            del self._terms[x][z]
        return own, column

    def _plus(self, a: Node, b: Node, c: Node) -> Node:
        """a + b·c"""
        result = a + b * c
        if result.op != "const" and not self._varying.isdisjoint([a, b, c]):
            self._varying.add(result)
        return result

    def expand(self, rows: Mapping[int, Row]) -> None:
        """Replace variables by the combinations that they stand for, the latest first.

        Those that the matrix does not hold are only passed through, which is less work.
        """
        held, composed = set(self._terms), dict[int, Row]()
        for z in reversed(list(rows)):
            composed[z] = row = dict[int, Node]()
            for x, c in rows[z].items():
                inner = composed[x] if x in composed and x not in held else {x: ONE}
                row |= {y: self._plus(row.get(y, ZERO), c, d) for y, d in inner.items()}
        for z in (z for z in rows if z in held):
            self._replace(z, composed[z])

    def _replace(self, z: int, row: Row) -> None:
        own, column = self._take(z)
        # With c the row and h the column, this adds c·hᵀ + (h + own·c)·cᵀ.
        moved = column | {x: self._plus(column.get(x, ZERO), own, c) for x, c in row.items()}
        for x, c in row.items():
            for y, entry in moved.items():
                if y not in row or y <= x:
                    self.add(x, y, c, entry)
                if y in row and y <= x:
                    self.add(x, y, row[y], column.get(x, ZERO))
        if (removed := self._removed.pop(z, None)) is not None:
            for x, c in row.items():
                self._remove(x, _squared(c) * removed)

    def _remove(self, x: int, amount: Node) -> None:
        self._removed[x] = self._removed.get(x, ZERO) + amount

    def pivot(self, unknown: int, *, eliminates: bool) -> _Pivot:
        """Take out an unknown. Unless it is eliminated, which frees its joint, that locks it."""
        own, column = self._take(unknown)
        ratios = {x: entry * (1 / own) for x, entry in column.items()} if eliminates else {}
        for x, ratio in ratios.items():
            if own in self._varying or column[x] in self._varying:
                self._varying.add(-ratio)
            self._remove(x, ratio * column[x])
            for y in (y for y in column if y <= x):
                self.add(x, y, -ratio, column[y])
        return _Pivot(own, own + self._removed.pop(unknown, ZERO), ratios)

    def pass_to(self, heir: _Inertia) -> None:
        for x, column in self._terms.items():
            for y in (y for y in column if y <= x):
                heir.add(x, y, ONE, self._sum(column[y]))
        for x, amount in self._removed.items():
            heir._remove(x, amount)


def _squared(c: Node) -> Node:
    size = c.args[0] if c.op == "neg" else c
    return size * size


class TreeFactors:
    """The pivots are those of M's own L D Lᵀ, in the order of the stages."""

    def __init__(
        self, form: QuadraticForm, stages: Sequence[Stage], pivots: Sequence[_Pivot]
    ) -> None:
        self._form, self._stages, self.pivots = form, stages, pivots

    def solve(self, rhs: Sequence[Node]) -> list[Node]:
        """Loads are carried inward to the root, and accelerations back out."""
        rows, values = self._form.rows, dict[int, Node]()
        loads = defaultdict[int | None, dict[int, Node]](dict)
        net = []
        for stage, pivot in zip(self._stages, self.pivots, strict=True):
            own, heir = loads.pop(stage.unknown, {}), loads[stage.heir]
            for z in (z for z in stage.expanded if z in own):
                load = own.pop(z)
                own |= {x: own.get(x, ZERO) + c * load for x, c in rows[z].items()}
            net.append(rhs[stage.unknown] + own.pop(stage.unknown, ZERO))
            for x in stage.front:
                passed = own.get(x, ZERO) - pivot.ratios.get(x, ZERO) * net[-1]
                heir[x] = heir.get(x, ZERO) + passed
        for stage, pivot, load in reversed(list(zip(self._stages, self.pivots, net, strict=True))):
            carried = total(ratio * values[x] for x, ratio in pivot.ratios.items())
            values[stage.unknown] = load * (1 / pivot.value) - carried
            for z in reversed(stage.expanded):
                values.setdefault(z, total(c * values[x] for x, c in rows[z].items()))
        return [values[i] for i in range(self._form.size)]

    def orientation(self, tolerance: Operand) -> Node:
        values, sizes, _ = zip(*self.pivots, strict=True)
        return sign_of_pivots(values, sizes, tolerance)
