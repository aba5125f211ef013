"""Many bodies, summed with whole arrays: writing out every pair would take too long."""

from __future__ import annotations

import math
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
_PAIRS_AT_ONCE = 2**16  # so that the arrays stay in the processor's cache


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
        added = NamingConverter(derived).graphs(derived.evaluated(system.accelerations))
        added = added if name == "numpy" else for_differentiation(added)
        code = Code(added, name, len(declared.states), len(declared.params))
        self._added = added and (code.constants(library.namespace), code.values(library.namespace))

    def rhs(self, t: Any, y: Any, dt: Any, p: Sequence[Any]) -> Any:
        xp, count, half = self._library.xp, self._count, self._count * self._dimensions
        number = partial(self._library.number, like=y)
        masses = self._library.joined([*p, t], y[..., 0])[..., :count]
        y = xp.broadcast_to(y, (*masses.shape[:-1], 2 * half))
        d = self._dimensions
        axes = [y[..., k:half:d] + 0 for k in range(d)]  # each in an array of its own
        constants = [number(value)[..., None, None] for value in self._constants(*p, number=number)]
        blocks, size = [], max(1, _PAIRS_AT_ONCE // max(math.prod(masses.shape), 1))
        for first in range(0, count, size):
            own = slice(first, first + size)
            order = number(np.arange(count) - np.arange(count)[own, None])
            apart = [axis[..., None, :] - axis[..., own, None] for axis in axes]
            squared = sum((x * x for x in apart), number(order == 0))  # 1 for a body and itself
            mine, theirs = masses[..., own, None], masses[..., None, :]
            pair = xp.where(order > 0, mine, theirs), xp.where(order > 0, theirs, mine)
            pulls = self._pulls(t[..., None, None], 0, squared, *pair, *constants, number=number)
            pull = xp.where(order == 0, number(0.0), xp.where(order > 0, *map(number, pulls)))
            sums = xp.stack([(pull * x).sum(-1) for x in apart], -1)
            blocks.append(sums.reshape(*y.shape[:-1], sums.shape[-2] * d))
        accelerations = xp.concatenate(blocks, -1)
        if self._added:
            fixed, states = self._added[0](*p, number=number), [y[..., i] for i in range(2 * half)]
            added = self._added[1](t, 0, *states, *fixed, number=number)
            accelerations = accelerations + self._library.joined(added, y[..., 0])
        return xp.concatenate([y[..., half:], accelerations], -1)

    def step(self, t: Any, y: Any, dt: Any, p: Sequence[Any]) -> Any:
        slopes: list[Any] = []

        def moved(row: Row) -> Any:
            return y + dt[..., None] * sum(float(weight) * slopes[j] for j, weight in row.items())

        for c, row in zip(self._tableau.c, self._tableau.a, strict=True):
            slopes.append(self.rhs(t + float(c) * dt, moved(row), dt, p))
        return moved(self._tableau.b)
