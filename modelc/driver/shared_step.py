"""An export's method as one function, which both its `step` and its runs call."""

from __future__ import annotations

import copy
from dataclasses import replace
from typing import Any

from modelc.ir.builder import Builder
from modelc.ir.graph import Kind, Node
from modelc.ir.program import Array
from modelc.methods.catalogue import Method
from modelc.motion.binding import Context
from modelc.motion.flow import Flow
from modelc.motion.run import Step


class SharedStep:
    """`flow` is that of a run, and `plain` that of `step`, which freezes no switch."""

    def __init__(self, plain: Flow, flow: Flow, method: Method) -> None:
        self._plain, self._flow = plain, flow
        scheme = method.scheme(self._either_flow() if flow is not plain else flow)
        # Only a run that interpolates, or that has the slope from its last step, needs it outside.
        is_bare = not (flow.surfaces.has_events or method.adaptive or scheme.gives_slope)
        self.takes_slope = scheme.needs_slope and not is_bare
        self._gives_slope = scheme.gives_slope and not method.adaptive
        self._stages = method.tableau.stages - 1 if method.tableau and method.adaptive else 0

        f, n = Builder("method_step", f"One step of {method.title}, in place."), flow.n
        t, y, dt = f.scalar("t"), f.output("y", n), f.scalar("dt")
        context: Any = flow.accept_context(f)
        if flow is not plain:
            context = [*context, f.scalar("is_frozen", Kind.BOOL)]
        slope = f.input("k1", n) if self.takes_slope else f.scratch("k1", n)
        stages = [f.output(f"k{s + 2}", n) for s in range(self._stages)]
        slope_new = f.output("slope_new", n) if self._gives_slope else None
        if scheme.needs_slope and not self.takes_slope:
            f.call(scheme.flow.derivative, t, y, *context, slope, hot=True)
        scheme.step(f, Step(t, dt, t + dt, y, y, slope, slope_new, context, stages))
        self._function = f.finish()

    @staticmethod
    def suits(plain: Flow, flow: Flow, method: Method) -> bool:
        """A method without a tableau may read the equations themselves, which freezing changes."""
        return method.tableau is not None or (flow is plain and not method.adaptive)

    def _either_flow(self) -> Flow:
        f, n = Builder("rates", "dy/dt: in a run, with each switch held on its side."), self._flow.n
        t, y, context = f.scalar("t"), f.input("y", n), self._flow.accept_context(f)
        is_frozen, dydt = f.scalar("is_frozen", Kind.BOOL), f.output("dydt", n)
        with f.when(is_frozen):
            f.call(self._flow.derivative, t, y, *context, dydt, hot=True)
        with f.otherwise():
            f.call(self._plain.derivative, t, y, *self._for_plain(context), dydt, hot=True)
        either = copy.copy(self._flow)
        vars(either)["derivative"] = f.finish()
        return either

    def _for_plain(self, context: Context) -> Context:
        wanted = {array.name: getattr(context.modes, array.name) for array in self._plain.modes}
        return Context(context.p, replace(self._plain.modes, **wanted))

    def _call(self, f: Builder, step: Step, is_frozen: bool) -> None:
        args: list[Node | Array | float] = [step.t, step.y_new, step.h, *step.context]
        args += [is_frozen] * (self._flow is not self._plain)
        args += [*[step.slope] * self.takes_slope, *step.stages]
        args += [step.slope_new] if self._gives_slope and step.slope_new else []
        f.call(self._function, *args, hot=True)

    def in_a_run(self, f: Builder, step: Step) -> None:
        f.copy(step.y_new, step.y)
        self._call(f, step, is_frozen=True)

    def alone(self, f: Builder, t: Node, y: Array, dt: Node) -> Context:
        """In a function that takes `p` next. Returns the context for the plain equations."""
        context, n = self._flow.own_context(f), self._flow.n
        slope, own = f.scratch("k1", n), self._for_plain(context)
        if self.takes_slope:
            f.call(self._plain.derivative, t, y, *own, slope, hot=True)
        stages = [f.scratch(f"k{s + 2}", n) for s in range(self._stages)]
        self._call(
            f, Step(t, dt, t + dt, y, y, slope, f.scratch("slope_new", n), context, stages), False
        )
        return own
