"""Make users' text safe in code: as an identifier, in a comment, or as a string."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Container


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
