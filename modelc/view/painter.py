"""Paint a pose of a scene for a film. page/painter.js does the same for the live page."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from modelc.ir.scene import Figure, Part, Scene
from modelc.view.camera import SOLIDS, Camera
from modelc.view.pen import INK, LINE, PAPER, SHADE, SOFT, Pen
from modelc.view.style import STYLE

_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_TURN = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_SQUARE = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
_HATCH = 12  # pixels apart
_ROD_PIECES, _TRAIL_PIECES = 16, 12


def _ticks(low: float, high: float, rough_spacing: float) -> list[tuple[float, str]]:
    """The multiples of a round spacing between two values, each with its digits."""
    power = 10.0 ** math.floor(math.log10(rough_spacing))
    spacing = power * next((m for m in (5, 2) if m * power <= rough_spacing), 1)
    counts = range(math.ceil(low / spacing - 1e-9), math.floor(high / spacing + 1e-9) + 1)
    return [(n * spacing, f"{float(f'{n * spacing:.14g}'):.12g}") for n in counts]


def _faces(part: Part, vectors: Any) -> list[Any]:
    centre, arms = vectors[0], vectors[1:]
    if part.figure is not Figure.BOX or len(arms) == 2:
        return [centre + (_SQUARE if part.figure is Figure.BOX else _TURN) @ arms[:2]]
    sides = [(arms[k], np.delete(arms, k, axis=0)) for k in range(3)]
    return [centre + sign * arm + _SQUARE @ rest for arm, rest in sides for sign in (1, -1)]


def _colour(part: Part) -> str:
    return SOFT if part.colour is None else STYLE.colours[part.colour % len(STYLE.colours)]


def notable_parts(scene: Scene, poses: Any, span: float) -> set[Part]:
    """The links that stretch, and the walls that a point or a shape's centre passes."""
    found = set()
    bodies = [part.vectors[0] for part in scene.parts if part.figure in (*SOLIDS, Figure.POINT)]
    for part in (part for part in scene.parts if part.figure in (Figure.LINK, Figure.WALL)):
        first, second = (poses[:, [i]] for i in part.vectors)
        if part.figure is Figure.LINK:
            lengths = np.linalg.norm(first - second, axis=-1)
            is_notable = np.ptp(lengths) > STYLE.stretch * lengths[0, 0]
        else:
            is_notable = (
                ((first - poses[:, bodies]) * second).sum(-1) > STYLE.overlap * span
            ).any()
        found |= {part} if is_notable else set()
    return found


