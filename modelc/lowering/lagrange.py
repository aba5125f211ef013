"""Lagrange's equations, with M multiplied out or kept as a tree, whichever is less work."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from modelc import limits
from modelc.errors import ModelError
from modelc.ir.differentiate import gradient, jacobian, widest_coupling
from modelc.ir.dynamics import group_of, indices_in, state, varies
from modelc.ir.evaluate import evaluate
from modelc.ir.graph import ZERO, Node, dependents, operation_count, walk
from modelc.ir.matrices.fronts import stages_of
from modelc.ir.matrices.linear import Matrix, elimination_updates
from modelc.ir.matrices.quadratic import quadratic_part
from modelc.ir.matrices.tree import TreeMass
from modelc.ir.ops import edge_of
from modelc.ir.rewrite import cancel_terms
from modelc.lowering.expressions import Expressions
from modelc.lowering.jumps import warn_of_jumps
from modelc.lowering.sums import PartialSums
from modelc.mechanics.spelling import without_false_kinks
from modelc.mechanics.systems import Lagrangian

_FEWEST_IN_A_TREE = 3  # coupled velocities; two are solved for by one division
# For each operation of a tree. Terms that are far more than those do not cancel down to fewer.
_MOST_TERMS = 5
_SOUND_PIVOT = 1e-10  # of its size: far above the rounding at which a run calls M singular


@dataclass(frozen=True)
class Lagrange:
    """M·u' = force, and what it was derived from."""

    lagrangian: Node
    pulls: Sequence[Node]  # ∂L/∂q
    momenta: Sequence[Node]
    applied: Sequence[Node]
    mass: Matrix
    force: Sequence[Node]
    has_added_mass: bool = False  # some of M is from forces that hold accelerations


def lagranges_equations(expressions: Expressions, system: Lagrangian) -> Lagrange:
    """If it chooses the tree, later expressions share their partial sums with that."""
    converter, speeds = expressions.converter, expressions.speeds
    given = without_false_kinks([system.lagrangian, system.dissipation, *system.forces])
    converter.sums = sums = PartialSums() if len(speeds) >= _FEWEST_IN_A_TREE else None
    nodes = converter.as_spelt(given)
    if indices_in(nodes[:1], "rate"):
        raise ModelError(
            "The Lagrangian holds an acceleration. Write it in coordinates and velocities, or "
            "give the equations to mc.ode."
        )
    converter.check_input_derivatives(nodes)
    warn_of_jumps(expressions.finished(nodes[:1])[0], expressions.declared)
    coupled = widest_coupling(nodes[0], speeds)
    tree = _as_tree(expressions, *nodes) if coupled >= _FEWEST_IN_A_TREE else None
    # No cancelling spares a dense form the factors of its largest block, and a solve with them.
    is_too_wide, to_beat = (
        coupled > limits.COUPLED_COORDINATES,
        _operations(tree) if tree else math.inf,
    )
    if tree and (is_too_wide or to_beat < coupled**3 / 3 + 2 * coupled**2):
        return tree
    if is_too_wide:
        raise ModelError(
            f"The Lagrangian couples {coupled:,} velocities in one term. Past "
            f"{limits.COUPLED_COORDINATES} it must be that of a tree of bodies with mass: a sum of "
            "smooth, unexpanded squares of their velocities, each built on its parent's. Or use "
            "Cartesian coordinates with constraints, which keep the mass matrix sparse."
        )
    converter.sums = None
    dense = _as_dense(
        expressions, _MOST_TERMS * to_beat, *(converter.as_spelt(given) if sums else nodes)
    )
    if tree and to_beat < _operations(dense):
        converter.sums = sums
        return tree
    return dense


