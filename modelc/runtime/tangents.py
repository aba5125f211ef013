"""A run with its derivatives by some parameters and initial values."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from modelc import limits
from modelc.errors import ModelError, listing, unknown_name
from modelc.ir.differentiate import magnitudes, varied
from modelc.ir.dynamics import indices_in
from modelc.ir.evaluate import evaluate, evaluate_samples
from modelc.ir.graph import Node
from modelc.mechanics.arguments import as_list
from modelc.mechanics.systems import name_of
from modelc.motion.roughness import Roughness
from modelc.motion.sensitivity import BY_NO_PARAMETER
from modelc.motion.start import Misses
from modelc.native.kernel import Floats, Invocation, Kernel
from modelc.native.pipeline import Compiled
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.plan import Plan
from modelc.runtime.single_run import SingleRun
from modelc.runtime.start import Start
from modelc.runtime.trajectory import Trajectory

_BROKEN_SHARE = 1e-6  # of its terms: a constraint that a tangent misses by more is not kept


def method_for_tangents(method: str | None, dt: Any = None) -> str:
    if method == "taylor":
        raise ModelError("The method taylor carries no derivatives of a run. Use dop853.")
    return method or ("dop853" if dt is None else "rk4")


def with_tangents(kernel: Kernel, y: Floats, tangents: Floats) -> Floats:
    """States and their tangents (..., count, n), as a run's kernel holds them."""
    slots, flat = kernel.slots["y"], tangents.reshape(*tangents.shape[:-2], -1)
    whole, n = np.zeros((*y.shape[:-1], slots.stop - slots.start)), y.shape[-1]
    whole[..., :n], whole[..., n : n + flat.shape[-1]] = y, flat
    return whole


def tangents_in(whole: Floats, n: int, count: int) -> Floats:
    """The reverse, as (..., n, count)."""
    return whole[..., n : n * (1 + count)].reshape(*whole.shape[:-1], count, n).swapaxes(-1, -2)


def tangent_settings(plan: Plan, kernel: Kernel, slack: float = 1.0) -> dict[str, Any]:
    """A tangent's error may be `slack` times the share of its peak that a state's is by default."""
    if not plan.is_adaptive:
        return plan.settings
    slots, share = kernel.slots["y"], slack * plan.rtol * limits.ATOL / limits.RTOL
    atol = np.append(plan.atol, np.full(slots.stop - slots.start - len(plan.atol), share))
    return plan.settings | {"atol": atol}


def unseen_jump(compiled: Compiled) -> str | None:
    """A warning, if the tangents may miss something."""
    cause = compiled.jump_without_tangent
    return cause and (
        f"The equations may jump with the state ({cause}) where a run does not locate it, so its "
        "derivatives leave out any such jump that it crosses. Make that part smooth."
    )


