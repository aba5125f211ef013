"""The one time loop, for every method and every target.

It is resumable: all of its state is in the record, and `resume` returns after a budget of work.
That gives Ctrl-C, progress bars, growing buffers and animation frames.
"""

from __future__ import annotations

from functools import cached_property

from modelc.driver.control import AdaptiveScheme, ErrorControl, FixedGrid
from modelc.driver.recorder import Recorder
from modelc.driver.stretch import Cruise
from modelc.events.clock import Windows
from modelc.events.guards import Guards
from modelc.events.handler import Events
from modelc.events.momenta import Impulses
from modelc.events.settling import Modes
from modelc.ir.builder import Builder
from modelc.ir.graph import FALSE, TRUE, Kind, Node, is_finite, select
from modelc.ir.program import Function
from modelc.methods.scheme import Scheme
from modelc.motion.run import Run
from modelc.motion.status import Status


class Driver:
    def __init__(self, scheme: Scheme, *, records: bool) -> None:
        self.scheme, self.system = scheme, scheme.system
        self.run = run = Run(self.system)
        self.max_steps = run.record.scalar("max_steps", Kind.INT, uniform=True)
        self.budget = run.record.scalar("budget", Kind.INT, uniform=True)
        scheme.attach(run)
        self.control = (
            ErrorControl(run, scheme)
            if isinstance(scheme, AdaptiveScheme)
            else FixedGrid(run, scheme)
        )
        self.windows = Windows(run) if self.system.time_switches else None
        self.impulses = Impulses(run) if self.windows and self.system.dynamics.momenta else None
        self.recorder = Recorder(run) if records else None
        self._log_event = self.recorder.log_event if self.recorder else None
        guards = Guards(self.system)
        self.events = None
        if guards.count:
            allowance = self.control.allowance if isinstance(self.control, ErrorControl) else None
            modes = Modes(run, guards, is_fixed=allowance is None)
            self.events = Events(modes, self._interpolate, allowance)
            self.is_scanning = run.record.scalar("is_scanning", Kind.BOOL)
        self.cruise = None
        if self.recorder and isinstance(self.control, FixedGrid) and Cruise.suits(self.control):
            self.cruise = Cruise(self.control, self.recorder)

    @cached_property
    def start(self) -> Function:
        run, system = self.run, self.system
        f = Builder("start", "Begin a run from the time, state and settings in the record.")
        if self.recorder:
            self.recorder.accept_buffers(f)
            self.recorder.start(f)
        f.assign(
            [
                run.status,
                run.event,
                run.steps,
                run.evaluations,
                run.has_slope,
                run.t_start,
                run.t_new,
                run.direction,
            ],
            [0, 0, 0, 0, False, run.t, run.t, select(run.t_end < run.t, -1.0, 1.0)],
        )
        system.clear_modes(f, run.context)
        self.control.start(f)
        with f.when(~is_finite(run.t_end - run.t)):
            run.end(f, Status.BAD_ARGUMENT)
        with f.when(~f.all_finite(run.y)):
            run.end(f, Status.NONFINITE)
        if system.has_inertia:
            with f.when(~f.result_of("moves", system.has_inertia, run.t, run.y, *run.context)):
                run.end(f, Status.SINGULAR)
        if self.windows:
            f.call(self.windows.open, run.t)
        if self.impulses:
            self.impulses.enter(f, run.t, run.y)
        if self.events:
            self.events.start(f)
            f.set(self.is_scanning, False)
        self._restart(f, run.is_running)
        self._arrive(f, TRUE, is_start=True)
        return f.finish()

    @cached_property
    def resume(self) -> Function:
        run = self.run
        f = Builder("resume", "Go on until the run ends or the budget is spent.")
        if self.recorder:
            self.recorder.accept_buffers(f)
        work = f.variable("work", 0)
        has_room = self.recorder.has_room if self.recorder else TRUE
        with f.repeat_while(run.is_running & (work < self.budget) & has_room):
            f.set(work, work + 1)
            if self.cruise:
                self.cruise.go(f, work, self.budget - work)
            if self.events:
                self._step_with_events(f, self.events)
            else:
                with f.when(self._attempt(f)):
                    self._sample_until(f, run.t_new, fitted=False)
                    self._commit(f, FALSE)
        if self.system.watches_mass:
            with f.when(run.status.eq(int(Status.NONFINITE))):
                f.comment(
                    "Not every method evaluates the start of a step, where the cause may lie."
                )
                f.call(self.system.derivative, run.t, run.y, *run.context, run.slope)
                with f.when(~self.system.is_regular(run.context)):
                    run.end(f, Status.SINGULAR)
        return f.finish()

    def _attempt(self, f: Builder) -> Node:
        """Try one step, and say whether it was accepted."""
        run = self.run
        with f.when(~run.has_slope):
            self.scheme.prepare(f)
            f.set(run.has_slope, self.scheme.needs_slope)
        self.control.aim(f)
        if self.windows:
            f.call(self.windows.cut)
        f.set(run.has_new_slope, self.scheme.gives_slope)
        return self.control.attempt(f)

    def _step_with_events(self, f: Builder, events: Events) -> None:
        run, scanner = self.run, events.scanner
        with f.when(~self.is_scanning):
            f.set(self.is_scanning, self._attempt(f))
            with f.when(self.is_scanning):
                f.call(self._fit_interpolant, hot=True)
        with f.when(self.is_scanning):
            found = f.result_of("found", scanner.scan, run.t_new)
            self._sample_until(f, scanner.time, fitted=True)
            interrupted = f.variable("interrupted", False)
            with f.when(found | scanner.time.eq(run.t_end)):
                f.set(interrupted, f.result_of("ends_step", events.handle))
                with f.when(~interrupted):
                    events.report(f, self._log_event, scanner.time)
            with f.when(interrupted | scanner.time.eq(run.t_new)):
                f.set(self.is_scanning, False)
                self._commit(f, interrupted)

    def _commit(self, f: Builder, interrupted: Node) -> None:
        run = self.run
        f.copy(run.y, run.y_new)
        f.assign([run.t, run.steps, run.has_slope], [run.t_new, run.steps + 1, run.has_new_slope])
        with f.when(run.has_new_slope):
            f.copy(run.slope, run.slope_new)
        self.control.commit(f)
        if self.windows:
            next_switch = self.windows.scanner.time
            switches = f.let(
                "switches",
                self.windows.is_due & (run.direction * (next_switch - run.t) <= 32 * run.tick),
            )
            with f.when(switches):
                self._cross_switch(f, self.windows, next_switch)
            interrupted = interrupted | switches
        self._restart(f, interrupted)
        self._arrive(f, interrupted)

    def _cross_switch(self, f: Builder, windows: Windows, time: Node) -> None:
        before = self.impulses.present_window(f) if self.impulses else ()
        f.call(windows.open, time)
        if self.impulses:
            self.impulses.convert(f, self.run.t, self.run.y, before, self.run.context)

    def _restart(self, f: Builder, condition: Node) -> None:
        """After anything that may have changed the state or the right-hand side."""
        run, system = self.run, self.system
        with f.when(condition):
            f.set(run.has_slope, False)
            if self.events:
                self.events.modes.release(f)
            if system.project and system.dynamics.constraints:
                f.call(system.project, run.t, run.y, *run.context)
            if self.events:
                f.call(self.events.restart)
                self.events.report(f, self._log_event, run.t)

    def _arrive(self, f: Builder, interrupted: Node, *, is_start: bool = False) -> None:
        run = self.run
        if self.impulses:
            with f.when(interrupted):
                self.impulses.leave(f, run.t, run.y)
        if self.recorder:
            if is_start:
                with f.repeat_while(self.recorder.is_due(run.t)):
                    self.recorder.sample(f, run.y)
            self.recorder.keep_step(f)
        exhausted = select(
            run.steps >= self.max_steps, int(Status.TOO_MANY_STEPS), int(Status.RUNNING)
        )
        f.set(
            run.status,
            select(
                run.is_running, select(run.t.eq(run.t_end), int(Status.DONE), exhausted), run.status
            ),
        )
        if self.impulses:
            with f.when(interrupted & run.is_running):
                self.impulses.enter(f, run.t, run.y)

    def _sample_until(self, f: Builder, time: Node, *, fitted: bool) -> None:
        if self.recorder is None:
            return
        run, recorder = self.run, self.recorder
        with f.when(recorder.is_due(time)):
            if not fitted:
                f.call(self._fit_interpolant)
            y, dydt = f.scratch("sample", self.system.n), f.scratch("sample_slope", self.system.n)
            with f.repeat_while(recorder.is_due(time)):
                f.call(self._interpolate, recorder.next_time, y, dydt, hot=True)
                if self.system.project:
                    with f.when(recorder.next_time.ne(run.t_new)):
                        f.call(self.system.project, recorder.next_time, y, *run.context)
                if self.impulses:
                    self.impulses.leave(f, recorder.next_time, y)
                recorder.sample(f, y)

    @cached_property
    def _fit_interpolant(self) -> Function:
        f = Builder("fit_interpolant", "Prepare to interpolate within the step just taken.")
        self.scheme.fit_interpolant(f)
        return f.finish()

    @cached_property
    def _interpolate(self) -> Function:
        f = Builder("interpolate", "The state and its rate at a time within the step just taken.")
        time, y, dydt = (
            f.scalar("time"),
            f.output("y", self.system.n),
            f.output("dydt", self.system.n),
        )
        self.scheme.interpolate(f, time, y, dydt)
        with f.when(time.eq(self.run.t_new)):
            f.copy(y, self.run.y_new)
        return f.finish()