def _operations(equations: Lagrange) -> int:
    """That one evaluation takes. Work on parameters alone is done once, and does not count."""
    mass, force, solving = equations.mass, equations.force, 0
    if isinstance(mass, TreeMass):
        roots = mass.factors.solve(force)
    else:
        roots = [*mass.values(), *force]
        updates = elimination_updates(mass, len(force)) * bool(dependents(mass.values(), varies))
        solving = 2 * updates + 2 * len(mass)
    fixed = set(walk(roots)) - dependents(roots, varies)
    return solving + operation_count(roots, fixed)


def _derived(
    expressions: Expressions, lagrangian: Node, dissipation: Node, forces: Sequence[Node]
) -> Lagrange:
    """Without a mass yet, and with the inertial forces alone."""
    speeds, n = expressions.speeds, len(forces)
    slopes = gradient(lagrangian, [state(i) for i in range(2 * n)])
    pulls, momenta = slopes[:n], slopes[n:]
    changes = expressions.converter.total_derivative(momenta, frozen=speeds)
    inertial = [pull - change for pull, change in zip(pulls, changes, strict=True)]
    drags = gradient(dissipation, speeds)
    applied = expressions.finished([q - drag for q, drag in zip(forces, drags, strict=True)])
    return Lagrange(lagrangian, pulls, momenta, applied, {}, inertial)


def _with_applied(expressions: Expressions, inertial: Sequence[Node], own: Lagrange) -> list[Node]:
    return [a + b for a, b in zip(expressions.finished(inertial), own.applied, strict=True)]


def _as_dense(
    expressions: Expressions, most_terms: float, written: Node, dissipation: Node, *forces: Node
) -> Lagrange:
    speeds, cancel = expressions.speeds, partial(cancel_terms, varies=varies, most_work=most_terms)
    own = _derived(expressions, cancel([written], speeds)[0], dissipation, forces)
    rows = jacobian(own.momenta, speeds)
    lower = {(i, j): entry for i, row in enumerate(rows) for j, entry in row.items() if j <= i}
    mass = dict(zip(lower, cancel(list(lower.values()), ()), strict=True))
    mass |= {(j, i): entry for (i, j), entry in mass.items()}
    force = _with_applied(expressions, cancel(own.force, speeds), own)
    if not indices_in(force, "rate"):
        return replace(own, mass=mass, force=force)
    added, force = expressions.split([-entry for entry in force])
    mass = {key: mass.get(key, ZERO) + added.get(key, ZERO) for key in mass | added}
    return replace(own, mass=mass, force=force, has_added_mass=True)


def _as_tree(
    expressions: Expressions, written: Node, dissipation: Node, *forces: Node
) -> Lagrange | None:
    """None where only the dense form serves."""
    form = quadratic_part(written, expressions.speeds)
    if form is None or (stages := stages_of(form)) is None:
        return None
    graphs = expressions.finished(form.graphs)
    # A run freezes such a switch on one side, or mixes its two sides, and does that to M's entries.
    if any(map(edge_of, dependents(graphs, lambda node: group_of(node) == "state"))):
        return None
    own = _derived(expressions, written, dissipation, forces)
    force = _with_applied(expressions, own.force, own)
    if indices_in([*graphs, *force], "rate"):
        return None
    mass = TreeMass(form.with_graphs(dict(zip(form.graphs, graphs, strict=True))), stages, varies)
    return replace(own, mass=mass, force=force) if _is_sound(expressions, mass) else None


def _is_sound(expressions: Expressions, mass: TreeMass) -> bool:
    """Whether it is positive definite, at random values near the declared parameters.

    If not, constraints may make up for that, or an error must name the coordinate at fault.
    """
    declared, random = expressions.declared, np.random.default_rng(0)
    params = [(value or 1.0) * random.uniform(0.9, 1) for value in declared.params.values()]
    y = random.uniform(0.2, 0.9, len(declared.states))
    margins = [pivot.value - _SOUND_PIVOT * pivot.size for pivot in mass.factors.pivots]
    return bool(np.min(evaluate(margins, {"time": [0.3], "state": y, "parameter": params})) > 0)