class Variations:
    """The parameters and initial values that a run is differentiated by."""

    def __init__(self, compiled: Compiled, wrt: Any) -> None:
        self._compiled, declared = compiled, compiled.declared
        self.names = tuple(name_of(key) for key in as_list(wrt))
        known = [*declared.params, *declared.states]
        for name in (name for name in self.names if name not in known):
            raise unknown_name("parameter or state in wrt:", name, known)
        if not self.names:
            raise ModelError("wrt is empty. Name a parameter or a state, or leave it out.")
        self.directions = tuple(declared.param_index.get(n, BY_NO_PARAMETER) for n in self.names)
        # By parameter and name.
        self.of_params = np.equal.outer(range(len(declared.params)), self.directions).astype(float)

    def at_start(self, start: Start, t: float, p: Floats, y: Floats) -> Floats:
        """The derivatives of the initial state y, one row for each name."""
        compiled, count = self._compiled, len(self.names)
        is_varied = np.equal.outer(self.names, compiled.declared.states)
        tangents, formulas = is_varied.astype(float), start.formulas
        symbols = {"parameter": p, "d_parameter": self.of_params}
        tangents[:, list(formulas)] += evaluate_samples(
            varied(list(formulas.values())), symbols, count
        ).T
        if not compiled.dynamics.constraints:
            return tangents
        # A state that is solved for is held at its solution while it is varied itself.
        free = np.logical_not(is_varied | np.isin(range(len(y)), list(start.held))).astype(float)
        given = np.where(is_varied.any(axis=1, keepdims=True), y, start.as_given(slice(0, 1))[1])
        misses = [np.zeros((count, size)) for size in Misses.sizes(compiled.dynamics) if size]
        arrays = [np.array([t]), given, free, p[None], *misses, tangents, self.of_params.T.copy()]
        Invocation(compiled.entry_points("start_tangent"), "start_tangent", count, arrays)()
        self._check_constraints(start, t, p, y, tangents)
        return tangents

    def of_quantities(
        self, nodes: Sequence[Node], t: Floats, y: Floats, p: Floats, tangents: Floats
    ) -> tuple[Floats, Floats]:
        """Graphs along a run, by sample and graph; and their derivatives, with a further axis."""
        compiled, count = self._compiled, len(self.names)
        tables = {"state": (y, tangents)}
        if indices_in(nodes, "rate") or indices_in(nodes, "multiplier"):
            kernel, n = compiled.observer(self.directions), y.shape[1]
            whole = with_tangents(kernel, y, tangents.swapaxes(1, 2))
            widths = {"rate": n, "multiplier": len(compiled.dynamics.rows)}
            outs = [np.empty((len(t), width * whole.shape[1] // n)) for width in widths.values()]
            arrays = [np.ascontiguousarray(t), whole, p[None], *outs]
            Invocation(kernel, "observe", len(t), arrays, np.zeros((1, kernel.record_size)))()
            for (group, width), out in zip(widths.items(), outs, strict=True):
                tables[group] = out[:, :width], tangents_in(out, width, count)
        symbols: dict[str, Any] = {
            "time": [t[:, None]],
            "parameter": p,
            "d_parameter": self.of_params,
        }
        for group, (values, slopes) in tables.items():
            symbols |= {group: values.T[..., None], f"d_{group}": slopes.swapaxes(0, 1)}
        found = [
            np.broadcast_to(x, (len(t), count)) for x in evaluate([*nodes, *varied(nodes)], symbols)
        ]
        return np.stack(found[: len(nodes)], axis=1)[..., 0], np.stack(found[len(nodes) :], axis=1)

    def _check_constraints(
        self, start: Start, t: float, p: Floats, y: Floats, tangents: Floats
    ) -> None:
        dynamics = self._compiled.dynamics
        symbols = {"time": [t], "state": y, "parameter": p, "d_parameter": self.of_params}
        levels = [(c, node) for c in dynamics.constraints for node in c.levels]
        changes, count = varied([node for _, node in levels]), len(self.names)
        misses = evaluate_samples(changes, symbols | {"d_state": tangents.T}, count)
        largest = np.broadcast_to(np.abs(tangents).max(axis=1), tangents.T.shape)
        sizes = evaluate_samples(magnitudes(changes), symbols | {"d_state": largest}, count)
        for row, k in np.argwhere(~(np.abs(misses) <= _BROKEN_SHARE * sizes)):
            held = listing(dynamics.states[i] for i in sorted(start.held))
            raise ModelError(
                f"The run has no derivative by {self.names[k]}: changing that alone breaks the "
                f"{levels[row][0].name} at the start. Values given in initial are held "
                f"({held or 'none'}); move those that should be solved for to guess."
            )


def _reason(compiled: Compiled, cause: Roughness, event: int) -> str:
    events = compiled.dynamics.events
    what = f"the event {events[event - 1].name!r}" if event else "a switch in the equations"
    return {
        Roughness.GRAZING: f"it grazes {what}, which a slightly different run would meet quite "
        "differently, or not at all",
        Roughness.COINCIDENCE: f"{what} coincides with another, and a slightly different run would "
        "meet them in turn",
        Roughness.WEDGED: "an impact finds a body wedged between contacts",
    }[cause]


class TangentRun(SingleRun):
    """`seeds` are the tangents at the start, a row each. It stops at the event numbered `section`.

    Its `tangents` are NaN where there is no derivative, unless it `steers` a search. With `names`,
    they are its trajectory's `sensitivity`.
    """

    def __init__(
        self,
        model: Model,
        plan: Plan,
        p: Floats,
        y: Floats,
        directions: tuple[int, ...],
        seeds: Floats,
        *,
        names: Sequence[str] = (),
        unset: Sequence[int] = (),
        section: int | None = None,
        steers: bool = False,
        slack: float = 1.0,
    ) -> None:
        self._kernel = compiled_of(model).run_with_tangents(plan.method, directions)
        self._directions, self._names, self._steers = directions, tuple(names), steers
        self._slack, self._section = slack, 0 if section is None else section + 1
        super().__init__(model, plan, p, with_tangents(self._kernel, y, seeds), self._kernel, unset)

    def _settings(self) -> dict[str, Any]:
        return tangent_settings(self.plan, self._kernel, self._slack) | {"section": self._section}

    def warn_of_doubts(self) -> None:
        remedy = " Its sensitivity is NaN from there. Move the start or a parameter slightly."
        doubts = self.roughness and self.roughness + remedy, unseen_jump(self.compiled)
        for doubt in filter(None, (*doubts, *self._vanished_rebounds())):
            warnings.warn(doubt, RuntimeWarning, stacklevel=3)

    def _vanished_rebounds(self) -> Iterator[str]:
        for contact in self.compiled.dynamics.contacts:
            restitution = [contact.coefficients[0]]
            symbols = {"time": [self.plan.t0], "state": self.y0, "parameter": self.p}
            is_varied = not indices_in(restitution, "parameter").isdisjoint(self._directions)
            if is_varied and evaluate(restitution, symbols)[0] == 0:
                yield (
                    f"The impact {contact.name!r} has a restitution of 0, so the derivative by "
                    "that takes a small rebound to die at once. That is wrong where no force "
                    "presses the gap shut. Give it a small value."
                )

    def _with_tangents(self, trajectory: Trajectory, rows: Floats, final: Floats) -> Trajectory:
        n, read = len(self.model.states), self.batch.read
        (causes,), (since,), (events,) = (read(f"rough_{x}") for x in ("cause", "time", "event"))
        self.roughness = None  # why a derivative does not exist from some time on, if one does not
        if causes.any():
            k = np.nanargmin(self.plan.direction * since)
            by = f" by {listing(np.compress(causes, self._names))}" if self._names else ""
            reason = _reason(self.compiled, Roughness(int(causes[k])), int(events[k]))
            self.roughness = f"The run has no derivative{by} after t = {since[k]:.9g}: {reason}."
        self.final_tangents = tangents_in(final, n, len(self._directions))
        found = tangents_in(rows, n, len(self._directions))
        if causes.any() and not self._steers:
            is_lost = self.plan.direction * (trajectory.t[:, None, None] - since) >= 0
            found = np.where(is_lost, np.nan, found)
        self.tangents = found
        if self._names:
            trajectory.wrt, trajectory._sensitivity = self._names, found
        return trajectory
