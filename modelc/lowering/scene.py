"""From points, links, shapes and impacts to a scene, and the graphs of its vectors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from modelc.ir.dynamics import Contact, varies
from modelc.ir.graph import ONE, ZERO, Node, apply, dependents, dot, select, sqrt
from modelc.ir.scene import Figure, Part, Scene, Vector
from modelc.lowering.expressions import Expressions
from modelc.lowering.walls import Body, walls
from modelc.mechanics.shapes import Box, Disc, Line, Place, Shape

_MOST_TRAILS = 12  # more would hide each other, and so would their labels
_UP: Vector = (ZERO, ZERO, ONE)


def _padded(axes: Sequence[Node]) -> Vector:
    return (*axes, ZERO)[:3]


def _times(factor: Node, vector: Vector) -> Vector:
    return tuple(factor * axis for axis in vector)


def _moves(*vectors: Vector) -> bool:
    return bool(dependents([axis for vector in vectors for axis in vector], varies))


def _turned_axes(normal: Vector, angle: Node) -> tuple[Vector, Vector]:
    """Two unit vectors across a unit normal. At the angle 0 the first is horizontal."""
    (x, y, z), (a, b) = normal, (ONE, ZERO)
    if x is not ZERO or y is not ZERO:
        slant = sqrt(x * x + y * y)
        a, b = select(slant > 0, -y / slant, ONE), select(slant > 0, x / slant, ZERO)
    level, rising = (a, b, ZERO), (-z * b, z * a, x * b - y * a)
    if angle is ZERO:
        return level, rising
    cos, sin = apply("cos", angle), apply("sin", angle)
    pairs = list(zip(level, rising, strict=True))
    return tuple(cos * u + sin * v for u, v in pairs), tuple(cos * v - sin * u for u, v in pairs)


class Drawing:
    """`scene`, and the `graphs` of a pose: x, y and z of each vector in turn."""

    def __init__(
        self, model: Expressions, points: Mapping[str, Sequence[Node]], contacts: Sequence[Contact]
    ) -> None:
        options = model.declared.options
        self._model, self._points = model, {name: _padded(axes) for name, axes in points.items()}
        lists = [v for shape in options.shapes for v in vars(shape).values() if isinstance(v, list)]
        self._dimensions = max(map(len, [*points.values(), *lists, "xy"]))
        self._numbers: dict[Vector, int] = {}
        self._parts: list[Part] = []
        self._bodies = [Body(place) for place in self._points.values()]
        self._centres: set[Vector] = set()
        self._colours: dict[Vector, int] = {}
        self._last_colour: int | None = None
        shown = {name: label for name in points if (label := self._label(name))}
        self._marked = {self._points[name] for name in shown}
        for shape in options.shapes:
            self._add_shape(shape)
        for ends in options.links:
            self._add(Figure.LINK, *(self._points[end] for end in ends))
        is_crowd = sum(map(_moves, self._marked)) > _MOST_TRAILS
        for name, label in shown.items():
            place = self._points[name]
            is_bob = _moves(place) and place not in self._centres
            look = (
                {} if is_crowd else {"label": label, "has_trail": _moves(place), "is_bob": is_bob}
            )
            self._add(Figure.POINT, place, colour=self._colour(place, _moves(place)), **look)
        for wall in walls(contacts, self._bodies, list(model.declared.params.values())):
            self._add(Figure.WALL, *wall)
        self.scene = Scene(self._dimensions, self._parts)
        self.graphs = [axis for vector in self._numbers for axis in vector]

    def _label(self, name: str) -> str:
        """Where a quantity has the point's name, a label is the quantity's."""
        declared = self._model.declared
        return name if name in declared.quantity_names else declared.options.labels.get(name, name)

    def _add(self, figure: Figure, *vectors: Vector, **look: Any) -> None:
        numbers = tuple(self._numbers.setdefault(v, len(self._numbers)) for v in vectors)
        self._parts.append(Part(figure, numbers, _moves(*vectors), **look))

    def _colour(self, place: Vector, is_body: bool) -> int | None:
        if is_body:
            self._colours.setdefault(place, len(self._colours))
        return self._colours.get(place)

    def _add_shape(self, shape: Shape) -> None:
        graphs = self._model.graphs

        def place(given: Place) -> Vector:
            return self._points[given] if isinstance(given, str) else _padded(graphs(given))

        if isinstance(shape, Line):
            self._add(Figure.LINE, place(shape.start), place(shape.end))
            return
        assert isinstance(shape, Disc | Box)
        centre, (angle,) = place(shape.place), graphs([shape.angle])
        self._centres.add(centre)
        if isinstance(shape, Box):
            sides = graphs(shape.size * self._dimensions if len(shape.size) == 1 else shape.size)
            axes = zip(sides, (*_turned_axes(_UP, angle), _UP), strict=False)
            figure, arms = Figure.BOX, [_times(0.5 * side, axis) for side, axis in axes]
            self._bodies += [
                Body(tuple(c + dot(signs, along) for c, *along in zip(centre, *arms, strict=True)))
                for signs in product((-1.0, 0.0, 1.0), repeat=len(arms))
            ]
        else:
            (radius,), normal = graphs([shape.radius]), _UP
            if shape.axis:
                axis = graphs(shape.axis)
                normal = _times(1 / sqrt(dot(axis, axis)), tuple(axis))
            is_ball = self._dimensions == 3 and not shape.axis
            figure = Figure.BALL if is_ball else Figure.DISC
            arms = [_times(radius, v) for v in (*_turned_axes(normal, angle), *[_UP] * is_ball)]
            self._bodies.append(Body(centre, radius, None if is_ball else normal))
        colour = self._colour_of_shape(centre, figure is not Figure.BOX or _moves(centre, *arms))
        has_trail = _moves(centre) and centre in self._colours and centre not in self._marked
        has_spoke = figure is Figure.DISC and angle is not ZERO
        self._add(figure, centre, *arms, colour=colour, has_trail=has_trail, has_spoke=has_spoke)

    def _colour_of_shape(self, centre: Vector, is_body: bool) -> int | None:
        """A shape that is at no point belongs to the body before it, as a cart's wheels do."""
        if not is_body:
            return None
        if centre in self._points.values() or self._last_colour is None:
            self._last_colour = self._colour(centre, is_body=True)
        return self._last_colour
