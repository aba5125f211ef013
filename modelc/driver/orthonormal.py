"""Keep a run's tangents orthonormal, and add up how much each grows: Benettin's method."""

from __future__ import annotations

import math

from modelc.ir.builder import Builder
from modelc.ir.graph import Node, apply, maximum, select, sqrt
from modelc.ir.program import Function
from modelc.motion.run import Run
from modelc.threads import cached_property

# A tangent that one step leaves with no more than this power of epsilon, apart from those before
# it, has been wiped out, as by sticking. What is left of it is rounding.
_COLLAPSE_EXPONENT = 0.7


class Orthonormaliser:
    """The caller sets `weights`, which make the states comparable, and reads `growth`."""

    def __init__(self, run: Run) -> None:
        self._run, self._n = run, len(run.flow.dynamics.states)
        self._weights = run.record.array("weights", self._n)
        self._growth = run.record.array("growth", len(run.flow.directions))

    def start(self, f: Builder) -> None:
        f.call(self.apply)
        f.clear(self._growth)

    @cached_property
    def apply(self) -> Function:
        """The modified Gram-Schmidt process. The slope is linear in the tangents, and follows."""
        run, n, y = self._run, self._n, self._run.y
        f = Builder("orthonormalise", "Make the tangents orthonormal, and note their growth.")

        def product(a: Node, b: Node) -> Node:
            return f.sum("product", n, lambda i: y[a + i] * y[b + i] * self._weights[i] ** 2)

        for k in f.range(self._growth.size, name="k"):
            own = f.let("own", (k + 1) * n)
            before = f.let("before", maximum(product(own, own), 1.0))
            for j in f.range(k, name="j"):
                other = f.let("other", (j + 1) * n)
                overlap = product(own, other)
                for i in f.range(n):
                    f.update(
                        {x[own + i]: x[own + i] - overlap * x[other + i] for x in (y, run.slope)}
                    )
            length = f.let("length", sqrt(product(own, own)))
            is_gone = f.let("is_gone", length < run.epsilon**_COLLAPSE_EXPONENT * sqrt(before))
            f.set(
                self._growth[k], self._growth[k] + select(is_gone, -math.inf, apply("log", length))
            )
            factor = f.let("factor", select(is_gone, 0.0, 1 / length))
            for i in f.range(n):
                f.update({x[own + i]: factor * x[own + i] for x in (y, run.slope)})
        return f.finish()
