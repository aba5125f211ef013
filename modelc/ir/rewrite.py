"""Algebraic rewriting that makes derived equations as short as those reduced by hand.

Expressions are multiplied out in the velocities only. A sum that holds no velocity stays one
factor, because multiplying out (x - x0)² would lose the digits that the subtraction keeps.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import groupby, pairwise

from modelc.ir.graph import (
    ONE,
    Kind,
    Node,
    apply,
    dependents,
    make,
    operation_count,
    real,
    total,
    transform,
    walk,
)
from modelc.threads import cached_property

Monomial = tuple[int, ...]  # atom numbers in order, each as often as its power
Polynomial = dict[Monomial, float]
Terms = tuple[tuple[Monomial, float], ...]

_CONSTANT, _POSITION, _VELOCITY = range(3)
_ROUNDING = 1e-15
_WORK_PER_NODE = 300


class _TooLarge(Exception):
    pass


def _accumulate(into: Polynomial, terms: Polynomial, factor: float = 1.0) -> Polynomial:
    for monomial, coefficient in terms.items():
        old = into.get(monomial, 0.0)
        new = old + factor * coefficient
        if abs(new) <= _ROUNDING * abs(old) < float("inf"):
            into.pop(monomial, None)
        else:
            into[monomial] = new
    return into


def _without(monomial: Monomial, *atoms: int) -> Monomial:
    rest = list(monomial)
    for atom in atoms:
        rest.remove(atom)
    return tuple(rest)


def _normalised(terms: Polynomial) -> tuple[float, Terms]:
    """Split off a number, so that polynomials that are multiples of each other share a form."""
    ordered = sorted(terms.items())
    lead = ordered[0][1]
    if any(abs(coefficient) != abs(lead) for _, coefficient in ordered):
        lead = 1.0 if lead > 0 else -1.0
    return lead, tuple((monomial, coefficient / lead) for monomial, coefficient in ordered)


class _Ring:
    """Polynomials whose atoms are the nodes that are not multiplied out."""

    def __init__(
        self,
        roots: Sequence[Node],
        velocities: Collection[Node],
        varies: Callable[[Node], bool],
        most_work: float = math.inf,
    ) -> None:
        order = walk(roots)
        self.moving = dependents(roots, set(velocities).__contains__)
        self.varying = dependents(roots, varies)
        self.readers = Counter([*roots, *(arg for node in order for arg in node.args)])
        self.work_left = min(10_000 + _WORK_PER_NODE * len(order), most_work)
        self._foresee(order)
        self.atoms: list[Node] = []
        self.roles: list[int] = []
        self.numbers: dict[Node, int] = {}
        self.expanded: dict[Node, Polynomial] = {}
        self.sums: dict[Terms, Node] = {}
        for node in order:
            self.expanded[node] = self._expand(node)

    def _atom(self, node: Node) -> Polynomial:
        if node not in self.numbers:
            self.numbers[node] = len(self.atoms)
            self.atoms.append(node)
            still = _POSITION if node in self.varying else _CONSTANT
            self.roles.append(_VELOCITY if node in self.moving else still)
        return {(self.numbers[node],): 1.0}

    def _spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise _TooLarge

    def _foresee(self, order: Sequence[Node]) -> None:
        """Spend the work of multiplying out beforehand, since counting terms is far quicker."""
        terms: dict[Node, int] = {}
        for node in order:
            counts = [terms[arg] for arg in node.args]
            if node.op in ("add", "sub") and node in self.moving:
                terms[node] = sum(counts)
                self._spend(counts[1])
            elif node.op == "mul" or (node.op == "pow" and node.args[1] is real(2)):
                terms[node] = counts[0] * counts[node.op == "mul"]
                self._spend(terms[node])
            else:
                terms[node] = counts[0] if node.op in ("neg", "div") else 1

    def _times(self, a: Polynomial, b: Polynomial) -> Polynomial:
        product: Polynomial = {}
        for left, factor in a.items():
            _accumulate(product, {tuple(sorted(left + right)): c for right, c in b.items()}, factor)
        return product

    def _expand(self, node: Node) -> Polynomial:
        operands = [self.expanded[arg] for arg in node.args]
        if node.op == "const" and abs(node.value) < float("inf"):
            return {(): float(node.value)} if node.value else {}
        if node.op == "neg":
            return _accumulate({}, operands[0], -1.0)
        if node.op in ("add", "sub") and node in self.moving:
            # Reusing the terms of an operand with no other reader keeps long sums linear in time.
            left = operands[0] if self.readers[node.args[0]] == 1 else dict(operands[0])
            return _accumulate(left, operands[1], 1.0 if node.op == "add" else -1.0)
        if node.op == "mul" and all(len(m) < 32 for terms in operands for m in terms):
            return self._times(*operands)
        if node.op == "div" and node in self.moving and node.args[1] not in self.moving:
            reciprocal = 1 / node.args[1]
            if node.args[1] in self.varying:
                self.varying.add(reciprocal)
            return self._times(operands[0], self._atom(reciprocal))
        if node.op == "pow" and node.args[1] is real(2) and all(len(m) < 32 for m in operands[0]):
            return self._times(operands[0], operands[0])
        return self._atom(node)

    def terms(self, root: Node) -> Polynomial:
        """The root as a polynomial. Its outermost sum is opened, with velocities or without."""
        result: Polynomial = {}
        stack = [(root, 1.0)]
        while stack:
            node, sign = stack.pop()
            self._spend(1)
            if node.op == "neg":
                stack.append((node.args[0], -sign))
            elif node.op in ("add", "sub") and node not in self.moving:
                stack.append((node.args[1], sign if node.op == "add" else -sign))
                stack.append((node.args[0], sign))
            else:
                _accumulate(result, self.expanded[node], sign)
        return result

    @cached_property
    def _cosines(self) -> dict[int, int | None]:
        """For each atom that is a sine, the atom that is the cosine of the same angle."""
        sines = [(number, atom) for number, atom in enumerate(self.atoms) if atom.op == "sin"]
        return {number: self.numbers.get(apply("cos", atom.args[0])) for number, atom in sines}

    def apply_pythagoras(self, terms: Polynomial) -> Polynomial:
        """Replace sin² + cos² by 1, only where both terms are there with the same sign."""
        pending = list(terms)
        while pending:
            merged = False
            for monomial in pending:
                for sine, following in pairwise(monomial):
                    cosine = self._cosines.get(sine)
                    if sine != following or cosine is None or monomial not in terms:
                        continue
                    rest = _without(monomial, sine, sine)
                    partner = tuple(sorted((*rest, cosine, cosine)))
                    if terms[monomial] * terms.get(partner, 0.0) > 0:
                        shared = min(terms[monomial], terms[partner], key=abs)
                        _accumulate(terms, {monomial: -1.0, partner: -1.0, rest: 1.0}, shared)
                        merged = True
            self._spend(len(terms) * merged)
            pending = list(terms) if merged else []
        return terms

    def product(self, monomial: Monomial) -> Node:
        result = ONE
        for atom, repeats in groupby(monomial):
            count = len(list(repeats))
            factor = self.atoms[atom] if count == 1 else self.atoms[atom] ** count
            result = factor if result is ONE else result * factor
        return result

    def _factored(self, terms: Terms) -> Node:
        shared = Counter(terms[0][0])
        for atom in list(shared):
            shared[atom] = min(monomial.count(atom) for monomial, _ in terms)
        common = tuple(shared.elements())
        rest = tuple((_without(monomial, *common), c) for monomial, c in terms)
        if rest not in self.sums:
            # From the last term back, so that m2 + m3 and m1 + m2 + m3 share their tails.
            self.sums[rest] = total(c * self.product(monomial) for monomial, c in reversed(rest))
        return self.product(common) * self.sums[rest]

    def node(self, terms: Polynomial, divisor: Node = ONE) -> Node:
        """A sum of (constants)·(positions)·(velocities), so that constant work can be hoisted."""
        by_motion: dict[tuple[Monomial, Monomial], Polynomial] = defaultdict(dict)
        for monomial, coefficient in terms.items():
            parts: tuple[list[int], ...] = ([], [], [])
            for atom in monomial:
                parts[self.roles[atom]].append(atom)
            by_motion[tuple(parts[1]), tuple(parts[2])][tuple(parts[0])] = coefficient
        by_constant: dict[tuple[Node, Monomial], Polynomial] = defaultdict(dict)
        for (position, velocity), constants in by_motion.items():
            lead, form = _normalised(constants)
            by_constant[self._factored(form), velocity][position] = lead
        summands = []
        for (constant, velocity), positions in by_constant.items():
            lead, form = _normalised(positions)
            factor = lead * constant / divisor
            summands.append(factor * self._factored(form) * self.product(velocity))
        return total(summands)


def cancel_terms(
    roots: Sequence[Node],
    velocities: Collection[Node],
    varies: Callable[[Node], bool],
    most_work: float = math.inf,
) -> list[Node]:
    """Collect like terms and use sin² + cos² = 1, where that makes the graph no larger."""
    try:
        ring = _Ring(roots, velocities, varies, most_work)
        reduced = [ring.node(ring.apply_pythagoras(ring.terms(root))) for root in roots]
    except _TooLarge:
        return list(roots)
    # A sum of squares is short as written, yet its derivatives are shorter once it is expanded.
    growth = len(velocities) if len(roots) == 1 else 1
    fits = operation_count(reduced) <= max(growth, 1) * operation_count(roots)
    return reduced if fits else list(roots)


def cancel_factors(numerator: Node, denominator: Node, varies: Callable[[Node], bool]) -> Node:
    """A quotient, less the constant factors that every term shares with the denominator."""
    try:
        ring = _Ring([numerator, denominator], (), varies)
        above, below = ring.terms(numerator), ring.expanded[denominator]
    except _TooLarge:
        return numerator / denominator
    if len(below) != 1 or not above:
        return numerator / denominator
    ((monomial, number),) = below.items()
    shared = Counter(atom for atom in monomial if ring.roles[atom] == _CONSTANT)
    for term in above:
        shared &= Counter(term)
    common = tuple(shared.elements())
    rest = _without(monomial, *common)
    fixed = ring.product(tuple(atom for atom in rest if ring.roles[atom] == _CONSTANT))
    moving = ring.product(tuple(atom for atom in rest if ring.roles[atom] != _CONSTANT))
    terms = {_without(term, *common): c / number for term, c in above.items()}
    return ring.node(terms, fixed) / moving


def share_angles(roots: Sequence[Node]) -> list[Node]:
    """Get sin(a ± b) and cos(a ± b) from the sines and cosines of a and b, if those are needed."""
    angles = {node.args[0] for node in walk(roots) if node.op in ("sin", "cos")}
    angles = {angle for angle in angles if angle.op not in ("add", "sub")}

    def rule(node: Node) -> Node:
        angle = node.args[0] if node.op in ("sin", "cos") else node
        if angle is node or angle.op not in ("add", "sub") or not angles.issuperset(angle.args):
            return node
        return _by_parts(node)

    return transform(roots, rule)


def _by_parts(wave: Node) -> Node:
    (angle,) = wave.args
    sin_a, sin_b = (apply("sin", part) for part in angle.args)
    cos_a, cos_b = (apply("cos", part) for part in angle.args)
    sin_b = sin_b if angle.op == "add" else -sin_b
    return sin_a * cos_b + cos_a * sin_b if wave.op == "sin" else cos_a * cos_b - sin_a * sin_b


def unshared(node: Node) -> Node:
    """The sine or cosine that `share_angles` has written as this node, if there is one."""
    is_two_products = node.op in ("add", "sub") and all(arg.op == "mul" for arg in node.args)
    factors = node.args[0].args if is_two_products else ()
    if not factors or any(factor.op not in ("sin", "cos") for factor in factors):
        return node
    a, b = (factor.args[0] for factor in factors)
    angles = (make(op, (a, b), Kind.REAL) for op in ("add", "sub"))
    waves = (apply(op, angle) for angle in angles for op in ("sin", "cos"))
    return next((wave for wave in waves if _by_parts(wave) is node), node)
