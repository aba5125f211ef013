"""Equations as MathML Core, which browsers typeset by themselves."""

from __future__ import annotations

from html import escape

import sympy as sp

from modelc.mechanics.trees import is_leaf
from modelc.typeset.notation import Name, Notation, greek
from modelc.typeset.printing import as_text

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
    return _tag("mi", escape(greek(text) or text))


def _name(name: Name) -> str:
    head, dots, index = name
    text = _word(head)
    if dots:
        text = f'<mover accent="true">{text}<mo>{"˙" if dots == 1 else "¨"}</mo></mover>'
        text = text if dots < 3 else _tag("msup", _word(head), _fenced(_tag("mn", str(dots))))
    return _tag("msub", text, _word(index)) if index else text


class MathML:
    def __init__(self, notation: Notation) -> None:
        self._notation = notation

    def _factor(self, expr: sp.Expr) -> str:
        needs_fence = expr.is_Add or expr.could_extract_minus_sign()
        return _fenced(self._any(expr)) if needs_fence else self._any(expr)

    def _product(self, expr: sp.Expr) -> str:
        if expr.could_extract_minus_sign() and not expr.is_Add:
            return _tag("mrow", _operator("−"), self._factor(-expr))
        above, below = sp.fraction(expr, exact=False)
        if below != 1:
            return _tag("mfrac", self._any(above), self._any(below))
        return _tag("mrow", _THIN_SPACE.join(map(self._factor, expr.as_ordered_factors())))

    def _signed_terms(self, expr: sp.Expr) -> list[str]:
        first, *rest = self._notation.terms(expr)
        signed = [
            _operator("−") + self._factor(-t)
            if t.could_extract_minus_sign()
            else _operator("+") + self._any(t)
            for t in rest
        ]
        return [self._any(first), *signed]

    def breakable_parts(self, equation: sp.Eq) -> list[str]:
        """An equation term by term, since browsers break no line inside one formula."""
        left, right = self._signed_terms(equation.lhs), self._signed_terms(equation.rhs)
        right[0] = _operator("=") + right[0]
        # After an empty operand, a sign is spaced as it is between two terms.
        return [left[0], *(_tag("mi") + term for term in (*left[1:], *right))]

    def _any(self, expr: sp.Basic) -> str:
        if is_leaf(expr):
            return _name(self._notation.name(expr))
        if isinstance(expr, sp.Rel):
            relation = _operator(_RELATIONS.get(expr.rel_op, expr.rel_op))
            return _tag("mrow", self._any(expr.lhs), relation, self._any(expr.rhs))
        if expr.is_Add:
            return _tag("mrow", *self._signed_terms(expr))
        if expr.is_Integer or expr.is_Float:
            return _tag("mn", as_text(expr).replace("-", "−"))
        if expr.is_Mul or expr.is_Rational or (expr.is_Pow and expr.exp.is_Number and expr.exp < 0):
            return self._product(expr)
        if expr.is_Pow:
            if expr.exp == sp.S.Half:
                return _tag("msqrt", self._any(expr.base))
            is_plain = is_leaf(expr.base) or expr.base.is_Function
            base = self._any(expr.base) if is_plain else _fenced(self._any(expr.base))
            return _tag("msup", base, self._any(expr.exp))
        if isinstance(expr, sp.Abs):
            return _fenced(self._any(expr.args[0]), "|", "|")
        if isinstance(expr, sp.Piecewise):
            otherwise = _tag("mtext", "otherwise")
            cases = [
                (self._any(e), otherwise if c is sp.true else self._any(c)) for e, c in expr.args
            ]
            rows = [_tag("mtr", *(_tag("mtd", cell) for cell in case)) for case in cases]
            return _tag("mrow", _operator("{"), _tag("mtable", *rows))
        if not expr.args:
            return _word(as_text(expr))
        args = expr.pargs if isinstance(expr, sp.Heaviside) else expr.args
        inner = _tag("mrow", _operator(",").join(map(self._any, args)))
        return _tag("mrow", _tag("mi", escape(type(expr).__name__)), _fenced(inner))
