"""`mc.periodic_orbit`."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from modelc.analysis.orbits import returns
from modelc.analysis.orbits.cycles import Cycles, Shot
from modelc.analysis.orbits.multipliers import Multipliers, multipliers
from modelc.analysis.orbits.shooting import Shooting
from modelc.errors import IntegrationError, ModelError, listing, unknown_name
from modelc.ir.dynamics import TIME, Contact, Crossing
from modelc.ir.graph import walk
from modelc.mechanics.arguments import as_mapping
from modelc.mechanics.systems import name_of
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, Named
from modelc.runtime.start import Start
from modelc.runtime.tangents import method_for_tangents, unseen_jump
from modelc.runtime.trajectory import Trajectory
from modelc.runtime.values import positive
from modelc.typeset.pages import Preformatted

_SETTLING_CYCLES = 200  # towards an attractor, if Newton's method fails from the guess itself
_AFTER_SECTION = 0.1  # of a cycle: where it is closed, since at the section the state may jump
_NEAR_SECTION = 0.3  # of the range: a guess that the first cycle misses by less is on the section
_MOST_LAPS, _SAME_LAP = 64, 1e-6  # that a cycle may turn out to make, each closed to this share
_SAME_DRIVE = 1e-4  # of the cycle's size: a second one that misses by more has another drive
_LATE_CYCLE = 1000  # one that is tried too, since a drive may set in late
_OTHER_TIMES = np.geomspace(1.1e-9, 1.3e9, 55)


class PeriodicOrbit(Preformatted):
    """`y0` comes back after `period`, but for the `advance` of any angle or cyclic coordinate.

    `multipliers` are Floquet's, largest first. It is `stable` if none lies outside the unit circle,
    leaving out those that are 1 by a symmetry or a conserved quantity.
    """

    def __init__(
        self, y: Floats, shot: Shot, sizes: Floats, trajectory: Trajectory, found: Multipliers
    ) -> None:
        states = trajectory.model.states
        self.y0, self.period, self.trajectory = y.copy(), shot.period, trajectory
        advances = zip(states, shot.advance.tolist(), _SAME_LAP * sizes, strict=True)
        self.advance: Mapping[Any, float] = Named(
            {name: change for name, change, least in advances if abs(change) > least},
            "advancing state",
        )
        self.multipliers, self.stable = found.values, found.are_stable

    def __repr__(self) -> str:
        model = self.trajectory.model
        start = listing((f"{k} = {x:.8g}" for k, x in zip(model.states, self.y0, strict=True)), 8)
        lines = [
            f"Periodic orbit of {model.name}: period {self.period:.10g}, "
            + ("stable" if self.stable else "unstable"),
            f"from {start}",
            "multipliers " + listing(f"{x if x.imag else x.real:.6g}" for x in self.multipliers),
        ]
        gains = listing(f"{name} by {change:.6g}" for name, change in self.advance.items())
        return "\n  ".join(lines + [f"each cycle advances {gains}"] * bool(gains))


def _start(cycles: Cycles, guess: Any) -> Floats:
    """The model's own initial values fill in. Constraints move those before the guess's."""
    y = Start(cycles.compiled, guess, cycles.balance.params).as_given(slice(0, 1))[1][0]
    given = as_mapping(guess) if isinstance(as_mapping(guess), Mapping) else ()
    named = [cycles.compiled.declared.state_number(key, "guess") for key in given]
    for held in (named, ()):
        if (found := cycles.consistent(y, 0.0, held)) is not None and np.isfinite(found).all():
            return found
    raise ModelError("No state near the guess is finite and meets the constraints. Give another.")


def _event_named(cycles: Cycles, section: Any) -> Crossing | Contact:
    events = {event.name: event for event in cycles.compiled.dynamics.events}
    if (name := section if isinstance(section, int) else name_of(section)) not in events:
        raise unknown_name("event in section:", name, events)
    return events[name]


def _is_driven(cycles: Cycles, y: Floats) -> bool:
    """A drive whose amplitude is zero does not count."""
    dynamics = cycles.compiled.dynamics
    if TIME in walk(node for event in dynamics.events for node in event.graphs):
        return True
    if TIME not in walk(dynamics.roots):
        return False
    beside = y + 0.1 * np.where(y == 0, 1.0, y)
    rates = cycles.balance.rates(np.array([y, beside]), _OTHER_TIMES[:, None])
    return bool((rates != rates[0]).any())


class _Finder:
    """One way for each kind of cycle. Each returns an orbit, or None and notes its `attempts`."""

    def __init__(self, cycles: Cycles) -> None:
        self.cycles, self.attempts, self.failure = cycles, list[Shooting](), ""
        self.remedy, self.doubts = "", list[str | None]()

    def _shooting(self, t: float = 0.0, **options: Any) -> Shooting:
        self.attempts.append(Shooting(self.cycles, t, **options))
        return self.attempts[-1]

    def _orbit(
        self, shot: Shot, y: Floats, t: float = 0.0, section: int | None = None
    ) -> PeriodicOrbit:
        found = multipliers(self.cycles, t, shot, sizes := self.attempts[-1].sizes)
        blur = f"Rounding blurs the orbit's stability by {found.doubt:.1g}."
        self.doubts = [shot.roughness, blur if found.is_blurred else None]
        span = t, t + shot.period * (1 if section is None else 2)
        trajectory = self.cycles.run(span, y, shot.lift, section)[0]
        return PeriodicOrbit(y, shot, sizes, trajectory, found)

    def _close_or_settle(self, shooting: Shooting, y: Floats, period: float) -> Shot | None:
        if shot := shooting.close(y, period):
            return shot
        for _ in range(_SETTLING_CYCLES):
            if (shot := shooting.shoot(y, period)) is None:
                return None
            y, period = shot.y + shot.miss, shot.period
        return shooting.close(y, period)

    def _repeats(self, shooting: Shooting, shot: Shot, t: float, count: int) -> bool:
        """So many cycles later, by when any error of the period has added up."""
        later, share = (
            Shooting(self.cycles, t + count * shot.period, is_free=False),
            count * _SAME_DRIVE,
        )
        if (again := later.shoot(shot.y + shot.advance, shot.period)) is None:
            return False
        is_closed = np.abs(again.miss) <= share * shooting.sizes * shot.extent.any()
        change = np.abs(again.slopes - shot.slopes).max()
        return bool(
            is_closed.all() and change <= share**0.5 * max(np.abs(shot.slopes).max(), share)
        )

    def driven(self, y: Floats, period: float, t: float) -> PeriodicOrbit | None:
        shooting = self._shooting(t, is_free=False)
        if (shot := self._close_or_settle(shooting, y, period)) is None:
            return None
        for count in (1, _LATE_CYCLE):
            if not self._repeats(shooting, shot, t, count):
                raise ModelError(
                    f"The drive does not repeat after period = {period:.9g}: the cycle from t = "
                    f"{t + count * period:.6g} differs from the first. Give the drive's own "
                    "period, or a multiple, to all its digits, and let it act from the start."
                )
        return self._orbit(shot, shot.y, t)

    def _to_section(self, y: Floats, section: int) -> Trajectory | None:
        for length in returns.lengths(self.cycles, y):
            try:
                return self.cycles.run((0.0, length), y, self._seeds(y), section)[0]
            except IntegrationError as error:
                self.failure = str(error).rstrip(".")
                if error.t < length:
                    break
        return None

    def _seeds(self, y: Floats) -> Floats:
        return self.cycles.reduction(y).lift(y)

    def through_section(self, y: Floats, section: int) -> PeriodicOrbit | None:
        cycles, self.remedy = self.cycles, ", and see that the section fires once in each cycle"
        lap = self._to_section(y, section)
        if lap and np.abs(returns.distances(cycles, lap.y, y)[-1]).max() > _NEAR_SECTION:
            lap = self._to_section(y := lap.final, section)
        if lap is None:
            return None
        jumps = returns.jump_times(cycles, lap)
        then = min([_AFTER_SECTION * lap.t_final, *(jumps[jumps > _SAME_LAP * lap.t_final] / 2)])
        shooting = self._shooting(is_free=True, section=section, then=then)
        shot = self._close_or_settle(
            shooting, returns.plain_run(cycles, y, then).final, lap.t_final
        )
        if shot is None:
            return None
        arrival = cycles.run((0.0, 2 * shot.period), shot.y, shot.lift, section)[0].final
        return self._orbit(
            shot, np.where(cycles.is_cyclic, y, arrival - shot.advance), section=section
        )

    def autonomous(self, guess: Floats, period: float | None) -> PeriodicOrbit | None:
        start, periods, run = returns.returns(self.cycles, guess)
        if not periods:
            self.failure = f"its run does not come back near it {returns.ending(run)}"
        if orbit := self._first_closed(start, [period, *periods], guess):
            return orbit
        count = len(self.attempts)
        for y in returns.other_places(self.cycles, guess, run):
            if orbit := self._first_closed(*returns.returns(self.cycles, y)[:2], guess):
                return orbit
        del self.attempts[count:]  # How near it came is told of the guess.
        return self._steady(guess, period) if period and self.cycles.is_cyclic.any() else None

    def _first_closed(
        self, y: Floats, periods: Sequence[float | None], guess: Floats
    ) -> PeriodicOrbit | None:
        for period in filter(None, periods):
            shooting = self._shooting(is_free=True)
            if shot := shooting.close(y, period):
                return self._shortest(shooting, shot, guess)
        return None

    def _steady(self, y: Floats, period: float) -> PeriodicOrbit | None:
        """A motion of cyclic coordinates alone, as of a phase, has any period that is asked for."""
        shooting = self._shooting(is_free=False)
        shot = shooting.close(y, period)
        advances = shot and (np.abs(shot.advance) > _SAME_LAP * shooting.sizes).any()
        return self._orbit(shot, shot.y) if shot and advances else None

    def _one_lap(self, shooting: Shooting, shot: Shot) -> Shot:
        cycles, laps = self.cycles, np.arange(_MOST_LAPS, 1, -1)
        run = returns.plain_run(cycles, shot.y, shot.period, shot.period / laps)
        misses = np.abs(cycles.closure(run.y - shot.y) / shooting.sizes).max(axis=1)
        for count in laps[: len(misses)][misses < _SAME_DRIVE][:1]:
            lap = shooting.close(shot.y, shot.period / count)
            if lap and round(shot.period / lap.period) > 1:
                return self._one_lap(shooting, lap)
        return shot

    def _shortest(self, shooting: Shooting, shot: Shot, guess: Floats) -> PeriodicOrbit:
        """One lap of a cycle that may make several, from its point nearest to the guess."""
        cycles, shot = self.cycles, self._one_lap(shooting, shot)
        run = cycles.run((0.0, shot.period), shot.y, shot.lift)[0]
        row = np.linalg.norm(returns.distances(cycles, run.y, guess), axis=1).argmin()
        nearest = np.where(cycles.is_cyclic, guess, guess + cycles.closure(run.y[row] - guess))
        if not returns.jump_times(cycles, run).size:
            is_there = row in (0, len(run.t) - 1)
            shot = shot if is_there else shooting.close(nearest, shot.period) or shot
            return self._orbit(shot, shot.y)
        own = shooting.shoot(guess, shot.period)
        return self._orbit(shot, guess if own and shooting.is_closed(own) else nearest)

    def complaint(self) -> ModelError:
        found = [attempt.best for attempt in self.attempts if attempt.best]
        states = self.cycles.model.states
        if found:
            share, shot = min(found, key=lambda own: own[0])
            start = listing((f"{k} = {x:.6g}" for k, x in zip(states, shot.y, strict=True)), 8)
            worst = np.argmax(np.abs(shot.miss) / np.where(shot.extent > 0, shot.extent, np.inf))
            how = (
                f"The nearest cycle, from {start} with period {shot.period:.6g}, misses closing by "
                f"{abs(shot.miss[worst]):.3g} in {states[worst]}, {share:.2g} of its size"
            )
        else:
            causes = [self.failure, *(attempt.failure for attempt in self.attempts)]
            how = f"It came nowhere near closing: {next(filter(None, causes), 'it is at rest')}"
        return ModelError(
            f"No periodic orbit was found near the guess. {how}. Try another guess{self.remedy}. "
            "Rest and steady motion are found by mc.equilibrium."
        )


def periodic_orbit(
    model: Model,
    guess: Any = None,
    *,
    period: float | None = None,
    section: Any = None,
    params: Any = None,
    method: str | None = None,
) -> PeriodicOrbit:
    """A periodic orbit near `guess`, stable or not. Omitted states take the model's initial values.

    `period` is that of a drive, and `section` names an event that ends one cycle. With neither,
    the period is found.
    """
    cycles = Cycles(model, params, method_for_tangents(method))
    if not cycles.compiled.methods.named(cycles.method).adaptive:
        raise ModelError(f"periodic_orbit integrates with dop853, dopri5 or radau, not {method}.")
    if period is not None and section is not None:
        raise ModelError("Give period for a driven model, or section for another, but not both.")
    y, finder, t = _start(cycles, guess), _Finder(cycles), 0.0
    period = None if period is None else positive(period, "period")
    event = None if section is None else _event_named(cycles, section)
    if isinstance(event, Crossing) and event.schedule:
        t, period = cycles.balance.evaluate(
            [event.schedule.start, event.schedule.period], y
        ).tolist()
    if _is_driven(cycles, y):
        if period is None:
            raise ModelError(f"{model.name} depends on time, so give the period of its drive.")
        orbit = finder.driven(y, period, t)
    elif event:
        orbit = finder.through_section(y, event.number)
    else:
        orbit = finder.autonomous(y, period)
    if orbit is None:
        raise finder.complaint()
    for doubt in filter(None, (*finder.doubts, unseen_jump(cycles.compiled))):
        warnings.warn(f"{doubt} So its multipliers may be wrong.", RuntimeWarning, stacklevel=2)
    return orbit
