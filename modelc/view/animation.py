"""Moving pictures of points, their links and their trails."""

from __future__ import annotations

import base64
import math
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from modelc.errors import ModelError
from modelc.view import plots

TILT = 0.4  # how far above the horizon three-dimensional points are seen from, in radians
_TRAIL_SHARE = 0.2
_MOST_TRAILS = 12
# A GIF counts time in hundredths of a second, and viewers slow down a frame of less than two.
_GIF_TICKS, _FASTEST_GIF = 100, 50


def project(axes: Sequence[Any]) -> Any:
    """Onto the plane of the drawing, with z up."""
    up = axes[1] if len(axes) == 2 else axes[1] * math.sin(TILT) + axes[2] * math.cos(TILT)
    return np.column_stack([axes[0], up])


@dataclass(repr=False)
class Film:
    """An animation, which a notebook shows inline. With `labels` it is a phase portrait."""

    title: str
    t: Any
    points: Mapping[str, Any]
    links: Sequence[tuple[str, str]]
    labels: tuple[str, str] | None
    frames: int
    fps: float

    def _images(self, frames: int) -> Iterator[Any]:
        figure, (ax,) = plots.offscreen_figure(1, (4.8, 4.8))
        ax.update_datalim(np.nan_to_num(np.concatenate(list(self.points.values()))))
        ax.margins(0.08)
        ax.autoscale_view()
        if not self.labels:
            ax.set_aspect("equal", adjustable="datalim")
        plots.label(ax, *(self.labels or ("x", "y")), self.title)
        moving = [name for name, path in self.points.items() if np.ptp(path, axis=0).any()]
        colours = {name: f"C{i % 10}" for i, name in enumerate(moving)}
        drawn = {"animated": True, "scalex": False, "scaley": False}
        trails = {
            name: ax.plot([], [], color=colours[name], alpha=0.5, linewidth=1.2, **drawn)[0]
            for name in moving[:_MOST_TRAILS]
        }
        rods = [ax.plot([], [], color="0.25", linewidth=2, **drawn)[0] for _ in self.links]
        size = 100 if len(self.points) <= _MOST_TRAILS else 10
        sizes = [size if name in colours else 25 for name in self.points]
        dots = ax.scatter(
            *np.array([p[0] for p in self.points.values()]).T,
            sizes,
            [colours.get(n, "0.25") for n in self.points],
            animated=True,
        )
        clock = ax.text(0.03, 0.96, "", transform=ax.transAxes, va="top", animated=True)
        figure.canvas.draw()
        background = figure.canvas.copy_from_bbox(figure.bbox)
        done = (self.t - self.t[0]) / (self.t[-1] - self.t[0])
        for share in np.linspace(0, 1, frames):
            now = {
                name: [np.interp(share, done, axis) for axis in path.T]
                for name, path in self.points.items()
            }
            recent = slice(*np.searchsorted(done, [share - _TRAIL_SHARE, share]))
            for name, trail in trails.items():
                trail.set_data(*np.vstack([self.points[name][recent], now[name]]).T)
            for (first, second), rod in zip(self.links, rods, strict=True):
                rod.set_data(*zip(now[first], now[second], strict=True))
            dots.set_offsets(list(now.values()))
            clock.set_text(f"t = {self.t[0] + share * (self.t[-1] - self.t[0]):.4g}")
            figure.canvas.restore_region(background)
            for artist in (*trails.values(), *rods, dots, clock):
                ax.draw_artist(artist)
            yield np.array(figure.canvas.buffer_rgba())[..., :3]

    def save(self, path: Path) -> None:
        if path.suffix.lower() == ".gif":
            from PIL import Image

            seconds = self.frames / self.fps
            frames = max(2, min(self.frames, int(seconds * _FASTEST_GIF)))
            # Rounding the times, not the delays, keeps the whole film's length.
            ticks = np.diff(np.floor(np.linspace(0, seconds * _GIF_TICKS, frames + 1) + 0.5))
            delays = (np.maximum(ticks / _GIF_TICKS, 1 / _FASTEST_GIF) * 1000).round().tolist()
            images = (
                Image.fromarray(image).quantize(128, Image.Quantize.FASTOCTREE)
                for image in self._images(frames)
            )
            next(images).save(path, save_all=True, append_images=images, duration=delays, loop=0)
        else:
            self._encode(path)

    def _encode(self, path: Path) -> None:
        from matplotlib import rcParams

        encoder = shutil.which(rcParams["animation.ffmpeg_path"])
        if encoder is None:
            raise ModelError(
                "An .mp4 needs the encoder ffmpeg, which is not on the PATH. Install it, or "
                "write a .gif."
            )
        with tempfile.TemporaryFile() as raw:
            for image in self._images(self.frames):
                raw.write(image.tobytes())
            raw.seek(0)
            size = f"{image.shape[1]}x{image.shape[0]}"
            source = f"-f rawvideo -pix_fmt rgb24 -s {size} -r {self.fps} -i -".split()
            even = ["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p"]
            result = subprocess.run(
                [encoder, "-v", "error", *source, *even, str(path.absolute())],
                stdin=raw,
                capture_output=True,
                text=True,
            )
        if result.returncode:
            raise ModelError(
                f"ffmpeg could not write the film: {result.stderr.strip()[-300:]} Write a .gif "
                "instead."
            )

    def _repr_html_(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "film.gif"))
            data = base64.b64encode(path.read_bytes()).decode()
        return f'<img alt="animation" src="data:image/gif;base64,{data}">'

    def __repr__(self) -> str:
        return f"Animation of {self.title}: {self.frames} frames. Give animate a path to write it."
