"""What a drawing holds beside its points and links."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

import sympy as sp

from modelc.errors import ModelError
from modelc.mechanics.arguments import as_expression, as_list, brief
from modelc.mechanics.points import read_place

Place = str | list[sp.Expr]  # a point's name, or coordinates


def _place(value: Any, what: str) -> Place:
    return value if isinstance(value, str) else read_place(value, what)


def _length(value: Any, what: str) -> sp.Expr:
    length = as_expression(value, what)
    if length.is_number and not length.is_nonnegative:
        raise ModelError(f"{what} must be finite and not negative, but it is {brief(value)}.")
    return length


class Shape:
    """Each attribute is None, a point's name, an expression or a list of those."""

    @property
    def _point_names(self) -> list[str]:
        return [value for value in vars(self).values() if isinstance(value, str)]

    @property
    def _expressions(self) -> list[sp.Expr]:
        values = (item for value in vars(self).values() for item in as_list(value))
        return [value for value in values if isinstance(value, sp.Expr)]

    def _with_expressions(self, change: Callable[[sp.Expr], sp.Expr]) -> Shape:
        made = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list):
                setattr(made, name, [change(item) for item in value])
            elif isinstance(value, sp.Expr):
                setattr(made, name, change(value))
        return made

    def __repr__(self) -> str:
        given = (f"{name}={brief(v)}" for name, v in vars(self).items() if v is not None)
        return f"{type(self).__name__}({', '.join(given)})"


class Disc(Shape):
    """A disc about a `place`, which is a point's name or coordinates. A spoke shows its `angle`.

    In three dimensions `axis` is its normal, and the angle turns about that by the right-hand
    rule, from the horizontal. Without an axis it is a ball there.
    """

    def __init__(self, place: Any, radius: Any, angle: Any = 0, axis: Any = None) -> None:
        self.place = _place(place, "A disc's place")
        self.radius = _length(radius, "A disc's radius")
        self.angle = as_expression(angle, "A disc's angle")
        self.axis = None if axis is None else [*read_place(axis, "A disc's axis"), sp.S.Zero][:3]
        if self.axis and all(part.is_zero for part in self.axis):
            raise ModelError("A disc's axis is zero. Give its normal, such as (0, 0, 1).")


class Box(Shape):
    """A box about a `place`, which is a point's name or coordinates, turned by `angle` about z.

    `size` is its whole length along each axis, or one length for all of them.
    """

    def __init__(self, place: Any, size: Any, angle: Any = 0) -> None:
        self.place = _place(place, "A box's place")
        self.size = [_length(side, "A box's size") for side in as_list(size)]
        self.angle = as_expression(angle, "A box's angle")
        if not 1 <= len(self.size) <= 3:
            raise ModelError(
                f"A box's size is one length, or one for each axis; it has {len(self.size)}."
            )


class Line(Shape):
    """A straight line between two places, each a point's name or coordinates."""

    def __init__(self, start: Any, end: Any) -> None:
        self.start, self.end = _place(start, "A line's start"), _place(end, "A line's end")
