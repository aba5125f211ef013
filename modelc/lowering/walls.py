"""Find the floor or wall that an impact's gap stands for.

A gap is a wall if it is n·P + c for a drawn place P, where n and c hold no state. That is read off
the graphs, so a curved floor is never mistaken for a flat one.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from modelc.ir.dynamics import Contact, group_of
from modelc.ir.evaluate import evaluate
from modelc.ir.graph import ONE, ZERO, Node, dependents, dot, maximum, minimum, sqrt, walk
from modelc.ir.scene import Vector

_SAME = 1e-9  # share of their size within which two results differ only by rounding
_MOST_TERMS = 64  # of a product that is multiplied out

# A sum: for each product of factors that hold states, its coefficient, which holds none.
Terms = dict[tuple[Node, ...], Node]


def _is_state(node: Node) -> bool:
    return group_of(node) == "state"


class Body(NamedTuple):
    """A place that can touch a wall, or the centre of a ball, or with a `normal` of a disc."""

    centre: Vector
    radius: Node = ZERO
    normal: Vector | None = None

    def reach(self, direction: Vector) -> Node:
        """From its centre to its edge. It must hold no state, or the wall would wobble."""
        if dependents([self.radius], _is_state):
            return ZERO
        if self.normal is None or dependents(self.normal, _is_state):
            return self.radius
        return self.radius * sqrt(maximum(1 - dot(self.normal, direction) ** 2, 0.0))


def _terms(roots: Sequence[Node]) -> list[Terms]:
    moving = dependents(roots, _is_state)
    found: dict[Node, Terms] = {}
    for node in walk(roots):
        parts = [found[arg] for arg in node.args]
        terms: Terms = {}
        if node not in moving:
            terms = {(): node}
        elif node.op in ("add", "sub"):
            terms = dict(parts[0])
            for key, value in parts[1].items():
                terms[key] = terms.get(key, ZERO) + (value if node.op == "add" else -value)
        elif node.op == "neg":
            terms = {key: -value for key, value in parts[0].items()}
        elif node.op == "div" and node.args[1] not in moving:
            terms = {key: value / node.args[1] for key, value in parts[0].items()}
        elif node.op == "mul" and len(parts[0]) * len(parts[1]) <= _MOST_TERMS:
            for first, a in parts[0].items():
                for second, b in parts[1].items():
                    key = tuple(sorted((*first, *second), key=id))
                    terms[key] = terms.get(key, ZERO) + a * b
        found[node] = terms or {(node,): ONE}
    return [found[root] for root in roots]


class _Sample:
    """Values near the defaults at which nothing vanishes by chance. They decide what is zero."""

    def __init__(self, defaults: Sequence[float | None]) -> None:
        time, *factors = np.random.default_rng(0).uniform(0.9, 0.99, 1 + len(defaults))
        values = [factor * (value or 1.0) for factor, value in zip(factors, defaults, strict=True)]
        self._symbols = {"time": [time], "parameter": values}

    def __call__(self, nodes: Sequence[Node]) -> np.ndarray:
        return np.array(evaluate(nodes, self._symbols), dtype=float)


class _Plane(NamedTuple):
    normal: Vector  # of unit length
    level: Node  # of the place along that, where the gap closes
    steepness: float  # the gap over the distance


def _plane(gap: Node, place: Vector, sample: _Sample) -> _Plane | None:
    """Each term gives one equation for n. Gram-Schmidt finds the shortest n that meets them all."""
    *axes, own = _terms([*place, gap])
    normal: Vector = (ZERO, ZERO, ZERO)
    basis: list[Vector] = []
    for key in dict.fromkeys(key for terms in (*axes, own) for key in terms if key):
        row = new = tuple(terms.get(key, ZERO) for terms in axes)
        for old in basis:
            share = dot(new, old) / dot(old, old)
            new = tuple(a - share * b for a, b in zip(new, old, strict=True))
        wanted, size = own.get(key, ZERO), np.linalg.norm(sample(row))
        missing = wanted - dot(normal, row)
        if np.linalg.norm(sample(new)) > _SAME * size:
            basis.append(new)
            normal = tuple(
                n + missing / dot(new, new) * a for n, a in zip(normal, new, strict=True)
            )
        elif not abs(sample([missing])[0]) <= _SAME * size * np.linalg.norm(sample(normal)):
            return None
    length = sqrt(dot(normal, normal))
    if not (steepness := sample([length])[0]) > 0:
        return None
    level = dot(normal, [terms.get((), ZERO) for terms in axes]) - own.get((), ZERO)
    return _Plane(tuple(axis / length for axis in normal), level / length, steepness)


def walls(
    contacts: Sequence[Contact], bodies: Sequence[Body], defaults: Sequence[float | None]
) -> list[tuple[Vector, Vector]]:
    """Each different one's place nearest the origin, and its normal."""
    found: list[tuple[Vector, Vector]] = []
    sample = _Sample(defaults)
    for contact in contacts:
        planes = [(b, plane) for b in bodies if (plane := _plane(contact.guard, b.centre, sample))]
        # A lever's two ends both fit a gap. It is meant for the one whose distance it is.
        planes = [item for item in planes if abs(item[1].steepness - 1) <= _SAME] or planes
        normals = np.array([sample(plane.normal) for _, plane in planes])
        if not planes or np.ptp(normals, axis=0).max() > _SAME:
            continue
        # Of all that keep their distance from it, the wall touches the nearest.
        normal = planes[0][1].normal
        levels = [plane.level - body.reach(normal) for body, plane in planes]
        level = reduce(minimum, dict.fromkeys(levels))
        wall = tuple(level * axis for axis in normal), normal
        values = sample([*wall[0], *normal])
        if not any(np.allclose(values, sample([*a, *b]), _SAME, 0) for a, b in found):
            found.append(wall)
    return found
