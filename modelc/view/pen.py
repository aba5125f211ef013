"""Strokes and words in pixels, straight on matplotlib's renderer: a figure's axes are slow."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from modelc.view.plots import as_text

INK, SOFT, SHADE, LINE, PAPER = "#1c2433", "#5d6879", "#d0d6e1", "#e0e5ee", "#ffffff"
_FONT_SIZE = 12


@lru_cache(maxsize=256)
def _outline(words: str) -> tuple[Any, float]:
    """And its width. Setting the words anew would take most of a frame's time."""
    from matplotlib.textpath import TextPath

    path = TextPath((0, 0), as_text(" ".join(words.split())), size=_FONT_SIZE)
    return path, path.vertices[:, 0].max(initial=0)


class Pen:
    """Places count from the bottom left corner. Anything after their x and y is ignored."""

    def __init__(self, width: int, height: int) -> None:
        from matplotlib import colors, path, transforms
        from matplotlib.backends.backend_agg import RendererAgg

        self._renderer, self._size = RendererAgg(width, height, 72), (width, height)
        self._path, self._rgba, self._affine = path.Path, colors.to_rgba, transforms.Affine2D
        self._written: list[tuple[float, float, float]] = []
        self.fill([(0, 0), (width, 0), (width, height), (0, height)], PAPER)

    @property
    def image(self) -> Any:
        return np.array(self._renderer.buffer_rgba())[..., :3]

    def _context(self, colour: str, alpha: float, width: float) -> Any:
        context = self._renderer.new_gc()
        context.set_foreground(self._rgba(colour, alpha))
        context.set_linewidth(width)
        return context

    def stroke(self, places: Any, colour: str, width: float, alpha: float = 1) -> None:
        if len(places) > 1:
            path = self._path(np.asarray(places)[:, :2])
            self._renderer.draw_path(self._context(colour, alpha, width), path, self._affine())

    def fill(self, places: Any, colour: str, alpha: float = 1) -> None:
        path, context = self._path(np.asarray(places)[:, :2]), self._context(colour, alpha, 0)
        self._renderer.draw_path(context, path, self._affine(), self._rgba(colour, alpha))

    def dot(self, place: Any, radius: float, colour: str, has_rim: bool) -> None:
        path, context = self._path.circle(place[:2], radius), self._context(PAPER, 1, 1.5 * has_rim)
        self._renderer.draw_path(context, path, self._affine(), self._rgba(colour))

    def write(self, words: str, x: float, y: float, align: float = 0, colour: str = SOFT) -> bool:
        """Words are left out where they would cover others or leave the picture."""
        if not words.strip():
            return True
        outline, width = _outline(words)
        left, (right, top) = x - align * width, self._size
        is_free = all(
            left > end + 4 or left + width < start - 4 or abs(y - line) > _FONT_SIZE
            for start, end, line in self._written
        )
        if not (is_free and 0 <= left <= right - width and 0 <= y <= top - _FONT_SIZE):
            return False
        self._written.append((left, left + width, y))
        place = self._affine().translate(round(left), round(y))
        self._renderer.draw_path(self._context(PAPER, 0.7, 3), outline, place)
        self._renderer.draw_path(self._context(colour, 1, 0), outline, place, self._rgba(colour))
        return True
