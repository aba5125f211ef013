"""Read what users pass as expressions, lists and mappings, and quote it in messages."""

from __future__ import annotations

import numbers
from collections.abc import ItemsView
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from modelc.errors import ModelError
from modelc.mechanics.trees import fold, is_function_of_time, is_symbol, printed_size, rebuilt


def brief(value: object) -> str:
    """A value as a message shows it, cut short."""
    if isinstance(value, sp.Basic) and printed_size([value]) > 60:
        return f"{type(value).__name__}(...)"
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def _evaluated(expr: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
    """Carry out what waits for `doit`, such as a Sum. Derivatives have rules of their own."""
    whole = rebuilt(expr, args)
    # SymPy's arithmetic asks this of every operand, recursively unless the answers are kept.
    _ = whole.is_commutative
    is_elementary = str(type(whole).__module__).startswith(
        ("sympy.core", "sympy.functions.elementary")
    )
    waits = isinstance(whole, sp.Subs) or (
        type(whole).doit is not sp.Basic.doit and not is_elementary
    )
    if args and waits and isinstance(whole, sp.Expr) and not whole.is_Matrix:
        return _over_a_symbol(whole).doit()
    return whole


def _over_a_symbol(expr: sp.Expr) -> sp.Expr:
    """SymPy takes a coordinate x(t) as the variable of an integral, but then gets it wrong."""
    if not isinstance(expr, sp.Integral):
        return expr
    result = expr.function
    for x, *ends in expr.limits:
        u = sp.Dummy(real=True) if is_function_of_time(x) else x
        result = sp.Integral(result.xreplace({x: u}), (u, *(ends or [x] * (u is not x))))
    return result


def as_expression(value: object, what: str) -> sp.Expr:
    """A scalar SymPy expression. Text is never parsed."""
    if isinstance(value, sp.MatrixExpr) and value.shape == (1, 1):
        value = value.as_explicit()
    if isinstance(value, np.ndarray | sp.MatrixBase | sp.NDimArray) and len(as_list(value)) == 1:
        (value,) = as_list(value)
    if isinstance(value, sp.Expr) and not value.is_Matrix:
        return fold([value], _evaluated)[0]
    if isinstance(value, numbers.Rational):
        return sp.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real):
        return sp.Float(float(value))
    if isinstance(value, str):
        raise ModelError(
            f"{what} is the string {brief(value)}, where a SymPy expression belongs. "
            "Build it from symbols, as in k * x**2 / 2."
        )
    raise ModelError(
        f"{what} must be one real number or SymPy expression, not {brief(value)}."
        + unit_advice(value)
    )


def as_list(value: Any) -> list[Any]:
    """The items of a list, array or Matrix; anything else is one item."""
    if isinstance(value, np.ndarray):
        return list(np.asarray(value).ravel())
    if isinstance(value, sp.NDimArray):
        return list(sp.flatten(value))
    several = isinstance(value, list | tuple | sp.MatrixBase | sp.Tuple)
    return list(value) if several else [value]


def as_mapping(value: Any) -> Any:
    """A list of (name, value) pairs, as `subs` takes, as a dict. Anything else stays."""
    pairs = list(value) if isinstance(value, zip | ItemsView) else value
    if isinstance(pairs, list | tuple) and all(map(_is_named_value, pairs)):
        if len(dict(pairs)) < len(pairs):
            raise ModelError(f"A name is given twice in {brief(pairs)}. Keep one.")
        return dict(pairs)
    return pairs


def _is_named_value(item: object) -> bool:
    if not (isinstance(item, tuple | list) and len(item) == 2):
        return False
    return isinstance(item[0], str | AppliedUndef | sp.Derivative | sp.Subs) or is_symbol(item[0])


def without_unit(value: Any) -> Any:
    """A Pint quantity as `float` takes it: 30° is 0.52, and a length is a TypeError."""
    if isinstance(value, list | tuple) and not set(map(type, value)) <= {float, int}:
        return [without_unit(item) for item in value]
    return value.m_as("dimensionless") if hasattr(value, "m_as") else value


def unit_advice(value: Any) -> str:
    items = value if isinstance(value, list | tuple) else [value]
    advice = " modelc has no units: give the magnitude in the model's own, as q.m_as('m') does."
    return advice * any(hasattr(item, "m_as") for item in items)


def as_difference(value: object, what: str) -> sp.Expr:
    """An expression that is zero where an `Eq` holds; other expressions stay as they are."""
    if isinstance(value, bool):
        raise ModelError(f"{what} is {value}, since == compares at once. Write sympy.Eq(a, b).")
    if value is sp.true or value is sp.false:
        raise ModelError(
            f"{what} is {value}: SymPy has already decided it. Check that its sides have one shape "
            "and hold an unknown, or write Eq(a, b, evaluate=False)."
        )
    return as_expression(value.lhs - value.rhs if isinstance(value, sp.Eq) else value, what)
