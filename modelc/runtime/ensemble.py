"""The result of a sweep."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modelc.errors import ModelError
from modelc.files import PathLike, checked_path
from modelc.motion.status import Status
from modelc.native.kernel import Floats
from modelc.runtime import pictures, saving
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.occurrences import Occurrences, by_event
from modelc.runtime.quantities import Quantities
from modelc.runtime.values import Number
from modelc.threads import cached_property

_REPORTED_AS = {
    Status.UNSOLVED_CONTACTS: "too_many_events",
    Status.CONTRADICTION: "singular",
    Status.RUNNING: "unfinished",
}


@dataclass
class Outcomes:
    """What some members came to, one row each."""

    final: Floats
    t_final: Floats
    codes: NDArray[np.int8]
    y: Floats
    log: Floats  # by member, event or lift-off, occurrence; then the time and the state


def _word(code: int) -> str:
    status = Status(code).exported
    return _REPORTED_AS.get(status, status.name.lower())


class Ensemble:
    """Many runs, in the shape S to which the swept values broadcast.

    `final` is (*S, n) and `t_final` is S. With `t_eval`, `t` is (k,), `y` is (*S, k, n) and
    `result[expr]` is (*S, k); without, `result[expr]` is the final value, of shape S.
    """

    def __init__(
        self,
        model: Model,
        shape: tuple[int, ...],
        params: list[Number],
        varied: Mapping[str, Floats],
        t: Floats | None,
        outcomes: Outcomes,
    ) -> None:
        def shaped(array: NDArray[Any]) -> NDArray[Any]:
            return array.reshape((*shape, *array.shape[1:]))

        self.model, self.shape, self.t = model, shape, t
        self._params = [np.array(v) if isinstance(v, np.ndarray) else v for v in params]
        self._varied = {name: np.array(value) for name, value in varied.items()}
        self.final, self.t_final = shaped(outcomes.final), shaped(outcomes.t_final)
        self._codes = shaped(outcomes.codes)
        self.y = None if t is None else shaped(outcomes.y)
        logs = np.moveaxis(outcomes.log, 1, 0)
        found = (Occurrences(shaped(log[..., 0]), shaped(log[..., 1:])) for log in logs)
        self.events = by_event(model, self._params, found)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The events of an older pickle know nothing of their model."""
        vars(self).update(state)
        self.events = by_event(self.model, self._params, self.events.values())

    @cached_property
    def status(self) -> NDArray[np.str_]:
        """How each member ended: "done", "event", or the name of a failure."""
        words = np.array([_word(code) for code in range(min(Status), max(Status) + 1)])
        return np.asarray(words[self._codes - int(min(Status))])

    @property
    def ok(self) -> NDArray[np.bool_]:
        """Whether each member reached the end time or a terminal event."""
        return np.asarray(self._codes > 0)

    @property
    def _at_end(self) -> Quantities:
        """A failed member has no final value."""
        final = np.where(self.ok[..., None], self.final, np.nan)
        times = np.where(self.ok, self.t_final, np.nan)
        return Quantities(compiled_of(self.model), times, final, self._params)

    def __getitem__(self, key: Any) -> Floats:
        if self.t is None or self.y is None:
            return self._at_end[key]
        params = [v[..., None] if isinstance(v, np.ndarray) else v for v in self._params]
        values = Quantities(compiled_of(self.model), self.t, self.y, params)[key]
        return np.where(np.isnan(self.y[..., 0]), np.nan, values)

    __iter__ = None

    def _columns(self) -> list[tuple[str, NDArray[Any]]]:
        """A row for each member, or with `t_eval` for each of its samples."""
        states, is_sampled = self.model.states, self.t is not None and len(self.t) > 0
        swept = [(f"{k}(0)" if k in states else k, v) for k, v in self._varied.items()]
        members: list[tuple[str, Any]] = [*swept, ("t_final", self.t_final)]
        values, status = self.final, self.status
        if is_sampled and self.y is not None:
            members = [*((name, value[..., None]) for name, value in swept), ("t", self.t)]
            values, status = self.y, status[..., None]
        members += [*zip(states, np.moveaxis(values, -1, 0), strict=True), ("status", status)]
        return [(name, np.broadcast_to(v, values.shape[:-1]).ravel()) for name, v in members]

    def to_pandas(self) -> Any:
        """A DataFrame with the columns of the CSV file."""
        return saving.data_frame(self._columns())

    def save(self, path: PathLike) -> None:
        """Write a `.csv` of each member's end or samples, or an `.npz` with everything."""
        target, states = checked_path(path, saving.DATA_SUFFIXES), self.model.states
        if target.suffix.lower() == ".csv":
            saving.write_csv(target, self._columns())
            return
        swept = {name: np.broadcast_to(value, self.shape) for name, value in self._varied.items()}
        arrays = {
            "final": self.final,
            "t_final": self.t_final,
            "status": self.status,
            "states": saving.names(states),
            "model": self.model.name,
            "param_names": saving.names(self.model.params),
            "params": np.array([np.nan if isinstance(v, np.ndarray) else v for v in self._params]),
            "swept_names": saving.names(swept),
            **{f"swept_{i}": value for i, value in enumerate(swept.values())},
        }
        samples = {} if self.t is None else {"t": self.t, "y": self.y}
        saving.write_npz(target, arrays | samples | saving.event_arrays(self.events))

    def plot(self, *ys: Any, ax: Any = None, **style: Any) -> Any:
        """Final values over the sweep: curves for one axis, a heat map for two. Returns the Axes.

        Each of `ys` is a state, an output, an expression, "t_final", or an array of shape S.
        Any further options go to matplotlib's `plot` or `pcolormesh`.
        """
        if not self._codes.size:
            raise ModelError("The sweep is empty, so there is nothing to plot.")
        return pictures.plot_sweep(
            self.model, self._at_end, self.shape, self._varied, ys, ax, style
        )

    def __repr__(self) -> str:
        counts: Counter[str] = Counter()
        for code, count in zip(*np.unique(self._codes, return_counts=True), strict=True):
            counts[_word(code)] += int(count)
        ends = ", ".join(f"{count:,} {word}" for word, count in counts.most_common())
        return f"Ensemble of {self.model.name}, shape {self.shape}: {ends or 'no members'}"
