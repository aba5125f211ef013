"""Make users' text safe in code: as an identifier, in a comment, or as a string."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Callable, Container

from modelc.ir.graph import Node


def _spelled(character: str) -> str:
    """θ as theta, and é as e."""
    words = unicodedata.name(character, "").split()
    if words[:1] == ["GREEK"] and words[2:3] == ["LETTER"]:
        return words[3].lower() if words[1] == "SMALL" else words[3].title()
    return unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode() or "_"


def identifier(name: str, *, ascii_only: bool = True) -> str:
    is_plain = name.isidentifier() and all(c.isalpha() or c.isascii() for c in name)
    if (
        not ascii_only
        and is_plain
        and name[0] != "_"
        and unicodedata.normalize("NFKC", name) == name
    ):
        return name
    text = re.sub(r"[^A-Za-z0-9]+", "_", "".join(map(_spelled, name))).strip("_")[:48]
    return text if text[:1].isalpha() else f"v{text}"


def unique(name: str, taken: Container[str]) -> str:
    result, number = name, 1
    while result in taken:
        number += 1
        result = f"{name.rstrip('_')}_{number}"
    return result


def in_comment(text: str) -> str:
    """One line that can end no comment, docstring or script element."""
    text = "".join(c if c.isprintable() else " " for c in text)
    text = re.sub(
        r'(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)|(?<=<)(?=[/!A-Za-z])|(?<=")(?=")', " ", text
    )
    return text.rstrip("\\ ")


def as_json(value: object) -> str:
    """JSON that is also safe inside a script element."""
    return json.dumps(value).replace("<", "\\u003c")


_JOINING_WORDS = {"add": "_plus_", "sub": "_minus_", "mul": "_", "div": "_over_"}
_LONGEST_DESCRIPTION = 28  # characters


def described(node: Node, name_of: Callable[[Node], str | None]) -> str | None:
    """A name that says what a value is, such as sin_theta, where its operands have such names."""

    def word(part: Node, depth: int) -> str | None:
        if part is not node and (known := name_of(part)):
            is_numbered = re.fullmatch(r"v\d+", known) and part.op not in ("load", "symbol")
            return None if is_numbered else known
        if not part.args or not depth or part.op == "load":
            return None
        if part.op == "pow" and part.args[1].op == "const":
            form = {2: "{}_squared", 3: "{}_cubed", 0.5: "sqrt_{}"}.get(part.args[1].value)
            return form.format(base) if form and (base := word(part.args[0], depth - 1)) else None
        inner = [word(arg, depth - 1) for arg in part.args]
        found = [text for text in inner if text]
        if len(found) < len(inner):
            return None
        if part.op == "mul" and part.args[0] is part.args[1]:
            return f"{found[0]}_squared"
        if part.op == "neg":
            return f"minus_{found[0]}"
        if part.op in _JOINING_WORDS:
            return _JOINING_WORDS[part.op].join(found)
        return f"{part.op}_{found[0]}" if len(found) == 1 else None

    name = word(node, 3)
    return name if name and len(name) <= _LONGEST_DESCRIPTION else None
