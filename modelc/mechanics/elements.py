"""The pieces that a declaration is made of, beside plain SymPy."""

from __future__ import annotations

import copy
import numbers
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from modelc.errors import ModelError
from modelc.mechanics.arguments import (
    as_difference,
    as_expression,
    as_list,
    brief,
    unit_advice,
    without_unit,
)

A = TypeVar("A", bound="Action")

t = sp.Symbol("t")
ONE_TANGENT = (
    "Friction acts along one tangent only, and not in a tangent plane. For that, write a smooth "
    "force such as -mu*N*v/sqrt(|v|² + ε²)."
)
NO_CURVATURE = (
    "A table of time is straight between its points, so it has no second derivative. Tabulate the "
    "acceleration itself, or put the table's velocity in a Lagrangian."
)


def coordinates(names: str, **assumptions: bool) -> Any:
    """Functions of `mc.t`, named as in `sympy.symbols`: one for one name, else a list."""
    try:
        made = sp.symbols(names, cls=sp.Function, **assumptions)
    except (TypeError, ValueError) as error:
        raise ModelError(f'Name coordinates in a string such as "x y", not {names!r}.') from error
    return [f(t) for f in made] if isinstance(made, tuple | list) else made(t)


Change = Callable[[sp.Expr], sp.Expr]


class Action:
    """What an event does when it fires, and the condition for that."""

    # Also for an event that was pickled without them.
    terminal: int = False
    _gate: sp.Expr = sp.S.One  # 1 where the condition holds, so that it is an expression too

    def __init__(self, reset: Mapping[Any, Any] | None, when: Any) -> None:
        if not isinstance(reset, Mapping | None):
            raise ModelError("An event's reset is a mapping of state to new value.")
        self.reset = {k: as_expression(v, f"The reset of {k}") for k, v in (reset or {}).items()}
        if when is not None:
            if not isinstance(when, Boolean) or when.is_Symbol:
                raise ModelError(
                    f"An event's `when` is a SymPy condition such as x > 0 or Eq(n, 1), not "
                    f"{brief(when)}. Join conditions with & and |."
                )
            self._gate = sp.Piecewise((1, when), (0, True))

    @property
    def when(self) -> Any:
        """The condition, or None."""
        gate = self._gate
        return None if gate == 1 else gate.args[0].cond if gate.args else sp.false

    @property
    def _expressions(self) -> list[sp.Expr]:
        return [*self.reset.values(), self._gate]

    def _with_expressions(self: A, change: Change) -> A:
        made = copy.copy(self)
        vars(made).update({k: change(v) for k, v in vars(self).items() if isinstance(v, sp.Expr)})
        made.reset = {key: change(value) for key, value in self.reset.items()}
        return made


class Event(Action):
    """Fires where `expr` crosses zero; a zero at the start of a run does not count.

    `direction` is -1 to fire only while it falls, +1 only while it rises, and `when` is a further
    condition. `reset` maps states to new values, all computed from the old state. A `terminal`
    event ends the run; `terminal=n` does so at its nth occurrence.
    """

    def __init__(
        self,
        expr: Any,
        *,
        direction: int = 0,
        reset: Mapping[Any, Any] | None = None,
        terminal: int = False,
        when: Any = None,
    ) -> None:
        if direction not in (-1, 0, 1):
            raise ModelError(f"An event's direction is -1, 0 or 1, not {brief(direction)}.")
        super().__init__(reset, when)
        if isinstance(expr, sp.Rel) and not isinstance(expr, sp.Eq):
            raise ModelError(
                f"An event takes an expression that crosses zero, not the condition {brief(expr)}. "
                f"Write {brief(expr.lhs - expr.rhs)} and give a direction."
            )
        self.expr = as_difference(expr, "An event's expression")
        if isinstance(self.expr, sp.Mod | sp.frac):
            self.expr = _crossing_at_multiples(self.expr, direction)
        self.direction = int(direction)
        self.terminal = _occurrence(terminal)

    @property
    def _expressions(self) -> list[sp.Expr]:
        return [self.expr, *super()._expressions]

    def __repr__(self) -> str:
        return f"Event({brief(self.expr)}, direction={self.direction}, terminal={self.terminal})"


