"""The derivative of the rates at an operating point, and how much of each entry is rounding."""

from __future__ import annotations

import numpy as np

from modelc.analysis.steady.balance import TOLERANCE, Balance
from modelc.errors import ModelError
from modelc.native.kernel import Floats

# Relative changes of the inputs, with what their effect is multiplied by to give an entry's noise.
# The first shows what the inputs' rounding does, and the second what the arithmetic's does.
_NUDGES = ((1e-9, 2e-15 / 1e-9), (1e-15, 2.0))
_FLAT = 1e-6  # of the stiffest direction: a residual says nothing of the way along a softer one
_UNCHANGED = 1e-9  # a Jacobian that changes by less between two times does not depend on the time


def jacobian_and_noise(balance: Balance, y: Floats, *, is_moving: bool) -> tuple[Floats, Floats]:
    """An entry that its noise explains is zero."""
    names, a = list(balance.model.params), balance.jacobian(y)
    if not np.isfinite(a).all():
        raise ModelError(
            "The equations have no finite derivative at this state, so they cannot be linearised "
            "there."
        )
    later = () if is_moving else balance.times[1:]
    if any(not np.allclose(balance.jacobian(y, t), a, rtol=_UNCHANGED, atol=0) for t in later):
        raise ModelError(
            "The linearised equations change with time, so they have no eigenvalues. Set the "
            "drive to zero in params."
        )
    random, noise = (
        np.random.default_rng(0),
        2 * np.abs(balance.jacobian(_polished(balance, y)) - a),
    )
    whole = [balance.is_whole(name) for name in names]
    for share, weight in _NUDGES * 4:
        p = balance.p * (1 + share * random.normal(size=len(names)))
        params = dict(zip(names, np.where(whole, balance.p, p), strict=True))
        moved = balance.jacobian(y * (1 + share * random.normal(size=len(y))), params=params)
        noise = np.fmax(noise, np.abs(moved - a) * weight)
    return np.where(np.abs(a) <= noise, 0.0, a), np.nan_to_num(noise, posinf=0)


def _polished(balance: Balance, y: Floats) -> Floats:
    """A state that was typed to some digits, a step of Newton's method nearer to what it means."""
    if not y.any():
        return y
    matrix, left = np.nan_to_num(balance.matrix(y) * np.abs(y)), balance.residual(y)
    sizes = np.abs(matrix).sum(axis=1)
    is_miss = (np.abs(left) <= TOLERANCE * sizes) & (sizes > 0)
    rows, misses = matrix[is_miss] / sizes[is_miss, None], left[is_miss] / sizes[is_miss]
    step = np.linalg.lstsq(rows, misses, _FLAT)[0] if is_miss.any() else np.zeros(len(y))
    return y - np.abs(y) * step if np.abs(step).max() <= TOLERANCE**0.75 else y
