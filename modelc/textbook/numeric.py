"""`sympy.lambdify`, made safe: floats keep every digit, and users' names never reach the code."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from sympy.printing.str import StrPrinter

from modelc.mechanics.elements import Lookup, Table
from modelc.mechanics.trees import fold

_SAME_NAME = "sin cos tan sinh cosh tanh exp log sqrt floor sign"
_INVERSES = "sin cos tan tan2 sinh cosh tanh"
_NUMPY: dict[str, Any] = {
    **{name: getattr(np, name) for name in _SAME_NAME.split()},
    **{f"a{name}": getattr(np, f"arc{name}") for name in _INVERSES.split()},
    "sec": lambda x: 1 / np.cos(x),
    "csc": lambda x: 1 / np.sin(x),
    "cot": lambda x: 1 / np.tan(x),
    "sech": lambda x: 1 / np.cosh(x),
    "csch": lambda x: 1 / np.sinh(x),
    "coth": lambda x: 1 / np.tanh(x),
    "asec": lambda x: np.arccos(1 / x),
    "acsc": lambda x: np.arcsin(1 / x),
    "acot": lambda x: np.arctan(1 / (x + 0.0)),
    "asech": lambda x: np.arccosh(1 / x),
    "acsch": lambda x: np.arcsinh(1 / x),
    "acoth": lambda x: np.arctanh(1 / x),
    "sinc": lambda x: np.sinc(x / np.pi),
    "erf": np.vectorize(math.erf, otypes=[float]),
    "erfc": np.vectorize(math.erfc, otypes=[float]),
    "Abs": np.abs,
    "ceiling": np.ceil,
    "frac": lambda x: np.mod(x, 1),
    "Mod": np.mod,
    "Heaviside": lambda x, at_zero=0.5: np.heaviside(x, at_zero),
    "Max": lambda *args: reduce(np.maximum, args),
    "Min": lambda *args: reduce(np.minimum, args),
    "Piecewise": lambda *pieces: reduce(
        lambda rest, p: np.where(p[1], p[0], rest), pieces[::-1], np.array(np.nan)
    ),
    "ITE": np.where,
    "Eq": np.equal,
    "Ne": np.not_equal,
    "re": np.real,
    "im": np.imag,
    "conjugate": np.real,
    "Lookup": lambda x, table: np.interp(x, table.xs, table.ys),
    "LookupSlope": lambda x, table: table.slope_at(x),
    "inf": math.inf,
    "nan": math.nan,
}


class _Printer(StrPrinter):
    def _print(self, expr: Any, **options: Any) -> str:
        if isinstance(expr, sp.Expr) and (expr.is_Number or expr.is_NumberSymbol):
            return repr(float(expr))
        return str(super()._print(expr, **options))


def numeric_function(
    inputs: Sequence[sp.Expr], exprs: Sequence[sp.Expr]
) -> Callable[..., list[Any]]:
    """A function of NumPy arrays, which computes each distinct subexpression once."""
    names = {leaf: sp.Symbol(f"x{i}") for i, leaf in enumerate(inputs)}
    steps: dict[sp.Basic, sp.Symbol] = {}
    namespace = dict(_NUMPY)

    def rule(expr: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
        if isinstance(expr, Table):
            namespace[name := f"table{len(namespace)}"] = expr
            return sp.Symbol(name)
        if not args:
            return names.get(expr, expr)
        if isinstance(expr, sp.UnevaluatedExpr):
            return args[0]
        shallow = (sp.Function(type(expr).__name__) if isinstance(expr, Lookup) else expr.func)(
            *args
        )
        if not isinstance(shallow, sp.Expr) or shallow.is_Atom:
            return shallow
        if shallow not in steps:
            steps[shallow] = sp.Symbol(f"s{len(steps)}")
        return steps[shallow]

    results = fold(exprs, rule)
    shared = [(symbol, expr) for expr, symbol in steps.items()]
    function: Callable[..., list[Any]] = sp.lambdify(
        list(names.values()),
        results,
        [namespace],
        _Printer(),
        use_imps=False,
        cse=lambda e: (shared, e),
        docstring_limit=0,
    )
    return function
