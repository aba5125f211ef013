"""Interned scalar expressions: two nodes of equal structure are one object.

Operands keep the order in which they were written, and nothing depends on a hash or an
address, so the same model always gives the same code.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Container, Iterable, Mapping, MutableMapping, Sequence
from enum import Enum
from functools import reduce
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from modelc.threads import INTERNING


class Kind(Enum):
    REAL = "real"
    INT = "int"
    BOOL = "bool"

    __hash__ = object.__hash__  # Every node hashes its kind, and an enum does that in Python.


class Node:
    """One operation. A `stable` node reads nothing that a program can overwrite."""

    __slots__ = ("__weakref__", "args", "kind", "op", "stable", "value")
    __array_ufunc__ = None

    def __init__(self, op: str, args: tuple[Node, ...], value: Any, kind: Kind, stable: bool):
        self.op = op
        self.args = args
        self.value = value
        self.kind = kind
        self.stable = stable

    def __add__(self, other: Operand) -> Node:
        return add(*_alike(self, other))

    def __radd__(self, other: Operand) -> Node:
        return add(*_alike(other, self))

    def __sub__(self, other: Operand) -> Node:
        return subtract(*_alike(self, other))

    def __rsub__(self, other: Operand) -> Node:
        return subtract(*_alike(other, self))

    def __mul__(self, other: Operand) -> Node:
        return multiply(*_alike(self, other))

    def __rmul__(self, other: Operand) -> Node:
        return multiply(*_alike(other, self))

    def __truediv__(self, other: Operand) -> Node:
        return divide(self, real(other))

    def __rtruediv__(self, other: Operand) -> Node:
        return divide(real(other), self)

    def __pow__(self, other: Operand) -> Node:
        return power(self, real(other))

    def __neg__(self) -> Node:
        return negate(self)

    def __abs__(self) -> Node:
        return real(abs(self.value)) if self.op == "const" else apply("abs", self)

    def __lt__(self, other: Operand) -> Node:
        return compare("lt", self, other)

    def __le__(self, other: Operand) -> Node:
        return compare("le", self, other)

    def __gt__(self, other: Operand) -> Node:
        return compare("gt", self, other)

    def __ge__(self, other: Operand) -> Node:
        return compare("ge", self, other)

    def eq(self, other: Operand) -> Node:
        return compare("eq", self, other)

    def ne(self, other: Operand) -> Node:
        return compare("ne", self, other)

    def __and__(self, other: Node) -> Node:
        return _logic("and", self, other, neutral=TRUE)

    def __or__(self, other: Node) -> Node:
        return _logic("or", self, other, neutral=FALSE)

    def __invert__(self) -> Node:
        if self.op == "const":
            return constant(not self.value)
        return self.args[0] if self.op == "not" else make("not", (self,), Kind.BOOL)

    def __bool__(self) -> bool:
        raise TypeError("A node has no truth value until its program runs.")

    def __repr__(self) -> str:
        return f"<{self.op} {self.value if self.value is not None else len(self.args)}>"


Operand: TypeAlias = Node | float

_interned: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()
_is_stable = operator.attrgetter("stable")


def make(op: str, args: tuple[Node, ...], kind: Kind, value: Any = None) -> Node:
    """The one node with this structure, without any simplification."""
    # Floats are told apart by their bits: 0.0 == -0.0, and NaN != NaN.
    # A member of an enum is told from its number, so that code can show its name.
    key = (op, args, kind, value.hex() if isinstance(value, float) else value, type(value))
    node = _interned.get(key)
    if node is None:
        stable = all(map(_is_stable, args)) and (op != "load" or not value.writable)
        with INTERNING:
            node = _interned.setdefault(key, Node(op, args, value, kind, stable))
    return node


def constant(value: Operand) -> Node:
    """A Python bool, int or float as a node of the same kind."""
    if isinstance(value, Node):
        return value
    if isinstance(value, bool):
        return make("const", (), Kind.BOOL, value)
    if isinstance(value, int):
        return make("const", (), Kind.INT, value)
    return real(value)


def real(value: Operand) -> Node:
    """Any number or node as a real node."""
    if not isinstance(value, Node):
        return make("const", (), Kind.REAL, float(value))
    if value.kind is Kind.REAL:
        return value
    if value.kind is Kind.BOOL:
        return select(value, ONE, ZERO)
    return real(value.value) if value.op == "const" else make("to_real", (value,), Kind.REAL)


def integer(value: Node) -> Node:
    """A real node that holds a whole number, as an integer."""
    return make("to_int", (value,), Kind.INT)


def symbol(group: str, index: int = 0) -> Node:
    """An input of a model's graph, such as state 3."""
    return make("symbol", (), Kind.REAL, (group, index))


