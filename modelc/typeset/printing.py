"""One expression as plain text, as Unicode or as LaTeX: with primes or dots, and without (t)."""

from __future__ import annotations

import re
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from modelc.mechanics.open_functions import Open
from modelc.mechanics.systems import split_derivative
from modelc.mechanics.trees import is_leaf, leaves
from modelc.typeset.notation import Notation, Partial, Rate, greek, is_letter, takes_dots

_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_DOTS = ("", "\u0307", "\u0308", "\u20db")
_SCRIPT = {"Lcal": "ℒ", "Hcal": "ℋ"}  # SymPy's names for script letters
_IN_LATEX_TEXT = {"\\": r"\backslash", "^": r"\hat{}", "~": r"\sim"} | {
    c: "\\" + c for c in "_{}#$%&"
}
UNICODE_SAMPLE = "θ̈₁²√∂−ℒ"


def _slopes(expr: Open) -> list[sp.Basic]:
    """What a function of several arguments is differentiated by: each one, or its number."""
    head, *args = expr.args
    labels = args if args == leaves(args) else [sp.Symbol(f"u{i}") for i, _ in enumerate(args, 1)]
    return [label for label, order in zip(labels, head.orders, strict=True) for _ in range(order)]


class Text(StrPrinter):
    """As one would type it."""

    PRIME, PARTIAL = "'", "d"

    def __init__(self, notation: Notation) -> None:
        super().__init__()
        self.notation = notation

    def write(self, expr: sp.Basic) -> str:
        sides = expr.args if isinstance(expr, sp.Eq) else [expr]
        return " = ".join(self._print(self.notation.prepared(side)) for side in sides)

    def _print(self, expr: Any, **options: Any) -> str:
        if isinstance(expr, sp.Float):
            return f"{float(expr):.12g}"
        if isinstance(expr, sp.Basic) and is_leaf(expr):
            return self.leaf(expr)
        if isinstance(expr, Partial):
            return "/".join(self.PARTIAL + self._print(arg) for arg in expr.args)
        if isinstance(expr, Rate):
            return self.rate(expr.args[0])
        return str(super()._print(expr, **options))

    def _as_ordered_terms(self, expr: sp.Expr, order: Any = None) -> list[sp.Expr]:
        return self.notation.terms(expr)

    def leaf(self, expr: sp.Basic) -> str:
        base, order = split_derivative(expr)
        return str(base.name + "'" * order)

    def rate(self, expr: sp.Basic) -> str:
        inner = self._print(expr)
        return f"{inner}'" if is_leaf(expr) else f"d/d{self.notation.time}({inner})"

    def _print_Derivative(self, expr: sp.Derivative) -> str:
        return f"({self._print(expr.expr)}){self.PRIME * int(expr.derivative_count)}"

    def _print_Open(self, expr: Open) -> str:
        head, *args = expr.args
        name, slopes = self.leaf(sp.Symbol(head.function.name)), _slopes(expr)
        call = f"({', '.join(map(self._print, args))})"
        if len(args) == 1 or not slopes:
            return name + self.PRIME * len(slopes) + call
        return f"{name}_{''.join(map(self._print, slopes))}{call}"


class Unicode(Text):
    """For a terminal: θ̈ = −g sin(θ)/l."""

    PRIME, PARTIAL = "′", "∂"

    def write(self, expr: sp.Basic) -> str:
        return re.sub(r"(?<!\de)-", "−", super().write(expr))

    def leaf(self, expr: sp.Basic) -> str:
        head, dots, index = self.notation.name(expr)
        letter = _SCRIPT.get(head) or greek(head) or head
        if index:
            number = re.fullmatch(r"([^\W\d_]+)(\d*)", index)
            plain = (
                (greek(number[1]) or number[1]) + number[2].translate(_LOWERED)
                if number and is_letter(number[1])
                else index
            )
            index = index.translate(_LOWERED) if re.fullmatch(r"[\d,]+", index) else "_" + plain
        if takes_dots(head) and dots < len(_DOTS):
            return letter + _DOTS[dots] + index
        return letter + index + self.PRIME * dots

    def rate(self, expr: sp.Basic) -> str:
        inner, time = self._print(expr), self.leaf(sp.Symbol(self.notation.time))
        return f"d{inner}/d{time}" if is_leaf(expr) else f"d/d{time} ({inner})"

    def _print_Mul(self, expr: sp.Mul) -> str:
        return str(super()._print_Mul(expr)).replace("*", " ")

    def _print_Pow(self, expr: sp.Pow, rational: bool = False) -> str:
        base = self.parenthesize(expr.base, PRECEDENCE["Pow"])
        if expr.exp.is_Number and expr.exp < 0:
            return f"1/{self.parenthesize(expr.base**-expr.exp, PRECEDENCE['Mul'])}"
        if expr.exp is sp.S.Half:
            return f"√{base}"
        if not expr.exp.is_Integer:
            return f"{base}^{self.parenthesize(expr.exp, PRECEDENCE['Pow'])}"
        raised = str(expr.exp).translate(_RAISED)
        if isinstance(expr.base, sp.sin | sp.cos | sp.tan):
            return str(base).replace("(", raised + "(", 1)
        return str(base + raised)

    def _print_Abs(self, expr: sp.Abs) -> str:
        return f"|{self._print(expr.args[0])}|"

    def _print_Relational(self, expr: sp.Rel) -> str:
        relation = {"<=": "≤", ">=": "≥", "!=": "≠"}.get(expr.rel_op, expr.rel_op)
        return f"{self._print(expr.lhs)} {relation} {self._print(expr.rhs)}"

    def _print_Pi(self, _expr: sp.Expr) -> str:
        return "π"


