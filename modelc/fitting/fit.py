"""Fit parameters and initial values to a measured run."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

from modelc.errors import IntegrationError, ModelError, listing, unknown_name
from modelc.fitting import measurements
from modelc.fitting.measurements import Measurements
from modelc.fitting.prediction import Predictor
from modelc.mechanics.systems import name_of
from modelc.mechanics.trees import as_list
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, Named, compiled_of
from modelc.runtime.values import real_array
from modelc.view import plots

_SHORTEST_WINDOW = 1 / 64  # of the samples
_PRIOR_WEIGHT = 0.05
# A value at zero gets its scale from a change that moves the model by this share of the data's
# spread. Each try may change it by as many decades, so these span any unit.
_PROBE, _PROBES = 1e-4, 12


class Fit:
    """The result of `mc.fit`.

    `residuals` are the data less the model, with a column for each measured one if there are
    several. `unidentifiable` lists the groups of names that the data cannot tell apart; their
    `stderr` is infinite. `ok` is false then, or if the search failed or the model does not fit.
    """

    def __init__(self, model: Model, problem: _Problem, x: Floats, converged: bool) -> None:
        self._predictor, self._data, self._x = problem.predictor, problem.data, x
        free = problem.predictor.free
        predicted, slopes = problem.predictor.with_slopes(x, problem.data.t, problem.scales)
        misses = problem.data.values - predicted
        errors, groups = problem.standard_errors(x, misses, slopes)
        self.values: Mapping[Any, float] = Named(
            dict(zip(free, x.tolist(), strict=True)), "fitted name"
        )
        self.stderr: Mapping[Any, float] = Named(
            dict(zip(free, errors.tolist(), strict=True)), "fitted name"
        )
        self.unidentifiable = [tuple(free[i] for i in group) for group in groups]
        self.residuals = misses[:, 0] if misses.shape[1] == 1 else misses
        params = {name: value for name, value in self.values.items() if name in model.params}
        self.model = model.replace(
            params=params, initial={k: v for k, v in self.values.items() if k not in params}
        )
        problems = [
            f"The data cannot tell {' and '.join(group)} apart. Fix one, and free the rest."
            if group[1:]
            else f"The data does not depend on {group[0]}, so leave it out of free."
            for group in self.unidentifiable
        ]
        problems += [] if converged else ["The search did not converge. Try other starting values."]
        if _is_poor(problem.data, misses):
            problems.append(
                "The model does not follow the data. Try other starting values, or free more: "
                "initial values that are not free keep the model's own."
            )
        problems += _outliers(problem.data, misses, problem.sigma)
        self.ok = not problems
        low, high = problem.bounds
        is_at_bound = np.minimum(x - low, high - x) < 1e-7 * problem.scales
        ends = [free[i] for i in np.flatnonzero(is_at_bound).tolist()]
        at_bounds = [f"At a bound, where a standard error means little: {listing(ends)}."]
        self.message = "\n".join(problems + at_bounds * bool(ends))

    def plot(self, ax: Any = None) -> Any:
        """The data as dots and the fitted model as curves. Returns the Axes."""
        data = self._data
        fine = np.linspace(data.t[0], data.t[-1], max(2000, len(data.t)))
        measured, fitted = (
            dict(zip(data.headers, table.T, strict=True))
            for table in (data.values, self._predictor.values(self._x, fine))
        )
        return plots.data_and_fit(ax, data.t, measured, fine, fitted, self.model.name)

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

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def _outliers(data: Measurements, misses: Floats, sigma: Floats) -> list[str]:
    """A single sample that lies far off, and so decides a fit by least squares."""
    found = []
    for i, header in enumerate(data.headers):
        rows = np.flatnonzero(np.isfinite(misses[:, i]))
        squares = (misses[rows, i] / sigma[rows, i]) ** 2
        worst = rows[np.argmax(squares)]
        is_visible = abs(misses[worst, i]) > 1e-3 * np.nanstd(data.values[:, i])
        if is_visible and squares.max() > max(0.3 * squares.sum(), 50 * squares.mean()):
            found.append(
                f"One sample dominates the fit: {header} at t = {data.t[worst]:.10g} is off by "
                f"{misses[worst, i]:.3g}. If it is a glitch, leave it blank."
            )
    return found


def _is_poor(data: Measurements, misses: Floats) -> bool:
    """Whether a residual is large and smooth: signal that the model missed, not noise."""
    for values, miss in zip(data.values.T, misses.T, strict=True):
        miss = miss[np.isfinite(miss)]
        size = np.sqrt(np.mean(miss**2))
        if (
            size > 0.3 * np.nanstd(values) > 0
            and len(miss) > 20
            and np.sqrt(np.mean(np.diff(miss) ** 2)) < size
        ):
            return True
    return False


class _Problem:
    def __init__(
        self,
        predictor: Predictor,
        data: Measurements,
        x0: Floats,
        bounds: Floats,
        sigma: Floats | None,
    ) -> None:
        self.predictor, self.data, self.x0, self.bounds = predictor, data, x0, bounds
        self.is_measured = np.isfinite(data.values)
        self.spreads = np.array(
            [np.nanstd(column) or np.nanmax(np.abs(column)) or 1.0 for column in data.values.T]
        )
        self.has_sigma = sigma is not None
        self.sigma = np.broadcast_to(self.spreads if sigma is None else sigma, data.values.shape)
        first_later = int(np.searchsorted(data.t, data.t[0], "right"))
        self.first_count = max(
            4 * len(x0) + 4, int(_SHORTEST_WINDOW * len(data.t)), first_later + 1
        )
        self.scales = np.abs(x0)
        for i, name in enumerate(predictor.free):
            if name in predictor.model.states or not x0[i]:
                self.scales[i] = max(abs(x0[i]), self._reach(i) or 0.0) or 1.0

    def _reach(self, i: int) -> float | None:
        """The change of a free value that moves the first samples by about the data's spread."""
        times, direction = self.data.t[: self.first_count], np.eye(len(self.x0))[i]
        direction *= -1 if self.x0[i] >= self.bounds[1, i] else 1
        start = self.predictor.values(self.x0, times)

        def effect(change: float) -> Floats:
            try:
                moved = self.predictor.values(self.x0 + change * direction, times)
            except (IntegrationError, ModelError):
                return np.full(start.shape, np.inf)
            return np.asarray(np.nan_to_num(moved - start, nan=np.inf) / self.spreads)

        change = _PROBE * (abs(self.x0[i]) or 1.0)
        with np.errstate(all="ignore"):
            for _ in range(_PROBES):
                size = np.abs(whole := effect(change)).max()
                is_linear = np.abs(whole - 2 * effect(change / 2)).max() < 0.1 * size
                if is_linear and _PROBE / 30 < size < 30 * _PROBE:
                    return float(change / size)
                factor = np.clip(_PROBE / size, _PROBE, 1 / _PROBE)
                change *= factor if is_linear or size < _PROBE / 30 else min(factor, 0.01)
        return None

    def minimise(self, x: Floats, count: int) -> Any:
        """On the first `count` samples. Short of all, a weak pull to the start steadies it."""
        from scipy.optimize import least_squares

        is_final, used = count == len(self.data.t), self.is_measured[:count]
        sigma = (self.sigma if is_final else np.broadcast_to(self.spreads, self.sigma.shape))[
            :count
        ][used]
        measured = self.data.values[:count][used]
        pull = np.diag(_PRIOR_WEIGHT / self.scales)[: 0 if is_final else None]
        latest: dict[bytes, Floats] = {}

        def residuals(z: Floats) -> Floats:
            try:
                values, slopes = self.predictor.with_slopes(z, self.data.t[:count], self.scales)
            except (IntegrationError, ModelError):
                if not latest:
                    raise
                return np.full(len(measured) + len(pull), np.nan)
            if not latest and not np.isfinite(values[used]).all():
                raise ModelError(
                    "A measured quantity is not finite at the starting values. Start from others."
                )
            latest[z.tobytes()] = np.vstack([np.nan_to_num(slopes[used]) / sigma[:, None], pull])
            return np.append((values[used] - measured) / sigma, pull @ (z - self.x0))

        tolerance = 1e-11 if is_final else 1e-3
        with np.errstate(all="ignore"):
            # Shifted so that the first trust region is the scale of each value, even from zero.
            result = least_squares(
                lambda u: residuals(x + (u - 1) * self.scales),
                np.ones(len(x)),
                lambda u: latest[(x + (u - 1) * self.scales).tobytes()] * self.scales,
                1 + (self.bounds - x) / self.scales,
                ftol=tolerance, xtol=tolerance, gtol=1e-15, max_nfev=200 if is_final else 30,
            )  # fmt: skip
        result.x = np.clip(x + (result.x - 1) * self.scales, *self.bounds)
        return result

    def solve(self) -> Any:
        """Over a long run a wrong frequency gives many false minima, so the window grows."""
        t, x, count = self.data.t, self.x0, self.first_count
        try:
            while count < len(t):
                x, count = self.minimise(x, count).x, 2 * count
            result = self.minimise(x, len(t))
        except IntegrationError:
            result = self.minimise(self.x0, len(t))
        if _is_poor(self.data, self._misses(result.x)):
            result = min(
                result, self.minimise(self.x0, len(t)), key=lambda candidate: candidate.cost
            )
        if not self.has_sigma and self.data.values.shape[1] > 1:
            for _ in range(2):
                noise = np.sqrt(np.nanmean(self._misses(result.x) ** 2, axis=0))
                self.sigma = np.broadcast_to(
                    np.maximum(noise, 1e-8 * self.spreads), self.sigma.shape
                )
                result = self.minimise(result.x, len(t))
        return result

    def _misses(self, x: Floats) -> Floats:
        return self.data.values - self.predictor.with_slopes(x, self.data.t, self.scales)[0]

    def standard_errors(
        self, x: Floats, misses: Floats, slopes: Floats
    ) -> tuple[Floats, list[list[int]]]:
        """And the groups of free values along which the fit does not change."""
        used, accuracy = self.is_measured, 1e-7 if self.predictor.is_exact else 1e-4
        matrix = np.nan_to_num(slopes[used]) / self.sigma[used][:, None]
        lengths = np.linalg.norm(matrix, axis=0)
        signal = np.linalg.norm((self.spreads / self.sigma)[used])
        lengths[lengths * np.maximum(np.abs(x), self.scales) <= 1e-2 * accuracy * signal] = np.inf
        _, sizes, directions = np.linalg.svd(matrix / lengths, full_matrices=False)
        is_flat = sizes <= accuracy
        squares = np.sum((misses / self.sigma)[used] ** 2)
        variance = 1.0 if self.has_sigma else squares / (used.sum() - np.sum(~is_flat))
        spread = ((directions[~is_flat] / sizes[~is_flat, None]) ** 2).sum(axis=0)
        errors = np.sqrt(variance * spread) / lengths
        linked = np.abs(directions[is_flat].T @ directions[is_flat]) > 1e-5
        errors[np.diag(linked)] = np.inf
        reach = np.linalg.matrix_power(linked, len(x))
        groups = dict.fromkeys(tuple(np.flatnonzero(row).tolist()) for row in reach if row.any())
        return errors, [list(group) for group in groups]


