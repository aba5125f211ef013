"""Choose what a picture of a run or a sweep shows, and hand the arrays to the view."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from modelc.errors import ModelError
from modelc.files import PathLike, checked_path, replacing
from modelc.native.kernel import Floats
from modelc.runtime.captions import Captions
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.quantities import Quantities
from modelc.runtime.values import positive
from modelc.view import animation, plots
from modelc.view.plots import Curve, Style

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
FILM_SUFFIXES = (".gif", ".mp4")
_MOST_DEFAULT_CURVES = 9
_MOST_FRAMES = 20_000
_TILT = np.array([np.sin(0.4), np.cos(0.4)])  # of y and z: a path in space is seen from 0.4 rad up


def default_quantities(model: Model) -> Sequence[str]:
    return model.states[: min(compiled_of(model).declared.coordinate_count, _MOST_DEFAULT_CURVES)]


def paths(model: Model, quantities: Quantities) -> dict[str, Floats]:
    """Each point's positions in a plane, shape (k, 2). Bodies are points too, seen from above."""
    found = {}
    for name, axes in compiled_of(model).lowering.drawn_points.items():
        x, y, *z = quantities.of(axes)
        is_tilted = z and compiled_of(model).lowering.points
        found[name] = np.column_stack([x, _TILT @ [y, *z] if is_tilted else y])
    return found


def plot_run(
    model: Model,
    sources: Sequence[Quantities],
    ys: Sequence[Any],
    x: Any,
    ax: Any,
    style: Style,
) -> Any:
    """`sources` are the samples, and perhaps finer ones."""
    compiled, captions = compiled_of(model), Captions(model)
    ys = [y for item in ys for y in (item if isinstance(item, list | tuple) else [item])]
    ys = ys or default_quantities(model)
    named = {*model.states, *compiled.dynamics.outputs}
    if all(isinstance(y, str) and y not in named for y in ys):
        found = [paths(model, source) for source in sources]
        if all(y in found[0] for y in ys):
            curves = [Curve(y, *(tuple(points[y].T) for points in found)) for y in ys]
            is_tilted = any(len(compiled.lowering.points.get(y, ())) == 3 for y in ys)
            up = "{:.2f} y + {:.2f} z".format(*_TILT) if is_tilted else "y"
            return plots.curves(ax, curves, "x", up, model.name, style, equal=True)
    curves = [Curve(captions.axis(y), *((s[x], s[y]) for s in sources)) for y in ys]
    return plots.curves(ax, curves, captions.axis(x), _shared_axis(captions, ys), model.name, style)


def _shared_axis(captions: Captions, ys: Sequence[Any]) -> str:
    names = ", ".join(map(captions.symbol, ys))
    return captions.axis(ys[0]) if len(ys) == 1 else names if len(names) < 40 else "value"


def plot_dots(
    model: Model,
    ys: Sequence[tuple[Any, Floats]],
    x: tuple[Any, Floats],
    title: str,
    ax: Any,
    style: Style,
) -> Any:
    if not np.isfinite(x[1]).any():
        advice = " A sweep keeps them only with max_events." * (x[1].ndim > 1 and not x[1].size)
        warnings.warn(f"There are no occurrences to plot for {title}.{advice}", stacklevel=3)
    axis = Captions(model).axis
    lines = [Curve(axis(key), (x[1].ravel(), values.ravel())) for key, values in ys]
    return plots.dots(ax, lines, axis(x[0]), title, style)


def plot_sweep(
    model: Model,
    at_end: Quantities,
    shape: tuple[int, ...],
    varied: Mapping[str, Floats],
    ys: Sequence[Any],
    ax: Any,
    style: Style,
) -> Any:
    def values_of(key: Any) -> Floats:
        if isinstance(key, np.ndarray):
            if key.shape != shape:
                raise ModelError(
                    f"An array to plot must have the sweep's shape {shape}, not {key.shape}."
                )
            return np.squeeze(key)
        return np.squeeze(at_end["t" if key == "t_final" else key])

    def title(key: Any) -> str:
        is_own = isinstance(key, np.ndarray) or key == "t_final"
        return "final " * (not is_own) + Captions(model).axis(key)

    axes = [_axis(model, shape, varied, axis) for axis, size in enumerate(shape) if size > 1]
    if len(axes) == 1:
        ys = ys or default_quantities(model)
        curves = [Curve(title(y), (axes[0][1], values_of(y))) for y in ys]
        return plots.curves(ax, curves, axes[0][0], None, model.name, style)
    if len(axes) != 2 or len(ys) > 1:
        raise ModelError(
            "A sweep is drawn as curves over one axis, or as a heat map of one quantity over "
            f"two; this one has shape {shape}. Plot a slice of result.final instead."
        )
    key = ys[0] if ys else model.states[0]
    return plots.heat_map(ax, axes[0], axes[1], (title(key), values_of(key)), model.name, style)


def _axis(
    model: Model, shape: tuple[int, ...], varied: Mapping[str, Floats], axis: int
) -> tuple[str, Floats]:
    """The swept value that changes along this axis alone, or else the members' numbers."""
    for name, values in varied.items():
        lines = np.moveaxis(np.broadcast_to(values, shape), axis, 0).reshape(shape[axis], -1)
        if (lines == lines[:, :1]).all() and np.ptp(lines) > 0:
            return "initial " * (name in model.states) + Captions(model).axis(name), lines[:, 0]
    return "member", np.arange(shape[axis], dtype=float)


def animate_run(
    model: Model,
    quantities: Quantities,
    path: PathLike | None,
    seconds: float | None,
    fps: int,
    *,
    has_ended: bool,
) -> Any:
    target = None if path is None else checked_path(path, FILM_SUFFIXES)
    t = np.asarray(quantities.t)
    if len(t) < 2:
        raise ModelError(
            "An animation needs at least two samples. Run without t_eval, or with more times in it."
        )
    natural = float(np.clip(abs(t[-1] - t[0]), 2, 10))
    length = natural if seconds is None else positive(seconds, "seconds")
    frames = max(2, round(length * positive(fps, "fps")))
    if frames > _MOST_FRAMES:
        raise ModelError(f"{frames:,} frames are more than {_MOST_FRAMES:,}. Lower seconds or fps.")
    # Between two samples it is the state that is interpolated, so that a wheel stays round.
    quantities = quantities.including(np.linspace(t[0], t[-1], frames))
    compiled, points = compiled_of(model), paths(model, quantities)
    drawing, links = compiled.lowering.drawing, compiled.declared.options.links
    film = animation.Film(
        model.name, quantities.t, points, links, None, frames, fps, has_ended=has_ended
    )
    if drawing.graphs:
        values = np.transpose(quantities.of(drawing.graphs))
        film.scene, film.poses = drawing.scene, values.reshape(len(values), -1, 3)
    else:
        half = len(compiled.declared.system.unknowns.states) // 2
        x, y = (model.states[0], model.states[half]) if half else ("t", model.states[0])
        film.points = {"state": np.column_stack([quantities[x], quantities[y]])}
        film.labels = Captions(model).axis(x), Captions(model).axis(y)
    if target is None:
        return film
    with replacing(target) as temporary:
        film.save(temporary)
    return target


def save_picture(draw: Any, panels: int, path: PathLike) -> None:
    """Call `draw(axes)` on a figure that needs no screen, and write it."""
    target = checked_path(path, PICTURE_SUFFIXES)
    figure, axes = plots.offscreen_figure(panels)
    draw(axes)
    with replacing(target) as temporary:
        figure.savefig(temporary, dpi=130)