def _occurrence(terminal: Any) -> int:
    """The occurrence that ends the run. Anything but a count is read as true or false."""
    if isinstance(terminal, numbers.Real) and terminal not in (0, 1):
        if float(terminal) > 1 and float(terminal) % 1 == 0:
            return int(float(terminal))
        warnings.warn(
            f"terminal={terminal} is no count, so the event stops the run at its first occurrence. "
            "Give True, or a whole number.",
            stacklevel=3,
        )
    return bool(terminal)


class Every(Action):
    """Fires at `start + k*period`, for k = 0, 1, ..., as a sampled controller does.

    A run from t0 to t1 fires those in [t0, t1), so that consecutive runs fire each once. `reset`
    and `when` are as for an `Event`.
    """

    def __init__(
        self,
        period: Any,
        *,
        start: Any = 0,
        reset: Mapping[Any, Any] | None = None,
        when: Any = None,
    ) -> None:
        super().__init__(reset, when)
        self.period = as_expression(period, "The period of Every")
        self.start = as_expression(start, "The start of Every")
        if self.period.is_number and not self.period.is_positive:
            raise ModelError(f"The period of Every must be positive and finite, not {self.period}.")
        if self.start.is_number and not self.start.is_real:
            raise ModelError(f"The start of Every must be a finite time, not {self.start}.")

    @property
    def _expressions(self) -> list[sp.Expr]:
        return [self.period, self.start, *super()._expressions]

    def __repr__(self) -> str:
        return f"Every({brief(self.period)}, start={brief(self.start)})"


def _crossing_at_multiples(remainder: sp.Expr, direction: int) -> sp.Expr:
    """A remainder only touches zero. This has the same zeros, and crosses them."""
    value, period = (*remainder.args, sp.S.One)[:2]
    if direction:
        raise ModelError(
            f"The event {brief(remainder)} never changes sign, so it has no direction. Leave that "
            "out, or centre the remainder on zero, as in Mod(x + T/2, T) - T/2."
        )
    return sp.sin(sp.pi * value / period)


