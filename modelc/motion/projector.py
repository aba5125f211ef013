"""The smallest change, in the measure of the mass matrix, that satisfies linear constraints.

It gives constrained accelerations, projections and consistent starts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from modelc.ir.builder import Builder
from modelc.ir.dynamics import Constraint, Dynamics, varies
from modelc.ir.graph import ONE, ZERO, Node, Operand, dependents, real, select, total
from modelc.ir.matrices.linear import Factors, factor
from modelc.ir.ranges import Range, greater, lesser
from modelc.motion.kinship import alike_states

PASSES = 3
_DAMPING_EXPONENT = 0.64  # of machine epsilon, which gives 1e-10 in double precision
# Each pass leaves of the error about the damping times the mass ratio. The damping is lowered to
# keep that under this power of epsilon, but to no fewer than some roundings.
_LEFT_EXPONENT, _LEAST_DAMPING = 0.38, 16
WIDEST_MASS_RATIO = 1e-3  # over epsilon: the passes then leave some millionths


def row_times(row: Mapping[int, Node], x: Sequence[Node]) -> Node:
    return total(entry * x[j] for j, entry in row.items())


def row_length(constraint: Constraint) -> Node:
    return total(abs(entry) for entry in constraint.row.values())


def mass_ratio(dynamics: Dynamics) -> Node:
    """The widest between two constant masses of coordinates that have the same unit."""
    kin, masses = alike_states(dynamics), defaultdict[int, dict[Node, None]](dict)
    varying = dependents(dynamics.mass_diagonal.values(), varies)
    for i, mass in dynamics.mass_diagonal.items():
        if mass not in varying:
            masses[kin[dynamics.solved[i]]][mass] = None
    ratio = ONE
    for first, *others in masses.values():
        low, high = Range(first, first).including(others)
        ratio = greater(high / low, ratio) if others else ratio
    return ratio


def damping(epsilon: Operand, dynamics: Dynamics | None = None) -> Operand:
    """For a projector with the masses of these dynamics, or else with none."""
    plain = epsilon**_DAMPING_EXPONENT
    if dynamics is None or (ratio := mass_ratio(dynamics)) is ONE:
        return plain
    lowered = lesser(epsilon**_LEFT_EXPONENT / ratio, real(plain))
    return greater(lowered, real(_LEAST_DAMPING * epsilon))


def responses_to(
    rows: Sequence[Mapping[int, Node]], mass: Factors | None, n: int
) -> list[dict[int, Node]]:
    """M⁻¹ times each row."""
    if mass is None:
        return [dict(sorted(row.items())) for row in rows]
    solved = (mass.solve([row.get(j, ZERO) for j in range(n)]) for row in rows)
    return [{j: x for j, x in enumerate(response) if x is not ZERO} for response in solved]


def schur_complement(
    rows: Sequence[Mapping[int, Node]], responses: Sequence[Mapping[int, Node]], damping: Operand
) -> dict[tuple[int, int], Node]:
    """The lower triangle of J M⁻¹ Jᵀ, with a damped diagonal."""
    lower: dict[tuple[int, int], Node] = {}
    movers = defaultdict[int, list[int]](list)  # the rows so far whose responses hold a column
    for k, (row, response) in enumerate(zip(rows, responses, strict=True)):
        for j in response:
            movers[j].append(k)
        for other in sorted({k}.union(*(movers[j] for j in row))):
            lower[k, other] = total(x * responses[other].get(j, ZERO) for j, x in row.items())
        lower[k, k] = select(lower[k, k].eq(0), 1.0, lower[k, k] * (1 + damping))
    return lower


class Projector:
    """Factors S = J M⁻¹ Jᵀ, damped so that redundant rows and singular positions do no harm.

    A row that is zero is left out. Without a `mass`, lengths are Euclidean. Rows
    that are known to be independent need no damping.
    """

    def __init__(
        self,
        f: Builder | None,
        mass: Factors | None,
        n: int,
        rows: Sequence[Constraint],
        damping: Operand,
    ) -> None:
        self._n = n
        self._passes = 1 if real(damping) is ZERO else PASSES
        self._rows = [c.row for c in rows]
        self._responses = responses_to(self._rows, mass, n)
        schur = schur_complement(self._rows, self._responses, damping)
        self._schur = factor(f, schur, len(rows), symmetric=True)

    def correction(self, residuals: Sequence[Node]) -> tuple[list[Node], list[Node]]:
        """The change x with J·x = -residuals, and the multipliers λ in M·x = Jᵀλ."""
        change, multipliers = [ZERO] * self._n, [ZERO] * len(self._rows)
        for _ in range(self._passes):
            pairs = zip(residuals, self._rows, strict=True)
            left = [residual + row_times(row, change) for residual, row in pairs]
            for k, share in enumerate(self._schur.solve(left)):
                multipliers[k] = multipliers[k] - share
                for j, response in self._responses[k].items():
                    change[j] = change[j] - response * share
        return change, multipliers
