"""The choices of look that the live page and films share."""

from __future__ import annotations

from dataclasses import dataclass

_BENDS = 16


@dataclass(frozen=True)
class Style:
    colours: tuple[str, ...] = ("#f59e0b", "#2f7cf6", "#e2457a", "#10b981", "#8b5cf6", "#06b6d4")
    # A scene in space is first seen from these angles, in radians, and from so many of its widths.
    yaw: float = 0.5
    pitch: float = 0.55
    eye_distance: float = 2.5
    nearest: float = 0.2  # of that distance: what is nearer the eye is not magnified further
    narrowest_ground: float = 0.5  # of the scene's greatest length
    margin: int = 34  # pixels around the scene, for labels and the grid's numbers
    # A body travels if its way along an axis is at most so many times the distance that it gains.
    # The view is then no wider than so many of its lengths, and moves along with it.
    travel_detour: float = 1.5
    body_lengths: float = 8
    free_share: float = 0.5  # of that view, in which the body moves before the view does
    scenery_reach: float = 2  # widths of all the rest: a line's end beyond that is not kept in view
    stretch: float = 1e-3  # a link whose length changes by more than this share is a spring
    overlap: float = 0.01  # of the view: a wall that something passes by more is no solid
    rounding: float = 1e-9  # of its distance from the origin: a smaller motion counts as none
    linked_trail: float = 0.25  # of the duration; longer trails would hide a mechanism
    grid_pixels: float = 110  # the most between two lines
    # Where a label is tried, in pixels across and down from its point.
    label_places: tuple[tuple[int, int], ...] = ((12, -9), (-12, -9), (12, 19), (-12, 19))
    # A spring's corners: the share of its length, and pixels to the side.
    coil: tuple[tuple[float, int], ...] = (
        (0, 0),
        (0.1, 0),
        *((round(0.1 + 0.8 * (i + 0.5) / _BENDS, 3), 8 * (-1) ** i) for i in range(_BENDS)),
        (0.9, 0),
        (1, 0),
    )


STYLE = Style()
