"""Conserved quantities: candidates from the model's momenta, each tested against its motion.

Double precision proposes what may be conserved, and `identities.vanishes` decides.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, takewhile
from typing import Any

import numpy as np
import sympy as sp

from modelc.analysis.formulas import Formulas
from modelc.analysis.identities import Level
from modelc.analysis.samples import SAMPLES, Samples, regions_to_try
from modelc.ir.differentiate import along, jacobian
from modelc.ir.dynamics import (
    TIME,
    Contact,
    Crossing,
    Dynamics,
    indices_in,
    rate,
    rates_of_change,
    state,
)
from modelc.ir.graph import ONE, ZERO, Node, dependents, dot, substitute, symbol, walk
from modelc.ir.ops import can_jump
from modelc.limits import TINY
from modelc.lowering.jumps import place_of_a_jump
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.systems import Hamiltonian, Lagrangian, Particles, name_of
from modelc.mechanics.trees import refusing_too_deep
from modelc.motion.balances import balances
from modelc.motion.mass import constrained_inverse
from modelc.native.kernel import Floats
from modelc.native.pipeline import Compiled
from modelc.runtime.model import Model, compiled_of
from modelc.textbook.derivation import Derivation

_FEWEST_SAMPLES = 20  # at which the equations must exist
_ROUNDING = 1e-13
_MOST_COORDINATES_FOR_ROTATIONS = 18
_NO_WEIGHT = 1e-7  # an entry of a unit null vector below this is the samples' noise
_CANCELLED = 1e-9  # a sum below this share of its terms is zero


@dataclass
class _Change:
    """How the watched quantities change, by the motion, an impact or a reset, with its rounding."""

    before: Floats
    after: Floats
    change: Floats
    noise: Floats


def _times(matrix: Floats, vector: Floats) -> Floats:
    return np.asarray((matrix @ vector[..., None])[..., 0])


def _changes(compiled: Compiled, sample: Samples, watched: Sequence[Node]) -> list[_Change]:
    """The first watched quantity is the energy."""
    dynamics = compiled.dynamics
    n, solved, constraints = len(dynamics.states), list(dynamics.solved), dynamics.constraints
    size = len(solved)
    mass = sample.matrix(
        [{j: m for (i, j), m in dynamics.mass.items() if i == row} for row in range(size)], size
    )
    rows = sample.matrix([c.row for c in constraints], size)
    system, inverse = constrained_inverse(mass, rows)
    values = sample(watched)
    slopes = sample.matrix(jacobian(watched, [state(i) for i in range(n)]), n)

    def response(loads: Sequence[Node], rates: Sequence[Node], explicit: Floats) -> _Change:
        flow, doubt = np.zeros((2, SAMPLES, n))
        solution = _times(inverse, sample(loads))
        sizes = sample.sizes(loads) + _times(np.abs(system), np.abs(solution))
        rounding = _times(np.abs(inverse), sizes)
        flow[:, solved] = solution[:, :size]
        doubt[:, solved] = rounding[:, :size] + np.abs(solution).max(axis=1, keepdims=True)
        flow[:, list(dynamics.rates)[: len(rates)]] = sample(rates)
        noise = _times(np.abs(slopes), np.abs(flow) + doubt) + np.abs(explicit)
        return _Change(values, values, _times(slopes, flow) + explicit, _ROUNDING * noise)

    loads = [*dynamics.force, *(-c.bias for c in constraints)]
    changes = [response(loads, list(dynamics.rates.values()), sample(along(watched, {TIME: ONE})))]
    extras = compiled.declared.extra_states
    for event in dynamics.events:
        if not isinstance(event, Crossing):
            is_still = indices_in([event.guard], "state").isdisjoint(extras)
            is_still &= TIME not in walk([event.guard])
            is_elastic = (sample([event.restitution]) == 1).all() and is_still
            for row in _pushing(event, sample):
                impulse = [row.get(j, ZERO) for j in range(len(loads))]
                changes.append(response(impulse, [], 0 * values))
                is_kept = is_elastic and row is event.gap.row
                changes[-1].change[:, 0] = 0 if is_kept else 1 + changes[-1].noise[:, 0]
        elif event.changes_motion:
            resets = {state(i): value for i, value in event.resets.items()}
            before = sample(watched, randomised=False)
            after = sample(substitute(watched, resets), randomised=False)
            rounding = _ROUNDING * (np.abs(after) + np.abs(before))
            changes.append(_Change(before, after, after - before, rounding))
    return changes


def _is_kept(dynamics: Dynamics, sample: Samples, quantity: Node, *, is_energy: bool) -> bool:
    """By the motion, and by every event. An impact keeps the energy if it is elastic."""
    n, constraints = len(dynamics.states), dynamics.constraints
    held = [node for c in constraints for node in c.levels]
    on_constraints = held, [state(i) for i in range(n) if held]
    multipliers = [symbol("multiplier", k) for k in range(len(constraints))]
    unknowns = [*map(rate, dynamics.solved), *multipliers]

    def obeying(equations: Dynamics) -> list[Level]:
        rows = balances(replace(equations, rates={}, events=()), multipliers)
        return [on_constraints, ([row.residual for row in rows], unknowns)]

    known = {rate(i): node for i, node in dynamics.rates.items()}
    if not sample.vanishes(substitute(rates_of_change([quantity]), known)[0], obeying(dynamics)):
        return False
    for event in dynamics.events:
        if isinstance(event, Crossing):
            (after,) = substitute([quantity], {state(i): x for i, x in event.resets.items()})
            is_idle = not event.changes_motion or after is quantity
            if not (
                is_idle or sample.vanishes(after - quantity, [on_constraints], randomised=False)
            ):
                return False
        elif not is_energy:
            rigid = [replace(c, bias=ZERO) for c in constraints]
            (jump,) = along([quantity], {state(i): rate(i) for i in dynamics.solved})
            for row in _pushing(event, sample):
                impulse = [row.get(j, ZERO) for j in range(len(dynamics.solved))]
                struck = replace(dynamics, force=impulse, constraints=rigid)
                if not sample.vanishes(jump, obeying(struck)):
                    return False
    return True


def _pushing(contact: Contact, sample: Samples) -> list[Mapping[int, Node]]:
    """The rows along which a contact's force may act."""
    friction = contact.friction
    is_rough = friction and sample([friction.static]).any()
    return [contact.gap.row, *([friction.slip.row] if friction and is_rough else [])]


