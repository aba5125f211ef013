"""Programs as source text. A language supplies its spellings; all else is shared."""

from __future__ import annotations

import re
import textwrap
from abc import ABC, abstractmethod
from collections import ChainMap, Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import IntEnum
from itertools import groupby, zip_longest
from typing import ClassVar, NamedTuple

import jinja2

from modelc import limits
from modelc.ir.builder import Builder
from modelc.ir.graph import Kind, Node, operation_count, walk
from modelc.ir.ops import OPS
from modelc.ir.program import (
    Array,
    Assign,
    Call,
    Comment,
    For,
    Function,
    Program,
    Statement,
    Variable,
    When,
    While,
    expressions,
    flatten,
    storage,
)
from modelc.targets.description import Description
from modelc.targets.names import described, identifier, unique
from modelc.targets.wrapping import WIDTH, wrapped

CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, UNARY, ATOM = range(9)

_LONGEST_EXPRESSION, _LONGEST_INDEX = 76, 32  # characters; a longer one gets a name
NAMES_IN_A_LINE = 4
_NUMBER = re.compile(r"-?[\d.]+f?")
_HELPER_NAMES = {
    "max": "maximum",
    "min": "minimum",
    "sign": "sign_of",
    "scale": "times_or_zero",
    "mod": "modulo",
}
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("modelc.targets"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


class Text(NamedTuple):
    code: str
    precedence: int = ATOM

    def within(self, precedence: int) -> str:
        return self.code if self.precedence >= precedence else f"({self.code})"


class Printer(ABC):
    """The defaults are those of the languages that descend from C."""

    RESERVED: ClassVar[frozenset[str]]
    ASCII_ONLY: ClassVar[bool] = False
    DEFINES_FIRST: ClassVar[bool] = False  # a function must stand before its callers
    OPERATORS: ClassVar[Mapping[str, tuple[str, int]]] = {
        "add": ("+", SUM), "sub": ("-", SUM), "mul": ("*", PRODUCT), "div": ("/", PRODUCT),
        "lt": ("<", COMPARISON), "le": ("<=", COMPARISON), "eq": ("==", COMPARISON),
        "gt": (">", COMPARISON), "ge": (">=", COMPARISON), "ne": ("!=", COMPARISON),
        "and": ("&&", AND), "or": ("||", OR),
    }  # fmt: skip
    END: ClassVar[str] = ";"
    MEMBER: ClassVar[str] = "."
    GAP: ClassVar[str] = "\n\n"

    def __init__(self, program: Program, about: Description) -> None:
        self.program, self.about = program, about
        constants = {
            n.value for f in program.functions for n in f.nodes if isinstance(n.value, IntEnum)
        }
        self.statuses = {code: name for code, name in about.statuses.items() if code in constants}
        self.failures = {
            name: about.meanings[code] for code, name in self.statuses.items() if code < 0
        }
        self.ops = {node.op: None for f in program.functions for node in f.nodes if node.args}
        defined = [op for op in self.ops if op in OPS and OPS[op].definition]
        self.helpers = {op: _helper(op) for op in defined if not self.builtin(op)}
        self.globals: dict[Function | Array, str] = {}
        self.taken: ChainMap[str, None] = ChainMap(
            dict.fromkeys([*self.RESERVED, *about.statuses.values()])
        )
        named: list[Function | Array] = [*self.helpers.values(), *program.functions]
        for item in named + list(program.tables):
            self.globals[item] = self.new_name(item.name)
        self.lines: list[str] = []
        self.depth = 0
        self.known: ChainMap[Node | Array, Text] = ChainMap()
        self.readers: Counter[Node] = Counter()
        self.temporaries = 0

    # What a language supplies

    @abstractmethod
    def number(self, value: float) -> str:
        """A real number that is not negative."""

    @abstractmethod
    def builtin(self, op: str) -> str | None:
        """The name of the function that means exactly what the op means, if there is one."""

    @abstractmethod
    def declaration(self, name: str, kind: Kind, is_constant: bool) -> str: ...

    @abstractmethod
    def begin_function(self, function: Function, name: str, params: Sequence[str]) -> None:
        """Write the signature and the scratch arrays, and leave `depth` at 1."""

    @abstractmethod
    def loop_head(self, counter: str, start: str, stop: str) -> str: ...

    def status(self, code: int) -> str:
        return self.about.statuses[code]

    def declarations(self, names: Sequence[str], values: Sequence[str]) -> None:
        """Of several real constants at once."""
        first, *rest = (f"{name} = {value}" for name, value in zip(names, values, strict=True))
        line = ", ".join([self.declaration(first, Kind.REAL, True), *rest]) + self.END
        self.lines += wrapped(line, 4 * self.depth)

    def stores(self, places: Sequence[str], values: Sequence[str]) -> str:
        """Several in one line."""
        return " ".join(f"{x} = {value}{self.END}" for x, value in zip(places, values, strict=True))

    def kept(self, value: Node, text: Text) -> Text:
        """As it must be written to get a name, and to outlast a change of what it reads."""
        return text

    def literal(self, value: bool) -> str:
        return str(value).lower()

    def choice(self, condition: Text, then: Text, otherwise: Text) -> Text:
        return Text(f"{condition.within(OR)} ? {then.within(OR)} : {otherwise.within(OR)}", CHOICE)

    def negation(self, operand: Text) -> Text:
        return Text(f"!{operand.within(ATOM)}", UNARY)

    def head(self, keyword: str, condition: str) -> str:
        return f"{keyword} ({condition})"

    def comment(self, text: str) -> None:
        self.write(f"// {text}")

    @contextmanager
    def block(self, head: str, *, may_join: bool = False) -> Iterator[None]:
        """If it `may_join`, a single statement goes on the line of the head."""
        if head == "else":
            self.lines[-1] += " else {"
        else:
            self.write(head + " {")
        first = len(self.lines)
        with self.indented():
            yield
        inside = self.lines[first:]
        joined = (
            f"{self.lines[first - 1].removesuffix(' {')} {inside[0].lstrip()}" if inside else ""
        )
        is_simple = len(inside) == 1 and not re.match(
            r"\s*(if|for|while|const|let|//)\b", inside[0]
        )
        if may_join and is_simple and inside[0].count(";") == 1 and len(joined) <= WIDTH:
            self.lines[first - 1 :] = [joined]
        else:
            self.write("}")

    def end_function(self) -> None:
        self.write("}")

    # Shared

    def render(self, template: str, **more: object) -> str:
        """A whole file: the program, and the public functions that a template holds."""
        about = self.about
        entry = {name: self.globals[function] for name, function in self.program.entries.items()}
        shared = {
            "about": about,
            "header": about.header(self.cost()),
            "limits": limits,
            "wrapped": wrapped,
        }
        own = {"printer": self, "program": self.program, "entry": entry, "code": self.functions()}
        return TEMPLATES.get_template(template).render(shared | own | more)

    def cost(self) -> str:
        derivative = self.program.entries["rhs"].calls[0].function
        statements = list(flatten(derivative.body))
        count = operation_count(node for s in statements for node in expressions(s))
        loops = ", some of them in loops" * any(isinstance(s, For | Call) for s in statements)
        return f"{count} operations in the right-hand side{loops}"

    def functions(self) -> str:
        own, helpers = self.program.functions, list(self.helpers.values())
        return self.GAP.join(
            map(self._function, helpers + own if self.DEFINES_FIRST else own + helpers)
        )

    def real(self, value: float) -> str:
        return "-" + self.number(-value) if value < 0 else self.number(value)

    def rows(self, table: Array) -> str:
        """A table's numbers, on indented lines."""
        numbers = ", ".join(map(self.real, table.values or ()))
        return textwrap.indent(textwrap.fill(numbers, 96, break_on_hyphens=False), "    ")

    def new_name(self, wish: str) -> str:
        name = unique(identifier(wish, ascii_only=self.ASCII_ONLY), self.taken)
        self.taken[name] = None
        return name

    def write(self, line: str) -> None:
        self.lines.append("    " * self.depth + line)

    @contextmanager
    def scope(self) -> Iterator[None]:
        self.known, self.taken = self.known.new_child(), self.taken.new_child()
        yield
        self.known, self.taken = self.known.parents, self.taken.parents

    @contextmanager
    def indented(self) -> Iterator[None]:
        self.depth += 1
        with self.scope():
            yield
        self.depth -= 1

    def name_of(self, place: Variable | Array) -> str:
        if place.in_record:
            return f"run{self.MEMBER}{place.name}"
        if isinstance(place, Array) and place in self.globals:
            return self.globals[place]
        return self.known[place].code

    def _function(self, function: Function) -> str:
        self.lines, self.temporaries, self.function = [], 0, function
        roots = [node for s in flatten(function.body) for node in expressions(s)]
        self.readers = Counter([*roots, *(arg for node in function.nodes for arg in node.args)])
        with self.scope():
            for place in (*function.params, *function.scratch):
                self.known[place] = Text(self.new_name(place.name))
            self.begin_function(
                function, self.globals[function], [self.name_of(p) for p in function.params]
            )
            self._name_labelled(function)
            self._statements(function.body)
            if function.result is not None:
                self.write(f"return {self.texts([function.result])[0].code}{self.END}")
            self.depth = 0
            self.end_function()
        return "\n".join(self.lines)

    def _name_labelled(self, function: Function) -> None:
        """The states and the parameters get the user's names."""
        loads = [
            n for n in function.nodes if n.op == "load" and n.stable and n.args[0].op == "const"
        ]
        own = [n for n in loads if n.args[0].value < len(n.value.labels)]
        own.sort(key=lambda n: (n.value.name == "p", n.args[0].value))
        values = [text.code for text in self.texts(own)]
        names = [self.new_name(n.value.labels[n.args[0].value]) for n in own]
        self.known.update(zip(own, map(Text, names), strict=True))
        if own:
            self.declarations(names, values)

    def _named(
        self, wish: str | None, kind: Kind, value: Text, *, is_constant: bool = True
    ) -> Text:
        self.temporaries += wish is None
        name = self.new_name(wish or f"v{self.temporaries}")
        self.write(f"{self.declaration(name, kind, is_constant)} = {value.code}{self.END}")
        return Text(name)

    def _word(self, node: Node) -> str | None:
        return self.known[node].code if node in self.known else None

    def texts(self, roots: Sequence[Node]) -> list[Text]:
        """The code of each root, after writing a named line for whatever is shared or long."""
        pending = walk(roots, self.known)
        here = Counter([*roots, *(arg for node in pending for arg in node.args)])
        texts: dict[Node, Text] = {}
        for node in pending:
            operands = [texts.get(arg) or self.known[arg] for arg in node.args]
            texts[node] = text = self._expression(node, operands)
            is_index = node.kind is Kind.INT and len(text.code) < _LONGEST_INDEX
            is_trivial = not node.args or node.op in ("load", "neg", "not") or is_index
            is_costly = node.op not in self.OPERATORS or any(arg.args for arg in node.args)
            is_shared = here[node] > 1 or (node.stable and is_costly and self.readers[node] > 1)
            is_long = len(text.code) > _LONGEST_EXPRESSION and node not in roots
            if (is_shared and not is_trivial) or is_long:
                wish = described(node, self._word)
                texts[node] = self._named(wish, node.kind, text)
                if node.stable:
                    self.known[node] = texts[node]
        return [texts.get(root) or self.known[root] for root in roots]

    def _expression(self, node: Node, operands: Sequence[Text]) -> Text:
        if isinstance(node, Variable):
            return Text(self.name_of(node))
        if isinstance(node.value, IntEnum):
            return Text(self.status(node.value))
        if node.op == "const":
            spell = self.real if node.kind is Kind.REAL else self.literal
            code = str(node.value) if node.kind is Kind.INT else spell(node.value)
            return Text(code, UNARY if code[0] == "-" else ATOM)
        if node.op == "load":
            return Text(f"{self.name_of(node.value)}[{operands[0].code}]")
        return self.operation(node, operands)

    def operation(self, node: Node, operands: Sequence[Text]) -> Text:
        op = node.op
        if op in self.OPERATORS:
            symbol, level = self.OPERATORS[op]
            # Sums and products keep their grouping, since rounding depends on it.
            least = NOT if level <= AND else level + 1
            left = operands[0].within(level if operands[0].precedence == level else least)
            return Text(f"{left} {symbol} {operands[1].within(least)}", level)
        if op == "neg":
            if operands[0].precedence == PRODUCT and operands[0].code[0] != "-":
                return Text("-" + operands[0].code, PRODUCT)
            return Text("-" + operands[0].within(ATOM), UNARY)
        if op == "not":
            return self.negation(operands[0])
        if op == "select":
            return self.choice(*operands)
        name = self.globals[self.helpers[op]] if op in self.helpers else self.builtin(op)
        return Text(f"{name}({', '.join(operand.code for operand in operands)})")

    def _statements(self, body: Sequence[Statement]) -> None:
        for s, following in zip_longest(body, body[1:]):
            if isinstance(s, Assign):
                self._assign(s)
            elif isinstance(s, When):
                self._when(s)
            elif isinstance(s, While):
                self._while(s)
            elif isinstance(s, For):
                self.loop(s)
            elif isinstance(s, Call):
                self._call(s, following, is_outermost=body is self.function.body)
            elif isinstance(s, Comment):
                self.comment(s.text)

    def _assign(self, s: Assign) -> None:
        texts = self.texts([*s.values, *(index for target in s.targets for index in target.args)])
        values, indices = texts[: len(s.values)], iter(texts[len(s.values) :])
        written: list[Node] = []
        for i, (target, value) in enumerate(zip(s.targets, s.values, strict=True)):
            if not value.stable and _reads(value, written):
                values[i] = self._named(None, value.kind, self.kept(value, values[i]))
            written.append(target)
        stores = []
        for target, value, text in zip(s.targets, s.values, values, strict=True):
            place = storage(target)
            if s.declares:
                self.known[target] = self._named(
                    place.name, target.kind, self.kept(value, text), is_constant=target.stable
                )
            else:
                index = f"[{next(indices).code}]" if target.args else ""
                stores.append((f"{self.name_of(place)}{index}", text.code))
        self.store(stores)

    def store(self, stores: Sequence[tuple[str, str]]) -> None:
        for are_numbers, group in groupby(stores, lambda pair: bool(_NUMBER.fullmatch(pair[1]))):
            pairs = list(group)
            size = NAMES_IN_A_LINE if are_numbers else 1
            for first in range(0, len(pairs), size):
                self.write(self.stores(*zip(*pairs[first : first + size], strict=True)))

    def _when(self, s: When) -> None:
        with self.block(
            self.head("if", self.texts([s.condition])[0].code), may_join=not s.otherwise
        ):
            self._statements(s.body)
        if s.otherwise:
            with self.block("else"):
                self._statements(s.otherwise)

    def _while(self, s: While) -> None:
        """The condition is printed whole, since it is evaluated again on each pass."""
        texts: dict[Node, Text] = {}
        for node in walk([s.condition], self.known):
            operands = [texts.get(arg) or self.known[arg] for arg in node.args]
            texts[node] = self._expression(node, operands)
        condition = texts.get(s.condition) or self.known[s.condition]
        with self.block(self.head("while", condition.code)):
            self._statements(s.body)

    def loop(self, s: For) -> None:
        start, stop = self.texts([s.start, s.stop])
        with self.scope():
            self.known[s.counter] = Text(self.new_name(s.counter.name))
            with self.block(
                self.loop_head(self.name_of(s.counter), start.code, stop.within(SUM)), may_join=True
            ):
                self._statements(s.body)

    def _call(self, s: Call, following: Statement | None, *, is_outermost: bool) -> None:
        scalars = iter(self.texts([arg for arg in s.args if isinstance(arg, Node)]))
        args = [
            self.name_of(arg) if isinstance(arg, Array) else next(scalars).code for arg in s.args
        ]
        code = f"{self.globals[s.function]}({', '.join(['run'] * s.function.uses_record + args)})"
        if s.result is None:
            self.write(code + self.END)
        elif self._is_a_value(s, following, is_outermost):
            self.known[s.result] = Text(code)
        else:
            self.known[s.result] = self._named(s.result.name, s.result.kind, Text(code))

    def _is_a_value(self, s: Call, following: Statement | None, is_outermost: bool) -> bool:
        """Whether a call changes nothing, and only the very next condition or `return` reads it."""
        function, result = s.function, self.function.result
        is_pure = not function.uses_record and not any(
            isinstance(p, Array) and p.writable for p in function.params
        )
        if isinstance(following, When):
            readers = [following.condition]
        else:
            readers = [result] if following is None and is_outermost and result is not None else []
        roots = [
            node for statement in flatten(self.function.body) for node in expressions(statement)
        ]
        uses = [*roots, result, *(arg for node in self.function.nodes for arg in node.args)]
        return is_pure and sum(node is s.result for node in uses) == 1 and s.result in walk(readers)


def _reads(value: Node, targets: Sequence[Node]) -> bool:
    """Whether the value might read one of the targets."""
    places = {storage(target) for target in targets}
    return any(
        node in targets
        or any(
            t.value is node.value and not t.args[0].op == node.args[0].op == "const"
            for t in targets
            if t.args and node.args
        )
        for node in walk([value])
        if node.op in ("variable", "load") and storage(node) in places
    )


def _helper(op: str) -> Function:
    definition = OPS[op].definition
    assert definition
    f = Builder(_HELPER_NAMES.get(op, op), "")
    return f.finish(definition(*(f.scalar(name) for name in "ab"[: OPS[op].arity])))
