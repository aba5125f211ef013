"""Fit parameters and initial values to a measured run."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from modelc.errors import ModelError, listing, unknown_name
from modelc.fitting import measurements
from modelc.fitting.descent import Problem, Solution
from modelc.fitting.measurements import Measurements
from modelc.fitting.prediction import Predictor
from modelc.fitting.search import Best, best_fit
from modelc.fitting.verdict import Verdict
from modelc.mechanics.arguments import as_list, brief
from modelc.mechanics.systems import name_of
from modelc.native.kernel import Floats
from modelc.runtime.captions import Captions
from modelc.runtime.model import Model, Named, by_kind, compiled_of
from modelc.runtime.values import real_array
from modelc.typeset.pages import Preformatted
from modelc.view import plots

_AT_A_BOUND = 1e-7  # of a value's scale


def _listed(names: Sequence[str], found: Solution) -> str:
    return listing(f"{name} = {x:.6g}" for name, x in zip(names, found.x, strict=True))


class Fit(Preformatted):
    """The result of `mc.fit`.

    `residuals` are the data less the model, with a column for each measured one if there are
    several. `unidentifiable` lists the groups of names that the data cannot tell apart; their
    `stderr` is infinite. `ok` is false then, or if the search failed or the model does not fit.
    """

    def __init__(self, model: Model, problem: Problem, best: Best) -> None:
        found, twin, rival, is_alias = best
        x, misses, free = found.x, found.misses, problem.predictor.free
        self._predictor, self._data, self._x = problem.predictor, problem.data, x
        errors, groups = problem.standard_errors(found)
        self.values: Mapping[Any, float] = Named(
            dict(zip(free, x.tolist(), strict=True)), "fitted name"
        )
        self.stderr: Mapping[Any, float] = Named(
            dict(zip(free, errors.tolist(), strict=True)), "fitted name"
        )
        self.unidentifiable = [tuple(free[i] for i in group) for group in groups]
        self.residuals = misses[:, 0] if misses.shape[1] == 1 else misses
        self.model = model.replace(**by_kind(model, self.values))
        problems = [
            f"The data cannot tell {' and '.join(group)} apart. Fix one, and free the rest."
            if group[1:]
            else f"The data does not depend on {group[0]}, so leave it out of free."
            for group in self.unidentifiable
        ]
        if not found.has_converged:
            problems.append("The search did not converge. Try other starting values.")
        if twin:
            problems.append(
                f"The model swings between the samples, and a slower motion fits as well: "
                f"{_listed(free, twin)}. Sample faster, or give bounds."
            )
        if is_alias:
            problems.append(
                "The model swings between the samples, so other frequencies may fit as well. "
                "Sample faster, or start near the right one."
            )
        verdict = Verdict(problem, found)
        problems += verdict.faults
        if rival and not problems:
            problems.append(
                f"Quite another motion fits as well: {_listed(free, rival)}. The data cannot "
                "choose between them. Give bounds, or data with less noise."
            )
        self.ok = not problems
        low, high = problem.bounds
        is_at_bound = np.minimum(x - low, high - x) < _AT_A_BOUND * problem.scales
        ends = [free[i] for i in np.flatnonzero(is_at_bound).tolist()]
        at_bounds = [f"At a bound, where a standard error means little: {listing(ends)}."]
        self.message = "\n".join(problems + verdict.remarks + at_bounds * bool(ends))

    def plot(self, ax: Any = None, **style: Any) -> Any:
        """The data as dots and the fitted model as curves. Returns the Axes."""
        data = self._data
        fine = np.linspace(data.t[0], data.t[-1], max(2000, len(data.t)))
        # A file's own header is text, unless it is the very name of a quantity.
        known, axis = compiled_of(self.model).declared.quantity_names, Captions(self.model).axis
        names = [axis(header) if header in known else header for header in data.headers]
        measured, fitted = (
            dict(zip(names, table.T, strict=True))
            for table in (data.values, self._predictor.values(self._x, fine))
        )
        return plots.data_and_fit(ax, data.t, measured, fine, fitted, self.model.name, style)

    def __repr__(self) -> str:
        width = max(map(len, self.values))
        lines = [
            f"Fit of {self.model.name} to {len(self._data.t):,} samples of "
            f"{listing(self._data.headers)}"
        ]
        lines += [
            f"  {name:{width}} = {value:.8g} ± {self.stderr[name]:.2g}"
            for name, value in self.values.items()
        ]
        rms = np.sqrt(np.nanmean(np.reshape(self.residuals, (len(self._data.t), -1)) ** 2, axis=0))
        lines.append(f"  rms residual: {listing(f'{value:.3g}' for value in rms)}")
        return "\n".join([*lines, *self.message.splitlines()])


def _starting_values(model: Model, data: Measurements, free: Sequence[str]) -> list[Floats]:
    """The model's own values with each measured state at its first measurement, and without."""
    for name in free:
        if name not in model.symbols:
            raise unknown_name("parameter or state in free:", name, model.symbols)
        if model.params.get(name, 0) is None:
            raise ModelError(f"The fit needs a starting value for {name}. Give one in params.")
    values = {**model.params, **dict(zip(model.states, model.y0.tolist(), strict=True))}
    own = np.array([values[name] for name in free])
    for quantity, first in zip(data.quantities, data.values[0], strict=True):
        values |= {
            name: first
            for name in model.states
            if quantity in (name, model.symbols[name]) and np.isfinite(first)
        }
    return [np.array([values[name] for name in free]), own]


