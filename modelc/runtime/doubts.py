"""Warn of a run whose result may be beyond what its precision can give."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from modelc import limits
from modelc.ir.evaluate import evaluate
from modelc.ir.graph import ONE
from modelc.motion.projector import WIDEST_MASS_RATIO
from modelc.native.batch import Batch
from modelc.native.kernel import Floats
from modelc.native.pipeline import Compiled
from modelc.runtime.plan import Plan


def warn_of_mass_ratio(compiled: Compiled, params: Any, dtype: str = "float64") -> None:
    if compiled.mass_ratio is ONE:
        return
    ratio = np.max(evaluate([compiled.mass_ratio], {"parameter": params})[0], initial=1.0)
    if WIDEST_MASS_RATIO / np.finfo(dtype).eps < ratio < np.inf:
        warnings.warn(
            f"Masses differ by a factor of {ratio:.2g}, so the forces of constraints between them "
            "may be wrong. Use coordinates that need no constraint, or leave the light body out.",
            RuntimeWarning,
            stacklevel=3,
        )


def warn_of_faint_motion(plan: Plan, batch: Batch, y0: Floats) -> None:
    """A start at zero gives no size to go by, so the default tolerance has a floor."""
    if not (plan.is_adaptive and plan.follows_size) or np.count_nonzero(y0):
        return
    n = len(y0)
    least, at_end = batch.first("least_atol"), limits.ATOL * np.abs(batch.read("y")[0, :n]).max()
    if 0 < at_end <= least and batch.read("atol_by_peak")[0, :n].max() <= least:
        warnings.warn(
            f"Every state stayed too small for the default atol, which ends at {least:.0e}, so the "
            "result may be inaccurate. Give atol, or use larger units.",
            RuntimeWarning,
            stacklevel=4,
        )