def _jumps(compiled: Compiled, energy: Node) -> bool:
    """At a switch, which its rate does not show."""
    is_timed = any(map(can_jump, dependents([energy], lambda node: node is TIME)))
    return is_timed or place_of_a_jump(energy, compiled.declared) is not None


def _holds(change: Floats, noise: Floats) -> bool:
    return bool(len(change) >= _FEWEST_SAMPLES and (np.abs(change) <= noise).all())


def _combinations(
    change: Floats, noise: Floats, values: Floats, is_kept: Callable[[Floats], bool]
) -> list[dict[int, Fraction]]:
    """The simple combinations of some quantities that do not change, and are not always zero."""
    if len(change) < _FEWEST_SAMPLES or not change.size:
        return []
    weighted = change / (noise.sum(axis=1, keepdims=True) + TINY)
    _, sizes, directions = np.linalg.svd(np.linalg.qr(weighted, mode="r"))
    null = directions[np.sum(sizes > np.sqrt(len(change))) :]
    reduced = (
        sp.Matrix(null).rref(iszerofunc=lambda x: abs(x) < _NO_WEIGHT)[0].tolist()
        if len(null)
        else []
    )
    found, refuted = list[Any](), list[Any]()
    for row in reduced:
        weights = np.array([Fraction(float(x)).limit_denominator(100) for x in row])
        w = weights.astype(float)
        is_nonzero = (np.abs(values @ w) > _CANCELLED * np.abs(values) @ np.abs(w)).any()
        if is_nonzero and _holds(change @ w, noise @ np.abs(w)):
            (found if is_kept(w) else refuted).append(weights)
    # What passes between parts too faintly for double precision still cancels in their sum.
    if len(refuted) > 1 and is_kept(np.sum(refuted, axis=0).astype(float)):
        found.append(np.sum(refuted, axis=0))
    return [{i: weight for i, weight in enumerate(weights) if weight} for weights in found]


def _common_start(words: Sequence[str]) -> str:
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*words, strict=False))
    return "".join(letters[0] for letters in shared)


def _axis(names: Sequence[str]) -> str:
    """What x1, x2 or a_x, b_x have in common."""
    start, end = _common_start(names), _common_start([name[::-1] for name in names])[::-1]
    return (end.strip("_") if end.startswith("_") else start.strip("_")) or names[0]


def _of_particles(model: Model, system: Particles) -> dict[str, sp.Expr]:
    compiled, d = compiled_of(model), system.dimensions
    if any(event.changes_motion for event in compiled.dynamics.crossings):
        return {}
    masses, x = [model.symbols[f"m_{body}"] for body in system.bodies], system.unknowns.symbol
    found = {} if compiled.dynamics.is_timed else {"energy": model.energy}
    for k in range(d):
        found[f"momentum_{'xyz'[k]}"] = sp.Add(*(m * x(i * d + k, 1) for i, m in enumerate(masses)))
    planes = {1: {}, 2: {"": (0, 1)}, 3: {"_x": (1, 2), "_y": (2, 0), "_z": (0, 1)}}[d]
    for suffix, (a, b) in planes.items():
        pairs = [(m, i * d + a, i * d + b) for i, m in enumerate(masses)]
        moments = (m * (x(i) * x(j, 1) - x(j) * x(i, 1)) for m, i, j in pairs)
        found[f"angular_momentum{suffix}"] = sp.Add(*moments)
    return found