def _bounds(model: Model, free: Sequence[str], given: Any) -> Floats:
    symbols = [model.symbols[name] if name in model.params else None for name in free]
    lows = [0 if x is not None and x.is_nonnegative else -math.inf for x in symbols]
    highs = [0 if x is not None and x.is_nonpositive else math.inf for x in symbols]
    table = np.column_stack([lows, highs]).astype(float)
    if not isinstance(given, Mapping | None):
        raise ModelError("bounds must be a mapping of names to (low, high).")
    for key, pair in (given or {}).items():
        if name_of(key) not in free:
            raise unknown_name("free name in bounds:", name_of(key), free)
        row, ends = table[list(free).index(name_of(key))], as_list(pair)
        if len(ends) == 2:
            row[:] = real_array(
                [old if end is None else end for old, end in zip(row, ends, strict=True)], "bounds"
            )
        if len(ends) != 2 or not row[0] < row[1]:
            raise ModelError(f"The bounds of {name_of(key)} must be (low, high) with low < high.")
    return table.T


def _sigma(data: Measurements, given: Any) -> Floats:
    if isinstance(given, Mapping):
        named = {str(getattr(key, "name", key)): value for key, value in given.items()}
        keys = [
            header if header in named else str(getattr(q, "name", q))
            for header, q in zip(data.headers, data.quantities, strict=True)
        ]
        if set(keys) != set(named):
            raise ModelError(
                f"sigma must have one entry for each measured column: {listing(data.headers)}."
            )
        return np.hstack([_sigma(data, named[key])[:, :1] for key in keys])
    sigma = real_array(given, "sigma")
    if sigma.ndim == 1 and len(sigma) == data.values.shape[1]:
        sigma = sigma[None]
    elif sigma.ndim and len(sigma) > data.rows.max():
        sigma = sigma[data.rows].reshape(len(data.t), -1)
    if (
        sigma.ndim > 2
        or not all(a in (1, b) for a, b in zip(sigma.shape, data.values.shape, strict=False))
        or not (np.isfinite(sigma) & (sigma > 0)).all()
    ):
        raise ModelError(
            f"sigma must be positive: one number, one for each of the {len(data.t)} samples, or a "
            f"mapping of those by column; not {brief(given)}."
        )
    return np.broadcast_to(sigma, data.values.shape)


def fit(
    model: Model,
    data: Any,
    free: Any,
    *,
    columns: Mapping[Any, Any] | None = None,
    bounds: Mapping[Any, Any] | None = None,
    sigma: Any = None,
    initial: Any = None,
    params: Any = None,
    method: str = "dop853",
    decimal: str | None = None,
    window: Any = None,
    sheet: str | int | None = None,
) -> Fit:
    """Find the parameters and initial values named in `free` from a measured run, by least squares.

    `data` is the path of a CSV file or a workbook, a DataFrame or a mapping of columns. Columns are
    matched by name unless `columns` maps headers or positions to "t", names or expressions. The run
    starts at the first time stamp in `window`. `sigma` is the data's standard deviation; without
    it, that is estimated.
    """
    if not compiled_of(model).methods.named(method).adaptive or method == "taylor":
        raise ModelError(f"fit integrates with dop853, dopri5 or radau, not {method}.")
    if initial is not None:
        if not isinstance(initial, Mapping):
            initial = dict(zip(model.states, initial, strict=False))
        # Together, since the new values may leave one of those parameters unused.
        model, params = model.replace(initial=initial, params=params), None
    declared, model = model, model if params is None else model.replace(params=params)
    names = [name_of(key) for key in as_list(free)]
    if not names or len(set(names)) < len(names):
        raise ModelError("free must name at least one parameter or initial value, each once.")
    measured = measurements.read(model, data, columns, decimal, sheet).within(window)
    counts = np.isfinite(measured.values).sum(axis=0)
    if not counts.all() or counts.sum() <= len(names):
        raise ModelError(
            f"The data has too few values to find {len(names)} unknowns: "
            f"{listing(f'{n} of {h}' for n, h in zip(counts, measured.headers, strict=True))}."
        )
    limits = _bounds(model, names, bounds)
    x0, own = np.clip(_starting_values(model, measured, names), *limits)
    sigma = None if sigma is None else _sigma(measured, sigma)
    values = {name: value for name, value in model.params.items() if value is not None}
    predictor = Predictor(declared, measured, names, method, values)
    problem = Problem(predictor, measured, x0, limits, sigma)
    return Fit(model, problem, best_fit(problem, own))
