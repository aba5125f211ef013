"""Run a model through one cycle, and say how far it is from closing."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from modelc.analysis.steady.balance import Balance
from modelc.analysis.steady.reduction import Reduction
from modelc.errors import IntegrationError, StiffError
from modelc.ir.differentiate import along
from modelc.ir.dynamics import Dynamics, indices_in, rate, state
from modelc.ir.graph import ONE, ZERO, substitute
from modelc.motion.sensitivity import BY_NO_PARAMETER
from modelc.motion.status import Status
from modelc.native.kernel import Floats
from modelc.runtime.model import Model
from modelc.runtime.plan import Plan
from modelc.runtime.quantities import Quantities
from modelc.runtime.start import make_consistent
from modelc.runtime.tangents import TangentRun
from modelc.runtime.trajectory import Trajectory

RTOL = 1e-12  # Newton's method gets no nearer than the runs are exact
_LEAST_RANGE = 1e-8  # of a state: runs of that tolerance could not show the shape of less
_MOST_STEPS = 200_000  # in one cycle; a trial that needs more has gone astray


def out_of_steps(t: float) -> str:
    return f'by t = {t:.6g}, where it has run out of steps; if it is stiff, give method="radau"'


@dataclass(frozen=True)
class Shot:
    """One cycle from `y`, with derivatives by the `independent` states, which `lift` to all."""

    y: Floats
    period: float
    miss: Floats
    advance: Floats  # of the states that need not come back
    extent: Floats  # of each state's range
    independent: list[int]
    lift: Floats
    slopes: Floats  # of the end
    roughness: str | None


class Cycles:
    """A coordinate that nothing reads need not come back, and an angle may gain whole turns."""

    def __init__(self, model: Model, params: Any, method: str) -> None:
        self.model, self.method, self.balance = model, method, Balance(model, params)
        self.compiled, self.p = self.balance.compiled, self.balance.p
        dynamics = self.balance.dynamics
        self.is_cyclic = _cyclic_states(dynamics)
        self.is_angle = ~self.is_cyclic & self.balance.is_angle

    def closure(self, change: Floats) -> Floats:
        """What is left of a change of the state, after what may advance."""
        turned = np.where(self.is_angle, (change + math.pi) % math.tau - math.pi, change)
        return np.where(self.is_cyclic, 0.0, np.where(np.abs(change) < math.pi, change, turned))

    def consistent(self, y: Floats, t: float, held: Any = ()) -> Floats | None:
        moved = y[None].copy()
        missed = make_consistent(self.compiled, np.array([t]), moved, set(held), self.p[None])
        return None if missed.positions.any() or missed.velocities.any() else moved[0]

    def reduction(self, y: Floats) -> Reduction:
        return Reduction(self.balance, y)

    def rates(self, t: float, y: Floats) -> Floats:
        nodes = [rate(i) for i in range(len(y))]
        return np.array(Quantities(self.compiled, t, y, self.p.tolist()).of(nodes))

    def moves(self, shot: Shot) -> bool:
        """Whether a cycle is more than a state of rest and its rounding. Speeds cannot tell."""
        balance = self.balance
        is_seen = (balance.is_position | balance.is_first_order) & ~self.is_cyclic
        is_seen = is_seen if is_seen.any() else ~self.is_cyclic
        has_range = (shot.extent > _LEAST_RANGE * np.abs(shot.y))[is_seen].any()
        return bool(has_range and balance.imbalance(shot.y) is not None)

    def run(
        self,
        span: tuple[float, float],
        y: Floats,
        seeds: Floats,
        section: int | None = None,
        rtol: float = RTOL,
    ) -> tuple[Trajectory, TangentRun]:
        """To the end of the span, or else to the section within it."""
        plan = Plan(self.compiled, span, None, self.method, rtol, max_steps=_MOST_STEPS)
        directions = (BY_NO_PARAMETER,) * seeds.shape[1]
        run = TangentRun(
            self.model, plan, self.p, y, directions, seeds.T, section=section, steers=True
        )
        wanted = None if section is None else self.compiled.dynamics.events[section].name
        try:
            found = run.finish()
        except IntegrationError as error:
            if run.batch.first("status") != Status.TOO_MANY_STEPS and not isinstance(
                error, StiffError
            ):
                raise
            cause = (
                "a cycle does not end" if wanted is None else f"the event {wanted!r} does not fire"
            )
            raise IntegrationError(f"{cause} {out_of_steps(error.t)}", error.t) from error
        if found.event != wanted:
            cause = (
                f"the event {wanted!r} does not fire"
                if found.event is None
                else f"the event {found.event!r} ends the run"
            )
            raise IntegrationError(f"{cause} by t = {found.t_final:.6g}", found.t_final, found)
        return found, run

    def shoot(
        self, t: float, y: Floats, length: float, section: int | None = None, then: float = 0.0
    ) -> Shot:
        """For that length of time; or to the section within it, and `then` a while further."""
        reduction = self.reduction(y)
        lift = reduction.lift(y, t=t)
        path, run = self.run((t, t + length), y, lift, section)
        period, rows, roughness = path.t_final - t + then, path.y, run.roughness
        end, slopes = path.final, run.final_tangents
        if section is not None:
            path, run = self.run((t, t + then), end, slopes)
            end, slopes, rows = path.final, run.final_tangents, np.vstack([rows, path.y])
        miss, extent = self.closure(end - y), np.ptp(rows, axis=0)
        own = reduction.independent, lift, slopes, roughness or run.roughness
        return Shot(y, period, miss, end - y - miss, extent, *own)


def _cyclic_states(dynamics: Dynamics) -> Any:
    """Those that nothing reads, but for a reset that adds to one."""
    graphs, is_set = [*dynamics.roots], set[int]()
    for event in dynamics.crossings:
        graphs += [event.guard, event.condition]
        for i, value in event.resets.items():
            adds = along([value], {state(i): ONE})[0] is ONE
            graphs += substitute([value], {state(i): ZERO}) if adds else [value]
            is_set |= set() if adds else {i}
    graphs += [node for contact in dynamics.contacts for node in contact.graphs]
    return ~np.isin(range(len(dynamics.states)), list(is_set | indices_in(graphs, "state")))
