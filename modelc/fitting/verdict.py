"""Judge a fit by its residual: is that noise, or has the model missed something?"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from modelc.fitting.descent import Problem, Solution
from modelc.native.kernel import Floats

_FALSE_ALARM = 1e-5  # the chance that pure noise is taken for a signal, by each test
_CORRELATED = 4.4  # standard deviations of the correlation of neighbours, for that chance
_GENERAL = 3.5  # the same, by the scatter that the products of neighbours themselves show
_LEVELS = 5  # at least, each read several times, that show an instrument's resolution
_OVERSAMPLING, _MOST_BINS = 4, 2**20  # of the grid that uneven times are put on, and of frequencies
# Shares of a column's spread. Signal that is left is the data's own rounding below the first, worth
# a remark from the second, and a failure from the third.
_NEGLIGIBLE, _NOTABLE, _TOO_MUCH = 1e-5, 0.02, 0.1
# A steady oscillation that the model lacks is a failure from this share, over so many cycles.
_FAINTEST_LINE, _FEWEST_CYCLES = 1e-3, 3
_WIDER_THAN_SIGMA = 1.3  # a stated sigma is seldom known better
_FEW = 20  # samples, too few to tell noise from signal by their order
_NOISY, _MOSTLY_NOISE = 0.3, 0.5  # of the spread: a residual that calls for a search, or for sigma
# Multiples of a residual's median size, which is 0.67 of its standard deviation. A glitch stands
# out from its neighbours too. Glitches decide a fit if they hold that share of its squares.
_WILD, _GLITCH, _NEIGHBOURS, _DECISIVE = 4, 12, 21, 0.3
_SMOOTHING = 25  # stretches of the run, over each of which the residual is averaged
_FAINT = 1e-3  # of the cosine: a sine that the samples hardly show is not fitted


class _Leftover(NamedTuple):
    """Of one column, as root mean squares in its units."""

    signal: float
    noise: float
    missing_period: float | None  # of an oscillation that the model does not have at all


def _leftover(t: Floats, residual: Floats, model: Floats, spread: float) -> _Leftover:
    """By Fisher's test of the highest peak in its periodogram, and by how alike neighbours are."""
    count, power, span = len(t), float(np.mean(residual**2)), t[-1] - t[0]
    if power <= (_NEGLIGIBLE * spread) ** 2 or not span:
        return _Leftover(0.0, power**0.5, None)
    spacing = max(np.median(np.diff(np.unique(t))) / _OVERSAMPLING, span / _MOST_BINS)
    grid = np.bincount(np.rint((t - t[0]) / spacing).astype(int), residual)
    size = 1 << (_OVERSAMPLING * len(grid)).bit_length()
    spectrum = np.abs(np.fft.rfft(grid, size)[: size // (2 * _OVERSAMPLING) + 1]) ** 2
    frequency = np.argmax(spectrum) / (size * spacing)
    wave = np.exp(math.tau * 1j * frequency * (t - t[0]))
    basis = np.column_stack([wave.real, wave.imag])
    line = min(np.mean((basis @ np.linalg.lstsq(basis, residual, _FAINT)[0]) ** 2) / power, 1.0)
    is_line = count > 4 and len(spectrum) / 2 * (1 - line) ** (count / 2 - 2) < _FALSE_ALARM
    products = residual[1:] * residual[:-1]
    alike = abs(products.mean() / power)
    # Where noise grows with the signal, a few large samples are alike by chance.
    is_general = abs(products.sum()) > _GENERAL * np.linalg.norm(products)
    share = min(max(line * is_line, alike * (is_general and alike * count**0.5 > _CORRELATED)), 1.0)
    signal, noise = (share * power) ** 0.5, ((1 - share) * power) ** 0.5
    taper = np.sin(math.pi * (t - t[0]) / span) ** 2
    own, modelled = (abs(np.sum(x * taper * wave)) for x in (residual, model - model.mean()))
    stands_out = (line * power) ** 0.5 > max(2 * noise, _FAINTEST_LINE * spread)
    is_missing = is_line and stands_out and frequency * span > _FEWEST_CYCLES and modelled < own / 2
    return _Leftover(signal, noise, 1 / frequency if is_missing else None)


def _less_rounding(left: _Leftover, readings: Floats) -> _Leftover:
    """Coarse readings of a slow motion miss it by a saw-tooth of up to half a step."""
    steps = np.diff(np.unique(readings))
    if not _LEVELS <= len(steps) + 1 <= len(readings) / 2:
        return left
    counts = steps / steps.min()
    if np.abs(counts - np.rint(counts)).max() > _NOTABLE:
        return left
    rounding = min(left.signal, steps.min() / 2)
    signal, noise = (left.signal**2 - rounding**2) ** 0.5, math.hypot(left.noise, rounding)
    return _Leftover(signal, noise, left.missing_period if signal else None)


def _clipped(residual: Floats) -> Floats:
    """So that a few wild samples hide no signal."""
    limit = _WILD * np.median(np.abs(residual))
    return np.clip(residual, -limit, limit)


class Verdict:
    """`faults` make a fit fail, and `remarks` do not. If it `is_beyond_doubt`, no fit is better."""

    def __init__(self, problem: Problem, found: Solution) -> None:
        self._problem, self._found, data = problem, found, problem.data
        self._sigma = problem.noise(found.misses)
        self.faults: list[str] = []
        self.remarks: list[str] = []
        self.is_beyond_doubt, shares, misfits = found.has_converged, [], []
        for i, header in enumerate(data.headers):
            rows, spread = problem.is_measured[:, i], problem.spreads[i]
            sigma, miss = self._sigma[rows, i], found.misses[rows, i]
            weighted = miss * np.median(sigma) / sigma
            left = max(
                (
                    _leftover(data.t[rows], own, data.values[rows, i] - miss, spread)
                    for own in (weighted, _clipped(weighted))
                ),
                key=lambda own: own.signal,
            )
            shares.append(math.hypot(left.signal, left.noise) / spread)
            is_smooth = left.signal > max(_NOTABLE * spread, left.noise)
            size, left = left.signal / spread, _less_rounding(left, data.values[rows, i])
            self.is_beyond_doubt &= left.signal <= _NEGLIGIBLE * spread
            if fault := self._misfit(header, miss / sigma, left, spread):
                misfits.append((shares[-1], i, fault, left.noise if left.signal else None))
            elif is_smooth:
                self.remarks.append(
                    f"The residual of {header} is more signal than noise, at {size:.0%} of its "
                    "spread. The model lacks something, or the readings are coarse, so the "
                    "standard errors are too small."
                )
        is_few = problem.is_measured.sum(axis=0).max() <= _FEW
        if misfits:
            _, i, fault, noise = max(misfits)
            where = "" if noise is None else f" {self._where(i, noise)}"
            self.faults.append(f"The model does not follow the data: {fault}.{where}")
        elif is_few and problem.sigma is None and min(shares) > _MOSTLY_NOISE:
            self.faults.append(
                "The model explains little of the data, and there are too few samples to tell "
                "whether the rest is noise. Give sigma, or more samples."
            )
        self.faults += self._outliers()
        self.is_beyond_doubt &= not misfits and min(shares) < (_NEGLIGIBLE if is_few else _NOISY)

    def _misfit(self, header: str, scaled: Floats, left: _Leftover, spread: float) -> str | None:
        from scipy.special import chdtrc

        freedom = max(len(scaled) * (1 - len(self._found.x) / self._problem.is_measured.sum()), 1)
        ratio = (np.sum(scaled**2) / freedom) ** 0.5
        is_stated = self._problem.sigma is not None
        if (
            is_stated
            and ratio > _WIDER_THAN_SIGMA
            and chdtrc(freedom, freedom * ratio**2) < _FALSE_ALARM
        ):
            hint = "" if left.signal else ", and looks like noise, so check sigma"
            return f"the residual of {header} is {ratio:.3g} times its sigma{hint}"
        if left.signal > _TOO_MUCH * spread:
            size = f"{left.signal:.3g}, {left.signal / spread:.0%} of its spread"
            return f"the residual of {header} holds a signal of {size}"
        if left.missing_period:
            return f"the model lacks an oscillation of period {left.missing_period:.3g} in {header}"
        return None

    def _where(self, i: int, noise: float) -> str:
        """When the model departs from column i, and what to do about it."""
        from scipy.ndimage import uniform_filter1d

        rows, data = self._problem.is_measured[:, i], self._problem.data
        t, values, miss = data.t[rows], data.values[rows, i], self._found.misses[rows, i]
        local = uniform_filter1d(miss**2, max(3, len(t) // _SMOOTHING))
        floor = min(noise**2, local.max() / 2)
        first, last = np.flatnonzero(local >= floor + (local.max() - floor) / 4)[[0, -1]]
        begins, ends, peaks = (f"{t[k]:.10g}" for k in (first, last, np.argmax(local)))
        where = f"They part from t = {begins} to {ends}, most at t = {peaks}."
        if miss.mean() ** 2 > np.mean(miss**2) / 2:
            offset = f"The data is off by {miss.mean():.3g} on average"
            return f"{where} {offset}: check its zero and its scale."
        if first > len(t) // 4:
            hint = f"If something else acts from then on, give window=(None, {begins})."
        else:
            # A body is usually let go at its furthest.
            furthest = np.argmax(np.abs(values - np.median(values)))
            later = [k for k in (furthest, last) if 0 < k < len(t) // 2]
            start = f"{t[later[0]]:.10g}" if later else "t0"
            hint = f"If the data begins before the release, give window=({start}, None)."
        return (
            f"{where} {hint} Else free more: initial values that are not free keep the model's own."
        )

    def _outliers(self) -> list[str]:
        """Single samples that lie far off, and so decide a fit by least squares."""
        from scipy.ndimage import median_filter

        found, data, misses = [], self._problem.data, self._found.misses
        for i, header in enumerate(data.headers):
            rows = np.flatnonzero(np.isfinite(misses[:, i]))
            sizes = np.abs(misses[rows, i] / self._sigma[rows, i])
            usual = np.maximum(median_filter(sizes, _NEIGHBOURS), np.median(sizes))
            is_visible = np.abs(misses[rows, i]) > _FAINTEST_LINE * self._problem.spreads[i]
            glitches = sizes[is_visible & (sizes > _GLITCH * usual)]
            is_varied = len(rows) > _FEW and len(np.unique(data.values[rows, i])) > 2
            if is_varied and np.sum(glitches**2) > _DECISIVE * np.sum(sizes**2):
                worst = rows[np.argmax(sizes)]
                count = (
                    f"{len(glitches)} samples dominate"
                    if glitches[1:].size
                    else "One sample dominates"
                )
                found.append(
                    f"{count} the fit: {header} at t = {data.t[worst]:.10g} is off by "
                    f"{misses[worst, i]:.3g}. Leave a glitch blank."
                )
        return found
