"""Forward differentiation of whole functions, through their loops, branches and calls.

One transformation gives the exact derivative of every right-hand side and every step,
whether it holds a pair loop, a factorisation or a projection.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from modelc.ir.builder import Builder
from modelc.ir.differentiate import forward
from modelc.ir.graph import ZERO, Kind, Node, constant, real
from modelc.ir.matrices.systems import System
from modelc.ir.program import (
    Array,
    Assign,
    Call,
    For,
    Function,
    Statement,
    Variable,
    When,
    While,
    storage,
)

Place = Variable | Array


class Tangents:
    """Makes each function's tangent once."""

    def __init__(self) -> None:
        self._made: dict[tuple[Function, tuple[int, ...]], Function] = {}

    def of(self, function: Function, active: Collection[str]) -> Function:
        """The function with one more argument, at the end, for the tangent of each active one."""
        numbers = tuple(i for i, param in enumerate(function.params) if param.name in active)
        return self.by_position(function, numbers)

    def by_position(self, function: Function, active: tuple[int, ...]) -> Function:
        if (function, active) not in self._made:
            self._made[function, active] = _Transformation(self, function, active).result
        return self._made[function, active]

    def fill_matrix(
        self,
        f: Builder,
        function: Function,
        args: Sequence[Node | Array],
        by: str,
        system: System,
        matrix: Array,
    ) -> None:
        """With the square derivative of a function's last argument by the one named."""
        out = function.params[-1]
        assert isinstance(out, Array)
        value, seed, column = (f.scratch(name, out.size) for name in ("value", "seed", "column"))
        f.clear(matrix)
        for colour in f.range(system.colours, name="colour"):
            for j in f.range(out.size, name="j"):
                f.set(seed[j], real(system.has_colour(j, colour)))
            f.call(self.of(function, [by, out.name]), *args, value, seed, column)
            for place, i in system.coloured(f, colour):
                f.set(matrix[place], column[i])


def _shadow(place: Place) -> Place:
    if isinstance(place, Array):
        return Array(f"d_{place.name}", place.size, place.writable)
    return Variable(f"d_{place.name}", Kind.REAL, stable=place.stable)


class _Transformation:
    def __init__(self, tangents: Tangents, function: Function, active: tuple[int, ...]) -> None:
        assert not function.uses_record
        self.tangents = tangents
        self.done: dict[Node, Node] = {}
        inputs = [function.params[i] for i in active]
        self.shadows = {place: _shadow(place) for place in [*inputs, *function.scratch]}
        scratch = [self.shadows[array] for array in function.scratch]
        self.result = replace(
            function,
            name=f"{function.name}_tangent",
            summary=f"As {function.name}, and its derivative in one direction.",
            params=[*function.params, *(self.shadows[place] for place in inputs)],
            scratch=[*function.scratch, *(a for a in scratch if isinstance(a, Array))],
            body=self.block(function.body),
        )

    def seed(self, leaf: Node) -> Node:
        shadow = self.shadows.get(storage(leaf))
        if shadow is None:
            return ZERO
        return shadow[leaf.args[0]] if isinstance(shadow, Array) else shadow

    def block(self, body: Sequence[Statement]) -> list[Statement]:
        result: list[Statement] = []
        for s in body:
            if isinstance(s, Assign):
                result.append(self.assign(s))
            elif isinstance(s, When):
                result.append(When(s.condition, self.block(s.body), self.block(s.otherwise)))
            elif isinstance(s, While | For):
                result.append(replace(s, body=self.block(s.body)))
            elif isinstance(s, Call):
                result += self.call(s)
        return result

    def assign(self, s: Assign) -> Assign:
        if s.declares:
            self.shadows |= {
                storage(t): _shadow(storage(t)) for t in s.targets if t.kind is Kind.REAL
            }
        active = [i for i, target in enumerate(s.targets) if storage(target) in self.shadows]
        slopes = forward([s.values[i] for i in active], self.seed, self.done)
        targets = [self.seed(s.targets[i]) for i in active]
        return Assign([*s.targets, *targets], [*s.values, *slopes], s.declares)

    def call(self, s: Call) -> list[Statement]:
        assert s.result is None or s.result.kind is not Kind.REAL, "real results have no tangent"
        slopes: dict[int, Node | Array] = {}
        for i, arg in enumerate(s.args):
            slope = self.shadows.get(arg, ZERO) if isinstance(arg, Array) else self.slope(arg)
            if slope is not ZERO:
                slopes[i] = slope
        if not s.function.constant_slope:
            function = self.tangents.by_position(s.function, tuple(slopes))
            return [Call(function, [*s.args, *slopes.values()], s.result, s.hot)]
        statements: list[Statement] = [s]
        for i, slope in slopes.items():
            param = s.function.params[i]
            if isinstance(param, Array) and param.writable and isinstance(slope, Array):
                counter = Variable("i", Kind.INT, stable=True)
                clear: list[Statement] = [Assign([slope[counter]], [ZERO])]
                statements.append(For(counter, constant(0), constant(slope.size), clear))
        return statements

    def slope(self, node: Node) -> Node:
        return forward([node], self.seed, self.done)[0]
