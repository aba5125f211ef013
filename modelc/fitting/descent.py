"""Least squares from one start, on a window of the data that grows."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from modelc.errors import IntegrationError, ModelError
from modelc.fitting.measurements import Measurements
from modelc.fitting.prediction import Predictor
from modelc.native.kernel import Floats

_SHORTEST_WINDOW = 1 / 64  # of the samples
_PRIOR_WEIGHT = 0.05
# A value at zero gets its scale from a change that moves the model by this share of the data's
# spread. Each try may change it by as many decades, so these span any unit.
_PROBE, _PROBES = 1e-4, 12
_LEAST_NOISE = 1e-8  # of a column's spread: the runs themselves are hardly more exact
_DIFFERENCES = 4
_ROUGH_MARGIN = 1.5  # above which a residual is more than the noise that its differences show
_LEAST_ROUGH = 0.05  # of a residual, counted as noise even where it is all smooth
_FINEST_UNIT = 1e-3  # of a column's spread, so that one without noise does not drown the others
_REWEIGHINGS, _SETTLED = 10, 0.01  # until no column's noise changes by more than this share
_ACCURACY = 1e-7  # of the derivatives: a direction that changes the model by less is flat
# A rough descent only has to tell valleys apart. The last goes on to the accuracy of the runs.
_ROUGH_TOLERANCE, _FINAL_TOLERANCE = 1e-3, 1e-11
_NO_GRADIENT = 1e-15  # so small that the gradient, which has a unit, never ends a descent
_NO_EFFECT = 1e-2  # of the runs' accuracy: a value that moves the data by less is not seen in it
_LINKED = 1e-5  # two values with more than this share in a flat direction cannot be told apart


class Solution(NamedTuple):
    x: Floats
    misses: Floats  # the data less the model
    slopes: Floats
    cost: float  # the negative logarithm of its likelihood, but for a constant
    has_converged: bool


def _roughness(table: Floats) -> Floats:
    """Each column's noise, from differences of so high an order that little signal is left."""
    found = []
    for column in (own[np.isfinite(own)] for own in table.T):
        order = min(_DIFFERENCES, len(column) // 3)
        found.append(np.sqrt(np.mean(np.diff(column, order) ** 2) / math.comb(2 * order, order)))
    return np.array(found)


class Problem:
    """`units` make the samples comparable: by their noise, and as large as a column's spread."""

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
        self.sigma = sigma
        noise = (
            np.maximum(_roughness(data.values), _FINEST_UNIT * self.spreads)
            if sigma is None
            else sigma
        )
        noise = np.broadcast_to(noise, data.values.shape)
        self.units = noise * (self.spreads / np.median(noise, axis=0)).max()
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
        try:
            start = self.predictor.values(self.x0, times)
        except IntegrationError:
            return None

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

    def noise(self, misses: Floats) -> Floats:
        """For each sample: as given, or else its column's own scatter about the model.

        What is smooth in a residual is no noise. If it counted, a fit could give up one column
        altogether, for the sake of a small offset in another.
        """
        if self.sigma is not None:
            return self.sigma
        sizes = np.sqrt(np.nanmean(misses**2, axis=0))
        noise = np.clip(_ROUGH_MARGIN * _roughness(misses), _LEAST_ROUGH * sizes, sizes)
        return np.broadcast_to(np.maximum(noise, _LEAST_NOISE * self.spreads), misses.shape)

    def squares(self, misses: Floats, sigma: Floats) -> float:
        terms = (misses / sigma[: len(misses)])[self.is_measured[: len(misses)]] ** 2
        return float(np.nan_to_num(terms.sum(), nan=math.inf))

    def cost(self, misses: Floats) -> float:
        if self.sigma is not None:
            return self.squares(misses, self.sigma) / 2
        count = self.is_measured[: len(misses)].sum()
        return float(count / 2 * np.log(self.squares(misses, self.units) / count + _LEAST_NOISE**2))

    def _minimise(self, x: Floats, sigma: Floats, anchor: Floats | None = None) -> Solution:
        """On as many samples as `sigma` has. A weak pull to an `anchor` steadies it on a few."""
        from scipy.optimize import least_squares

        count, is_final = len(sigma), anchor is None
        used, data = self.is_measured[:count], self.data.values[:count]
        scales = self._scales_at(x if anchor is None else anchor)
        pull = np.diag(_PRIOR_WEIGHT / scales)[: 0 if is_final else None]
        tried: dict[bytes, tuple[Floats, Floats]] = {}

        def placed(u: Floats) -> Floats:
            """Shifted so that the first trust region is the scale of each value, even from zero."""
            return np.asarray(np.clip(x + (u - 1) * scales, *self.bounds))

        def residuals(u: Floats) -> Floats:
            try:
                values, slopes = self.predictor.with_slopes(z := placed(u), self.data.t[:count])
            except (IntegrationError, ModelError):
                if not tried:
                    raise
                return np.full(used.sum() + len(pull), np.nan)
            if not tried and not np.isfinite(values[used]).all():
                raise ModelError(
                    "A measured quantity is not finite at the starting values. Start from others."
                )
            tried[u.tobytes()] = values, slopes
            pulled = pull @ (z - (x if anchor is None else anchor))
            return np.append(((values - data) / sigma)[used], pulled)

        def matrix(u: Floats) -> Floats:
            latest = tried[u.tobytes()]
            tried.clear()
            tried[u.tobytes()] = latest
            return np.vstack([np.nan_to_num(latest[1][used]) / sigma[used][:, None], pull]) * scales

        tolerance = _FINAL_TOLERANCE if is_final else _ROUGH_TOLERANCE
        with np.errstate(all="ignore"):
            found = least_squares(
                residuals, np.ones(len(x)), matrix, 1 + (self.bounds - x) / scales,
                ftol=tolerance, xtol=tolerance, gtol=_NO_GRADIENT, max_nfev=200 if is_final else 30,
            )  # fmt: skip
            values, slopes = tried[found.x.tobytes()]
            return Solution(
                placed(found.x), data - values, slopes, self.cost(data - values), found.success
            )

    def _scales_at(self, x: Floats) -> Floats:
        is_by_size = (
            (self.x0 != 0)
            & (x != 0)
            & np.isin(self.predictor.free, list(self.predictor.model.params))
        )
        return np.where(is_by_size, np.abs(x), np.maximum(np.abs(x), self.scales))

    def descend(self, x: Floats, count: int, rival: Solution | None = None) -> Solution | None:
        """From the first `count` samples: over a long run a wrong frequency gives false minima.

        It gives up on a window in which a `rival` is clearly better.
        """
        anchor, total = x, len(self.data.t)
        while count < total or rival:
            found = self._minimise(x, self.units[:count], anchor)
            if rival and self._is_worse(found.misses, rival.misses[:count]):
                return None
            x, count, rival = found.x, 2 * count, rival if count < total else None
        return self._minimise(x, self.units)

    def _is_worse(self, misses: Floats, others: Floats) -> bool:
        own, other = (self.squares(x, self.units) for x in (misses, others))
        return own > 2 * other + _PRIOR_WEIGHT**2 * len(misses)

    def reweighed(self, found: Solution) -> Solution:
        """With several columns weighed by their scatter about the model, which that changes."""
        sigma = self.units
        for _ in range(_REWEIGHINGS):
            sigma, old = self.noise(found.misses), sigma
            if np.ptp(np.log(sigma / old)) < _SETTLED:
                break
            found = self._minimise(found.x, sigma)
        return found

    def standard_errors(self, found: Solution) -> tuple[Floats, list[list[int]]]:
        """And the groups of free values along which the fit does not change."""
        used, sigma = self.is_measured, self.noise(found.misses)
        matrix = np.nan_to_num(found.slopes[used]) / sigma[used][:, None]
        lengths = np.linalg.norm(matrix, axis=0)
        signal = np.linalg.norm((self.spreads / sigma)[used])
        reach = lengths * np.maximum(np.abs(found.x), self.scales)
        lengths[reach <= _NO_EFFECT * _ACCURACY * signal] = np.inf
        _, sizes, directions = np.linalg.svd(matrix / lengths, full_matrices=False)
        is_flat = sizes <= _ACCURACY
        squares = np.sum((found.misses / sigma)[used] ** 2)
        variance = squares / (used.sum() - np.sum(~is_flat)) if self.sigma is None else 1.0
        spread = ((directions[~is_flat] / sizes[~is_flat, None]) ** 2).sum(axis=0)
        errors = np.sqrt(variance * spread) / lengths
        linked = np.abs(directions[is_flat].T @ directions[is_flat]) > _LINKED
        errors[np.diag(linked)] = np.inf
        reach = np.linalg.matrix_power(linked, len(found.x))
        groups = dict.fromkeys(tuple(np.flatnonzero(row).tolist()) for row in reach if row.any())
        return errors, [list(group) for group in groups]