def latex_text(text: str) -> str:
    """Words, with each character that LaTeX would act on set outside them, as itself."""
    parts = re.split(r"([\\^~_{}#$%&])", text)
    return "".join(
        _IN_LATEX_TEXT[p] + " " if p in _IN_LATEX_TEXT else rf"\text{{{p}}}" for p in parts if p
    )


class Latex(LatexPrinter):
    def __init__(self, notation: Notation, like: LatexPrinter | None = None) -> None:
        """It takes the options of `like`, which are those given to `sympy.latex`."""
        given = like._settings if like else {}
        super().__init__({key: given[key] for key in given.keys() & self._default_settings})
        self.notation = notation

    def write(self, expr: sp.Basic) -> str:
        return self._print(self.notation.prepared(expr))

    def _print(self, expr: Any, **options: Any) -> str:
        if isinstance(expr, sp.Basic) and is_leaf(expr):
            text = self._leaf(expr)
        elif isinstance(expr, Partial):
            text = r"\frac{{\partial {}}}{{\partial {}}}".format(*map(self._print, expr.args))
        elif isinstance(expr, Rate):
            time = self._leaf(sp.Symbol(self.notation.time))
            text = rf"\frac{{d}}{{d{time}}} {self._print(expr.args[0])}"
        elif isinstance(expr, Open):
            text = self._open(expr)
        else:
            return str(super()._print(expr, **options))
        return f"{text}^{{{options['exp']}}}" if options.get("exp") else text

    def _as_ordered_terms(self, expr: sp.Expr, order: Any = None) -> list[sp.Expr]:
        return self.notation.terms(expr)

    def _word(self, word: str) -> str:
        written = str(super()._print(sp.Symbol(word)))
        if not re.fullmatch(r"[^\W_]+", word):
            return latex_text(word.replace("_", " ") if word.replace("_", "").isalpha() else word)
        is_spelt_out = written == word and len(word) > 2 and not word.isdigit()
        return rf"\mathrm{{{word}}}" if is_spelt_out else written

    def _leaf(self, expr: sp.Basic) -> str:
        base, order = split_derivative(expr)
        if base in self._settings["symbol_names"]:
            return _dotted(self._settings["symbol_names"][base], order)
        head, dots, index = self.notation.name(expr)
        if index not in self.notation.bodies and re.search(r"[\\{^]", base.name):
            # The name is itself LaTeX.
            head, mark, tail = str(super()._print(sp.Symbol(base.name))).partition("_")
            return _dotted(head, order) + mark + tail
        words = [index] if index in self.notation.bodies else re.split("[_,]", index)
        lowered = ",".join(self._word(word) for word in words if word)
        return _dotted(self._word(head), dots) + f"_{{{lowered}}}" * bool(lowered)

    def _open(self, expr: Open) -> str:
        head, *args = expr.args
        name, slopes = self._leaf(sp.Symbol(head.function.name)), _slopes(expr)
        call = rf"{{\left({', '.join(map(self._print, args))}\right)}}"
        if len(args) == 1 or not slopes:
            return name + "'" * len(slopes) + call
        below = " ".join(rf"\partial {self._print(x)}" for x in slopes)
        raised = f"^{{{len(slopes)}}}" * (len(slopes) > 1)
        return rf"\frac{{\partial{raised} {name}}}{{{below}}}" + call

    def _print_Pow(self, expr: sp.Pow) -> str:
        if is_leaf(expr.base) and expr.exp.is_Integer and expr.exp > 0:
            base = self._print(expr.base)
            return f"{{{base}}}^{{{expr.exp}}}" if "^" in base else f"{base}^{{{expr.exp}}}"
        return str(super()._print_Pow(expr))

    def _print_Mul(self, expr: sp.Mul) -> str:
        """Two words need a space between them."""
        has_word = any(
            len(head := self.notation.name(x).head) > 2 and not greek(head) for x in leaves([expr])
        )
        outer = self._settings["mul_symbol_latex"]
        if has_word and outer.isspace():
            self._settings["mul_symbol_latex"] = r" \, "
        text = str(super()._print_Mul(expr))
        self._settings["mul_symbol_latex"] = outer
        return text

    def _print_Float(self, expr: sp.Float) -> str:
        digits, _, exponent = f"{float(expr):.12g}".partition("e")
        return rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits

    def _needs_mul_brackets(self, expr: sp.Expr, first: bool = False, last: bool = False) -> bool:
        return not is_leaf(expr) and bool(super()._needs_mul_brackets(expr, first, last))


def _dotted(text: str, dots: int) -> str:
    if dots > 3:
        return f"{{{text}}}^{{({dots})}}"
    return "\\" + "d" * dots + f"ot{{{text}}}" if dots else text


def as_text(expr: sp.Basic) -> str:
    return Text(Notation()).write(expr)
