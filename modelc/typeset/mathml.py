"""Equations as MathML Core, which browsers typeset by themselves."""

from __future__ import annotations

import re
from html import escape

import sympy as sp

from modelc.mechanics.trees import is_leaf
from modelc.typeset.notation import Name, Notation, greek, takes_dots
from modelc.typeset.printing import as_text

_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}
_WIDEST_PIECE = 20  # characters, which fit a phone
_THIN_SPACE = '<mspace width="0.17em"></mspace>'


def _tag(name: str, *parts: str) -> str:
    return f"<{name}>{''.join(parts)}</{name}>"


def _operator(text: str) -> str:
    return _tag("mo", escape(text))


def _between(sign: str) -> str:
    """After an empty operand, a sign is spaced as it is between two terms."""
    return _tag("mi") + f'<mo form="infix">{sign}</mo>'


def _prefix(sign: str) -> str:
    return f'<mo form="prefix">{sign}</mo>'


def _piece(formula: str) -> str:
    return f'<math displaystyle="true"><mrow>{formula}</mrow></math>' if formula else ""


def _width(formula: str) -> int:
    return len(re.sub(r"[˙¨]|<[^>]*>", "", formula))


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
    if 0 < dots < 3 and takes_dots(head):
        text, dots = f'<mover accent="true">{text}<mo>{"˙¨"[dots - 1]}</mo></mover>', 0
    primes = "″" * (dots // 2) + "′" * (dots % 2)
    text = _tag("msub", text, _word(index)) if index else text
    return _tag("mrow", text, f'<mo lspace="0.1em" rspace="0">{primes}</mo>') if dots else text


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

    def _signed(self, expr: sp.Expr) -> list[tuple[str, sp.Expr]]:
        """Each term of a sum without its sign, after that sign. A first term has no plus."""
        terms = self._notation.terms(expr)
        signs = [
            "−" if t.could_extract_minus_sign() else "+" * bool(i) for i, t in enumerate(terms)
        ]
        return [(sign, -t if sign == "−" else t) for sign, t in zip(signs, terms, strict=True)]

    def _signed_terms(self, expr: sp.Expr) -> list[str]:
        return [
            (_operator(sign) if sign else "") + self._factor(term)
            for sign, term in self._signed(expr)
        ]

    def formula(self, expr: sp.Basic) -> str:
        return self._any(expr)

    def breakable(self, equation: sp.Eq) -> str:
        """As HTML that holds many small formulas, since browsers break no line inside one."""
        return self._pieces(equation.lhs, "") + self._pieces(equation.rhs, _between("="))

    def _pieces(self, expr: sp.Expr, before: str, after: str = "") -> str:
        """`before` and `after` are MathML that must stay with its first and its last piece."""
        if expr.is_Add or expr.could_extract_minus_sign():
            pieces, terms = [], self._signed(expr)
            for i, (sign, term) in enumerate(terms):
                first = (
                    _between(sign) if i else before + (_tag("mrow", _prefix(sign)) if sign else "")
                )
                write = self._bracketed if term.is_Add else self._pieces
                pieces.append(write(term, first, after * (i + 1 == len(terms))))
            return "".join(pieces)
        whole = self._any(expr)
        above, below = sp.fraction(expr, exact=False)
        width = max(_width(self._any(part)) for part in (above, below))
        if width > _WIDEST_PIECE and below == 1 and (wrapper := self._wrapper(expr)):
            return self._bracketed(expr.args[0], before + wrapper[0], wrapper[1] + after)
        if width <= _WIDEST_PIECE or not (below != 1 or expr.is_Mul):
            return _piece(before + whole + after)
        if below != 1:
            rows = (f"<span>{self._pieces(part, '')}</span>" for part in (above, below))
            fraction = f'<span class="fraction">{"".join(rows)}</span>'
            return f'<span class="term">{_piece(before)}{fraction}{_piece(after)}</span>'
        factors = expr.as_ordered_factors()
        pieces = [
            (self._bracketed if factor.is_Add else self._pieces)(
                factor, _THIN_SPACE if i else before, after * (i + 1 == len(factors))
            )
            for i, factor in enumerate(factors)
        ]
        return f'<span class="product">{"".join(pieces)}</span>'

    def _wrapper(self, expr: sp.Expr) -> tuple[str, str] | None:
        """For a power or a function of a sum: what stands before and after its brackets."""
        if not (expr.args and expr.args[0].is_Add):
            return None
        if expr.is_Pow and expr.exp == sp.S.Half:
            return '<mo stretchy="false">√</mo>', ""
        if expr.is_Pow:
            return "", _tag("msup", _tag("mi"), self._any(expr.exp))
        return None if expr.args[1:] else (_tag("mi", escape(type(expr).__name__)), "")

    def _bracketed(self, expr: sp.Expr, before: str, after: str) -> str:
        if _width(whole := self._factor(expr)) <= _WIDEST_PIECE:
            return _piece(before + whole + after)
        opening, closing = (f'<mo stretchy="false">{side}</mo>' for side in "()")
        return self._pieces(expr, before + opening, closing + after)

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
            name = self._notation.name(expr.base) if is_leaf(expr.base) else None
            if name and name.subscript and (not name.dots or takes_dots(name.head)):
                head = _name(name._replace(subscript=""))
                return _tag("msubsup", head, _word(name.subscript), self._any(expr.exp))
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
