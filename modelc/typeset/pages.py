"""Results that print readably and typeset in a notebook: an equation, a list, titled sections."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, TypeAlias

import sympy as sp

from modelc import limits
from modelc.mechanics.trees import printed_size
from modelc.typeset.notation import Notation, Rate
from modelc.typeset.printing import Latex, Text, latex_text

Line: TypeAlias = sp.Basic | Sequence[str | sp.Basic]  # a formula, or words among formulas
Defined: TypeAlias = dict[sp.Symbol, str]  # the abbreviations that earlier lines have explained


def _has_dots(name: sp.Basic, notation: Notation) -> bool:
    return bool(isinstance(name, sp.Derivative) and notation.name(name.expr).dots)


def _with_named_parts(
    lines: Sequence[Line], notation: Notation, defined: Defined | None = None
) -> list[Line]:
    formulas = [line for line in lines if isinstance(line, sp.Basic)]
    # In a first-order system θ̇ is a state, so a dot cannot also stand for the rate of θ.
    changes = {x for f in formulas if isinstance(f, sp.Eq) for x in f.lhs.atoms(sp.Derivative)}
    if any(_has_dots(x, notation) for x in changes):
        rates = {x: Rate(x.expr) for x in changes if x.derivative_count == 1}
        formulas = [
            sp.Eq(f.lhs.xreplace(rates), f.rhs, evaluate=False) if isinstance(f, sp.Eq) else f
            for f in formulas
        ]
    shorter, meanings = notation.abbreviated(formulas)
    if defined is not None:
        write = Latex(notation).write  # in which x' and the state x_dot are alike
        meanings = [eq for eq in meanings if defined.get(eq.lhs) != write(eq.rhs)]
        defined.update({eq.lhs: write(eq.rhs) for eq in meanings})
    shown = iter(shorter)
    return [*(next(shown) if isinstance(line, sp.Basic) else line for line in lines), *meanings]


def text_lines(lines: Sequence[Line], printer: Text, defined: Defined | None = None) -> list[str]:
    def written(part: str | sp.Basic) -> str:
        return part if isinstance(part, str) else printer.write(part)

    named = _with_named_parts(lines, printer.notation, defined)
    return [written(x) if isinstance(x, sp.Basic) else "".join(map(written, x)) for x in named]


def aligned_latex(
    lines: Sequence[Line], notation: Notation, defined: Defined | None = None, like: Any = None
) -> str:
    write = Latex(notation, like).write

    def row(line: Line) -> str:
        if isinstance(line, sp.Eq):
            return f"{write(line.lhs)} &= {write(line.rhs)}"
        parts = [line] if isinstance(line, sp.Basic) else line
        return "& " + " ".join(latex_text(p) if isinstance(p, str) else write(p) for p in parts)

    rows = map(row, _with_named_parts(lines, notation, defined))
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


class Typeset:
    """What a notebook and `sympy.latex` ask for."""

    def _latex(self, _printer: Any) -> str:
        raise NotImplementedError

    def _repr_latex_(self) -> str | None:
        return f"$${self._latex(None)}$$"


class Equality(sp.Eq):
    """An `Eq` in all but how it prints. The name is the same, since hashes and `srepr` use it."""

    notation = Notation()

    @staticmethod
    def of(equation: sp.Eq, notation: Notation) -> Equality:
        made: Equality = Equality(*equation.args, evaluate=False)
        made.notation = notation
        return made

    @property
    def func(self) -> type:
        return type(self._plain)

    @property
    def _plain(self) -> sp.Eq:
        return sp.Eq(*self.args, evaluate=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, sp.Eq) and bool(self.args == other.args)

    def __hash__(self) -> int:
        return hash(self._plain)

    def __reduce_ex__(self, _protocol: Any) -> Any:
        return _unevaluated, self.args

    def __repr__(self) -> str:
        return repr(Shown([self._plain], self.notation)).replace("\n", ", ")

    __str__ = __repr__

    def _latex(self, printer: Any) -> str:
        write = Latex(self.notation, printer).write
        lines = _with_named_parts([self._plain], self.notation)
        return r", \quad ".join(write(line) for line in lines)

    def _repr_latex_(self) -> str:
        return f"$${self._latex(None)}$$"


def _unevaluated(left: sp.Expr, right: sp.Expr) -> sp.Eq:
    return sp.Eq(left, right, evaluate=False)


class Shown(Typeset, list[Any]):
    """A list of equations or expressions, one to a line. It pickles as a plain list."""

    def __init__(self, items: Iterable[Any] = (), notation: Notation | None = None) -> None:
        self._notation = notation = notation or Notation()
        super().__init__(Equality.of(x, notation) if isinstance(x, sp.Eq) else x for x in items)

    def __reduce_ex__(self, _protocol: Any) -> Any:
        return list, (list(self),)

    @property
    def _lines(self) -> list[Line]:
        items = [x._plain if isinstance(x, Equality) else x for x in self]
        lines: list[Line] = [x if isinstance(x, sp.Basic) else [repr(x)] for x in items]
        if printed_size([x for x in items if isinstance(x, sp.Basic)]) > limits.DISPLAY_NODES:
            return [[f"{len(self)} equations, too long to print"]]
        return lines

    def __repr__(self) -> str:
        return "\n".join(text_lines(self._lines, Text(self._notation))) or "[]"

    def _latex(self, printer: Any) -> str:
        return aligned_latex(self._lines, self._notation, like=printer)


@dataclass(frozen=True, repr=False)
class Page(Typeset):
    """Lines under titles."""

    sections: Sequence[tuple[str, Sequence[Line]]]
    notation: Notation

    def __repr__(self) -> str:
        defined: Defined = {}
        blocks = (
            "\n  ".join([title, *text_lines(lines, Text(self.notation), defined)])
            for title, lines in self.sections
        )
        return "\n\n".join(blocks)

    def _latex(self, _printer: Any) -> str:
        defined: Defined = {}
        blocks = (
            (latex_text(title) + " \\\\\n\\quad ") * bool(title)
            + aligned_latex(lines, self.notation, defined)
            for title, lines in self.sections
        )
        return "\\begin{array}{l}\n" + " \\\\[1.5ex]\n".join(blocks) + "\n\\end{array}"


class Preformatted:
    """A result that a notebook shows as it prints."""

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"