ZERO, ONE = real(0), real(1)
TRUE, FALSE = constant(True), constant(False)


def _alike(a: Operand, b: Operand) -> tuple[Node, Node]:
    a, b = constant(a), constant(b)
    return (a, b) if a.kind is b.kind else (real(a), real(b))


def _is(node: Node, value: float) -> bool:
    return node.op == "const" and node.value == value


def _is_negative(node: Node) -> bool:
    return node.op == "neg" or (node.op == "const" and node.value < 0)


def negate(a: Node) -> Node:
    if a.op == "const":
        return constant(0 - a.value)
    return a.args[0] if a.op == "neg" else make("neg", (a,), a.kind)


def add(a: Node, b: Node) -> Node:
    if a.op == b.op == "const":
        return constant(a.value + b.value)
    if _is(a, 0) or _is(b, 0):
        return b if _is(a, 0) else a
    if _is_negative(b):
        return subtract(a, -b)
    return subtract(b, -a) if _is_negative(a) else make("add", (a, b), a.kind)


def subtract(a: Node, b: Node) -> Node:
    if a.op == b.op == "const":
        return constant(a.value - b.value)
    if _is(a, 0) or _is(b, 0):
        return -b if _is(a, 0) else a
    if _is_negative(b):
        return add(a, -b)
    return -add(-a, b) if a.op == "neg" else make("sub", (a, b), a.kind)


def multiply(a: Node, b: Node) -> Node:
    """A product. A literal zero absorbs the other factor, as it does in SymPy."""
    if a.op == b.op == "const":
        return constant(a.value * b.value)
    if b.op == "const":
        a, b = b, a
    if _is(a, 0) or _is(a, 1):
        return a if _is(a, 0) else b
    if _is_negative(a):
        return -multiply(-a, b)
    if b.op == "neg":
        return -multiply(a, -b)
    if a.op == "const" and b.op == "mul" and b.args[0].op == "const":
        return multiply(a * b.args[0], b.args[1])
    return make("mul", (a, b), a.kind)


def divide(a: Node, b: Node) -> Node:
    a = real(a)
    if _is(b, 1) or (a is ZERO and b is not ZERO):
        return a
    if a.op == b.op == "const" and b.value != 0:
        return real(a.value / b.value)
    if _is_negative(a):
        return -divide(-a, b)
    return -divide(a, -b) if _is_negative(b) else make("div", (a, real(b)), Kind.REAL)


def power(base: Node, exponent: Node) -> Node:
    if _is(exponent, 0) or _is(exponent, 1):
        return ONE if _is(exponent, 0) else base
    return make("pow", (base, exponent), Kind.REAL)


def scale(tangent: Node, partial: Node) -> Node:
    """A product that is zero wherever `tangent` is, even if `partial` is infinite or NaN."""
    if tangent.op == "const" or partial.op == "const":
        return tangent * partial
    return make("scale", (tangent, partial), Kind.REAL)


def compare(op: str, a: Operand, b: Operand) -> Node:
    a, b = _alike(a, b)
    if a.op == b.op == "const":
        return constant(getattr(operator, op)(a.value, b.value))
    return make(op, (a, b), Kind.BOOL)


