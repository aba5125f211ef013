"""Statements as LLVM blocks.

With several lanes, each lane is one trajectory and control flow becomes masks. With one lane,
the passes of a `parallel` loop share a vector instead.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from modelc.ir.graph import ONE, Kind, Node, walk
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
    blocks,
    expressions,
    flatten,
    reads_its_targets,
    storage,
)
from modelc.targets.llvm.layout import Module
from modelc.targets.llvm.maths import literal, suffix, vector
from modelc.targets.llvm.outlining import outlined
from modelc.targets.llvm.values import SCALARS, Value, Values

Place = Variable | Array

_LARGEST_STACK_ARRAY = 1024  # in doubles
_LONGEST_UNROLLED_LOOP = 12
_MOST_VALUES_HELD = 16
_FEW_LEFT_OVER = 8  # after so many vectors, the other passes are not worth narrower ones
_LARGEST_INLINED_FUNCTION = 300  # in nodes


def result_type(function: Function, lanes: int) -> str:
    return "void" if function.result is None else vector(SCALARS[function.result.kind], lanes)


def _homes(function: Function) -> dict[Place, int]:
    """For each scratch array, how many branches and `while` loops enclose all of its uses."""
    paths: dict[Place, tuple[int, ...]] = {}
    scratch = set(function.scratch)

    def visit(body: Sequence[Statement], path: tuple[int, ...]) -> None:
        for s in body:
            places: list[object] = [n.value for n in walk(expressions(s)) if n.op == "load"]
            places += [t.value for t in s.targets] if isinstance(s, Assign) else []
            places += s.args if isinstance(s, Call) else []
            for place in scratch.intersection(places):
                old = paths.setdefault(place, path)
                shared = next(
                    (i for i, ids in enumerate(zip(old, path, strict=False)) if ids[0] != ids[1]),
                    len(path),
                )
                paths[place] = old[:shared]
            for block in blocks(s):
                visit(block, path if isinstance(s, For) else (*path, id(block)))

    visit(function.body, ())
    return {place: len(path) for place, path in paths.items()}


class FunctionWriter(Values):
    def __init__(self, module: Module, function: Function) -> None:
        super().__init__(module)
        self.function, self.lanes = function, module.lanes
        self.prologue: list[str] = []
        self.pointers: dict[Place, str] = {}
        self.widths: dict[Variable, int] = {}
        self.reloads: dict[str, list[str]] = {}  # the lines that read each constant element
        self.everyone = Value("splat (i1 true)", "i1", self.lanes)
        self.mask = Value("%mask", "i1", self.lanes)
        self.depth = 0
        # A store at a place's home depth needs no mask but the one given here.
        self.homes: dict[Place, tuple[int, Value]] = {}
        if self.lanes > 1:
            self.homes = {
                place: (depth, self.everyone) for place, depth in _homes(function).items()
            }
        self.spread: tuple[Variable, int] | None = None  # the counter that a vector runs over

    def write(self) -> str:
        function, lanes = self.function, self.lanes
        has_arrays = any(isinstance(param, Array) for param in function.params)
        owns_record = not has_arrays or function in self.module.entries
        params = [f"ptr {'noalias ' * owns_record}%run", "ptr %work"]
        params += [str(self.mask)] * (lanes > 1)
        for i, param in enumerate(function.params):
            if isinstance(param, Variable):
                self.known[param] = Value(
                    f"%a{i}", SCALARS[param.kind], 1 if param.uniform else lanes
                )
                params.append(str(self.known[param]))
                continue
            self.pointers[param] = f"%a{i}"
            params.append(f"ptr {'noalias ' * (owns_record or not function.uses_record)}%a{i}")
            if lanes > 1 and param.writable:
                self.homes[param] = (0, Value(f"%a{i}.mask", "i1", lanes))
                params.append(str(self.homes[param][1]))
        self.statements(function.body)
        returned = [] if function.result is None else self.evaluate([function.result])
        result = self.widen(returned[0], lanes) if returned else "void"
        signature = f"{self.module.names[function]}({', '.join(params)})"
        head = f"define internal {result_type(function, lanes)} {signature} #0 {{"
        arguments = {name: kind for kind, name in (param.rsplit(" ", 1) for param in params)}
        arguments |= {line.split()[0]: "ptr" for line in self.prologue}
        lines = outlined(
            self.module, [*self.lines, f"ret {result}"], self.types, arguments, self.reloads
        )
        return "\n".join([head, *self.prologue, *lines, "}"])

    # Memory

    def pointer(self, place: Place) -> str:
        if place in self.pointers:
            return self.pointers[place]
        name = self.pointers[place] = f"%p{len(self.prologue)}"
        if place.in_record:
            text = f"getelementptr double, ptr %run, i64 {self.module.slots[place] * self.lanes}"
        elif isinstance(place, Variable):
            text = f"alloca {vector(SCALARS[place.kind], self.widths[place])}"
        elif place.values is not None:
            text = f"getelementptr double, ptr {self.module.names[place]}, i64 0"
        elif place.size * self.lanes <= _LARGEST_STACK_ARRAY:
            text = f"alloca [{place.size} x {vector('double', self.lanes)}], align 64"
        else:
            offset = self.module.reserve(place.size * self.lanes)
            text = f"getelementptr double, ptr %work, i64 {offset}"
        self.prologue.append(f"{name} = {text}")
        return name

    def _element(self, node: Node) -> tuple[Value, int]:
        """The address of an array element, one for each lane if they differ, and its width."""
        array, index = node.value, self.known[node.args[0]]
        width = 1 if array.uniform else self.lanes
        base = f"getelementptr {vector('double', width)}, ptr {self.pointer(array)}, {index}"
        address = self.emit("ptr", index.width, base)
        if index.width > 1 and width > 1:
            lanes = ", ".join(f"i64 {lane}" for lane in range(width))
            address = self.emit(
                "ptr", width, f"getelementptr double, {address}, <{width} x i64> <{lanes}>"
            )
        if self.spread and self.spread[0] in walk(node.args):
            width = self.spread[1]
        return address, max(width, index.width)

    def read(self, node: Node) -> Value:
        if isinstance(node, Variable):
            return self._read_variable(
                node, 1 if node.uniform else self.widths.get(node, self.lanes)
            )
        if node.value.holds_indices:
            return self._read_index(node)
        address, width = self._element(node)
        v = vector("double", width)
        if (stride := self._stride(node)) > 1:
            return self.shuffled(
                [self._span(address, width, stride)], range(0, width * stride, stride)
            )
        if address.width == 1:
            value = self.emit("double", width, f"load {v}, {address}, align 8")
            if node.stable and node.args[0].op == "const":
                self.reloads[value.text] = self.lines[-2:]
            return value
        name = f"masked.gather.{suffix('double', width)}.v{width}p0"
        mask = self.mask if self.lanes > 1 else Value("splat (i1 true)", "i1", width)
        gather = self.module.intrinsic(name, v, address.type, "i32", mask.type, v)
        operands = f"{address}, i32 8, {mask}, {v} zeroinitializer"
        return self.emit("double", width, f"call {v} {gather}({operands})")

    def _stride(self, element: Node) -> int:
        """Between the elements that share a vector."""
        products = (node for node in walk(element.args) if node.op == "mul") if self.spread else ()
        factors = (
            node.args[0] for node in products if self.spread and node.args[1] is self.spread[0]
        )
        return int(next(factors, ONE).value)

    def _span(self, address: Value, width: int, stride: int) -> Value:
        """All from the first of such elements to the last."""
        length = (width - 1) * stride + 1
        return self.emit("double", length, f"load {vector('double', length)}, {address}, align 8")

    def _read_index(self, node: Node) -> Value:
        """LLVM drops the conversion to a real and back."""
        index = self.known[node.args[0]]
        assert index.width == 1 and not self.spread
        address = self.emit("ptr", 1, f"getelementptr i32, ptr {self.pointer(node.value)}, {index}")
        entry = self.emit("i32", 1, f"load i32, {address}")
        return self.emit("double", 1, f"sitofp {entry} to double")

    def _read_variable(self, variable: Variable, width: int) -> Value:
        is_word = variable.kind is Kind.BOOL and variable.in_record
        scalar = "i64" if is_word else SCALARS[variable.kind]
        alignment = ", align 8" if variable.in_record else ""
        value = self.emit(
            scalar, width, f"load {vector(scalar, width)}, ptr {self.pointer(variable)}{alignment}"
        )
        return self.emit("i1", width, f"icmp ne {value}, zeroinitializer") if is_word else value

    def _mask_for(self, place: Place) -> Value:
        if isinstance(place, Variable) and place.uniform:
            return self.everyone  # It is read from the first lane, which may not be active.
        depth, mask = self.homes.get(place, (-1, self.mask))
        return mask if depth == self.depth else self.mask

    def _store(self, target: Node, value: Value) -> None:
        place = storage(target)
        if isinstance(place, Variable):
            address, width = Value(self.pointer(place), "ptr"), self.widths.get(place, self.lanes)
        else:
            address, width = self._element(target)
        value, mask = self.widen(value, width), self._mask_for(place)
        if value.scalar == "i1" and place.in_record:
            value = self.emit("i64", width, f"zext {value} to {vector('i64', width)}")
        if address.width > 1:
            name = f"masked.scatter.{suffix('double', width)}.v{width}p0"
            scatter = self.module.intrinsic(
                name, "void", value.type, address.type, "i32", mask.type
            )
            self.lines.append(f"call void {scatter}({value}, {address}, i32 8, {self.mask})")
            return
        if (stride := self._stride(target)) > 1:
            old = self._span(address, width, stride)
            apart = self.shuffled([value], [k // stride for k in range(old.width)])
            value = self.shuffled(
                [old, apart], [k + old.width * (k % stride == 0) for k in range(old.width)]
            )
        alignment = "" if isinstance(place, Variable) and not place.in_record else ", align 8"
        if self.lanes > 1 and mask is not self.everyone:
            old = self.emit(value.scalar, width, f"load {value.type}, {address}{alignment}")
            value = self.emit(value.scalar, width, f"select {mask}, {value}, {old}")
        self.lines.append(f"store {value}, {address}{alignment}")

    # Statements

    def statements(self, body: Sequence[Statement]) -> None:
        for s in body:
            if isinstance(s, Assign):
                self._assign(s)
            elif isinstance(s, When):
                self._when(s)
            elif isinstance(s, While):
                self._while(s)
            elif isinstance(s, For):
                self._for(s)
            elif isinstance(s, Call):
                self._call(s)
            self.end_statement()

    def _assign(self, s: Assign) -> None:
        # Each of many values is stored as soon as it is known, which frees its register.
        is_sequential = len(s.values) > _MOST_VALUES_HELD and not reads_its_targets(s)
        self.evaluate([index for target in s.targets for index in target.args])
        if is_sequential:
            self.evaluate(
                [node for node in walk(s.values, self.known) if node.op in ("sin", "cos")]
            )
        values = [] if is_sequential else self.evaluate(s.values)
        for i, target in enumerate(s.targets):
            self._give(s, target, self.evaluate([s.values[i]])[0] if is_sequential else values[i])

    def _give(self, s: Assign, target: Node, value: Value) -> None:
        if s.declares and target.stable:
            is_shared = isinstance(target, Variable) and target.uniform and value.width > 1
            self.remember(target, self._least(value) if is_shared else value)
            return
        if s.declares and isinstance(target, Variable):
            self.pointers.pop(target, None)
            self.widths[target] = self.spread[1] if self.spread else self.lanes
            self.homes[target] = (self.depth, self.everyone)
        self._store(target, value)

    def _least(self, value: Value) -> Value:
        active = f"select {self.mask}, {value}, {value.type} splat (i64 {2**63 - 1})"
        least = self.module.intrinsic(f"vector.reduce.smin.v{value.width}i64", "i64", value.type)
        return self.emit("i64", 1, f"call i64 {least}({self.emit('i64', value.width, active)})")

    def _label(self, purpose: str) -> str:
        self.lines.append("")
        return f"{purpose}{len(self.lines)}"

    def _masked(self, condition: Value) -> tuple[Value, Value]:
        """Whether any active lane meets the condition, and the mask of those that do."""
        if condition.width == 1:
            return condition, self.mask
        mask = self.emit("i1", self.lanes, f"and {self.mask}, {condition.text}")
        return self.emit("i1", 1, f"call i1 {self.module.any_lane(self.lanes)}({mask})"), mask

    def _nested(self, body: Sequence[Statement], mask: Value) -> None:
        outer, self.mask = self.mask, mask
        self.depth += 1
        with self.scope():
            self.statements(body)
        self.mask = outer
        self.depth -= 1

    def _when(self, s: When) -> None:
        (condition,) = self.evaluate([s.condition])
        for body in filter(None, blocks(s)):
            is_taken, mask = self._masked(condition if body is s.body else self.negation(condition))
            label = self._label("when")
            self.lines += [f"br {is_taken}, label %{label}, label %{label}.end", f"{label}:"]
            self._nested(body, mask)
            self.lines += [f"br label %{label}.end", f"{label}.end:"]

    def _loop(self, go_on: Callable[[], Value], body: Callable[[], None]) -> None:
        label = self._label("loop")
        self.lines += [f"br label %{label}", f"{label}:"]
        with self.scope():
            branch = f"br {go_on()}, label %{label}.body, label %{label}.end"
            self.lines += [branch, f"{label}.body:"]
            self.end_statement()
            body()
        self.lines += [f"br label %{label}", f"{label}.end:"]

    def _while(self, s: While) -> None:
        masks = []

        def go_on() -> Value:
            is_taken, mask = self._masked(self.evaluate([s.condition])[0])
            masks.append(mask)
            return is_taken

        self._loop(go_on, lambda: self._nested(s.body, masks[0]))

    def _for(self, s: For) -> None:
        start, stop = self.evaluate([s.start, s.stop])
        assert start.width == stop.width == 1, "loop bounds must be the same in every lane"
        passes = s.stop.value - s.start.value if s.start.op == s.stop.op == "const" else None
        is_simple = all(isinstance(inner, Assign) for inner in s.body)
        if passes is not None and (passes == 1 or (is_simple and passes <= _LONGEST_UNROLLED_LOOP)):
            for count in range(s.start.value, s.stop.value):
                self._pass(s, Value(str(count), "i64"))
            return
        counter = f"%i{len(self.prologue)}"
        self.prologue.append(f"{counter} = alloca i64")
        self.lines.append(f"store {start}, ptr {counter}")
        for width in self._vector_widths(s, passes):
            self._vector_passes(s, counter, stop, width)
            passes = passes and passes % width
        if passes != 0:
            self._passes(s, counter, stop, 1)

    def _vector_widths(self, s: For, passes: int | None) -> list[int]:
        """Widest first. Several vectors at once hide the latency of a sum in an inner loop."""
        if not s.parallel or self.lanes > 1 or self.spread:
            return []
        native = self.module.host.vector_width
        if passes is None:
            return [native]
        widest = native * (4 if any(isinstance(inner, For) for inner in s.body) else 1)
        if passes >= _FEW_LEFT_OVER * widest:
            return [widest]
        smaller = [width for width in (16, 8, 4, 2) if width < widest and passes & width]
        return [widest] * (passes >= widest) + smaller

    def _pass(self, s: For, count: Value) -> None:
        with self.scope():
            self.remember(s.counter, count)
            self.statements(s.body)

    def _passes(self, s: For, counter: str, stop: Value, stride: int) -> None:
        def go_on() -> Value:
            count = self.emit("i64", 1, f"load i64, ptr {counter}")
            after = self.emit("i64", 1, f"add nsw {count}, {stride}")
            return self.emit("i1", 1, f"icmp sle {after}, {stop.text}")

        def body() -> None:
            count = self.emit("i64", 1, f"load i64, ptr {counter}")
            self._pass(s, count)
            self.lines.append(
                f"store {self.emit('i64', 1, f'add nsw {count}, {stride}')}, ptr {counter}"
            )

        self._loop(go_on, body)

    def _vector_passes(self, s: For, counter: str, stop: Value, width: int) -> None:
        stores = [inner for inner in flatten(s.body) if isinstance(inner, Assign)]
        own = {target for store in stores if store.declares for target in store.targets}
        # Each variable that the passes add to, or else keep their largest term in.
        totals = {
            target: value.op == "max"
            for store in stores
            for target, value in zip(store.targets, store.values, strict=True)
            if isinstance(target, Variable) and target not in own
        }
        outer = {total: self.pointers.pop(total) for total in totals}
        for total in totals:
            self.widths[total] = width
            self._store(total, Value(literal(0.0), "double"))
        self.spread, self.estimates_roots = (s.counter, width), self.module.host.has("avx512f")
        self._passes(s, counter, stop, width)
        self.spread, self.estimates_roots = None, False
        for total, is_largest in totals.items():
            parts = self.read(total)
            self.pointers[total], self.widths[total] = outer[total], 1
            self._store(total, self.reduced(self.read(total), parts, is_largest=is_largest))

    def _call(self, s: Call) -> None:
        lanes, callee = self.lanes, s.function
        args = ["ptr %run", "ptr %work", *([str(self.mask)] * (lanes > 1))]
        for param, arg in zip(callee.params, s.args, strict=True):
            if isinstance(arg, Array):
                assert lanes == 1 or arg.uniform == param.uniform
                args.append(f"ptr {self.pointer(arg)}")
                if lanes > 1 and isinstance(param, Array) and param.writable:
                    args.append(str(self._mask_for(arg)))
            else:
                args.append(str(self.widen(self.evaluate([arg])[0], 1 if param.uniform else lanes)))
        inlines = s.hot and self.module.sizes[callee] <= _LARGEST_INLINED_FUNCTION
        text = f"call {result_type(callee, lanes)} {self.module.names[callee]}({', '.join(args)})"
        text += " alwaysinline" if inlines else " noinline"
        if callee.result is None:
            self.lines.append(text)
        else:
            value = self.emit(SCALARS[callee.result.kind], lanes, text)
            if s.result is not None:
                self.remember(s.result, value)
