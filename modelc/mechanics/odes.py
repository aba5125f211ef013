"""Read differential equations as people write them: find the unknowns, and put them in order."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sympy as sp

from modelc.errors import ModelError, listing
from modelc.mechanics.arguments import as_difference, as_expression, as_list, brief
from modelc.mechanics.options import Options
from modelc.mechanics.systems import (
    Equations,
    Particles,
    System,
    Unknowns,
    name_of,
    split_derivative,
    unknowns_of,
)
from modelc.mechanics.trees import fold, is_function_of_time, leaves, rebuilt, replace_leaves

Orders = dict[sp.Expr, int]  # the highest derivative of each unknown


def _rows(given: Any) -> list[Any]:
    """One scalar equation each."""
    if isinstance(given, Mapping):
        pairs = [
            (left, as_expression(right, f"The value of {left}")) for left, right in given.items()
        ]
        return [
            sp.Eq(as_expression(a, "A key of the equations"), b, evaluate=False) for a, b in pairs
        ]
    if isinstance(given, sp.Eq) and any(side.is_Matrix for side in given.args):
        left, right = (
            as_list(sp.Matrix(s) if s.is_Matrix else s) for s in (x.doit() for x in given.args)
        )
        if len(left) != len(right):
            raise ModelError(
                f"An equation has {len(left)} entries on its left and {len(right)} on its right. "
                "Make both sides matrices of one shape."
            )
        pairs = list(zip(left, right, strict=True))
        return [sp.Eq(left, right, evaluate=False) for left, right in pairs]
    items = as_list(sp.Matrix(given) if isinstance(given, sp.MatrixExpr) else given)
    if len(items) > 1 and all(isinstance(item, Mapping) for item in items):
        raise ModelError(f"These are {len(items)} solutions of the equations. Choose one of them.")
    is_single = len(items) == 1 and items[0] is given
    return items if is_single else [row for item in items for row in _rows(item)]


def _product_rule(expr: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
    """The order of an equation shows only once each derivative of a whole expression is taken."""
    whole = rebuilt(expr, args)
    return whole.doit(deep=False) if args and isinstance(whole, sp.Derivative) else whole


def _orders(residuals: Sequence[sp.Expr], known: Collection[str]) -> Orders:
    orders: Orders = {}
    for base, order in map(split_derivative, filter(is_function_of_time, leaves(residuals))):
        if name_of(base) not in known:
            orders[base] = max(order, orders.get(base, 0))
    return orders


def _held(expr: sp.Expr) -> set[tuple[sp.Basic, int]]:
    return {split_derivative(leaf) for leaf in leaves([expr])}


def _eliminate(residuals: dict[int, sp.Expr], algebraic: list[sp.Expr]) -> dict[sp.Expr, sp.Expr]:
    """Solve for each undifferentiated unknown, and take its equation out of `residuals`."""
    values: dict[sp.Expr, sp.Expr] = {}
    while left := [x for x in algebraic if x not in values]:
        slopes = {(i, x): residual.diff(x) for i, residual in residuals.items() for x in left}
        linear = [key for key, slope in slopes.items() if slope != 0 and not slope.has(key[1])]
        if not linear:
            raise ModelError(
                f"No equation can be solved for {left[0]}, which is never differentiated. Write "
                f"one as Eq({left[0]}, ...), or list it in inputs."
            )
        # Best is an equation without derivatives, and then a coefficient that cannot vanish.
        i, x = min(
            linear,
            key=lambda k: (residuals[k[0]].has(sp.Derivative), len(_orders([slopes[k]], ()))),
        )
        value = -replace_leaves([residuals.pop(i)], {x: sp.S.Zero})[0] / slopes[i, x]
        for exprs in (residuals, values):
            exprs.update(
                zip(list(exprs), replace_leaves(list(exprs.values()), {x: value}), strict=True)
            )
        values[x] = value
    return values


def _in_given_order(coordinates: Any, orders: Orders, algebraic: Collection[str]) -> list[sp.Expr]:
    by_name = {name_of(x): x for x in orders}
    names = [name for name in map(name_of, as_list(coordinates)) if name not in algebraic]
    if sorted(names) != sorted(by_name):
        raise ModelError(
            f"coordinates lists {listing(names)}, but the equations differentiate "
            f"{listing(by_name)}. List each of those once."
        )
    return [by_name[name] for name in names]


def _refuse_constraints(residuals: Mapping[int, sp.Expr], orders: Orders) -> None:
    for i, residual in residuals.items():
        if _held(residual).isdisjoint(orders.items()):
            raise ModelError(
                f"Equation {i + 1}, {brief(residual)} = 0, ties the states together and gives no "
                "highest derivative. Use it to eliminate one of them, or give it as one of the "
                "constraints of mc.newton or mc.lagrangian."
            )


def ode(
    equations: Any, coordinates: Any, known: Collection[str]
) -> tuple[Equations, dict[sp.Expr, sp.Expr]]:
    """The system, and the value of each unknown that is never differentiated."""
    given = _rows(equations)
    written = [as_difference(eq, f"Equation {i + 1}") for i, eq in enumerate(given)]
    residuals = dict(enumerate(fold(written, _product_rule)))
    found = _orders(list(residuals.values()), known)
    orders = {x: order for x, order in found.items() if order}
    values = {}
    if len(residuals) > len(orders) > 0:
        if len(residuals) <= len(found):
            if len(residuals) < len(found):
                raise ModelError(
                    f"There are {len(residuals)} equations for the {len(found)} functions "
                    f"{listing(found)}. List those that are not unknowns in inputs."
                )
            values = _eliminate(residuals, [x for x in found if x not in orders])
        _refuse_constraints(residuals, orders)
    if len(orders) != len(residuals) or not orders:
        raise ModelError(
            f"There are {len(residuals)} equations for {len(orders)} differentiated unknowns "
            f"({listing(orders)}). Give one differential equation for each unknown, and list "
            "other functions of time in inputs."
        )
    is_open = coordinates is None
    order = sorted(orders, key=name_of)
    order = order if is_open else _in_given_order(coordinates, orders, list(map(name_of, values)))
    owned: dict[sp.Expr, sp.Expr] = {}
    is_guessed = False
    for i, residual in residuals.items():
        free = [x for x in order if x not in owned]
        sides = [given[i].lhs, residual] if isinstance(given[i], sp.Eq) else [residual]
        choices = ([x for x in free if (x, orders[x]) in held] for held in map(_held, sides))
        candidates = next(filter(None, choices), free)
        owned[candidates[0]] = residual
        is_guessed |= is_open and len(candidates) > 1
    objects = list(owned) if is_open else order
    unknowns = unknowns_of(objects, [orders[x] for x in objects])
    return Equations(unknowns, [owned[x] for x in objects], order_is_guessed=is_guessed), values


def with_extra_states(system: System, options: Options) -> Unknowns:
    """The unknowns of a system, and after them those of the option `odes`."""
    unknowns = system.unknowns
    if not options.odes:
        return unknowns
    if isinstance(system, Particles):
        raise ModelError("mc.particles takes no odes. Declare the bodies with mc.newton.")
    for name in options.odes:
        if name in (*unknowns.states, *(v.name for v in unknowns.velocities.values())):
            raise ModelError(
                f"'{name}' in odes is a state already, whose rate the equations give. Take it out "
                "of odes, or out of the coordinates."
            )
    bases = (split_derivative(leaf)[0] for leaf in leaves(system.expressions + options.expressions))
    used = {base.name: base for base in bases}
    is_plain = unknowns.objects[0].is_Symbol

    def made(name: str) -> sp.Expr:
        return sp.Symbol(name) if is_plain else sp.Function(name)(unknowns.time)

    return unknowns.extended([used[name] if name in used else made(name) for name in options.odes])
