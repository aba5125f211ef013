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


class Camera:
    """It shows a whole run, or moves along with a body that travels.

    Without `is_to_scale` each axis fills the picture, as those of a phase portrait do.
    """

    def __init__(
        self, scene: Scene, poses: Any, early: Any, size: tuple[int, int], *, is_to_scale: bool
    ) -> None:
        """`early` are the poses of the run's first half."""
        self.is_spatial, self.size = scene.dimensions == 3, np.array(size)
        parts = [part for part in scene.parts if part.figure is not Figure.WALL]
        self._moving = [part for part in parts if part.moves]
        scenery = [part for part in parts if part.figure is Figure.LINE and not part.moves]
        box = _box_of(rest := _outermost((p for p in parts if p not in scenery), poses))
        ends = _outermost(scenery, poses[:1])[0]
        reach = STYLE.scenery_reach * _span(box) or math.inf
        near = ends[np.linalg.norm(ends - box.mean(axis=0), axis=1) <= reach]
        box = _box_of([*box[: rest.size], *near])
        span = _span(box) or float(np.linalg.norm(box[0])) or 1.0
        if self.is_spatial and 0 < box[0, 2] < span:
            box[0, 2] = 0
        first, whole = (_span(_outermost(self._moving, some)) for some in (early, poses))
        body = _span(
            _outermost((p for p in self._moving if p.figure is not Figure.POINT), poses[:1])
        )
        widest = (whole > STYLE.travel_growth * first and STYLE.body_lengths * body) or math.inf
        sides = np.ptp(box, axis=0) if _span(box) else np.full(3, span)
        if self.is_spatial:
            sides[:2] = np.maximum(sides[:2], STYLE.narrowest_ground * span)
        self.half = np.minimum(sides if is_to_scale else np.where(sides, sides, span), widest) / 2
        self.ground, self.centre = box[0, 2], box.mean(axis=0)
        play = np.maximum(np.ptp(box, axis=0) / 2 - self.half, 0)
        start = _box_of(_outermost(self._moving, poses[:1])).mean(axis=0)
        self.centre = np.clip(start, self.centre - play, self.centre + play)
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
            self.centre = np.minimum(np.maximum(self.centre, high - self.half), low + self.half)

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
