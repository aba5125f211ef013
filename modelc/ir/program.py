"""Programs for one trajectory: variables, arrays, statements and functions.

An expression is evaluated by the statement that holds it, as in C. To keep a value while its
inputs change, give it a name with `Builder.let`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from modelc.ir.graph import Kind, Node, Operand, constant, make, walk
from modelc.threads import cached_property

LONGEST_STRIDE = 3  # as between the x of one point in space and that of the next


class Variable(Node):
    """A named scalar. A `uniform` one holds the same value in every SIMD lane."""

    __slots__ = ("in_record", "name", "uniform")

    def __init__(self, name: str, kind: Kind, *, stable: bool = False) -> None:
        super().__init__("variable", (), None, kind, stable)
        self.name = name
        self.in_record = False
        self.uniform = False


@dataclass(eq=False)
class Array:
    """An array of reals: an argument, scratch, a field of the record, or a table of `values`."""

    name: str
    size: int
    writable: bool = True
    labels: Sequence[str] = ()  # what the user calls the first entries
    values: tuple[float, ...] | None = None
    in_record: bool = False
    uniform: bool = False  # one copy serves every SIMD lane
    holds_indices: bool = False  # a table that a target may store as integers

    def __getitem__(self, index: Operand) -> Node:
        return make("load", (constant(index),), Kind.REAL, self)

    def __iter__(self) -> Iterator[Node]:
        return (self[i] for i in range(self.size))


P = TypeVar("P", Variable, Array)
B = TypeVar("B", bound="Bundle")


def table(name: str, values: Iterable[float]) -> Array:
    numbers = tuple(float(value) for value in values)
    return Array(name, len(numbers), writable=False, values=numbers, uniform=True)


def index_table(name: str, values: Iterable[int]) -> Array:
    """It is read element by element, and never passed to a function."""
    return replace(table(name, values), holds_indices=True)


class Bundle:
    """A dataclass of named arrays that travel together. Iterating leaves out the empty ones."""

    @classmethod
    def sized(cls: type[B], **sizes: int) -> B:
        return cls(**{name: Array(name, size) for name, size in sizes.items()})

    def __iter__(self) -> Iterator[Array]:
        return (array for array in vars(self).values() if array.size)

    def remade(self: B, make: Callable[[str, int], Array], prefix: str = "") -> B:
        """Another of the same sizes, as a function's scratch or outputs, or in the record."""
        arrays = vars(self).items()
        return type(self)(**{n: make(prefix + n, a.size) if a.size else a for n, a in arrays})


@dataclass
class Assign:
    """Evaluate all values, then store each in its variable or array element."""

    targets: Sequence[Node]
    values: Sequence[Node]
    declares: bool = False


@dataclass
class When:
    condition: Node
    body: list[Statement]
    otherwise: list[Statement] = field(default_factory=list)


@dataclass
class While:
    condition: Node
    body: list[Statement]


@dataclass
class For:
    """A counted loop, whose bounds are the same in every lane.

    In a `parallel` one the passes are independent, but for sums or maxima in variables, and the
    counter appears only in indices of the form `offset + counter`, or with a factor of up to
    `LONGEST_STRIDE` on the counter.
    """

    counter: Variable
    start: Node
    stop: Node
    body: list[Statement]
    parallel: bool = False


@dataclass
class Call:
    function: Function
    args: Sequence[Node | Array]
    result: Variable | None = None
    hot: bool = False  # worth inlining, if the function is small


@dataclass
class Comment:
    text: str


Statement = Assign | When | While | For | Call | Comment


def blocks(statement: Statement) -> list[list[Statement]]:
    if isinstance(statement, When):
        return [statement.body, statement.otherwise]
    return [statement.body] if isinstance(statement, While | For) else []


def flatten(body: Sequence[Statement]) -> Iterator[Statement]:
    for statement in body:
        yield statement
        for block in blocks(statement):
            yield from flatten(block)


def expressions(statement: Statement) -> list[Node]:
    """What a statement itself evaluates, leaving out the blocks inside it."""
    if isinstance(statement, Assign):
        return [*statement.values, *(i for target in statement.targets for i in target.args)]
    if isinstance(statement, When | While):
        return [statement.condition]
    if isinstance(statement, For):
        return [statement.start, statement.stop]
    if isinstance(statement, Call):
        return [arg for arg in statement.args if isinstance(arg, Node)]
    return []


