"""Functions that a model leaves open, such as a potential V(r), and their formulas once given."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from modelc.errors import ModelError
from modelc.mechanics.arguments import as_expression, brief
from modelc.mechanics.trees import fold, leaves, postorder, rebuilt


class Head(sp.AtomicExpr):
    """The user's function, and how often it is differentiated by each argument."""

    is_commutative = True
    function: Any
    orders: tuple[int, ...]

    def __new__(cls, function: Any, orders: tuple[int, ...]) -> Head:
        head: Head = super().__new__(cls)
        head.function, head.orders = function, orders
        return head

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.function, self.orders

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.function.name, self.orders

    def _sympystr(self, _printer: Any) -> str:
        return f"{self.function.name}{self.orders}"


class Open(sp.Function):
    """Open(head, *arguments). SymPy's own form of V'(r) takes no substitution for r."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        head, *arguments = self.args
        orders = tuple(n + (i == argindex) for i, n in enumerate(head.orders, 2))
        return Open(Head(head.function, orders), *arguments)


def _call_in(expr: sp.Basic) -> AppliedUndef | None:
    """The V(r) that an expression is, or is a derivative of."""
    base = expr.expr if isinstance(expr, sp.Derivative) else expr
    return base if isinstance(base, AppliedUndef) else None


def calls(exprs: Sequence[sp.Basic]) -> list[AppliedUndef]:
    """Each use of an undefined function, functions of time included."""
    return list(dict.fromkeys(filter(None, map(_call_in, postorder(exprs)))))


def with_calls_replaced(
    exprs: Sequence[sp.Basic], new: Mapping[Any, Callable[..., sp.Expr]]
) -> list[sp.Basic]:
    """`new` makes what stands for a call of each function, from its arguments."""

    def rule(expr: sp.Basic, results: list[tuple[sp.Basic, bool]]) -> tuple[sp.Basic, bool]:
        args, is_changed = [arg for arg, _ in results], any(changed for _, changed in results)
        call = _call_in(expr)
        if call is not None and call.func in new:
            if call is expr:
                return new[call.func](*(args or call.args)), True
            # A derivative may be by an argument that is no symbol, as in V'(U(x)).
            if all(call.args.count(x) == 1 for x in expr.variables):
                slots = [sp.Dummy() for _ in call.args]
                slope = new[call.func](*slots).diff(
                    *(slots[call.args.index(x)] for x in expr.variables)
                )
                inner = with_calls_replaced(call.args, new)
                return slope.subs(list(zip(slots, inner, strict=True))), True
        whole = rebuilt(expr, args)
        is_pending = is_changed and isinstance(whole, sp.Derivative | sp.Subs)
        return whole.doit(deep=isinstance(whole, sp.Subs)) if is_pending else whole, is_changed

    return [expr for expr, _ in fold(exprs, rule)]


def left_open(function: Any) -> Callable[..., sp.Expr]:
    return lambda *args: Open(Head(function, (0,) * len(args)), *args)


def in_sympys_form(exprs: Sequence[sp.Basic]) -> list[sp.Basic]:
    """Each `Open` as the user's function or its `Derivative`, which `subs` and `doit` work on."""

    def rule(expr: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
        if isinstance(expr, sp.Eq):
            return sp.Eq(*args, evaluate=False)
        if not isinstance(expr, Open):
            return rebuilt(expr, args)
        head, *arguments = args
        slots = [sp.Dummy("xi") for _ in arguments]
        by = [slot for slot, n in zip(slots, head.orders, strict=True) for _ in range(n)]
        value = head.function(*slots)
        value = value.diff(*by) if by else value
        return value.subs(list(zip(slots, arguments, strict=True)))

    return fold(exprs, rule)


def as_formula(given: Any, call: AppliedUndef) -> sp.Lambda:
    """What `functions` gives for a call's function, in a form that can be pickled."""
    slots = [sp.Dummy() for _ in call.args]
    try:
        value = given(*slots)
    except (TypeError, AttributeError) as error:
        raise ModelError(
            f"functions[{call.name!r}] must take the arguments of {brief(call)} and return a SymPy "
            f"expression, as lambda r: -k / r does. Calling it gave: {error}."
        ) from error
    return sp.Lambda(tuple(slots), as_expression(value, f"What functions[{call.name!r}] returns"))


def named_formula(key: Any, value: Any) -> tuple[str, Any]:
    """An item of `functions`: {V: lambda r: -k/r}, or {V(r): -k/r}."""
    name = key if isinstance(key, str) else getattr(key, "name", None)
    if not isinstance(name, str):
        raise ModelError(f"{brief(key)} in functions is not a function. Use V or its name.")
    if isinstance(value, sp.Lambda) or (callable(value) and not isinstance(value, sp.Expr)):
        return name, value
    if isinstance(key, AppliedUndef) and list(key.args) == leaves(key.args):
        slots = {arg: sp.Dummy() for arg in key.args}
        formula = as_expression(value, f"functions[{name!r}]").xreplace(slots)
        return name, sp.Lambda(tuple(slots.values()), formula)
    raise ModelError(
        f"functions[{name!r}] is {brief(value)}, which does not say what its arguments are. Give "
        "a function of them, as in lambda r: -k / r."
    )
