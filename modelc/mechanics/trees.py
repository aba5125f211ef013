"""Walks over SymPy expressions that respect sharing and never recurse.

SymPy's own walks visit a shared subtree once per path to it, which is exponential for
nested rotations.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import eq, is_
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from modelc import limits
from modelc.errors import ModelError


@contextmanager
def refusing_too_deep() -> Iterator[None]:
    """Around work that has to go through SymPy's own walks. It serves as a decorator too."""
    try:
        yield
    except RecursionError:
        raise ModelError(
            "An expression is nested too deeply for SymPy to work on. Running and exporting a "
            "model do not need that; for anything else, write the expression with fewer levels."
        ) from None


def is_function_of_time(expr: sp.Basic) -> bool:
    """Whether it is x(t) or one of its derivatives."""
    base = expr.expr if isinstance(expr, sp.Derivative) else expr
    return isinstance(base, AppliedUndef) and len(base.args) == 1 and base.args[0].is_Symbol


def is_symbol(expr: object) -> bool:
    """An element k[0] of an IndexedBase counts as one."""
    return isinstance(expr, sp.Symbol | sp.Indexed)


def is_leaf(expr: sp.Basic) -> bool:
    return is_symbol(expr) or is_function_of_time(expr)


def operands(expr: sp.Basic) -> tuple[sp.Basic, ...]:
    return () if is_leaf(expr) else tuple(expr.args)


def _identity(expr: sp.Basic) -> Hashable:
    """A product goes by its factors: SymPy copies one that holds a number into each longer sum."""
    return tuple(map(id, expr.args)) if expr.is_Mul else id(expr)


def _distinct(roots: Iterable[sp.Basic]) -> tuple[list[sp.Basic], dict[int, int]]:
    """The postorder, and by the id of each object under the roots, its place in that."""
    order: list[sp.Basic] = []
    places: dict[int, int] = {}
    originals: dict[Hashable, int] = {}
    # The path to the present object, with the operands that are left at each level.
    path: list[sp.Basic] = []
    pending = [iter(roots := list(roots))]
    while True:
        for expr in pending[-1]:
            if id(expr) not in places:
                if (key := _identity(expr)) not in originals:
                    path.append(expr)
                    pending.append(iter(operands(expr)))
                    break
                places[id(expr)] = originals[key]
        else:
            if not path:
                return order, places
            places[id(path[-1])] = originals[_identity(path[-1])] = len(order)
            order.append(path.pop())
            pending.pop()
        if len(order) > limits.EXPRESSION_NODES:
            raise ModelError(
                f"The expressions have more than {limits.EXPRESSION_NODES:,} distinct parts. "
                "Leave them unexpanded, and build repeated parts once."
            )


def postorder(roots: Iterable[sp.Basic]) -> list[sp.Basic]:
    """Each distinct object under `roots` once, operands first."""
    return _distinct(roots)[0]


def fold(roots: Sequence[sp.Basic], rule: Callable[[sp.Basic, list[Any]], Any]) -> list[Any]:
    """`rule(expr, results for its operands)`, from the leaves up."""
    (order, places), results = _distinct(roots), list[Any]()
    for expr in order:
        results.append(rule(expr, [results[places[id(arg)]] for arg in operands(expr)]))
    return [results[places[id(root)]] for root in roots]


def rebuilt(expr: sp.Basic, args: Sequence[sp.Basic]) -> sp.Basic:
    old = operands(expr)
    unchanged = all(map(is_, args, old)) or all(map(eq, map(_identity, args), map(_identity, old)))
    return expr if unchanged else expr.func(*args)


def replace_leaves(roots: Sequence[sp.Basic], new: dict[sp.Basic, sp.Basic]) -> list[sp.Basic]:
    return fold(roots, lambda expr, args: rebuilt(expr, args) if args else new.get(expr, expr))


def leaves(roots: Iterable[sp.Basic]) -> list[sp.Basic]:
    """The symbols and functions of time, in the order met."""
    return list(dict.fromkeys(filter(is_leaf, postorder(roots))))


def printed_size(roots: Sequence[sp.Basic]) -> float:
    """How many parts the expressions have when written out; infinite if too deep to print."""
    results = fold(
        roots,
        lambda _, args: (1 + sum(a[0] for a in args), 1 + max((a[1] for a in args), default=0)),
    )
    too_deep = any(depth > limits.DISPLAY_DEPTH for _, depth in results)
    return float("inf") if too_deep else float(sum(size for size, _ in results))
