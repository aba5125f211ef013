"""When an event fired, in a run or in the members of a sweep."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from modelc.errors import ModelError
from modelc.native.kernel import Floats
from modelc.runtime import pictures
from modelc.runtime.model import Model, Named, compiled_of
from modelc.runtime.quantities import Quantities
from modelc.runtime.values import Number


@dataclass(frozen=True)
class _Source:
    model: Model
    params: Sequence[Number]
    name: str


@dataclass(frozen=True)
class Occurrences:
    """The times `t` and the states `y` then, before any reset.

    `found["x"]` or `found[expr]` gives a state, an output, a parameter or any expression there.
    """

    t: Floats
    y: Floats
    _source: _Source | None = field(default=None, repr=False, compare=False)
    _released: Occurrences | None = field(default=None, repr=False, compare=False)

    @property
    def released(self) -> Occurrences:
        """The lift-offs of a contact."""
        if self._released is None:
            raise ModelError("Only an mc.Impact has lift-offs, in a run of this version of modelc.")
        return self._released

    def __getitem__(self, key: Any) -> Floats:
        if self._source is None:
            raise ModelError("These occurrences were stored apart from their run. Use .t and .y.")
        params = [v[..., None] if isinstance(v, np.ndarray) else v for v in self._source.params]
        values = Quantities(compiled_of(self._source.model), self.t, self.y, params)[key]
        return np.where(np.isnan(self.t), np.nan, values)

    __iter__ = None

    def plot(self, *ys: Any, x: Any = "t", ax: Any = None, **style: Any) -> Any:
        """A dot for each occurrence, by default of the coordinates against time. Returns the Axes.

        Two states give a Poincaré section, and a swept parameter as `x` a bifurcation diagram.
        Any further options go to matplotlib's `scatter`.
        """
        along, source = self[x], self._source
        assert source
        ys = ys or tuple(pictures.default_quantities(source.model))
        title = f"{source.model.name}: {source.name}"
        return pictures.plot_dots(
            source.model, [(y, self[y]) for y in ys], (x, along), title, ax, style
        )


_NO_EVENTS: Mapping[Any, Occurrences] = Named({}, "event")


def by_event(
    model: Model, params: Sequence[Number], logs: Iterable[Occurrences]
) -> Mapping[Any, Occurrences]:
    """From those of each event, which those of each contact's lift-offs may follow."""
    if not (logs := list(logs)):
        return _NO_EVENTS
    dynamics = compiled_of(model).dynamics
    lift_offs = {
        contact.name: replace(log, _source=_Source(model, params, f"{contact.name}, released"))
        for contact, log in zip(dynamics.contacts, logs[len(dynamics.events) :], strict=False)
    }
    found = {
        event.name: Occurrences(
            log.t,
            log.y,
            _Source(model, params, str(event.name)),
            lift_offs.get(event.name, log._released),
        )
        for event, log in zip(dynamics.events, logs, strict=False)
    }
    return Named(found, "event")
