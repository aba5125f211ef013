"""Equations as MathML Core, which browsers typeset by themselves."""

from __future__ import annotations

import re
import unicodedata
from html import escape

import sympy as sp

from modelc.mechanics.trees import is_function_of_time
from modelc.textbook.equations import as_text

_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}
_THIN_SPACE = '<mspace width="0.17em"></mspace>'


def _tag(name: str, *parts: str) -> str:
    return f"<{name}>{''.join(parts)}</{name}>"


def _operator(text: str) -> str:
    return _tag("mo", escape(text))


def _fenced(inner: str, left: str = "(", right: str = ")") -> str:
    """Some fonts stretch a bracket far too much, so it grows only around what is tall."""
    stretchy = str("<mfrac>" in inner or "<mtable>" in inner).lower()
    opening, closing = (f'<mo stretchy="{stretchy}">{side}</mo>' for side in (left, right))
    return _tag("mrow", opening, inner, closing)


def _word(text: str) -> str:
    text = text.lstrip("\\").strip("{}")
    if text.isdigit():
        return _tag("mn", text)
    try:
        case = "CAPITAL" if text[:1].isupper() else "SMALL"
        text = unicodedata.lookup(f"GREEK {case} LETTER {text.upper().replace('LAMBDA', 'LAMDA')}")
    except KeyError:
        pass
    return _tag("mi", escape(text))


def name_as_mathml(name: str, dots: int = 0) -> str:
    match = re.fullmatch(r"([^_]+)_(.+)|(\D+)(\d+)", name, flags=re.S)
    head, index = (match[1] or match[3], match[2] or match[4]) if match else (name, "")
    text = _word(head)
    if dots:
        text = f'<mover accent="true">{text}<mo>{"˙" if dots == 1 else "¨"}</mo></mover>'
        text = text if dots < 3 else _tag("msup", _word(head), _fenced(_tag("mn", str(dots))))
    return _tag("msub", text, _word(index)) if index else text


def _factor(expr: sp.Expr) -> str:
    needs_fence = expr.is_Add or expr.could_extract_minus_sign()
    return _fenced(as_mathml(expr)) if needs_fence else as_mathml(expr)


def _product(expr: sp.Expr) -> str:
    if expr.could_extract_minus_sign() and not expr.is_Add:
        return _tag("mrow", _operator("−"), _factor(-expr))
    above, below = sp.fraction(expr, exact=False)
    if below != 1:
        return _tag("mfrac", as_mathml(above), as_mathml(below))
    return _tag("mrow", _THIN_SPACE.join(map(_factor, expr.as_ordered_factors())))


def _signed_terms(expr: sp.Expr) -> list[str]:
    first, *rest = expr.as_ordered_terms()
    signed = [
        _operator("−") + _factor(-t)
        if t.could_extract_minus_sign()
        else _operator("+") + as_mathml(t)
        for t in rest
    ]
    return [as_mathml(first), *signed]


def breakable_parts(equation: sp.Eq) -> list[str]:
    """An equation term by term, since browsers break no line inside one formula."""
    left, right = _signed_terms(equation.lhs), _signed_terms(equation.rhs)
    right[0] = _operator("=") + right[0]
    # After an empty operand, a sign is spaced as it is between two terms.
    return [left[0], *(_tag("mi") + term for term in (*left[1:], *right))]


def as_mathml(expr: sp.Basic) -> str:
    if is_function_of_time(expr) or expr.is_Symbol:
        is_derivative = isinstance(expr, sp.Derivative)
        if is_derivative:
            return name_as_mathml(expr.expr.name, int(expr.derivative_count))
        return name_as_mathml(expr.name)
    if isinstance(expr, sp.Rel):
        relation = _operator(_RELATIONS.get(expr.rel_op, expr.rel_op))
        return _tag("mrow", as_mathml(expr.lhs), relation, as_mathml(expr.rhs))
    if expr.is_Add:
        return _tag("mrow", *_signed_terms(expr))
    if expr.is_Integer or expr.is_Float:
        return _tag("mn", as_text(expr).replace("-", "−"))
    if expr.is_Mul or expr.is_Rational or (expr.is_Pow and expr.exp.is_Number and expr.exp < 0):
        return _product(expr)
    if expr.is_Pow:
        if expr.exp == sp.S.Half:
            return _tag("msqrt", as_mathml(expr.base))
        is_plain = expr.base.is_Symbol or is_function_of_time(expr.base) or expr.base.is_Function
        base = as_mathml(expr.base) if is_plain else _fenced(as_mathml(expr.base))
        return _tag("msup", base, as_mathml(expr.exp))
    if isinstance(expr, sp.Abs):
        return _fenced(as_mathml(expr.args[0]), "|", "|")
    if isinstance(expr, sp.Piecewise):
        otherwise = _tag("mtext", "otherwise")
        cases = [(as_mathml(e), otherwise if c is sp.true else as_mathml(c)) for e, c in expr.args]
        rows = [_tag("mtr", *(_tag("mtd", cell) for cell in case)) for case in cases]
        return _tag("mrow", _operator("{"), _tag("mtable", *rows))
    if not expr.args:
        return _word(as_text(expr))
    args = expr.pargs if isinstance(expr, sp.Heaviside) else expr.args
    inner = _tag("mrow", _operator(",").join(map(as_mathml, args)))
    return _tag("mrow", _tag("mi", escape(type(expr).__name__)), _fenced(inner))
