"""Films of a run, as a GIF or an MP4."""

from __future__ import annotations

import base64
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from modelc.errors import ModelError
from modelc.ir.scene import Figure, Part, Scene
from modelc.view.camera import Camera
from modelc.view.painter import Painter, notable_parts
from modelc.view.pen import INK, Pen
from modelc.view.style import STYLE

_SIZE = (560, 420)  # pixels
# A GIF counts time in hundredths of a second, and viewers slow down a frame of less than two.
_GIF_TICKS, _FASTEST_GIF = 100, 50


@dataclass(repr=False)
class Film:
    """An animation, which a notebook shows inline. With `labels` it is a phase portrait.

    It shows the `poses` of a `scene` at the times `t`. Without a scene, as in an older pickle, it
    shows the flat paths of the `points`.
    """

    title: str
    t: Any
    points: Mapping[str, Any]
    links: Sequence[tuple[str, str]]
    labels: tuple[str, str] | None
    frames: int
    fps: float
    scene: Scene | None = None
    poses: Any = None
    has_ended: bool = False  # by an event

    def _scene_of_points(self) -> tuple[Scene, Any]:
        names, poses = list(self.points), np.stack(list(self.points.values()), axis=1)
        parts = [Part(Figure.LINK, tuple(map(names.index, link)), True) for link in self.links]
        for i, moves in enumerate(np.ptp(poses, axis=0).any(axis=1).tolist()):
            look = {"colour": i, "has_trail": True, "is_bob": True} if moves else {}
            parts.append(Part(Figure.POINT, (i,), moves, **look))  # type: ignore[arg-type]
        return Scene(2, parts), np.pad(poses, ((0, 0), (0, 0), (0, 1)))

    def _images(self, frames: int) -> Iterator[Any]:
        scene, poses = (self.scene, self.poses) if self.scene else self._scene_of_points()
        done, (width, height) = (self.t - self.t[0]) / (self.t[-1] - self.t[0]), _SIZE
        camera = Camera(scene, poses, _SIZE, has_ended=self.has_ended, is_to_scale=not self.labels)
        notable = notable_parts(scene, poses, 2 * camera.half.max())
        links = [part for part in scene.parts if part.figure is Figure.LINK]
        for share in np.linspace(0, 1, frames):
            place = np.interp(share, done, np.arange(len(done)))
            last = min(int(place), len(done) - 2)
            pose = poses[last] + (place - last) * (poses[last + 1] - poses[last])
            first = np.searchsorted(done, share - STYLE.linked_trail) if links else 0
            pen = Pen(width, height)
            time = self.t[0] + share * (self.t[-1] - self.t[0])
            pen.write(f"t = {time:.4g}", width - 12, height - 20, 1)
            pen.write(self.title.replace("_", " "), width / 2, height - 20, 0.5, INK)
            if self.labels:
                pen.write(self.labels[0], width - 12, 24, 1, INK)
                pen.write(self.labels[1], 6, height - 20, 0, INK)
            camera.keep_in_sight(pose)
            Painter(pen, scene, camera, notable).paint(pose, poses[first : last + 1])
            yield pen.image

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
