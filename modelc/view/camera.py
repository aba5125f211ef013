"""Where a film's scene is seen from. page/camera.js does the same for the live page.

A box is an array of its lowest and its highest corner, and poses have the shape (k, vectors, 3).
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np

from modelc.ir.scene import Figure, Part, Scene
from modelc.view.style import STYLE

SOLIDS = (Figure.DISC, Figure.BALL, Figure.BOX)


def _box_of(places: Any) -> Any:
    places = np.reshape(places, (-1, 3))
    places = places[np.isfinite(places).all(axis=1)]
    return np.array([places.min(axis=0), places.max(axis=0)]) if len(places) else np.zeros((2, 3))


def _outermost(parts: Iterable[Part], poses: Any) -> Any:
    found = [np.empty((len(poses), 0, 3))]
    for part in parts:
        vectors = poses[:, list(part.vectors)]
        if part.figure in SOLIDS:
            order = 1 if part.figure is Figure.BOX else 2
            reach = np.linalg.norm(vectors[:, 1:], order, axis=1, keepdims=True)
            vectors = vectors[:, :1] + reach * [[-1], [1]]
        found.append(vectors)
    return np.concatenate(found, axis=1)


def _span(places: Any) -> float:
    return float(np.ptp(_box_of(places), axis=0).max())


def _framed(scene: Scene, poses: Any) -> Any:
    """A line that reaches far beyond the rest, such as the ground, runs out of this box."""
    parts = [part for part in scene.parts if part.figure is not Figure.WALL]
    scenery = [part for part in parts if part.figure is Figure.LINE and not part.moves]
    box = _box_of(rest := _outermost((part for part in parts if part not in scenery), poses))
    ends, reach = _outermost(scenery, poses[:1])[0], STYLE.scenery_reach * _span(box) or math.inf
    near = ends[np.linalg.norm(ends - box.mean(axis=0), axis=1) <= reach]
    return _box_of([*box[: rest.size], *near])


def _widest_view(moving: list[Part], poses: Any) -> float:
    """Unlimited, unless a body that has a size travels."""
    body = _span(
        _outermost((part for part in moving if part.figure is not Figure.POINT), poses[:1])
    )
    if not body:
        return math.inf
    places = _outermost(moving, poses)
    way = (places.min(axis=1) + places.max(axis=1)) / 2
    gained, lengths = abs(way[-1] - way[0]), abs(np.diff(way, axis=0)).sum(axis=0)
    travels = 0 < lengths[gained.argmax()] <= STYLE.travel_detour * gained.max()
    apart = float(np.ptp(places, axis=1).max())  # Several bodies may part.
    return max(STYLE.body_lengths * body, apart) if travels else math.inf


class Camera:
    """It shows a whole run, or moves along with a body that travels.

    Without `is_to_scale` each axis fills the picture, as those of a phase portrait do.
    """

    def __init__(
        self, scene: Scene, poses: Any, size: tuple[int, int], *, has_ended: bool, is_to_scale: bool
    ) -> None:
        self.is_spatial, self.size = scene.dimensions == 3, np.array(size)
        self._moving = [p for p in scene.parts if p.moves and p.figure is not Figure.WALL]
        box = _framed(scene, poses)
        distance, sides = float(np.linalg.norm(box[0])), np.ptp(box, axis=0)
        is_dot = sides.max() <= STYLE.rounding * distance
        span = (distance or 1.0) if is_dot else sides.max()
        if self.is_spatial:
            box[0, 2] *= not 0 < box[0, 2] < span  # The ground is at 0 if that is near.
            sides = np.maximum(
                np.ptp(box, axis=0), STYLE.narrowest_ground * span * np.array([1, 1, 0])
            )
        if is_dot or not is_to_scale:
            sides = np.where(sides > STYLE.rounding * distance, sides, span)
        widest = math.inf if has_ended else _widest_view(self._moving, poses)
        self.half, self.ground, middle = np.minimum(sides, widest) / 2, box[0, 2], box.mean(axis=0)
        # A box that has been cut down begins where the body does.
        play = np.maximum(np.ptp(box, axis=0) / 2 - self.half, 0)
        self._free = np.where(play > 0, STYLE.free_share, 1) * self.half
        start = _box_of(_outermost(self._moving, poses[:1])).mean(axis=0)
        self.centre = np.clip(start, middle - play, middle + play)
        corners = self.centre + self.half * list(product((-1, 1), repeat=3))
        seen = _box_of(self._view(corners)[:, :3])[:, :2]
        with np.errstate(divide="ignore"):
            fits = (self.size - 2 * STYLE.margin) / np.ptp(seen, axis=0)
        self.scale, self._middle = (
            np.full(2, fits.min()) if is_to_scale else fits,
            seen.mean(axis=0),
        )

    def keep_in_sight(self, pose: Any) -> None:
        if len(places := _outermost(self._moving, pose[None])[0]):
            low, high = _box_of(places)
            reach = np.maximum(self._free, np.minimum((high - low) / 2, self.half))
            self.centre = np.minimum(np.maximum(self.centre, high - reach), low + reach)

    def _view(self, places: Any) -> Any:
        x, y, z = (np.asarray(places) - self.centre).T
        if not self.is_spatial:
            return np.transpose([x, y, 0 * x, 0 * x + 1])
        cos, sin = math.cos(STYLE.yaw), math.sin(STYLE.yaw)
        level, raised, away = math.cos(STYLE.pitch), math.sin(STYLE.pitch), cos * y - sin * x
        depth = level * away - raised * z
        near = 1 / np.maximum(1 + depth / (STYLE.eye_distance * 2 * self.half.max()), STYLE.nearest)
        across, up = cos * x + sin * y, raised * away + level * z
        return np.transpose([near * across, near * up, depth, near])

    def project(self, places: Any) -> Any:
        """For each place: pixels across and up, its depth, and the magnification there."""
        seen = self._view(places)
        seen[..., :2] = self.size / 2 + self.scale * (seen[..., :2] - self._middle)
        return seen