class Painter:
    """`notable` are the links that stretch, and the walls that something passes."""

    def __init__(self, pen: Pen, scene: Scene, camera: Camera, notable: Collection[Part]) -> None:
        self._pen, self._scene, self._camera, self._notable = pen, scene, camera, notable
        self._seen, self._scale = camera.project, camera.scale[0]
        # In space the farthest is painted first. In the plane all depths are 0: the order holds.
        self._layers: list[tuple[float, Callable[[], object]]] = []
        self._bobs: list[Any] = []

    def paint(self, pose: Any, trail: Any) -> None:
        parts = [(part, pose[list(part.vectors)]) for part in self._scene.parts]
        parts = [(part, vectors) for part, vectors in parts if np.isfinite(vectors).all()]
        if self._camera.is_spatial:
            self._ground()
        else:
            self._grid()
        for part, vectors in parts:
            if part.figure is Figure.WALL:
                self._wall(*vectors, is_filled=part not in self._notable)
        for part, vectors in parts:
            if part.has_trail:
                self._trail(np.vstack([trail[:, part.vectors[0]], vectors[:1]]), _colour(part))
            if self._camera.is_spatial and part.moves and part.figure is not Figure.WALL:
                self._shadow(part, vectors)
            if part.figure in SOLIDS:
                self._solid(part, vectors)
            elif part.figure is Figure.POINT:
                self._point(part, self._seen(vectors)[0])
            elif part.figure is not Figure.WALL:
                self._segment(part, vectors)
        for _, paint in sorted(self._layers, key=lambda layer: -layer[0]):
            paint()
        for part, vectors in (item for item in parts if item[0].label):
            x, y = self._seen(vectors)[0, :2]
            places = STYLE.label_places
            any(self._pen.write(part.label, x + a, y - b, a < 0, INK) for a, b in places)

    def _write_last(self, *args: Any) -> None:
        self._layers.append((-math.inf, partial(self._pen.write, *args)))

    def _grid(self) -> None:
        camera, (width, height) = self._camera, self._camera.size
        for k, (middle, scale) in enumerate(zip(camera.centre, camera.scale, strict=False)):
            reach = camera.size[k] / 2 / scale
            for value, digits in _ticks(middle - reach, middle + reach, STYLE.grid_pixels / scale):
                at = scale * (value - middle + reach)
                self._pen.stroke([(0, at), (width, at)] if k else [(at, 0), (at, height)], LINE, 1)
                if not k or at > STYLE.margin:
                    self._write_last(digits, *((6, at - 4) if k else (at, 6, 0.5)))

    def _ground(self) -> None:
        """With its numbers along the two nearest edges, and a ruler at its farthest corner."""
        camera, rough = self._camera, STYLE.grid_pixels / self._scale
        low, high = camera.centre - camera.half, camera.centre + camera.half
        corners = np.column_stack(
            [camera.centre[:2] + _SQUARE * camera.half[:2], [camera.ground] * 4]
        )
        near, *_, far = corners[np.argsort(self._seen(corners)[:, 2])]
        self._pen.fill(self._seen(corners), LINE, 0.8)
        for k, other in ((0, 1), (1, 0)):
            outwards = np.sign(near[other] - camera.centre[other]) / self._scale
            ticks = [(value, digits, 22) for value, digits in _ticks(low[k], high[k], rough)]
            for value, words, pixels in [(camera.centre[k], "xy"[k], 56), *ticks]:
                places = np.tile(near, (3, 1))
                places[:, k] = value
                places[:, other] = low[other], high[other], near[other] + pixels * outwards
                *ends, (x, y, _, _) = self._seen(places)
                self._pen.stroke(ends * (words not in "xy"), SOFT, 1, 0.3)
                self._write_last(words, x, y - 6, 0.5)
        self._pen.stroke(self._seen([far, (*far[:2], high[2])]), SOFT, 1, 0.5)
        for value, digits in _ticks(max(camera.ground, low[2]), high[2], rough):
            x, y = self._seen([(*far[:2], value)])[0, :2]
            self._pen.stroke([(x - 3, y), (x + 3, y)], SOFT, 1)
            self._pen.write(f"z = {digits}", x + 7, y - 4)

    def _on_ground(self, places: Any) -> Any:
        return self._seen(places * [1, 1, 0] + [0, 0, self._camera.ground])

    def _shadow(self, part: Part, vectors: Any) -> None:
        if part.figure in SOLIDS:
            for face in _faces(part, vectors):
                self._pen.fill(self._on_ground(face), SHADE)
        elif len(vectors) == 2:
            self._pen.stroke(self._on_ground(vectors), SOFT, 2, 0.25)
        elif part.label:
            self._pen.stroke([*self._seen(vectors), *self._on_ground(vectors)], SOFT, 1, 0.35)

    def _wall(self, origin: Any, normal: Any, *, is_filled: bool) -> None:
        camera, pen = self._camera, self._pen
        foot = camera.centre + normal * ((origin - camera.centre) @ normal)
        slant = math.hypot(*normal[:2])
        level = np.array([-normal[1], normal[0], 0]) / slant if slant else np.eye(3)[0]
        if camera.is_spatial:
            arms = np.array([level, np.cross(normal, level)])
            points = self._seen(foot + _SQUARE @ (arms * (abs(arms) @ camera.half)[:, None]))
            pen.fill(points, SOFT, 0.14)
            pen.stroke([*points, points[0]], SOFT, 1.5)
            return
        # The hatches count from the origin, so that they stay where they are while the view moves.
        middle, axes = self._seen([foot])[0, :2], np.array([level[:2], -normal[:2]])
        far, phase = camera.size.sum(), self._scale * (foot @ level) % _HATCH
        if is_filled:  # One that something passes is only a dashed line.
            pen.fill(middle + [(-far, 0), (far, 0), (far, far), (-far, far)] @ axes, SOFT, 0.1)
            pen.stroke(middle + [(-far, 0), (far, 0)] @ axes, SOFT, 2)
        for run in _HATCH * np.arange(-far // 2 // _HATCH, far // 2 // _HATCH) - phase:
            pen.stroke(middle + [(run, 0), (run + 7, 7 * is_filled)] @ axes, SOFT, 1)

    def _trail(self, places: Any, colour: str) -> None:
        if self._camera.is_spatial:
            self._pen.stroke(self._on_ground(places), SOFT, 1.2, 0.4)
        points, cuts = self._seen(places), np.linspace(0, len(places), _TRAIL_PIECES + 1, dtype=int)
        for piece, (first, last) in enumerate(pairwise(cuts), 1):
            self._pen.stroke(
                points[first : last + 1], colour, 1.8, 0.15 + 0.6 * piece / _TRAIL_PIECES
            )

    def _solid(self, part: Part, vectors: Any) -> None:
        pen, colour, (middle,) = self._pen, _colour(part), self._seen(vectors[:1])
        if part.figure is Figure.BALL:
            radius = max(3, self._scale * middle[3] * np.linalg.norm(vectors[1]))
            self._layers.append((middle[2], partial(pen.dot, middle, radius, colour, True)))
            return

        def paint(points: Any) -> None:
            pen.fill(points, PAPER)
            pen.fill(points, colour, 0.55)
            pen.stroke([*points, points[0]], colour, 2)
            pen.stroke([middle, points[0]] * part.has_spoke, INK, 2)

        for points in map(self._seen, _faces(part, vectors)):
            self._layers.append((points[:, 2].mean(), partial(paint, points)))

    def _point(self, part: Part, seen: Any) -> None:
        is_bob = part.is_bob and all(math.dist(seen[:2], other) >= 6 for other in self._bobs)
        self._bobs += [seen[:2]] * is_bob
        # It comes before all shapes, or one that it lies on could hide it.
        nearer = 4 * self._camera.is_spatial * self._camera.half.max()
        radius = (9 if is_bob else 3.5) * seen[3]
        self._layers.append(
            (seen[2] - nearer, partial(self._pen.dot, seen, radius, _colour(part), is_bob))
        )

    def _segment(self, part: Part, ends: Any) -> None:
        is_link = part.figure is Figure.LINK
        stroke = partial(self._pen.stroke, colour=INK if part.moves or is_link else SOFT)
        if part in self._notable:
            first, last = seen = self._seen(ends)
            along = (last - first)[:2]
            aside = np.array([along[1], -along[0]]) / (np.linalg.norm(along) or 1)
            coil = first[:2] + STYLE.coil @ np.array([along, aside])
            depth = seen[:, 2].mean() if self._camera.is_spatial else 1  # behind what it holds
            self._layers.append((depth, partial(stroke, coil, width=1.8)))
            return
        # In space it goes in pieces, since it may pass through a disc.
        places = np.linspace(ends[0], ends[1], 1 + (_ROD_PIECES if self._camera.is_spatial else 1))
        for piece in map(np.array, pairwise(self._seen(places))):
            self._layers.append((piece[:, 2].mean(), partial(stroke, piece, width=2 + is_link / 2)))