def _logic(op: str, a: Node, b: Node, neutral: Node) -> Node:
    if b.op == "const":
        a, b = b, a
    if a.op == "const":
        return b if a is neutral else a
    return a if a is b else make(op, (a, b), Kind.BOOL)


def select(condition: Node, then: Operand, otherwise: Operand) -> Node:
    """`then` where the condition holds, else `otherwise`. Both may be evaluated."""
    then, otherwise = _alike(then, otherwise)
    if condition.op == "const" or then is otherwise:
        return otherwise if condition is FALSE else then
    return make("select", (condition, then, otherwise), then.kind)


def apply(op: str, *args: Operand) -> Node:
    """A real function of the op table, by name."""
    return make(op, tuple(real(arg) for arg in args), Kind.REAL)


def sqrt(a: Node) -> Node:
    return a**0.5


def maximum(a: Operand, b: Operand) -> Node:
    return apply("max", a, b)


def minimum(a: Operand, b: Operand) -> Node:
    return apply("min", a, b)


def clamp(a: Operand, low: Operand, high: Operand) -> Node:
    return minimum(maximum(a, low), high)


def is_finite(a: Node) -> Node:
    return abs(a) < float("inf")


def total(terms: Iterable[Node]) -> Node:
    return sum(terms, ZERO)


def dot(a: Iterable[Operand], b: Iterable[Node]) -> Node:
    return total(real(x) * y for x, y in zip(a, b, strict=True))


def largest(terms: Iterable[Node]) -> Node:
    """Of terms that are not negative."""
    return reduce(maximum, terms, ZERO)


def any_of(conditions: Iterable[Node]) -> Node:
    return reduce(operator.or_, conditions, FALSE)


_CONSTRUCTORS: dict[str, Callable[..., Node]] = {
    "add": add,
    "sub": subtract,
    "mul": multiply,
    "div": divide,
    "neg": negate,
    "pow": power,
    "scale": scale,
    "select": select,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
}
COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")


def rebuild(node: Node, args: tuple[Node, ...]) -> Node:
    """The same operation on other operands."""
    if args == node.args:
        return node
    if node.op in _CONSTRUCTORS:
        return _CONSTRUCTORS[node.op](*args)
    if node.op in COMPARISONS:
        return compare(node.op, *args)
    return make(node.op, args, node.kind, node.value)


def walk(roots: Iterable[Node], known: Container[Any] = ()) -> list[Node]:
    """Every node under `roots` once, operands first. It does not enter `known` nodes."""
    order: list[Node] = []
    seen: set[Node] = set()
    # The path to the present node, with the operands that are left at each level.
    path: list[Node] = []
    pending = [iter(roots)]
    while True:
        for node in pending[-1]:
            if node not in seen and node not in known:
                seen.add(node)
                if node.args:
                    path.append(node)
                    pending.append(iter(node.args))
                    break
                order.append(node)
        else:
            if not path:
                return order
            order.append(path.pop())
            pending.pop()


def transform(
    roots: Sequence[Node],
    rule: Callable[[Node], Node],
    done: MutableMapping[Node, Node] | None = None,
) -> list[Node]:
    """Rebuild from the leaves up, passing each node through `rule`. `done` is the memo."""
    done = {} if done is None else done
    for node in walk(roots, done):
        done[node] = rule(rebuild(node, tuple([done[arg] for arg in node.args])))
    return [done[root] for root in roots]


def substitute(roots: Sequence[Node], replacements: Mapping[Node, Node]) -> list[Node]:
    return transform(roots, lambda node: node, dict(replacements))


def dependents(roots: Iterable[Node], is_source: Callable[[Node], bool]) -> set[Node]:
    """The nodes under `roots` that are a source or depend on one."""
    found: set[Node] = set()
    for node in walk(roots):
        if not found.isdisjoint(node.args) or is_source(node):
            found.add(node)
    return found


def operation_count(roots: Iterable[Node], known: Container[Any] = ()) -> int:
    return sum(1 for node in walk(roots, known) if node.args and node.op not in ("load", "neg"))
