"""Notice a guard that turns back so near its zero that a slightly different run would cross it."""

from __future__ import annotations

from collections.abc import Callable

from modelc.events import tolerances as tol
from modelc.events.guards import Guards, Reading
from modelc.events.handler import Events
from modelc.events.tangents.triggers import Triggers, is_kink
from modelc.ir.builder import Builder
from modelc.ir.graph import Node, Operand, is_finite, maximum, minimum
from modelc.ir.program import Array, table
from modelc.motion.roughness import Roughness
from modelc.motion.run import Run


class Touches:
    """`brief` gives, for a time, within how long of its zero a guard must turn to graze it."""

    def __init__(
        self, run: Run, events: Events, triggers: Triggers, brief: Callable[[Node], Node]
    ) -> None:
        self._run, self._events, self._triggers, self._brief = run, events, triggers, brief

    def look(self, f: Builder, kind: Guards, end: Reading, time: Node, width: Node) -> None:
        """At a piece of a step that the locator has found clear."""
        now = kind.now
        for i in f.range(kind.count):
            turns = (now.slope[i] * end.slope[i] < 0) & (now.value[i] * now.slope[i] * width < 0)
            with f.when(turns & (now.value[i] * end.value[i] > 0) & ~kind.is_held(i)):
                bend = abs((end.slope[i] - now.slope[i]) / width)
                clearance = minimum(abs(now.value[i]), abs(end.value[i]))
                with f.when(2 * clearance < bend * self._brief(time) ** 2):
                    turn = time + width * now.slope[i] / (now.slope[i] - end.slope[i])
                    self._note_if_it_jumps(f, kind, i, f.let("turn", turn))

    def _note_if_it_jumps(self, f: Builder, kind: Guards, i: Node, time: Node) -> None:
        run, events, surfaces = self._run, self._events, self._run.flow.surfaces
        at, clock, holding = events.course(f, time), run.clock(time), events.settling.holding
        y, resets_state = at.y, kind is events.crossings or (holding and kind is holding.gaps)

        def note_when(condition: Node, event: Operand) -> None:
            assert run.roughness
            with f.when(condition):
                if resets_state:
                    run.roughness.note(f, Roughness.GRAZING, clock, event)
                    return
                # Where only the rates jump, a change that keeps the touch has a derivative.
                for k in self._triggers.each_that_shifts(f, kind.nodes, i, clock, y, at.dydt):
                    run.roughness.note(f, Roughness.GRAZING, clock, event, k)

        if kind is events.crossings:
            for j, event in enumerate(surfaces.crossings):
                if event.resets or event.terminal:
                    note_when(
                        i.eq(j) & events.actions.is_allowed(f, event, time, y), event.number + 1.0
                    )
        elif holding and kind in (holding.gaps, holding.slips):
            owners = [c.number + 1 for c in surfaces.contacts if kind is holding.gaps or c.friction]
            is_watched = is_finite(minimum(abs(kind.low[i]), abs(kind.high[i])))
            note_when(is_watched, table("owners", owners)[i])
        else:
            f.comment(
                "Sides that differ far less here than at the step's ends meet without a jump."
            )
            sides = run.modes.side if kind is events.settling.switches else run.modes.sliding_side
            places = (clock, y), (run.now, run.y), (run.clock(run.t_new), run.y_new)
            here, *ends = (self._step_between_sides(f, sides[i], *at) for at in places)
            may_jump = table("may_jump", (not is_kink(run.flow, guard) for guard in kind.nodes))
            note_when(here * may_jump[i] > tol.GRAZING_SHARE * maximum(*ends), 0.0)

    def _step_between_sides(self, f: Builder, side: Node, clock: Node, y: Array) -> Node:
        flow, rates = self._run.flow, [f.scratch("rates", y.size) for _ in range(2)]
        for out in rates:
            f.set(side, -side)
            f.call(flow.derivative, clock, y, *self._run.context, out)
        return f.largest(
            "step", len(flow.dynamics.states), lambda i: abs(rates[0][i] - rates[1][i])
        )
