"""Recover the partial sums that SymPy has flattened.

SymPy writes the velocity of a chain's k-th body as one sum of k terms, and multiplies numbers into
it. That hides that it is the velocity of the body before, plus one term.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

from modelc.ir.graph import ZERO, Kind, Node, make, rebuild, walk


def flat_sum(terms: Sequence[Node]) -> Node:
    """One whose order is left to `PartialSums`."""
    return make("sum", tuple(terms), Kind.REAL)


def _split(term: Node) -> tuple[float, Node]:
    """Its number, and its core, which is the rest."""
    sign, term = (-1.0, term.args[0]) if term.op == "neg" else (1.0, term)
    is_scaled = term.op == "mul" and term.args[0].op == "const"
    return (sign * term.args[0].value, term.args[1]) if is_scaled else (sign, term)


class PartialSums:
    """Adds first the terms that most sums hold, so that sums share their beginnings.

    A number comes outside the terms that have it, unless most sums give them that number.
    """

    def __init__(self) -> None:
        self._places: dict[Node, int] = {}  # of the cores
        self._usual: set[Node] = set()  # the terms that keep their numbers
        self._done: dict[Node, Node] = {}
        self._added: dict[tuple[Node, Node], Node] = {}  # far quicker than building a node again

    def ordered(self, roots: Sequence[Node]) -> list[Node]:
        """Without flat sums."""
        new, done = walk(roots, self._done), self._done
        holders = Counter(chain.from_iterable(node.args for node in new if node.op == "sum"))
        place = self._survey(holders).__getitem__

        @cache
        def factored(term: Node) -> tuple[float, Node]:
            number, core = (1.0, term) if term in self._usual else _split(term)
            return number, done[core]

        for node in new:
            if node.op == "sum":
                done[node] = self._sum(map(factored, sorted(node.args, key=place)))
            else:
                done[node] = rebuild(node, tuple([done[arg] for arg in node.args]))
        return [done[root] for root in roots]

    def _survey(self, holders: Counter[Node]) -> dict[Node, int]:
        """Each term's place. A core that has one from an earlier expression keeps it."""
        cores, counts = {term: _split(term)[1] for term in holders}, Counter[Node]()
        for term, count in holders.items():
            counts[cores[term]] += count
        for term, count in holders.items():
            if cores[term] not in self._places and 2 * count > counts[cores[term]] > 1:
                self._usual.add(term)
        for core, _ in counts.most_common():
            self._places.setdefault(core, len(self._places))
        return {term: self._places[core] for term, core in cores.items()}

    def _sum(self, terms: Iterable[tuple[float, Node]]) -> Node:
        groups = defaultdict[float, list[Node]](list)
        leads: dict[float, float] = {}
        for number, core in terms:
            lead = leads.setdefault(size := abs(number), number)
            groups[size].append(core if number == lead else -core)
        return self._total(leads[size] * self._total(group) for size, group in groups.items())

    def _total(self, terms: Iterable[Node]) -> Node:
        result, added = ZERO, self._added
        for term in terms:
            if (pair := (result, term)) not in added:
                added[pair] = result + term
            result = added[pair]
        return result