def storage(node: Node) -> Variable | Array:
    """The variable, or the array of the element, that a node stands for."""
    return node if isinstance(node, Variable) else node.value


def places_read(roots: Sequence[Node]) -> set[Variable | Array]:
    return {storage(node) for node in walk(roots) if node.op in ("variable", "load")}


def reads_its_targets(s: Assign) -> bool:
    """Or anything else in their arrays. If not, each value can be stored once it is known."""
    read = places_read([value for value in s.values if not value.stable])
    return not read.isdisjoint(map(storage, s.targets))


@dataclass(eq=False)
class Function:
    name: str
    summary: str
    params: Sequence[Variable | Array]
    scratch: Sequence[Array]
    body: list[Statement]
    result: Node | None = None
    constant_slope: bool = False  # differentiation may treat what it computes as constant

    @cached_property
    def nodes(self) -> list[Node]:
        roots = [node for statement in flatten(self.body) for node in expressions(statement)]
        return walk(roots if self.result is None else [*roots, self.result])

    @cached_property
    def calls(self) -> list[Call]:
        return [statement for statement in flatten(self.body) if isinstance(statement, Call)]

    @cached_property
    def read(self) -> list[Variable | Array]:
        """The variables and arrays that it reads or passes on."""
        found = [storage(node) for node in self.nodes if node.op in ("variable", "load")]
        found += [arg for call in self.calls for arg in call.args if isinstance(arg, Array)]
        return list(dict.fromkeys(found))

    @cached_property
    def touched(self) -> list[Variable | Array]:
        stores = [s for s in flatten(self.body) if isinstance(s, Assign)]
        written = [storage(target) for store in stores for target in store.targets]
        return list(dict.fromkeys([*self.read, *written]))

    @cached_property
    def uses_record(self) -> bool:
        return any(place.in_record for place in self.touched) or any(
            call.function.uses_record for call in self.calls
        )


def map_expressions(function: Function, change: Callable[[Sequence[Node]], list[Node]]) -> Function:
    """A copy of a function, with the values and conditions of its statements changed."""

    def block(body: Sequence[Statement]) -> list[Statement]:
        return [statement(s) for s in body]

    def statement(s: Statement) -> Statement:
        if isinstance(s, Assign):
            return replace(s, values=change(s.values))
        if isinstance(s, When):
            return When(change([s.condition])[0], block(s.body), block(s.otherwise))
        if isinstance(s, While):
            return While(change([s.condition])[0], block(s.body))
        if isinstance(s, For):
            return replace(s, body=block(s.body))
        if isinstance(s, Call):
            return replace(s, args=[a if isinstance(a, Array) else change([a])[0] for a in s.args])
        return s

    result = None if function.result is None else change([function.result])[0]
    return replace(function, body=block(function.body), result=result)


class Record:
    """The state of a run, which the caller owns and every function of a program can reach."""

    def __init__(self) -> None:
        self.fields: dict[str, Variable | Array] = {}

    def scalar(self, name: str, kind: Kind = Kind.REAL, *, uniform: bool = False) -> Variable:
        variable = Variable(name, kind)
        variable.uniform = uniform
        return self._add(variable)

    def array(self, name: str, size: int) -> Array:
        return self._add(Array(name, size))

    def _add(self, place: P) -> P:
        assert place.name not in self.fields, place.name
        place.in_record = True
        self.fields[place.name] = place
        return place


@dataclass
class Program:
    entries: Mapping[str, Function]
    record: Record = field(default_factory=Record)

    @cached_property
    def functions(self) -> list[Function]:
        """Every function that the entries reach, callees first."""
        found: dict[Function, None] = {}

        def visit(function: Function) -> None:
            if function not in found:
                for call in function.calls:
                    visit(call.function)
                found[function] = None

        for entry in self.entries.values():
            visit(entry)
        return list(found)

    @cached_property
    def tables(self) -> list[Array]:
        places = dict.fromkeys(place for function in self.functions for place in function.read)
        return [p for p in places if isinstance(p, Array) and p.values is not None]
