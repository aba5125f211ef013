"""Find the state of rest or of steady motion that is nearest to a guess."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from modelc.analysis.equilibration import null_space, pseudoinverse
from modelc.analysis.steady.balance import Balance, cleaned
from modelc.analysis.steady.drift import Drift
from modelc.errors import IntegrationError, ModelError
from modelc.limits import TINY
from modelc.native.kernel import Floats

_POLISHED = 0.01  # of what `Balance.rounding` gives, so about one rounding
_NEWTON_STEPS, _LEVENBERG_STEPS = 200, 40
# Of a Newton step: halvings, then ever faster, since a guess may be off by many decades. A search
# that has had to shorten so many steps is wandering where there is no solution.
_SHARES, _MOST_SETBACKS = 0.5 ** np.append(np.arange(16), np.arange(16, 160, 6)), 25
# Where a solution's slope misses the guess's residual by over this share, a nearer one may lie
# between. The search then starts again from these shares of the way.
_CROOKED, _BETWEEN = 0.25, (0.25, -0.25, 0.5, -0.5, 0.75, -0.75)
_RUNAWAY = 1e3  # times the guess's angle: further on, its tolerance would excuse any residual
_NOTABLY = 1e-3  # nearer, so that it is another solution
_SLIDES, _SLID = 100, 1e-12  # towards the guess, until one is this share of the way left
_FINEST = 1e-14  # least squares go on until only rounding is left


class Search:
    """The unknowns are the states that are free, then the parameters named.

    `rows` combine the rates into what must vanish. Without them, the state is to be at rest.
    """

    def __init__(
        self,
        balance: Balance,
        y: Floats,
        is_free: Any,
        params: Sequence[str] = (),
        rows: Floats | None = None,
    ) -> None:
        self._balance, self._y, self._is_free, self._params = balance, y, is_free, list(params)
        self._places = [list(balance.model.params).index(name) for name in params]
        self._is_at_rest = rows is None
        self._rows = np.eye(len(y)) if rows is None else rows
        self.start = np.append(y[is_free], balance.p[self._places])
        self.names = [*np.compress(is_free, balance.model.states), *params]

    def placed(self, x: Floats) -> tuple[Balance, Floats]:
        y, p, count = self._y.copy(), self._balance.p.copy(), len(x) - len(self._places)
        y[self._is_free], p[self._places] = x[:count], x[count:]
        return self._balance.at(p), y

    def _combined(self, whole: Floats, rows: Floats | None = None) -> Floats:
        n = len(self._y)
        own = whole[:n] if self._is_at_rest else (self._rows if rows is None else rows) @ whole[:n]
        return np.concatenate([own, whole[n:]])

    def residual(self, x: Floats) -> Floats:
        try:
            balance, y = self.placed(x)
            return self._combined(balance.residual(y))
        except (IntegrationError, ModelError):
            return self._combined(np.full(len(self._balance.names), np.nan))

    def _matrix(self, x: Floats) -> Floats:
        balance, y = self.placed(x)
        whole = np.nan_to_num(balance.matrix(y, self._params), posinf=0, neginf=0)
        return self._combined(whole)[
            :, np.append(self._is_free, [True] * len(self._params)).astype(bool)
        ]

    def _noise(self, x: Floats) -> Floats:
        balance, y = self.placed(x)
        return _POLISHED * self._combined(balance.rounding(y), np.abs(self._rows))

    def _unexplained(self, x: Floats, noise: Floats) -> Floats:
        return np.where(np.abs(left := self.residual(x)) <= noise, 0.0, left)

    def _polished(self, x: Floats) -> Floats:
        """By Newton's method, damped so that the next step would be shorter, whatever the units."""
        setbacks = 0
        for _ in range(_NEWTON_STEPS * bool(x.size)):
            inverse, noise = pseudoinverse(self._matrix(x)[None])[0], self._noise(x)
            step = inverse @ self._unexplained(x, noise)
            sizes = np.abs(x) + np.abs(step) + TINY
            length = np.linalg.norm(step / sizes)
            shares = (
                share
                for share in _SHARES[: None if step.any() else 0]
                if np.linalg.norm(inverse @ self._unexplained(x - share * step, noise) / sizes)
                < length
            )
            if (share := next(shares, None)) is None or (
                setbacks := setbacks + (share < 1)
            ) > _MOST_SETBACKS:
                break
            x = x - share * step
        return x

    def _approached(self, x: Floats) -> Floats:
        """By Levenberg's method, damped by the residual (Yamashita and Fukushima, 2001).

        Newton's runs on along a family of solutions, as from a spin about one axis to rest.
        """
        for _ in range(_LEVENBERG_STEPS * bool(x.any())):
            left, strengths, right = np.linalg.svd(self._matrix(x), full_matrices=False)
            residual = self.residual(x)
            damping = strengths[0] * np.linalg.norm(residual) / np.linalg.norm(x)
            trial = x - right.T @ (strengths / (strengths**2 + damping) * (left.T @ residual))
            if not np.linalg.norm(self.residual(trial)) < np.linalg.norm(residual):
                break
            x = trial
        return x

    def fault(self, x: Floats) -> str | None:
        if not np.isfinite(self.residual(x)).all():
            return "the equations are not finite"
        balance, y = self.placed(x)
        if np.any(np.abs(balance.phases(y)) > _RUNAWAY * (1 + np.abs(balance.phases(self._y)))):
            return "an angle has run away"
        return balance.imbalance(y) if self._is_at_rest else Drift(balance, y).fault

    def _distance(self, x: Floats) -> float:
        return float(np.linalg.norm(x - self.start))

    def _settled(self, x: Floats) -> Floats | None:
        """Without what is only rounding, if that does no harm; None if it is no solution."""
        tidy = np.where(x == self.start, x, cleaned(x, np.abs(self.start).max(initial=0)))
        return next((z for z in (tidy, x) if self.fault(z) is None), None)

    def _slid(self, x: Floats) -> Floats:
        """Along any family of solutions, to the one nearest the guess."""
        for _ in range(_SLIDES * bool(x.size)):
            family = null_space(self._matrix(x))
            slide = family @ (family.T @ (self.start - x))
            if not np.linalg.norm(slide) > _SLID * self._distance(x):
                break
            trials = (self._polished(x + slide / 2**k) for k in range(4))
            nearer = (
                z
                for z in trials
                if np.isfinite(self.residual(z)).all() and self._distance(z) < self._distance(x)
            )
            if (trial := next(nearer, None)) is None or (trial := self._settled(trial)) is None:
                break
            x = trial
        return x

    def _nearer(self, x: Floats) -> Floats:
        """Newton's method can leap over a solution, from where the slope is small."""
        way, missed = x - self.start, self.residual(self.start)
        if not (way.any() and np.isfinite(missed).all()):
            return x
        foreseen = self._matrix(x) @ way
        if np.linalg.norm(foreseen + missed) <= _CROOKED * np.linalg.norm(missed):
            return x
        starts = (self.start + share * way for share in _BETWEEN)
        for z in (self._polished(z) for z in starts if np.isfinite(self.residual(z)).all()):
            is_nearer = self._distance(z) < (1 - _NOTABLY) * self._distance(x)
            if is_nearer and (settled := self._settled(z)) is not None:
                return self._nearer(self._slid(settled))
        return x

    def nearest(self, first: Floats | None = None) -> Floats | None:
        """Searching from `first`, or else from the guess. `last` is where a failed search ended."""
        from scipy.optimize import least_squares

        self.last = first = self.start if first is None else first
        if not np.isfinite(self.residual(first)).all():
            return None
        with np.errstate(all="ignore"):
            ends = [first]
            if first.size and self._unexplained(first, self._noise(first)).any():
                ends.append(self._approached(first))
                tolerances = {"ftol": _FINEST, "xtol": _FINEST, "gtol": None}
                ends.append(
                    least_squares(self.residual, first, self._matrix, max_nfev=200, **tolerances).x
                )
            ends = [self._polished(x) for x in ends]
            self.last = ends[0]
            found = [x for x in map(self._settled, ends[::-1]) if x is not None]
            return self._nearer(self._slid(min(found, key=self._distance))) if found else None
