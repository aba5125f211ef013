"""The pieces that a declaration is made of, beside plain SymPy."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from modelc.errors import ModelError
from modelc.mechanics.trees import as_difference, as_expression, brief, unit_advice, without_unit

t = sp.Symbol("t")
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


class Event:
    """Fires where `expr` crosses zero; a zero at the start of a run does not count.

    `direction` is -1 to fire only while it falls, +1 only while it rises. `reset` maps states to
    new values, all computed from the old state. A `terminal` event ends the run.
    """

    def __init__(
        self,
        expr: Any,
        *,
        direction: int = 0,
        reset: Mapping[Any, Any] | None = None,
        terminal: bool = False,
    ) -> None:
        if direction not in (-1, 0, 1):
            raise ModelError(f"An event's direction is -1, 0 or 1, not {brief(direction)}.")
        if not isinstance(reset, Mapping | None):
            raise ModelError("An event's reset is a mapping of state to new value.")
        if isinstance(expr, sp.Rel) and not isinstance(expr, sp.Eq):
            raise ModelError(
                f"An event takes an expression that crosses zero, not the condition {brief(expr)}. "
                f"Write {brief(expr.lhs - expr.rhs)} and give a direction."
            )
        self.expr = as_difference(expr, "An event's expression")
        if isinstance(self.expr, sp.Mod | sp.frac):
            self.expr = _crossing_at_multiples(self.expr, direction)
        self.direction = int(direction)
        self.reset = {k: as_expression(v, f"The reset of {k}") for k, v in (reset or {}).items()}
        self.terminal = bool(terminal)

    def _with_expressions(self, change: Callable[[sp.Expr], sp.Expr]) -> Event:
        reset = {key: change(value) for key, value in self.reset.items()}
        return Event(
            change(self.expr), direction=self.direction, reset=reset, terminal=self.terminal
        )

    def __repr__(self) -> str:
        return f"Event({brief(self.expr)}, direction={self.direction}, terminal={self.terminal})"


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

    `restitution` is the ratio of the gap's speed after a bounce to that before it.
    """

    def __init__(self, gap: Any, restitution: Any = 1) -> None:
        self.gap = as_expression(gap, "An impact's gap")
        self.restitution = as_expression(restitution, "An impact's restitution")

    def _with_expressions(self, change: Callable[[sp.Expr], sp.Expr]) -> Impact:
        return Impact(change(self.gap), change(self.restitution))

    def __repr__(self) -> str:
        return f"Impact({brief(self.gap)}, restitution={brief(self.restitution)})"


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

    @property
    def slopes(self) -> list[float]:
        return list(np.diff(self.ys) / np.diff(self.xs))

    def slope_at(self, x: Any) -> Any:
        return np.array([0.0, *self.slopes, 0.0])[np.searchsorted(self.xs, x, side="right")]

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
