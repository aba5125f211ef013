"""Many bodies, summed with whole arrays: writing out every pair would take too long."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from modelc.ir.dynamics import DISTANCE_SQUARED, FIRST_MASS, SECOND_MASS, state
from modelc.ir.graph import substitute
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.systems import Particles
from modelc.methods.tableaus import Row, Tableau
from modelc.textbook.calculus import differentiate
from modelc.textbook.derivation import Derivation
from modelc.unrolled.branches import for_differentiation
from modelc.unrolled.convert import NamingConverter
from modelc.unrolled.functions import Code
from modelc.unrolled.libraries import Library

MOST_WRITTEN_OUT = 6  # bodies
_PAIRS_AT_ONCE = 2**18  # which bounds the memory, for each state of a batch


class PairSums:
    """`t`, `dt` and each parameter broadcast against the leading axes of `y`."""

    def __init__(
        self, declared: Declaration, tableau: Tableau, name: str, library: Library
    ) -> None:
        system = declared.system
        assert isinstance(system, Particles)
        self._tableau, self._library = tableau, library
        self._count, self._dimensions = len(system.bodies), system.dimensions
        derived = Derivation(declared, tidied=False)
        (slope,) = differentiate(derived.evaluated([system.potential]), {system.pair[0]: sp.S.One})
        pulls = NamingConverter(derived).graphs(
            [sp.factor_terms(2 * slope) / m for m in system.pair[1:]]
        )
        pair = {
            node: state(i) for i, node in enumerate((DISTANCE_SQUARED, FIRST_MASS, SECOND_MASS))
        }
        pulls = substitute(pulls, pair)
        code = Code(
            pulls if name == "numpy" else for_differentiation(pulls), name, 3, len(declared.params)
        )
        self._constants, self._pulls = (
            code.constants(library.namespace),
            code.values(library.namespace),
        )

    def rhs(self, t: Any, y: Any, dt: Any, p: Sequence[Any]) -> Any:
        xp, count, half = self._library.xp, self._count, self._count * self._dimensions
        number = partial(self._library.number, like=y)
        masses = self._library.joined([*p, t], y[..., 0])[..., :count]
        y = xp.broadcast_to(y, (*masses.shape[:-1], 2 * half))
        places = y[..., :half].reshape(*y.shape[:-1], count, self._dimensions)
        constants = [number(value)[..., None, None] for value in self._constants(*p, number=number)]
        blocks, size = [], max(1, _PAIRS_AT_ONCE // count)
        for first in range(0, count, size):
            own = slice(first, first + size)
            order = number(np.arange(count) - np.arange(count)[own, None])
            apart = places[..., None, :, :] - places[..., own, None, :]
            squared = xp.where(order == 0, number(1.0), (apart * apart).sum(-1))
            mine, theirs = masses[..., own, None], masses[..., None, :]
            pair = xp.where(order > 0, mine, theirs), xp.where(order > 0, theirs, mine)
            pulls = map(
                number,
                self._pulls(t[..., None, None], 0, squared, *pair, *constants, number=number),
            )
            pull = xp.where(order == 0, number(0.0), xp.where(order > 0, *pulls))
            blocks.append((pull[..., None] * apart).sum(-2).reshape(*y.shape[:-1], -1))
        return xp.concatenate([y[..., half:], *blocks], -1)

    def step(self, t: Any, y: Any, dt: Any, p: Sequence[Any]) -> Any:
        slopes: list[Any] = []

        def moved(row: Row) -> Any:
            return y + dt[..., None] * sum(float(weight) * slopes[j] for j, weight in row.items())

        for c, row in zip(self._tableau.c, self._tableau.a, strict=True):
            slopes.append(self.rhs(t + float(c) * dt, moved(row), dt, p))
        return moved(self._tableau.b)