def _starting_values(model: Model, data: Measurements, free: Sequence[str]) -> Floats:
    """The model's own values, except that a measured state starts from its first measurement."""
    for name in free:
        if name not in model.symbols:
            raise unknown_name("parameter or state in free:", name, model.symbols)
        if model.params.get(name, 0) is None:
            raise ModelError(f"The fit needs a starting value for {name}. Give one in params.")
    values = {**model.params, **dict(zip(model.states, model.y0.tolist(), strict=True))}
    for quantity, first in zip(data.quantities, data.values[0], strict=True):
        values |= {
            name: first
            for name in model.states
            if quantity in (name, model.symbols[name]) and np.isfinite(first)
        }
    return np.array([values[name] for name in free])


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
            "sigma must be positive: one number, one for each sample, or a mapping of those by "
            "column."
        )
    return np.broadcast_to(sigma, data.values.shape)


def fit(
    model: Model,
    data: Any,
    free: Any,
    *,
    columns: Mapping[str, Any] | None = None,
    bounds: Mapping[Any, Any] | None = None,
    sigma: Any = None,
    initial: Any = None,
    params: Any = None,
    method: str = "dop853",
    decimal: str | None = None,
) -> Fit:
    """Find the parameters and initial values named in `free` from a measured run, by least squares.

    `data` is a CSV file's path, a DataFrame or a mapping of columns. Columns are matched by name
    unless `columns` maps headers to "t", names or expressions. The run starts at the first time
    stamp. `sigma` is the data's standard deviation; without it, that is estimated.
    """
    if not compiled_of(model).methods.named(method).adaptive or method == "taylor":
        raise ModelError(f"fit integrates with dop853, dopri5 or radau, not {method}.")
    if initial is not None or params is not None:
        if not isinstance(initial, Mapping | None):
            initial = dict(zip(model.states, initial, strict=False))
        model = model.replace(initial=initial, params=params)
    names = [name_of(key) for key in as_list(free)]
    if not names or len(set(names)) < len(names):
        raise ModelError("free must name at least one parameter or initial value, each once.")
    measured = measurements.read(model, data, columns, decimal)
    counts = np.isfinite(measured.values).sum(axis=0)
    if not counts.all() or counts.sum() <= len(names):
        raise ModelError(
            f"The data has too few values to find {len(names)} unknowns: "
            f"{listing(f'{n} of {h}' for n, h in zip(counts, measured.headers, strict=True))}."
        )
    limits = _bounds(model, names, bounds)
    x0 = np.clip(_starting_values(model, measured, names), *limits)
    sigma = None if sigma is None else _sigma(measured, sigma)
    problem = _Problem(Predictor(model, measured, names, method), measured, x0, limits, sigma)
    result = problem.solve()
    return Fit(model, problem, result.x, result.success)
