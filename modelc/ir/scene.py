"""The one description of a model's drawing, which the live page and films both paint."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from modelc.ir.graph import Node

Vector = tuple[Node, ...]  # x, y and z, which is 0 in a flat drawing


class Figure(str, Enum):
    """What a part is. The comments give its vectors."""

    POINT = "point"  # its place
    LINK = "link"  # its two ends; it is a spring if it is seen to stretch
    LINE = "line"  # its two ends
    DISC = "disc"  # its centre, and two radii at right angles
    BALL = "ball"  # its centre, and three such radii
    BOX = "box"  # its centre, and half of each of its sides
    WALL = "wall"  # a place on it, and its unit normal, which points to the open side


@dataclass(frozen=True)
class Part:
    figure: Figure
    vectors: tuple[int, ...]  # their numbers in the scene
    moves: bool
    colour: int | None = None  # the number of its body; None for scenery
    label: str = ""
    has_trail: bool = False
    has_spoke: bool = False
    is_bob: bool = False  # a point that stands for a body, and is not a mere mark on a shape


@dataclass(frozen=True)
class Scene:
    """A *pose* is the value of all its vectors at one time."""

    dimensions: int
    parts: Sequence[Part]
