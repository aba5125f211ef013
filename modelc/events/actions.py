"""What the user's events do when they fire: reset states, and stop the run."""

from __future__ import annotations

from modelc.events.firings import Firings
from modelc.ir.builder import Builder
from modelc.ir.dynamics import Crossing, state
from modelc.ir.graph import TRUE, Kind, Node, substitute
from modelc.ir.program import Array, Function
from modelc.motion.binding import Formula
from modelc.motion.run import Run
from modelc.motion.status import Status
from modelc.threads import cached_property


class Actions:
    """Conditions and resets read the state from before the instant, in `firings.before`."""

    def __init__(self, run: Run, firings: Firings) -> None:
        self._run, self._firings, events = run, firings, run.flow.dynamics.crossings
        self._counts = {
            event.number: run.record.scalar(f"occurrences_{event.number}", Kind.INT)
            for event in events
            if event.terminal > 1
        }
        self._resets = {event.number: self.reset(event) for event in events if event.resets}
        self._conditions = {e.number: self._condition(e) for e in events if e.condition is not TRUE}

    def start(self, f: Builder) -> None:
        f.update(dict.fromkeys(self._counts.values(), 0))

    def _condition(self, event: Crossing) -> Function:
        return Formula(self._run.flow, "condition", "Whether an event may fire.").finish(
            event.condition
        )

    def reset(self, event: Crossing) -> Function:
        """A state that it resets, it sees as any earlier event of the instant has left it."""
        flow = self._run.flow
        f = Formula(flow, "reset", "The changes that an event makes to the state.")
        after = f.output("after", flow.n)
        earlier = [other for other in flow.dynamics.crossings if other.number < event.number]
        shared = {
            state(i): after[i] for other in earlier for i in other.resets if i in event.resets
        }
        f.assign([after[i] for i in event.resets], substitute(list(event.resets.values()), shared))
        return f.finish()

    @cached_property
    def all_resets(self) -> Function | None:
        """(t, y, *context, fired, after): those of the events that have fired, for tangents."""
        if not self._resets:
            return None
        flow, f = self._run.flow, Builder("resets", "The changes that the events make together.")
        t, y, context = f.scalar("t"), f.input("y", flow.n), flow.accept_context(f)
        fired, after = f.input("fired", self._firings.fired.size), f.output("after", flow.n)
        for number, reset in self._resets.items():
            with f.when(fired[number].ne(0)):
                f.call(reset, t, y, *context, after)
        return f.finish()

    def is_allowed(self, f: Builder, event: Crossing, time: Node, y: Array) -> Node:
        if event.number not in self._conditions:
            return TRUE
        run, condition = self._run, self._conditions[event.number]
        return f.result_of("is_allowed", condition, run.clock(time), y, *run.context)

    def fire(self, f: Builder, event: Crossing, time: Node, after: Array, ends_step: Node) -> None:
        run, firings = self._run, self._firings
        firings.mark(f, event.number)
        if event.resets:
            reset = self._resets[event.number]
            f.call(reset, run.clock(time), firings.before, *run.context, after)
            f.set(ends_step, True)
        if run.section is not None:
            with f.when(run.is_running & run.section.eq(event.number + 1)):
                run.end(f, Status.EVENT, event.number)
        if event.terminal:
            with f.when(run.is_running & self.is_last(event)):
                run.end(f, Status.EVENT, event.number)
            if (count := self._counts.get(event.number)) is not None:
                f.set(count, count + 1)

    def is_last(self, event: Crossing) -> Node:
        """Whether a terminal event's next occurrence ends the run."""
        count = self._counts.get(event.number)
        return TRUE if count is None else count >= event.terminal - 1
