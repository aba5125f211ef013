"""Expressions as LLVM instructions. A value is a vector only if it differs between lanes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from modelc.ir.graph import ONE, Kind, Node, apply, walk
from modelc.ir.ops import OPS, whole_power
from modelc.ir.program import Variable
from modelc.targets.llvm.layout import Module
from modelc.targets.llvm.maths import ESTIMATE_WIDTH, literal, suffix, vector

SCALARS = {Kind.REAL: "double", Kind.INT: "i64", Kind.BOOL: "i1"}
_ARITHMETIC = ("add", "sub", "mul", "div")
_INTRINSICS = {"sqrt": "sqrt", "abs": "fabs", "floor": "floor"}
_MOST_INLINED_SINES = 4
_MOST_ESTIMATED_POWER = 2  # of x beside its root; each multiplies the rounding of the inverse


class Value(NamedTuple):
    text: str
    scalar: str
    width: int = 1

    @property
    def type(self) -> str:
        return vector(self.scalar, self.width)

    def __str__(self) -> str:
        return f"{self.type} {self.text}"


def _waves_by_depth(nodes: Sequence[Node]) -> list[list[Node]]:
    """The sines and cosines among nodes in order, grouped so that none needs one of its group."""
    depths: dict[Node, int] = {}
    groups: dict[int, list[Node]] = {}
    for node in nodes:
        depths[node] = max([depths.get(arg, 0) for arg in node.args], default=0)
        if node.op in ("sin", "cos"):
            depths[node] += 1
            groups.setdefault(depths[node], []).append(node)
    return [groups[depth] for depth in sorted(groups)]


class Values(ABC):
    """Emits each node once: a stable one for its whole block, any other for one statement."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.lines: list[str] = []
        self.types: dict[str, str] = {}  # of the values that the lines define
        self.estimates_roots = False  # in a vector of passes, where the processor can
        self._inlinable_sines = _MOST_INLINED_SINES
        self.known: dict[Node, Value] = {}
        self._in_block: list[Node] = []
        self._in_statement: list[Node] = []

    @abstractmethod
    def read(self, node: Node) -> Value:
        """A variable or an array element, whose index is known."""

    def emit(self, scalar: str, width: int, instruction: str) -> Value:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {instruction}")
        self.types[name] = vector(scalar, width)
        return Value(name, scalar, width)

    def remember(self, node: Node, value: Value) -> None:
        self.known[node] = value
        (self._in_block if node.stable else self._in_statement).append(node)

    def end_statement(self) -> None:
        for node in self._in_statement:
            self.known.pop(node, None)
        self._in_statement = []

    @contextmanager
    def scope(self) -> Iterator[None]:
        self.end_statement()
        outer, self._in_block = self._in_block, []
        yield
        self.end_statement()
        for node in self._in_block:
            self.known.pop(node, None)
        self._in_block = outer

    def widen(self, value: Value, width: int) -> Value:
        if value.width == width:
            return value
        if not value.text.startswith("%"):
            return Value(f"splat ({value})", value.scalar, width)
        v = vector(value.scalar, width)
        first = self.emit(value.scalar, width, f"insertelement {v} poison, {value}, i32 0")
        splat = f"shufflevector {first}, {v} poison, <{width} x i32> zeroinitializer"
        return self.emit(value.scalar, width, splat)

    def evaluate(self, roots: Sequence[Node]) -> list[Value]:
        """Emit what the roots need, sines and cosines first so that they can share a vector."""
        pending = walk(roots, self.known)
        if self.module.host.has_fma and any(node.op in ("sin", "cos") for node in pending):
            for waves in _waves_by_depth(pending):
                self._waves(waves)
        for node in pending:
            if node not in self.known:
                self.remember(node, self._instruction(node))
        return [self.known[root] for root in roots]

    def _waves(self, waves: Sequence[Node]) -> None:
        angles = list(dict.fromkeys(node.args[0] for node in waves))
        values = dict(zip(angles, self.evaluate(angles), strict=True))
        angles = [angle for angle in angles if apply("sin", angle) not in self.known]
        single = [angle for angle in angles if values[angle].width == 1]
        most = self.module.host.vector_width
        groups = [single[i : i + most] for i in range(0, len(single), most)]
        groups += [[angle] for angle in angles if values[angle].width > 1]
        inlines = len(groups) <= self._inlinable_sines
        self._inlinable_sines -= inlines * len(groups)
        inlining = "alwaysinline" if inlines else "noinline"
        for group in groups:
            packed = values[group[0]]
            is_packed = packed.width == 1
            if is_packed:
                packed = self.widen(packed, max(2, 1 << (len(group) - 1).bit_length()))
                for lane, angle in enumerate(group[1:], 1):
                    insertion = f"insertelement {packed}, {values[angle]}, i32 {lane}"
                    packed = self.emit("double", packed.width, insertion)
            pair = f"{{{packed.type}, {packed.type}}}"
            both = self.emit(
                pair, 1, f"call {pair} {self.module.sincos(packed.width)}({packed}) {inlining}"
            )
            for part, op in enumerate(("sin", "cos")):
                result = self.emit("double", packed.width, f"extractvalue {both}, {part}")
                for lane, angle in enumerate(group):
                    extraction = f"extractelement {result}, i32 {lane}"
                    own = self.emit("double", 1, extraction) if is_packed else result
                    self.remember(apply(op, angle), own)

    def _operands(self, nodes: Sequence[Node]) -> list[Value]:
        values = [self.known[node] for node in nodes]
        width = max(value.width for value in values)
        return [self.widen(value, width) for value in values]

    def _instruction(self, node: Node) -> Value:
        op, scalar = node.op, SCALARS[node.kind]
        if op == "const":
            value = int(node.value) if node.kind is Kind.INT else node.value
            return Value(literal(value) if node.kind is Kind.REAL else str(value).lower(), scalar)
        if op in ("variable", "load"):
            return self.read(node)
        if definition := OPS[op].definition:
            return self.evaluate([definition(*node.args)])[0]
        if op in ("add", "sub") and node.kind is Kind.REAL and (fused := self._fuse(node)):
            return fused
        if op == "div" and self.estimates_roots and (quotient := self._by_inverse_root(node)):
            return quotient
        a, *rest = operands = self._operands(node.args)
        is_real = a.scalar == "double"
        if op in _ARITHMETIC:
            text = f"{'f' * is_real}{op} {a}, {rest[0].text}"
        elif op == "neg":
            text = f"fneg {a}" if is_real else f"sub {a.type} zeroinitializer, {a.text}"
        elif op in ("and", "or"):
            text = f"{op} {a}, {rest[0].text}"
        elif op == "not":
            return self.negation(a)
        elif op == "select":
            text = f"select {a}, {rest[0]}, {rest[1]}"
        elif node.kind is Kind.BOOL:
            prefix = (
                ("u" if op == "ne" else "o") if is_real else ("" if op in ("eq", "ne") else "s")
            )
            text = f"{'f' if is_real else 'i'}cmp {prefix}{op} {a}, {rest[0].text}"
        elif op in ("to_real", "to_int"):
            text = f"{'sitofp' if op == 'to_real' else 'fptosi'} {a} to {vector(scalar, a.width)}"
        elif op in _INTRINSICS:
            return self._intrinsic(_INTRINSICS[op], operands)
        else:
            text = f"call {a.type} {self.module.libm(op, a.width)}({', '.join(map(str, operands))})"
        return self.emit(scalar, a.width, text)

    def shuffled(self, sources: Sequence[Value], picks: Sequence[int]) -> Value:
        """A vector of parts of one or two others, which are numbered through."""
        operands = f"{sources[0]}, {sources[1] if sources[1:] else f'{sources[0].type} poison'}"
        mask = f"<{len(picks)} x i32> <{', '.join(f'i32 {pick}' for pick in picks)}>"
        return self.emit(sources[0].scalar, len(picks), f"shufflevector {operands}, {mask}")

    def reduced(self, first: Value, parts: Value, *, is_largest: bool) -> Value:
        """The sum of a number and a vector's parts, in any order; or else the largest of them."""
        name = f"vector.reduce.{'fmaximum' if is_largest else 'fadd'}.v{parts.width}f64"
        operands = [parts] if is_largest else [first, parts]
        callee = self.module.intrinsic(name, "double", *(x.type for x in operands))
        result = self.emit(
            "double", 1, f"call reassoc double {callee}({', '.join(map(str, operands))})"
        )
        return self._intrinsic("maximum", [first, result]) if is_largest else result

    def negation(self, a: Value) -> Value:
        return self.emit("i1", a.width, f"xor {a}, {self.widen(Value('true', 'i1'), a.width).text}")

    def _intrinsic(self, name: str, operands: Sequence[Value]) -> Value:
        a = operands[0]
        callee = self.module.intrinsic(
            f"{name}.{suffix('double', a.width)}", a.type, *(x.type for x in operands)
        )
        return self.emit(
            "double", a.width, f"call {a.type} {callee}({', '.join(map(str, operands))})"
        )

    def _by_inverse_root(self, quotient: Node) -> Value | None:
        """1/(xⁿ·√x) without the root and the division, which are most of a pair's work."""
        top, divisor = quotient.args
        root = divisor.args[1] if divisor.op == "mul" else divisor
        if top is not ONE or root.op != "sqrt" or self.known[divisor].width != ESTIMATE_WIDTH:
            return None
        (x,) = root.args
        n = next(
            (n for n in range(_MOST_ESTIMATED_POWER + 1) if whole_power(x, n) * root is divisor),
            None,
        )
        if n is None:
            return None
        inverse, (given,) = Variable("inverse", Kind.REAL), self.evaluate([x])
        self.remember(
            inverse,
            self.emit(
                "double", given.width, f"call {given.type} {self.module.inverse_root()}({given})"
            ),
        )
        return self.evaluate([whole_power(inverse, 2 * n + 1)])[0]

    def _fuse(self, node: Node) -> Value | None:
        """Fuse here, not in LLVM, so that the bits do not depend on inlining or on the lanes."""
        side = next((side for side in (1, 0) if node.args[side].op == "mul"), None)
        if side is None or not all(arg in self.known for arg in node.args[side].args):
            return None
        operands = self._operands([*node.args[side].args, node.args[1 - side]])
        if node.op == "sub":
            flipped = 0 if side else 2
            operands[flipped] = self.emit("double", operands[0].width, f"fneg {operands[flipped]}")
        return self._intrinsic("fmuladd", operands)
