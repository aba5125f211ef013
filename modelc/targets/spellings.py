"""How each language and array library writes the ops of a straight-line formula."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from modelc.ir.ops import OPS


@dataclass(frozen=True)
class Spelling:
    """A function of the C library is `prefix` and its name there, unless `functions` has it.

    Any other op that `functions` lacks is an operator, or is written out by its definition.
    """

    prefix: str
    functions: Mapping[str, str]
    logic: Mapping[str, str] | None = None  # as operators, where they act on single values
    suffix: str = ""  # of functions and numbers, in single precision
    nan: str = "nan"
    infinity: str = "inf"
    table: str = "{0}[0], {0}[1]"  # the arguments for a table, from its name and its length
    has_power: bool = True  # x**2
    whole_numbers: bool = True  # 2 may stand for 2.0
    wraps_numbers: bool = False  # its functions take only its own type, so number(x) makes one

    def function(self, op: str) -> str | None:
        if op in self.functions:
            return self.functions[op].replace("@", self.prefix)
        return f"{self.prefix}{op}{self.suffix}" if op in OPS and OPS[op].libm else None


def _same(*ops: str) -> dict[str, str]:
    return {op: f"@{op}" for op in ops}


_OWN = {"solve": "solve", "lookup": "lookup", "lookup_slope": "lookup_slope"}  # helpers of ours
_ARRAYS = {
    **_OWN,
    **_same("sign", "abs"),
    **{op: f"@logical_{op}" for op in ("and", "or", "not")},
    "select": "@where",
    "mod": "@remainder",
}
_ARCS = {f"a{f}": f"@arc{f}" for f in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")}
_LIKE_NUMPY = {**_ARRAYS, **_ARCS, "pow": "@power", "erf": "erf", "erfc": "erfc"}
_IN_PYTHON = {
    "and": "{} and {}",
    "or": "{} or {}",
    "not": "not {}",
    "select": "{1} if {0} else {2}",
}
_IN_C = {"and": "{} && {}", "or": "{} || {}", "not": "!{}", "select": "{} ? {} : {}"}

SPELLINGS = {
    "numpy": Spelling(
        "np.",
        {**_LIKE_NUMPY, "max": "@maximum", "min": "@minimum", "lookup": "@interp"},
        nan="np.nan",
        infinity="np.inf",
    ),
    "math": Spelling("", {**_OWN, "abs": "abs"}, _IN_PYTHON, whole_numbers=False),
    "jax": Spelling("jnp.", _LIKE_NUMPY, whole_numbers=False),
    "torch": Spelling("torch.", _ARRAYS, whole_numbers=False, wraps_numbers=True),
    "casadi": Spelling(
        "ca.",
        {
            **_OWN,
            **{op: f"@logic_{op}" for op in ("and", "or", "not")},
            "select": "@if_else",
            "sign": "@sign",
            "abs": "@fabs",
            "pow": "@power",
            "erfc": "erfc",
        },
        whole_numbers=False,
    ),
    "javascript": Spelling(
        "Math.",
        {**_OWN, **_same("abs", "sign", "min", "max"), "erf": "erf", "erfc": "erfc"},
        {**_IN_C, "eq": "{} === {}", "ne": "{} !== {}", "fmod": "{} % {}"},
        nan="NaN",
        infinity="Infinity",
        has_power=False,
    ),
    "c": Spelling(
        "",
        {**_OWN, "abs": "fabs"},
        _IN_C,
        "",
        "NAN",
        "INFINITY",
        "{0}[0], {0}[1], {1}",
        has_power=False,
        whole_numbers=False,
    ),
}
SPELLINGS["c float"] = replace(SPELLINGS["c"], functions={**_OWN, "abs": "fabsf"}, suffix="f")