class Impact:
    """A contact that keeps `gap >= 0`: the body bounces, comes to rest, and lifts off again.

    `restitution` is the ratio of the gap's speed after a bounce to that before it. `friction` is
    Coulomb's coefficient along `slip`, the contact point's tangential velocity, and
    `static_friction` that while it sticks.
    """

    def __init__(
        self,
        gap: Any,
        restitution: Any = 1,
        *,
        friction: Any = 0,
        static_friction: Any = None,
        slip: Any = None,
    ) -> None:
        self.gap = as_expression(gap, "An impact's gap")
        self.restitution = _coefficient(restitution, "restitution")
        self.friction = _coefficient(friction, "friction")
        self.static_friction = self.slip = None
        if static_friction is not None:
            self.static_friction = _coefficient(static_friction, "static_friction")
            if (self.static_friction - self.friction).is_negative:
                raise ModelError(
                    f"An impact's static_friction, {brief(static_friction)}, is less than its "
                    f"friction, {brief(friction)}. Make it at least as large, or leave it out."
                )
        if slip is not None:
            if len(parts := as_list(slip)) != 1 or hasattr(slip, "magnitude"):
                raise ModelError(f"An impact's slip is one expression. {ONE_TANGENT}")
            self.slip = as_expression(parts[0], "An impact's slip")
        elif not (self.friction.is_zero and (self.static_friction or sp.S.Zero).is_zero):
            raise ModelError(
                "An impact with friction needs slip, the tangential velocity of the contact point, "
                "such as slip=x.diff() + R * theta.diff() for a wheel."
            )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An older pickle has no friction."""
        vars(self).update(vars(Impact(0)) | state)

    @property
    def _expressions(self) -> list[sp.Expr]:
        return [value for value in vars(self).values() if value is not None]

    def _with_expressions(self, change: Change) -> Impact:
        return Impact(**{k: change(v) for k, v in vars(self).items() if v is not None})

    def __repr__(self) -> str:
        more = [f", {k}={brief(v)}" for k, v in list(vars(self).items())[1:] if v is not None]
        return f"Impact({brief(self.gap)}{''.join(more[: 1 if self.slip is None else None])})"


def _coefficient(value: Any, name: str) -> sp.Expr:
    expr = as_expression(value, f"An impact's {name}")
    if expr.is_number and not expr.is_nonnegative:
        raise ModelError(f"An impact's {name} must be finite and not negative, but it is {value}.")
    return expr


def segments(xs: Sequence[float], ys: Sequence[float]) -> tuple[list[float], ...]:
    """A table's pieces: each one's start, value there and slope, with a flat one at either end."""
    return [xs[0], *xs], [ys[0], *ys], [0.0, *np.diff(ys) / np.diff(xs), 0.0]


class Table(sp.AtomicExpr):
    """Measured points, as one atom, so that SymPy does not walk through them."""

    is_commutative = True
    xs: tuple[float, ...]
    ys: tuple[float, ...]

    def __new__(cls, xs: tuple[float, ...], ys: tuple[float, ...]) -> Table:
        table: Table = super().__new__(cls)
        table.xs, table.ys = xs, ys
        return table

    def __getnewargs__(self) -> tuple[tuple[float, ...], ...]:
        return self.xs, self.ys

    _hashable_content = __getnewargs__

    def slope_at(self, x: Any) -> Any:
        return np.array(segments(self.xs, self.ys)[2])[np.searchsorted(self.xs, x, side="right")]

    def _sympystr(self, _printer: Any) -> str:
        return f"<{len(self.xs)} points>"

    def _latex(self, _printer: Any) -> str:
        return rf"\text{{{len(self.xs)} points}}"


class Lookup(sp.Function):
    """Linear interpolation in a table."""

    @classmethod
    def eval(cls, x: sp.Expr, table: Table) -> sp.Expr | None:
        return sp.Float(np.interp(float(x), table.xs, table.ys)) if x.is_Number else None

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        return self.fdiff() * self.args[0].diff(symbol)

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return LookupSlope(*self.args)


class LookupSlope(Lookup):
    @classmethod
    def eval(cls, x: sp.Expr, table: Table) -> sp.Expr | None:
        return sp.Float(table.slope_at(float(x))) if x.is_Number else None

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        if not self.args[0].atoms(AppliedUndef):
            raise ModelError(NO_CURVATURE)
        return sp.S.Zero

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.S.Zero


def interpolate(x: Any, xs: Any, ys: Any) -> sp.Expr:
    """A table look-up for use in any expression: linear between the points, constant outside."""
    try:
        xs, ys = without_unit(xs), without_unit(ys)
        if np.iscomplexobj(xs) or np.iscomplexobj(ys):
            raise TypeError("they are complex")
        knots, values = np.asarray(xs, dtype=float), np.asarray(ys, dtype=float)
    except (TypeError, ValueError) as error:
        raise ModelError(
            f"interpolate needs real numbers for xs and ys: {error}.{unit_advice([xs, ys])}"
        ) from error
    if knots.ndim != 1 or knots.shape != values.shape or len(knots) < 2:
        raise ModelError(
            "interpolate needs xs and ys of one length, at least 2; "
            f"their shapes are {knots.shape} and {values.shape}."
        )
    if not (np.isfinite(knots).all() and np.isfinite(values).all()):
        raise ModelError("interpolate's xs or ys hold a NaN or an infinity. Drop those points.")
    if (np.diff(knots) <= 0).any():
        at = int(np.argmax(np.diff(knots) <= 0)) + 1
        raise ModelError(
            f"interpolate's xs must increase, but xs[{at}] = {knots[at]:g} follows "
            f"{knots[at - 1]:g}. Sort the points and drop repeats."
        )
    table = Table(tuple(knots.tolist()), tuple(values.tolist()))
    return Lookup(as_expression(x, "interpolate's x"), table)
