"""The result of one run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from modelc.errors import ModelError, listing
from modelc.files import PathLike, checked_path
from modelc.native.kernel import Floats
from modelc.runtime import pictures, saving
from modelc.runtime.model import Model, Named, compiled_of
from modelc.runtime.occurrences import Occurrences, by_event
from modelc.runtime.quantities import Quantities

_SMOOTH_SAMPLES = 2_000


class _NotAsked(ModelError, AttributeError):
    """An AttributeError too, so that `hasattr` and debuggers can pass over it."""


@dataclass(frozen=True)
class Stats:
    """What a run cost: accepted `steps`, `rejected` ones, and `evaluations` of the equations."""

    steps: int
    rejected: int
    evaluations: int
    method: str


class Trajectory:
    """Times `t`, states `y`, and where the run ended: `final` at `t_final`.

    `run["x"]` or `run[expr]` gives a state, an output or any expression along the run. `event`
    names the terminal event that ended it, if one did.
    """

    wrt: tuple[str, ...] = ()
    _sensitivity: Floats  # only with those names

    def __init__(
        self,
        model: Model,
        p: Floats,
        t: Floats,
        y: Floats,
        final: Floats,
        t_final: float,
        logs: Sequence[Occurrences],
        stats: Stats,
        event: str | int | None,
        resample: Callable[[Floats], Trajectory] | None,
    ) -> None:
        self.model, self._p, self._resample = model, p, resample
        self.t, self.y, self.final, self.t_final = t, y, final, t_final
        self.events = by_event(model, p.tolist(), logs)
        self.stats, self.event = stats, event

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The events of an older pickle know nothing of their model."""
        vars(self).update(state)
        self.events = by_event(self.model, self._p.tolist(), self.events.values())

    @property
    def params(self) -> Mapping[Any, float]:
        """The parameter values of this run."""
        return Named(dict(zip(self.model.params, self._p.tolist(), strict=True)), "parameter")

    @property
    def sensitivity(self) -> Floats:
        """Entry [k, i, j] is the derivative of `y[k, i]` by `wrt[j]`."""
        if not self.wrt:
            raise _NotAsked('This run has no sensitivity. Run it with wrt, as in wrt=["k"].')
        return self._sensitivity

    @property
    def _quantities(self) -> Quantities:
        return Quantities(compiled_of(self.model), self.t, self.y, self._p.tolist())

    def __getitem__(self, key: Any) -> Floats:
        return self._quantities[key]

    __iter__ = None

    @property
    def energy(self) -> Floats:
        """The model's energy at each sample."""
        return self._quantities.energy()

    def reaction(self, name: str | int | None = None) -> Floats:
        """The generalised force on each coordinate of one constraint or contact, or of all."""
        return self._quantities.reaction(name)

    def _outputs(self) -> dict[str, Floats]:
        outputs = compiled_of(self.model).dynamics.outputs
        return dict(zip(outputs, self._quantities.of(list(outputs.values())), strict=True))

    def _columns(self) -> list[tuple[str, Floats]]:
        states = zip(self.model.states, self.y.T, strict=True)
        return [("t", self.t), *states, *self._outputs().items()]

    def save(self, path: PathLike) -> None:
        """Write a `.csv` table, or an `.npz` archive that plain NumPy opens."""
        target = checked_path(path, saving.DATA_SUFFIXES)
        if target.suffix.lower() == ".csv":
            saving.write_csv(target, self._columns())
            return
        outputs = self._outputs()
        arrays = {
            "t": self.t,
            "y": self.y,
            "states": saving.names(self.model.states),
            "final": self.final,
            "t_final": self.t_final,
            "model": self.model.name,
            "method": self.stats.method,
            "param_names": saving.names(self.model.params),
            "params": self._p,
            "output_names": saving.names(outputs),
            "outputs": np.reshape(list(outputs.values()), (len(outputs), len(self.t))).T,
        }
        if self.wrt:
            arrays |= {"wrt": saving.names(self.wrt), "sensitivity": self.sensitivity}
        saving.write_npz(target, arrays | saving.event_arrays(self.events))

    def to_pandas(self) -> Any:
        """A DataFrame with the columns of the CSV file."""
        return saving.data_frame(self._columns())

    def plot(
        self, *ys: Any, x: Any = "t", ax: Any = None, label: str | None = None, **style: Any
    ) -> Any:
        """Plot quantities against `x`, by default the coordinates against time. Returns the Axes.

        The name of one of the model's `points` gives its path. Where an adaptive method took few
        steps, they are dots on the curve of its interpolant. `label` names this run in the legend.
        Any further options go to matplotlib's `plot`.
        """
        smooth = self._smooth()
        sources = [run._quantities for run in dict.fromkeys([self, smooth])]
        return pictures.plot_run(self.model, sources, ys, x, ax, {"label": label, **style})

    def _smooth(self) -> Trajectory:
        if self._resample is None or not 1 < len(self.t) < _SMOOTH_SAMPLES:
            return self
        per_step = max(8, _SMOOTH_SAMPLES // len(self.t))
        places = np.linspace(0, len(self.t) - 1, 1 + (len(self.t) - 1) * per_step)
        return self._resample(np.interp(places, np.arange(len(self.t)), self.t))

    def animate(
        self, path: PathLike | None = None, *, seconds: float | None = None, fps: int = 25
    ) -> Any:
        """Write a `.gif` or an `.mp4`; without a path, return an animation for a notebook."""
        smooth, has_ended = self._smooth()._quantities, self.event is not None
        return pictures.animate_run(self.model, smooth, path, seconds, fps, has_ended=has_ended)

    def __repr__(self) -> str:
        ending = "" if self.event is None else f", ended by the event {self.event!r}"
        values = zip(self.model.states, self.final, strict=True)
        final = listing((f"{name} = {value:.6g}" for name, value in values), most=8)
        return (
            f"Trajectory of {self.model.name}: {len(self.t):,} samples, {self.stats.steps:,} "
            f"steps of {self.stats.method}{ending}\n  at t = {self.t_final:.9g}: {final}"
        )
