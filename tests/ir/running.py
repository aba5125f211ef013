"""Run a hand-built function as native code."""

import numpy as np

from modelc.ir.passes.finalise import finalise
from modelc.ir.program import Program
from modelc.native.kernel import Invocation, Kernel


def call(function, *args, lanes=1):
    """Gives every argument as it is afterwards. With lanes, each has them on its last axis."""
    kernel = Kernel(finalise(Program({"main": function})), lanes)
    arrays = [np.array([arg], dtype=float) for arg in args]
    Invocation(kernel, "main", 1, arrays)()
    return [array[0] for array in arrays]
