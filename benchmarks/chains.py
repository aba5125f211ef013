"""Chains as Lagrangians, each with its links as a rigid-body library would be given them."""

from typing import NamedTuple

import numpy as np
import sympy as sp

import modelc as mc

GRAVITY = 9.81


class Link(NamedTuple):
    """In its own frame, but for the hinge's `offset`, which is in its parent's."""

    axis: int
    offset: np.ndarray
    mass: float
    centre: np.ndarray
    inertia: np.ndarray


class Chain(NamedTuple):
    lagrangian: sp.Expr
    coordinates: list
    params: dict
    links: list

    def model(self):
        return mc.lagrangian(self.lagrangian, self.coordinates, params=self.params)


def planar(n, *, relative):
    """Point masses on rods. Each angle is from the vertical, or else from the rod before."""
    q, masses, lengths = mc.coordinates(f"q0:{n}"), sp.symbols(f"m0:{n}"), sp.symbols(f"l0:{n}")
    values, g = np.random.default_rng(0).uniform(0.5, 1.5, (2, n)), sp.Symbol("g")
    angle = rate = across = up = depth = 0
    terms = []
    for own, m, l in zip(q, masses, lengths, strict=True):
        angle, rate = (angle + own, rate + own.diff()) if relative else (own, own.diff())
        cosine, sine = sp.cos(angle), sp.sin(angle)
        across, up, depth = across + l * cosine * rate, up + l * sine * rate, depth + l * cosine
        terms.append(m * (across**2 + up**2) / 2 + m * g * depth)
    ends = np.outer([0, *values[1]], [0, 0, -1])
    links = [Link(1, ends[k], values[0, k], ends[k + 1], np.zeros((3, 3))) for k in range(n)]
    params = dict(zip([*masses, *lengths, g], [*values.ravel(), GRAVITY], strict=True))
    return Chain(sp.Add(*terms), q, params, links)


def _random_links(n):
    random = np.random.default_rng(0)
    for k in range(n):
        axes = np.linalg.qr(random.normal(size=(3, 3)))[0]
        inertia = axes * random.uniform(0.02, 0.035, 3) @ axes.T
        offset, mass = random.uniform(-0.3, 0.3, 3), random.uniform(0.5, 1.5)
        yield Link(2 - k % 3, offset, mass, random.uniform(-0.2, 0.2, 3), (inertia + inertia.T) / 2)


def _hinges(links, q):
    """Each one's offset, centre, rotation matrix and angular velocity."""
    for link, angle in zip(links, q, strict=True):
        turn = (sp.rot_ccw_axis1, sp.rot_ccw_axis2, sp.rot_ccw_axis3)[link.axis](angle)
        spin = sp.eye(3)[:, link.axis] * angle.diff()
        yield sp.Matrix(link.offset), sp.Matrix(link.centre), turn, spin


# Each style gives a link's velocity, its angular velocity in its own frame, and its height.


def in_body_frames(hinges):
    velocity, omega, up, height = sp.zeros(3, 1), sp.zeros(3, 1), sp.Matrix([0, 0, 1]), 0
    for offset, centre, turn, spin in hinges:
        height += up.dot(offset)
        velocity = turn.T * (velocity + omega.cross(offset))
        omega, up = turn.T * omega + spin, turn.T * up
        yield velocity + omega.cross(centre), omega, height + up.dot(centre)


def in_the_world_frame(hinges):
    velocity, omega, place, frame = sp.zeros(3, 1), sp.zeros(3, 1), sp.zeros(3, 1), sp.eye(3)
    for offset, centre, turn, spin in hinges:
        arm, frame = frame * offset, frame * turn
        place, velocity, omega = place + arm, velocity + omega.cross(arm), omega + frame * spin
        yield velocity + omega.cross(frame * centre), frame.T * omega, (place + frame * centre)[2]


def by_differentiating_positions(hinges):
    place, frame = sp.zeros(3, 1), sp.eye(3)
    for offset, centre, turn, _ in hinges:
        place, frame = place + frame * offset, frame * turn
        position, skew = place + frame * centre, frame.T * frame.diff(mc.t)
        yield position.diff(mc.t), sp.Matrix([skew[2, 1], skew[0, 2], skew[1, 0]]), position[2]


def spatial(n, style):
    """Hinges about z, y and x in turn, and bodies with full inertia tensors."""
    q, links = mc.coordinates(f"q0:{n}"), list(_random_links(n))
    terms = [
        link.mass * (v.dot(v) / 2 - GRAVITY * height) + w.dot(sp.Matrix(link.inertia) * w) / 2
        for link, (v, w, height) in zip(links, style(_hinges(links, q)), strict=True)
    ]
    return Chain(sp.Add(*terms), q, {}, links)
