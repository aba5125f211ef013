"""Still pictures. matplotlib is imported when the first one is drawn."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

Series = tuple[Any, ...]  # x and y
Style = Mapping[str, Any]  # the user's options for matplotlib

# Before this version matplotlib hides a combining dot in a tall letter, so θ̇ would read as θ.
_PLACES_ACCENTS = (3, 11)
_ACCENTS = {"\u0307": r"$\mathregular{\dot{%s}}$", "\u0308": r"$\mathregular{\ddot{%s}}$"}


class Curve(NamedTuple):
    label: str
    samples: Series
    between: Series | None = None  # a finer curve through the samples, which are then dots


def as_text(label: str) -> str:
    """matplotlib would read $...$ as TeX, and drop a legend entry that starts with _."""
    from matplotlib import __version_info__

    text = " " * label.startswith("_") + label.replace("$", r"\$")
    if __version_info__ >= _PLACES_ACCENTS:
        return text
    return re.sub(f"(\\w)([{''.join(_ACCENTS)}])", lambda m: _ACCENTS[m[2]] % m[1], text)


def _styled(own: Style, given: Style) -> dict[str, Any]:
    """The user's options on top of ours, under one name each: lw is linewidth."""
    from matplotlib import cbook, lines

    return {**own, **cbook.normalize_kwargs(dict(given), lines.Line2D)}


def axes_or_new(ax: Any) -> Any:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def offscreen_figure(panels: int, size: tuple[float, float] = (5.6, 4.2)) -> tuple[Any, Any]:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=(size[0] * panels, size[1]), layout="constrained")
    FigureCanvasAgg(figure)
    return figure, figure.subplots(1, panels, squeeze=False)[0]


def label(ax: Any, x: str, y: str, title: str) -> None:
    ax.set(xlabel=as_text(x), ylabel=as_text(y), title=as_text(title))
    ax.spines[["top", "right"]].set_visible(False)


def _legend(ax: Any, marker_scale: float) -> None:
    """Beside the curves, where the figure's layout makes room for it."""
    beside = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
    place = beside if ax.figure.get_layout_engine() else {"loc": "upper right"}
    ax.legend(fontsize="small", markerscale=marker_scale, **place)


def _legend_entries(lines: Sequence[Curve], style: Style) -> tuple[list[str], Style, bool]:
    """The user's `label` names one curve, or follows each name of several. Then the rest of the
    style, and whether there was a label.
    """
    rest = dict(style)
    if (given := rest.pop("label", None)) is None:
        return [as_text(line.label) for line in lines], rest, False
    names = [f"{line.label}, {given}" if lines[1:] else str(given) for line in lines]
    return list(map(as_text, names)), rest, True


def curves(
    ax: Any,
    lines: Sequence[Curve],
    x: str,
    y: str | None,
    title: str,
    style: Style,
    *,
    equal: bool = False,
) -> Any:
    from matplotlib.collections import LineCollection

    ax = axes_or_new(ax)
    labels, style, is_named = _legend_entries(lines, style)
    for entry, (_, samples, between) in zip(labels, lines, strict=True):
        is_still = all(np.ptp(values) == 0 for values in samples if len(values))
        own: dict[str, Any] = {"label": entry, "linewidth": 1.3}
        if between and style:  # One line takes the whole style, with any markers on the samples.
            own["markevery"] = (len(between[0]) - 1) // (len(samples[0]) - 1) or 1
            samples, between = between, None
        own |= {"marker": ".", "markersize": 3, "linestyle": ""} if between else {}
        own |= {"marker": "o", "markersize": 4} if is_still else {}
        (line,) = ax.plot(*samples, **_styled(own, style))
        if between:
            ax.add_collection(
                LineCollection([np.column_stack(between)], colors=line.get_color(), linewidths=1.3)
            )
            ax.autoscale_view()
    names = ", ".join(line.label for line in lines)
    label(ax, x, y or (names if len(names) < 40 else "value"), title)
    ax.grid(alpha=0.25)
    if equal:
        ax.set_aspect("equal", adjustable="datalim")
    if (is_named or len(ax.lines) > 1) and len(ax.lines) <= 12:
        _legend(ax, 2 if lines[0].between and not style else 1)
    return ax


def dots(ax: Any, clouds: Sequence[Curve], x: str, title: str, style: Style) -> Any:
    """The more there are, the finer."""
    ax = axes_or_new(ax)
    labels, style, is_named = _legend_entries(clouds, style)
    for entry, (_, samples, _) in zip(labels, clouds, strict=True):
        count = int(np.isfinite(samples[0]).sum())
        size = float(np.clip(3_000 / max(count, 1), 0.3, 20))
        own = {"s": size, "label": entry, "rasterized": count > 10_000}
        ax.scatter(*samples, **{**own, **(style or {"linewidths": 0})})
    label(ax, x, ", ".join(cloud.label for cloud in clouds), title)
    ax.grid(alpha=0.25)
    if is_named or clouds[1:]:
        _legend(ax, (20 / size) ** 0.5)
    return ax


def against_reference(
    ax: Any, lines: Sequence[Curve], reference: Series, y: str, title: str, style: Style
) -> Any:
    """The view stays near the reference, so that a run which blows up hides no other."""
    ax = axes_or_new(ax)
    ax.plot(*reference, color="0.8", linewidth=4, label="reference")
    curves(ax, lines, "t", y, title, style)
    (bottom, top), room = ax.get_ylim(), np.ptp(reference[1])
    if room:
        ax.set_ylim(max(bottom, reference[1].min() - room), min(top, reference[1].max() + room))
    return ax


def heat_map(
    ax: Any,
    x: tuple[str, Any],
    y: tuple[str, Any],
    values: tuple[str, Any],
    title: str,
    style: Style,
) -> Any:
    ax = axes_or_new(ax)
    columns, rows = np.argsort(x[1]), np.argsort(y[1])
    grid = values[1][np.ix_(columns, rows)].T
    mesh = ax.pcolormesh(
        x[1][columns], y[1][rows], grid, **{"shading": "nearest", "rasterized": True, **style}
    )
    ax.figure.colorbar(mesh, ax=ax, label=as_text(values[0]))
    label(ax, x[0], y[0], title)
    return ax


def data_and_fit(
    ax: Any,
    t: Any,
    data: dict[str, Any],
    fine: Any,
    fitted: dict[str, Any],
    title: str,
    style: Style,
) -> Any:
    ax = axes_or_new(ax)
    for name, values in data.items():
        (dots,) = ax.plot(
            t, values, ".", markersize=4, alpha=0.45, label=as_text(f"{name}, measured")
        )
        own = {"label": as_text(f"{name}, fitted"), "color": dots.get_color(), "linewidth": 1.3}
        ax.plot(fine, fitted[name], **_styled(own, style))
    label(ax, "t", ", ".join(data), title)
    ax.grid(alpha=0.25)
    _legend(ax, 1)
    return ax
