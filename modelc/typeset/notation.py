"""How one model's names are written, whatever they are written in."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, product
from string import ascii_lowercase
from typing import NamedTuple

import sympy as sp

from modelc.mechanics.declaration import Declaration
from modelc.mechanics.open_functions import calls, left_open, with_calls_replaced
from modelc.mechanics.systems import names_in, split_derivative
from modelc.mechanics.trees import fold, is_leaf, leaves, postorder, printed_size, rebuilt

_SHORTEST_NAMED = 7  # parts under a root, as in x² + y²


class Partial(sp.Expr):
    """The label ∂a/∂b."""

    is_commutative = True


class Rate(sp.Expr):
    """The label d/dt of something."""

    is_commutative = True


class Name(NamedTuple):
    """A letter or a word, the dots that go on it, and its subscript."""

    head: str
    dots: int
    subscript: str


def greek(word: str) -> str | None:
    case = "CAPITAL" if word[:1].isupper() else "SMALL"
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {word.upper().replace('LAMBDA', 'LAMDA')}")
    except KeyError:
        return None


def is_letter(word: str) -> bool:
    return len(word) == 1 or bool(greek(word))


def takes_dots(word: str) -> bool:
    """A dot would be lost over a word, or on a letter that has its own. Those take primes."""
    return is_letter(word) and word not in "ij"


@dataclass(frozen=True)
class Notation:
    time: str = "t"
    bodies: Sequence[str] = ()
    open_functions: Sequence[str] = ()
    taken: Sequence[str] = ()  # the states in order, and other names that no abbreviation may have

    @staticmethod
    def of(declared: Declaration) -> Notation:
        options = declared.options
        taken = (
            *declared.state_index,
            *declared.params,
            *options.inputs,
            *options.outputs,
            *declared.open_functions,
        )
        bodies = tuple(getattr(declared.system, "bodies", ()))
        return Notation(declared.time.name, bodies, tuple(declared.open_functions), taken)

    def name(self, leaf: sp.Basic) -> Name:
        """The state x_dot is ẋ, and sun_x is the x of the sun."""
        base, dots = split_derivative(leaf)
        if isinstance(base, sp.Indexed):
            return Name(base.base.name, dots, ",".join(map(str, base.indices)))
        text = base.name
        if rate := re.fullmatch(r"(.+)_(d+)ot", text, flags=re.S):
            text, dots = rate[1], dots + len(rate[2])
        owner, _, axis = text.rpartition("_")
        is_word = owner.isalpha() and len(owner) > 2 and not is_letter(owner) and owner != "lambda"
        if axis in ("x", "y", "z") and (owner in self.bodies or is_word):
            return Name(axis, dots, owner)
        parts = re.fullmatch(r"([^_]+)_(.+)|(\D+)(\d+)", text, flags=re.S)
        if parts is None:
            return Name(text, dots, "")
        head, index = parts[1] or parts[3], parts[2] or parts[4]
        if all(word.isalpha() and len(word) > 3 and not is_letter(word) for word in (head, index)):
            return Name(text, dots, "")  # two words, as in angular_momentum
        if numbered := re.fullmatch(r"(\D+)(\d+)", head):
            head, index = numbered[1], f"{numbered[2]},{index}"
        return Name(head, dots, index)

    def terms(self, expr: sp.Expr) -> list[sp.Expr]:
        """Of a sum: the highest derivatives first, but b - a rather than -a + b."""

        def rank(leaf: sp.Basic) -> tuple[int, int]:
            dots, name = self.name(leaf).dots, split_derivative(leaf)[0].name
            return -dots, self.taken.index(name) if dots > 1 and name in self.taken else 0

        terms = expr.as_ordered_terms()
        terms.sort(key=lambda term: min(map(rank, leaves([term])), default=(0, 0)))
        first = next((i for i, term in enumerate(terms) if not term.could_extract_minus_sign()), 0)
        return [terms[first], *terms[:first], *terms[first + 1 :]]

    def prepared(self, expr: sp.Basic) -> sp.Basic:
        """With open functions in the form that prints as V'(r)."""
        if not self.open_functions:
            return expr
        new = {c.func: left_open(c.func) for c in calls([expr]) if c.name in self.open_functions}
        return with_calls_replaced([expr], new)[0]

    def abbreviated(self, exprs: Sequence[sp.Basic]) -> tuple[list[sp.Basic], list[sp.Eq]]:
        """With a name for each distance or speed that is there twice, and what those stand for."""
        exprs = [self.prepared(expr) for expr in exprs]
        uses = Counter[sp.Expr]()
        for found in fold(exprs, _roots_in):
            uses.update(found)
        repeated = [base for base, n in uses.items() if n > 1 and _is_worth_a_name(base)]
        taken, names = {*self.taken, *names_in(exprs)}, {}
        wishes = [self._wish(base) for base in repeated]
        for base, wish in sorted(zip(repeated, wishes, strict=True), key=lambda pair: pair[1]):
            # Letters, since a number would seem to be that of a body.
            numbered = (
                f"{wish}_{''.join(x)}" for n in count(1) for x in product(ascii_lowercase, repeat=n)
            )
            name = wish if wishes.count(wish) == 1 and wish not in taken else None
            taken.add(name := name or next(n for n in numbered if n not in taken))
            names[base] = sp.Symbol(name, positive=True)

        def rule(expr: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
            if _is_root(expr) and expr.base in names:
                return names[expr.base] ** (2 * args[1])
            if isinstance(expr, sp.Eq):
                return sp.Eq(*args, evaluate=False)
            return rebuilt(expr, args)

        meanings = [sp.Eq(name, sp.sqrt(base), evaluate=False) for base, name in names.items()]
        return fold(exprs, rule), meanings

    def _wish(self, squared: sp.Expr) -> str:
        parts = [self.name(leaf) for leaf in leaves([squared])]
        if any(part.dots for part in parts):
            return "v" if all(part.dots == 1 for part in parts) and not _has_minus(squared) else "s"
        owners = {self.name(x).subscript for x in leaves([squared]) if not x.is_symbol}
        numbers = sorted(filter(None, map(self._number, owners)), key=int)
        return "r" + ("_" if any(len(n) > 1 for n in numbers) else "").join(["", *numbers])

    def _number(self, owner: str) -> str | None:
        """Of the body that a coordinate belongs to: in its name, or else its place."""
        numbers = [re.sub(r"\D", "", body) for body in self.bodies]
        if owner not in self.bodies:
            return owner if owner.isdecimal() else None
        is_numbered = all(numbers) and len(set(numbers)) == len(numbers)
        place = self.bodies.index(owner)
        return numbers[place] if is_numbered else str(place + 1)


def _has_minus(expr: sp.Expr) -> bool:
    return any(term.could_extract_minus_sign() for term in sp.Add.make_args(expr))


def _is_root(expr: sp.Basic) -> bool:
    return bool(expr.is_Pow and expr.base.is_Add and expr.exp.is_Rational and expr.exp.q == 2)


def _roots_in(expr: sp.Basic, inner: list[Counter[sp.Expr]]) -> Counter[sp.Expr]:
    found = sum(filter(None, inner), Counter[sp.Expr]())
    if _is_root(expr):
        found[expr.base] += 1
    return found


def _is_worth_a_name(base: sp.Expr) -> bool:
    moves = any(is_leaf(part) and not part.is_symbol for part in postorder([base]))
    return moves and printed_size([base]) >= _SHORTEST_NAMED
