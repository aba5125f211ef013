"""The one time loop, for every method and every target.

It is resumable: all of its state is in the record, and `resume` returns after a budget of work.
That gives Ctrl-C, progress bars, growing buffers and animation frames.
"""

from __future__ import annotations

from modelc.driver.control import EARLY_SHARE, ErrorControl, FixedGrid
from modelc.driver.orthonormal import Orthonormaliser
from modelc.driver.pace import Pace
from modelc.driver.recorder import Recorder
from modelc.driver.shared_step import SharedStep
from modelc.driver.stretch import Stretches
from modelc.events.clock import Clocks
from modelc.events.handler import Events
from modelc.events.momenta import Momenta
from modelc.events.tangents.saltation import Saltation
from modelc.ir.builder import Builder
from modelc.ir.graph import FALSE, TRUE, Kind, Node, any_of, select
from modelc.ir.program import Function
from modelc.methods.scheme import AdaptiveScheme, Scheme
from modelc.motion.run import Run
from modelc.motion.status import Status
from modelc.threads import cached_property


class Driver:
    def __init__(
        self,
        scheme: Scheme,
        *,
        records: bool,
        shared: SharedStep | None = None,
        orthonormal: bool = False,
    ) -> None:
        self.scheme, self.flow = scheme, scheme.flow
        scheme.shared = shared.in_a_run if shared else None
        self._prepares = shared is None or shared.takes_slope or self.flow.surfaces.has_events
        surfaces = self.flow.surfaces
        has_events = surfaces.has_events
        is_plain_grid = not (has_events or isinstance(scheme, AdaptiveScheme))
        self.run = run = Run(self.flow, has_origin=not is_plain_grid)
        self.max_steps = run.record.scalar("max_steps", Kind.INT, uniform=True)
        self.budget = run.record.scalar("budget", Kind.INT, uniform=True)
        self.pace = (
            None if is_plain_grid and not surfaces.clocks else Pace(run, scheme, self.max_steps)
        )
        scheme.attach(run)
        self.control: ErrorControl | FixedGrid
        if isinstance(scheme, AdaptiveScheme):
            self.control, allowance = ErrorControl(run, scheme), scheme.tolerance.scale
        else:
            self.control, allowance = FixedGrid(run, scheme), None
        self.clocks = Clocks(run) if surfaces.clocks else None
        self.momenta = Momenta(run) if self.clocks and self.flow.dynamics.momenta else None
        self.recorder = Recorder(run) if records else None
        self.events = self.stretches = None
        if has_events:
            log = self.recorder.log_event if self.recorder else None
            self.events = Events(run, self._interpolate, allowance, log)
            self.is_scanning = run.record.scalar("is_scanning", Kind.BOOL)
        self.ticks = self.events.ticks if self.events else None
        can_jump = self.flow.directions and (self.events or self.clocks)
        self.saltation = Saltation(run, self.events, self.clocks) if can_jump else None
        self.orthonormaliser = Orthonormaliser(run) if orthonormal else None
        if (
            self.recorder
            and not orthonormal
            and isinstance(self.control, FixedGrid)
            and Stretches.suit(self.control)
        ):
            self.stretches = Stretches(self.control, self.recorder)

    @cached_property
    def start(self) -> Function:
        run = self.run
        f = Builder("start", "Begin a run from the time, state and settings in the record.")
        run.choose_origin(f)
        if self.recorder:
            self.recorder.accept_buffers(f)
            self.recorder.start(f)
        f.update({run.status: Status.RUNNING, run.event: 0, run.steps: 0, run.evaluations: 0})
        f.update({run.has_slope: False, run.t_start: run.t, run.h: 0.0})
        if self.pace or self.recorder:
            f.set(run.t_new, run.t)
        f.set(run.direction, select(run.t_end < run.t, -1.0, 1.0))
        self.flow.clear_modes(f, run.modes)
        self.control.start(f)
        for part in (self.pace, run.roughness, self.saltation):
            if part:
                part.start(f)
        with f.when(~f.all_finite(run.y)):
            run.end(f, Status.NONFINITE)
        with f.when(self.flow.lacks_inertia(f, run.now, run.y, run.context)):
            run.end(f, Status.SINGULAR)
        if self.clocks:
            self.clocks.start(f)
        if self.momenta:
            self.momenta.enter(f, run.t, run.y)
        if self.events:
            self.events.start(f)
            f.set(self.is_scanning, False)
        self._restart(f, run.is_running)
        self._arrive(f, TRUE, is_start=True)
        if self.orthonormaliser:
            self.orthonormaliser.start(f)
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
            if self.stretches:
                self.stretches.take(f, work, self.budget - work)
            self._take_a_pass(f)
        self._look_for_a_singular_mass(f)
        run.show_clock(f)
        return f.finish()

    @cached_property
    def one_pass(self) -> Function:
        """For an export, whose own functions hold the loop."""
        f = Builder("proceed", "Try a step, or go on to the next event within it.")
        self._take_a_pass(f)
        self._look_for_a_singular_mass(f)
        self.run.show_clock(f)
        return f.finish()

    def _take_a_pass(self, f: Builder) -> None:
        run = self.run
        if self.events:
            self._step_with_events(f, self.events)
        else:
            with f.when(self._attempt(f)):
                self._sample_until(f, run.t_new, fitted=False)
                self._commit(f, FALSE)
        if self.pace:
            self.pace.check(f, self.events.locator.time if self.events else run.t)

    def _look_for_a_singular_mass(self, f: Builder) -> None:
        """As the cause of a state that is not finite. Not every method evaluates a step's start."""
        run = self.run
        if self.flow.motion.can_degenerate:
            with f.when(run.status.eq(Status.NONFINITE)):
                f.call(self.flow.derivative, run.now, run.y, *run.context, run.slope)
                f.set(run.status, self.flow.failure(run.modes, run.status))

    def _attempt(self, f: Builder) -> Node:
        """Try one step, and say whether it was accepted."""
        run = self.run
        with f.when(~run.has_slope if self._prepares else FALSE):
            self.scheme.prepare(f)
            f.set(run.has_slope, self.scheme.needs_slope)
        self.control.aim(f)
        if self.ticks:
            self.ticks.cut_step(f)
        if self.clocks:
            f.call(self.clocks.cut_step)
        f.set(run.has_new_slope, self.scheme.gives_slope)
        return self.control.attempt(f)

    def _step_with_events(self, f: Builder, events: Events) -> None:
        """One step may take several passes: each goes to the next event, or as far as is clear."""
        run, reached = self.run, events.locator.time
        found = f.variable("found", False)
        with f.when(~self.is_scanning):
            f.set(self.is_scanning, self._attempt(f))
            with f.when(self.is_scanning):
                f.call(self._fit_interpolant, hot=True)
        with f.when(self.is_scanning):
            is_first_scan = f.let("is_first_scan", reached.eq(run.t))
            until = self.ticks.next_until(f, run.t_new) if self.ticks else run.t_new
            f.set(found, f.result_of("is_found", events.locator.scan, until))
            if isinstance(self.control, ErrorControl):
                is_early = abs(reached - run.t) < EARLY_SHARE * abs(run.h)
                # Chatter shows only against the length of the step that it cuts.
                with f.when(found & is_first_scan & is_early & ~any_of(events.chatter_kinds)):
                    y = events.course(f, reached).y
                    with f.when(self.control.is_too_long_for(f, reached, y)):
                        self.control.retake(f, reached)
                        events.look_again(f)
                        f.set(self.is_scanning, False)
        with f.when(self.is_scanning):
            sampled = f.let("sampled", self.ticks.just_after(reached)) if self.ticks else reached
            self._sample_until(f, sampled, fitted=True)
            if self.ticks:
                f.set(found, found | self.ticks.any_due(reached))
            interrupted = f.variable("interrupted", False)
            with f.when(found | reached.eq(run.t_end)):
                f.set(interrupted, f.result_of("ends_step", events.handle))
                with f.when(~interrupted):
                    events.firings.report(f, reached)
            with f.when(interrupted | reached.eq(run.t_new)):
                f.set(self.is_scanning, False)
                self._commit(f, interrupted)
            assert self.pace
            self.pace.note_scan(f, found & self.is_scanning, ~found & self.is_scanning)

    def _commit(self, f: Builder, interrupted: Node) -> None:
        run = self.run
        if self.saltation:
            is_clock = f.let("is_clock", self.clocks.is_at(run.t_new)) if self.clocks else FALSE
            with f.when(interrupted | is_clock):
                self.saltation.depart(f, run.t_new, run.y_new, interrupted, is_clock)
        f.copy(run.y, run.y_new)
        f.update({run.t: run.t_new, run.steps: run.steps + 1, run.has_slope: run.has_new_slope})
        with f.when(run.has_new_slope):
            f.copy(run.slope, run.slope_new)
        self.control.commit(f)
        if self.clocks:
            switches = f.let("switches", self.clocks.is_at(run.t))
            with f.when(switches):
                before = run.copy_of_context(f) if self.momenta else run.context
                self.clocks.cross(f)
                if self.momenta:
                    self.momenta.convert(f, run.t, run.y, before, run.context)
            interrupted = interrupted | switches
        if self.pace:
            self.pace.note_cut(f, interrupted)
        self._restart(f, interrupted)
        if self.saltation:
            with f.when(interrupted):
                f.call(self.saltation.arrive)
        if self.orthonormaliser:
            f.call(self.orthonormaliser.apply)
        self._arrive(f, interrupted)

    def _restart(self, f: Builder, condition: Node) -> None:
        """After anything that may have changed the state or the right-hand side."""
        run = self.run
        with f.when(condition):
            f.set(run.has_slope, False)
            if self.flow.project:
                f.copy(run.y_new, run.y)
            if self.events:
                f.call(self.events.restart)
                self.events.firings.report(f, run.t)
            else:
                run.project(f, run.t, run.y)
            if self.flow.project:
                with f.when(~f.all_finite(run.y)):
                    f.comment("Projecting failed, so keep the state from before.")
                    f.copy(run.y, run.y_new)
                    run.end(f, Status.NONFINITE)
                    self._look_for_a_singular_mass(f)

    def _arrive(self, f: Builder, interrupted: Node, *, is_start: bool = False) -> None:
        """Record the run's new state, and end the run if that is its last."""
        run = self.run
        if self.momenta:
            with f.when(interrupted):
                self.momenta.leave(f, run.t, run.y)
        if self.recorder and is_start:
            with f.repeat_while(self.recorder.is_due(run.t)):
                self.recorder.sample(f, run.y)
        if is_start and self.events and self.ticks and self.ticks.starts_runs:
            with f.when(run.is_running & self.ticks.any_due(run.t)):
                self.events.fire_first_ticks(f)
                if self.saltation:
                    self.saltation.depart(f, run.t, run.y, TRUE, FALSE)
                self._restart(f, TRUE)
                if self.saltation:
                    f.call(self.saltation.arrive)
        has_sampled = self.ticks.has_sampled if self.ticks else None
        if has_sampled is not None and isinstance(self.control, FixedGrid):
            with f.when(has_sampled):
                self.control.count_from_here(f)
                f.set(has_sampled, False)
        if self.recorder:
            self.recorder.keep_step(f)
        with f.when(run.is_running):
            is_spent = FALSE if is_start else run.steps >= self.max_steps
            status = select(is_spent, Status.TOO_MANY_STEPS, Status.RUNNING)
            f.set(run.status, select(run.t.eq(run.t_end), Status.DONE, status))
        if self.momenta:
            with f.when(interrupted & run.is_running):
                self.momenta.enter(f, run.t, run.y)

    def _sample_until(self, f: Builder, time: Node, *, fitted: bool) -> None:
        run, recorder = self.run, self.recorder
        if recorder is None:
            return
        with f.when(recorder.is_due(time)):
            if not fitted:
                f.call(self._fit_interpolant)
            y, dydt = f.scratch("sample", self.flow.n), f.scratch("sample_slope", self.flow.n)
            with f.repeat_while(recorder.is_due(time)):
                f.call(self._interpolate, recorder.next_time, y, dydt, hot=True)
                with f.when(recorder.next_time.ne(run.t_new)):
                    run.project(f, recorder.next_time, y)
                if self.momenta:
                    self.momenta.leave(f, recorder.next_time, y, is_sample=True)
                recorder.sample(f, y)

    @cached_property
    def _fit_interpolant(self) -> Function:
        f = Builder("fit_interpolant", "Prepare to interpolate within the step just taken.")
        self.scheme.fit_interpolant(f)
        return f.finish()

    @cached_property
    def _interpolate(self) -> Function:
        f = Builder("interpolate", "The state and its rate at a time within the step just taken.")
        time, y, dydt = f.scalar("time"), f.output("y", self.flow.n), f.output("dydt", self.flow.n)
        self.scheme.interpolate(f, time, y, dydt)
        with f.when(time.eq(self.run.t_new)):
            f.copy(y, self.run.y_new)
        return f.finish()