@refusing_too_deep()
def conserved(model: Model, *, params: Any = None) -> Formulas:
    """The energy, momenta and angular momenta that the motion keeps, events included.

    They are conserved whatever the parameters' values, except for those fixed in `params`.
    """
    compiled = compiled_of(model)
    system = compiled.declared.system
    if isinstance(system, Particles) and system.accelerations:
        # A field may keep some of them, which only the equations written out can show.
        written = Derivation(compiled.declared, tidied=False).system
        return conserved(Model(Declaration(written, compiled.declared.options)), params=params)
    if isinstance(system, Particles):
        return Formulas(_of_particles(model, system), "conserved quantity", compiled.declared)
    if not (compiled.declared.is_mechanical or isinstance(system, Hamiltonian)):
        return Formulas({}, "conserved quantity", compiled.declared)
    derived = Derivation(compiled.declared, tidied=True)
    q, speeds = derived.coordinates, [derived.states[i] for i in derived.solved]
    is_lagrangian = isinstance(system, Lagrangian)
    p = derived.momenta if is_lagrangian else list(sp.Matrix(derived.mass) * sp.Matrix(speeds))
    energy, n = compiled.lowering.energy, len(p)
    watched = [ZERO if energy is None else energy, *compiled.lowering.graphs([*p, *q])]
    for region in regions_to_try(compiled):
        with np.errstate(all="ignore"):
            changes = _changes(compiled, sample := Samples(compiled, params, *region), watched)
        parts = np.array(
            [np.vstack(part) for part in zip(*(vars(c).values() for c in changes), strict=True)]
        )
        exists = np.isfinite(parts).all(axis=(0, 2))
        if exists.reshape(len(changes), -1).sum(axis=1).min() >= _FEWEST_SAMPLES:
            break
    before, after, change, noise = parts[:, exists]

    def keeps(terms: Sequence[Node]) -> Callable[[Floats], bool]:
        return lambda w: _is_kept(compiled.dynamics, sample, dot(w, terms), is_energy=False)

    keeps_energy = energy is not None and _holds(change[:, 0], noise[:, 0])
    keeps_energy = keeps_energy and not _jumps(compiled, watched[0])
    keeps_energy = keeps_energy and _is_kept(compiled.dynamics, sample, watched[0], is_energy=True)
    found = {"energy": derived.energy} if keeps_energy else {}

    def add(kind: str, named: Sequence[tuple[str, sp.Expr]]) -> None:
        for suffix, expr in named:
            name = kind if len(named) == 1 else f"{kind}_{suffix}"
            found[name if name not in found else f"{name}_{len(found)}"] = expr

    def total(weights: dict[int, Fraction], terms: Sequence[sp.Expr]) -> sp.Expr:
        return derived.tidy(sp.Add(*(sp.Rational(w) * terms[i] for i, w in weights.items())))

    names = [name_of(x) for x in (q if len(q) == n else speeds)]
    momenta, places = watched[1 : n + 1], watched[n + 1 :]
    sums = _combinations(
        change[:, 1 : n + 1], noise[:, 1 : n + 1], before[:, 1 : n + 1], keeps(momenta)
    )
    found |= {f"p_{names[min(w)]}": total(w, p) for w in sums if len(w) == 1}
    add("momentum", [(_axis([names[i] for i in w]), total(w, p)) for w in sums if len(w) > 1])
    if 1 < len(q) == n <= _MOST_COORDINATES_FOR_ROTATIONS:
        planes = list(combinations(range(n), 2))
        i, j = np.array(planes).T

        def moment(first: Floats, second: Floats, sign: int) -> Floats:
            places, momenta = first[:, n + 1 :], second[:, 1:]
            return places[:, i] * momenta[:, j] + sign * places[:, j] * momenta[:, i]

        turning = moment(change, after, -1) + moment(before, change, -1)
        doubt = moment(noise, np.abs(after), 1) + moment(np.abs(before), noise, 1)
        terms = [q[a] * p[b] - q[b] * p[a] for a, b in planes]
        moments = [places[a] * momenta[b] - places[b] * momenta[a] for a, b in planes]
        sums = _combinations(turning, doubt, moment(before, before, -1), keeps(moments))
        axes = [[_axis([names[planes[k][side]] for k in w]) for side in (0, 1)] for w in sums]
        named = [("_".join(plane), total(w, terms)) for plane, w in zip(axes, sums, strict=True)]
        add("angular_momentum", named)
    return Formulas(found, "conserved quantity", compiled.declared)
