"""Every method by name, and which models each can take."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from modelc import limits
from modelc.errors import ModelError, unknown_name
from modelc.methods import splitting, tableaus
from modelc.methods.explicit import Embedded, Explicit
from modelc.methods.gauss import Gauss
from modelc.methods.radau import Radau
from modelc.methods.scheme import Scheme
from modelc.methods.taylor import scheme as taylor
from modelc.motion.flow import Flow
from modelc.motion.protocol import Motion
from modelc.threads import cached_property

Objection = Callable[[Motion], str | None]

_LOOSE_RTOL = 1e-5  # from here up, a fifth-order method does the least work


@dataclass(frozen=True)
class Method:
    title: str
    order: int
    scheme: Callable[[Flow], Scheme]
    adaptive: bool = False
    objections: tuple[Objection, ...] = ()
    tableau: tableaus.Tableau | None = None  # of an explicit method
    vectors: int = 2  # of members that a sweep keeps in flight, to hide the latency of each


def _explicit(title: str, tableau: tableaus.Tableau) -> Method:
    scheme = Embedded if tableau.errors else Explicit
    return Method(
        title, tableau.order, partial(scheme, tableau=tableau), bool(tableau.errors), (), tableau
    )


def _has_constraints(motion: Motion) -> str | None:
    reason = "it has constraints, and projecting onto them is not symplectic"
    return reason if motion.rows else None


def _is_too_large(motion: Motion) -> str | None:
    """Every body acts on every other, so the matrices have no sparsity."""
    count, most = len(motion.dynamics.states), limits.IMPLICIT_STATES_OF_BODIES
    if count <= most or not motion.bodies:
        return None
    return f"its bodies have {count:,} states, and implicit methods take up to {most:,}"


def _splitting(title: str, order: int, shares: tuple[float, ...]) -> Method:
    scheme = partial(splitting.Splitting, shares=shares)
    return Method(title, order, scheme, objections=(_has_constraints, splitting.obstacle))


METHODS = {
    "euler": _explicit("Euler's method", tableaus.EULER),
    "heun": _explicit("Heun's method", tableaus.HEUN),
    "midpoint": _explicit("the explicit midpoint method", tableaus.MIDPOINT),
    "rk4": _explicit("the classical Runge-Kutta method", tableaus.RK4),
    "symplectic_euler": _splitting(
        "symplectic Euler, velocity first", 1, splitting.SYMPLECTIC_EULER
    ),
    "verlet": _splitting("velocity Verlet", 2, splitting.VERLET),
    "yoshida4": _splitting("Yoshida's symplectic method", 4, splitting.YOSHIDA4),
    "gauss4": Method(
        "Gauss-Legendre collocation", 4, Gauss, objections=(_has_constraints, _is_too_large)
    ),
    "dopri5": _explicit("Dormand-Prince 5(4)", tableaus.DOPRI5),
    "dop853": _explicit("Dormand-Prince 8(5,3)", tableaus.DOP853),
    "radau": Method("Radau IIA", 5, Radau, adaptive=True, objections=(_is_too_large,)),
    # Its many sums hide each other's latency, and take all the registers.
    "taylor": Method(
        "a Taylor series", taylor.STEP_ORDER, taylor.Taylor, True, (taylor.obstacle,), vectors=1
    ),
}
_FOR_SCIPYS = {"RK45": "dopri5", "RK23": "dopri5", "BDF": "radau", "LSODA": "radau"}


class SuitableMethods:
    """Those that one model allows. Finding out walks its graphs, so the answers are kept."""

    def __init__(self, motion: Motion) -> None:
        self._motion = motion
        self._objections: dict[str, str | None] = {}

    def _objection_to(self, name: str) -> str | None:
        if name not in self._objections:
            reasons = (objection(self._motion) for objection in METHODS[name].objections)
            self._objections[name] = next(filter(None, reasons), None)
        return self._objections[name]

    def named(self, name: object) -> Method:
        """The method of that name, or an error that names one which suits the model."""
        if not isinstance(name, str) or name not in METHODS:
            if ours := _FOR_SCIPYS.get(str(name).upper()):
                raise ModelError(f"'{name}' is SciPy's. Did you mean '{ours}'?")
            raise unknown_name("method", name, METHODS)
        if reason := self._objection_to(name):
            choices = ("dop853",) if METHODS[name].adaptive else ("gauss4", "rk4")
            good = next(other for other in choices if not self._objection_to(other))
            raise ModelError(
                f"The method {name} cannot integrate this model: {reason}. Use {good}."
            )
        return METHODS[name]

    @cached_property
    def _for_tight_tolerances(self) -> str:
        return "taylor" if taylor.is_preferred(self._motion) else "dop853"

    def default_adaptive(self, rtol: float) -> str:
        return "dopri5" if rtol >= _LOOSE_RTOL else self._for_tight_tolerances
