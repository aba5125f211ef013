"""Random trees of rigid bodies, with Lagrangians in the styles that people write them in."""

from typing import NamedTuple

import numpy as np
import sympy as sp

import modelc as mc
from tests.support import t

STYLES = ("absolute angles", "relative angles", "body frames", "world frame", "positions")


class Body(NamedTuple):
    """Its frame's rotation and place in the world, and velocities in the style's own frame."""

    frame: sp.Matrix
    place: sp.Matrix
    velocity: sp.Matrix
    omega: sp.Matrix


def _planar(random, q, parents, base, *, relative):
    """Rods with their centres halfway, some of which slide along their parents."""
    joints, terms = {-1: (0, sp.Matrix([base, 0]))}, []
    for k, parent in enumerate(parents):
        angle, start = joints[parent]
        length, slides = random.choice([1, 2, random.uniform(0.5, 1)]), random.random() < 0.2
        angle = angle if slides else int(relative) * angle + q[k]
        rod = sp.Matrix([sp.sin(angle), -sp.cos(angle)]) * (length + q[k] if slides else length)
        joints[k], centre = (angle, start + rod), start + rod / 2
        speed, spin = centre.diff(t), sp.diff(angle, t)
        terms.append(random.uniform(0.5, 2) * (speed.dot(speed) / 2 + spin**2 / 24 - centre[1]))
    return terms


def _spatial(random, q, parents, base, style):
    shaken, terms = sp.Matrix([base, 0, 0]), []
    bodies = {-1: Body(sp.eye(3), shaken, shaken.diff(t), sp.zeros(3, 1))}
    for k, parent in enumerate(parents):
        axis, (offset, centre) = random.integers(3), map(sp.Matrix, random.uniform(-1, 1, (2, 3)))
        turn = (sp.rot_ccw_axis1, sp.rot_ccw_axis2, sp.rot_ccw_axis3)[axis](q[k])
        old, spin = bodies[parent], sp.eye(3)[:, axis] * q[k].diff()
        frame, place = old.frame * turn, old.place + old.frame * offset
        if style == "body frames":
            velocity = turn.T * (old.velocity + old.omega.cross(offset))
            own = omega = turn.T * old.omega + spin
            speed = velocity + omega.cross(centre)
        else:
            velocity = old.velocity + old.omega.cross(old.frame * offset)
            omega = old.omega + frame * spin
            own, speed = frame.T * omega, velocity + omega.cross(frame * centre)
        if style == "positions":
            speed = (place + frame * centre).diff(t)
        bodies[k], root = Body(frame, place, velocity, omega), random.normal(size=(3, 3))
        inertia = sp.Matrix(root @ root.T + np.eye(3)) / 10
        terms.append(
            speed.dot(speed) / 2 + own.dot(inertia * own) / 2 - (place + frame * centre)[2]
        )
    return terms


def random_tree(seed, style, count):
    """The arguments of `mc.lagrangian`: on a shaken base, with drag and a drive, in any order."""
    random, q = np.random.default_rng(seed), mc.coordinates(f"q0:{count}")
    parents = [int(random.integers(max(k - 3, -1), k)) if k > 2 else k - 1 for k in range(count)]
    base, drive = mc.coordinates("base drive")
    if style in STYLES[:2]:
        terms = _planar(random, q, parents, base, relative=style == "relative angles")
    else:
        terms = _spatial(random, q, parents, base, style)
    return {
        "L": sp.Add(*terms),
        "coordinates": [q[k] for k in random.permutation(count)],
        "dissipation": sp.Add(*(x.diff() ** 2 / 5 for x in q[::2])),
        "forces": {q[-1]: drive - q[0]},
        "inputs": {base: sp.sin(3 * t) / 4, drive: 0.7},
    }
