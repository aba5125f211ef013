"""Write a function of a program as ordinary Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from modelc.ir.graph import (
    FALSE,
    TRUE,
    Kind,
    Node,
    Operand,
    any_of,
    constant,
    is_finite,
    largest,
    maximum,
    real,
)
from modelc.ir.program import (
    Array,
    Assign,
    Call,
    Comment,
    For,
    Function,
    Statement,
    Variable,
    When,
    While,
)

_MOST_CHAINED = 16


def _as_kind(value: Operand, kind: Kind) -> Node:
    node = real(value) if kind is Kind.REAL else constant(value)
    assert node.kind is kind, f"{node} is not {kind}"
    return node


class Builder:
    def __init__(self, name: str, summary: str) -> None:
        self._function = partial(Function, name, summary)
        self._params: list[Variable | Array] = []
        self._scratch: list[Array] = []
        self._body: list[Statement] = []

    def scalar(self, name: str, kind: Kind = Kind.REAL, *, uniform: bool = False) -> Variable:
        """Declare the next argument, a scalar."""
        variable = Variable(name, kind, stable=True)
        variable.uniform = uniform
        self._params.append(variable)
        return variable

    def input(self, name: str, size: int, labels: Sequence[str] = ()) -> Array:
        """Declare the next argument, an array that is only read."""
        return self.accept(Array(name, size, writable=False, labels=labels))

    def output(self, name: str, size: int) -> Array:
        """Declare the next argument, an array that is written."""
        return self.accept(Array(name, size))

    def accept(self, array: Array) -> Array:
        self._params.append(array)
        return array

    def scratch(self, name: str, size: int) -> Array:
        """An array for this call. Used in one `when` only, it keeps nothing outside that."""
        self._scratch.append(Array(name, size))
        return self._scratch[-1]

    def let(self, name: str, value: Operand) -> Variable:
        """Name the present value of an expression."""
        return self._declare(name, constant(value), stable=True)

    def least(self, name: str, value: Node) -> Variable:
        """Name an integer, or with several lanes its least value among those that are active."""
        variable = self.let(name, _as_kind(value, Kind.INT))
        variable.uniform = True
        return variable

    def variable(self, name: str, value: Operand) -> Variable:
        return self._declare(name, constant(value), stable=False)

    def _declare(self, name: str, value: Node, stable: bool) -> Variable:
        variable = Variable(name, value.kind, stable=stable)
        self._body.append(Assign([variable], [value], declares=True))
        return variable

    def set(self, target: Node, value: Operand) -> None:
        self.assign([target], [value])

    def update(self, changes: Mapping[Node, Operand]) -> None:
        self.assign(changes, changes.values())

    def assign(self, targets: Iterable[Node], values: Iterable[Operand]) -> None:
        """Store several values at once: all are evaluated before any is stored."""
        places = list(targets)
        assert not any(place.stable for place in places), "assignment to a constant"
        nodes = [_as_kind(value, place.kind) for place, value in zip(places, values, strict=True)]
        if places:
            self._body.append(Assign(places, nodes))

    def fill(self, array: Array, value: Callable[[Node], Operand], size: int | None = None) -> None:
        """Set each element from its index. An element may read no other of the same array."""
        for i in self.range(array.size if size is None else size, parallel=True):
            self.set(array[i], value(i))

    def clear(self, *arrays: Array) -> None:
        for array in arrays:
            self.fill(array, lambda _: 0.0)

    def copy(self, target: Array, source: Array) -> None:
        self.fill(target, source.__getitem__, min(target.size, source.size))

    def sum(
        self, name: str, size: int, term: Callable[[Node], Node], *, parallel: bool = False
    ) -> Variable:
        result = self.variable(name, 0.0)
        for i in self.range(size, parallel=parallel):
            self.set(result, result + term(i))
        return result

    def largest(
        self, name: str, size: int, term: Callable[[Node], Node], *, parallel: bool = False
    ) -> Variable:
        """Of terms that are not negative."""
        result = self.variable(name, 0.0)
        for i in self.range(size, parallel=parallel):
            self.set(result, maximum(result, term(i)))
        return result

    def largest_of(self, name: str, terms: Sequence[Node]) -> Node:
        """Of terms that are not negative. Many are compared in a loop."""
        if len(terms) <= _MOST_CHAINED:
            return largest(terms)
        self.assign(stored := self.scratch(name, len(terms)), terms)
        return self.largest(f"largest_of_{name}", stored.size, stored.__getitem__, parallel=True)

    def any_holds(self, name: str, conditions: Sequence[Node]) -> Node:
        """Many are counted in a loop, where one chain of them would be long and slow."""
        if len(conditions) <= _MOST_CHAINED:
            return any_of(conditions)
        flags = self.scratch(name, len(conditions))
        self.assign(flags, conditions)
        return self.sum(f"{name}_count", flags.size, flags.__getitem__, parallel=True) > 0

    def all_finite(self, array: Array) -> Node:
        if array.size > _MOST_CHAINED:
            count = self.sum(
                "finite", array.size, lambda i: real(is_finite(array[i])), parallel=True
            )
            return count.eq(array.size)
        finite = self.variable("finite", True)
        for i in self.range(array.size):
            self.set(finite, finite & is_finite(array[i]))
        return finite

    def comment(self, text: str) -> None:
        self._body.append(Comment(text))

    def call(self, function: Function, *args: Operand | Array, hot: bool = False) -> None:
        """A `hot` call is on the path of every step, and so worth inlining."""
        self._body.append(Call(function, self._arguments(function, args), hot=hot))

    def result_of(self, name: str, function: Function, *args: Operand | Array) -> Variable:
        assert function.result is not None
        result = Variable(name, function.result.kind, stable=True)
        self._body.append(Call(function, self._arguments(function, args), result))
        return result

    @staticmethod
    def _arguments(function: Function, args: Sequence[Operand | Array]) -> list[Node | Array]:
        arrays = [arg for arg in args if isinstance(arg, Array)]
        assert len(set(arrays)) == len(arrays), "targets assume that arguments do not overlap"
        checked: list[Node | Array] = []
        for param, arg in zip(function.params, args, strict=True):
            if isinstance(param, Array):
                assert isinstance(arg, Array) and (arg.writable or not param.writable), param.name
                checked.append(arg)
            else:
                assert not isinstance(arg, Array), param.name
                checked.append(_as_kind(arg, param.kind))
        return checked

    @contextmanager
    def _inside(self, block: list[Statement]) -> Iterator[None]:
        outer, self._body = self._body, block
        yield
        self._body = outer

    def when(self, condition: Node) -> AbstractContextManager[None]:
        if condition is TRUE or condition is FALSE:
            return self._inside(self._body if condition is TRUE else [])
        statement = When(condition, [])
        self._body.append(statement)
        return self._inside(statement.body)

    def otherwise(self) -> AbstractContextManager[None]:
        """The alternative to the `when` just before, whose condition must not be a literal."""
        statement = self._body[-1]
        assert isinstance(statement, When) and not statement.otherwise
        return self._inside(statement.otherwise)

    def repeat_while(self, condition: Node) -> AbstractContextManager[None]:
        statement = While(condition, [])
        self._body.append(statement)
        return self._inside(statement.body)

    def range(
        self, stop: Operand, *, start: Operand = 0, name: str = "i", parallel: bool = False
    ) -> Iterator[Node]:
        """A counted loop, written as a Python `for` whose body runs once."""
        if (constant(start) < stop) is not FALSE:
            counter = self.counter(name)
            with self.count(counter, start, stop, parallel):
                yield counter

    @staticmethod
    def counter(name: str) -> Variable:
        return Variable(name, Kind.INT, stable=True)

    def count(
        self, counter: Variable, start: Operand, stop: Operand, parallel: bool = False
    ) -> AbstractContextManager[None]:
        statement = For(counter, constant(start), constant(stop), [], parallel)
        self._body.append(statement)
        return self._inside(statement.body)

    def finish(self, result: Operand | None = None, *, constant_slope: bool = False) -> Function:
        value = None if result is None else constant(result)
        return self._function(self._params, self._scratch, self._body, value, constant_slope)
