"""The units that a table states. A model carries none, so they are checked and never applied."""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence

from modelc.errors import ModelError
from modelc.mechanics.systems import derivative_name

_UNIT = re.compile(
    r"(.*?)\s*(?:\((.*)\)|\[(.*)\]|(?:/|,| in )\s*(.*)|_(s|ms|us|m|cm|mm|rad|deg))", re.S
)
_NOT_SI = re.compile(
    r"(ms|msec|millis\w*|[uµμ]s|micros\w*|ns|min\w*|h|hours?|deg\w*|°|grad|rev\w*|rpm|[cmkdµμ]m"
    r"|centim\w*|millim\w*|ft|feet|in|inch\w*|px|pixels?|frames?|mph|g|%)(?![a-z])",
    re.I,
)
_SI_WORD = r"s|secs?|seconds?|m|met(?:er|re)s?|kg|rad|radians?|N|J|W|V|A|C|K|Pa|Hz|T|mol|Nm|per"
_SI = re.compile(rf"(?:(?:1(?=/)|{_SI_WORD})(?![a-z])(?:\^?-?\d|⁻?[¹²³])?|[-*·./ ])*", re.I)
_PER_SI_UNIT = {
    "ms": "1000", "us": "1e6", "ns": "1e9", "mm": "1000", "cm": "100", "km": "0.001",
    "deg": "57.29577951308232", "degrees": "57.29577951308232", "°": "57.29577951308232",
}  # fmt: skip
_ACCELERATION = re.compile(r"/\s*s(ec)?(\^?2|²|/s)|s(\^?-2|⁻²)")
_SPEED = re.compile(r"/\s*s(ec)?\b|s(\^?-1|⁻¹)")
_TIME = re.compile(r"[(\[]?([mµμun]?s|secs?|seconds?|min)[)\]]?", re.I)


def name_and_unit(header: str) -> tuple[str, str]:
    match = _UNIT.fullmatch(header)
    if not (match and match[1]):
        return header, ""
    return match[1], next(filter(None, match.groups()[1:]), "")


def is_unit_of_time(cell: str) -> bool:
    return bool(_TIME.fullmatch(cell))


def warn_unless_si(header: str, unit: str, where: str) -> None:
    if not _SI.fullmatch(unit):
        warnings.warn(
            f"{where}: the column '{header}' may be in {unit}, and is taken to be in the model's "
            f"units. To confirm that or give a factor, name it, as in columns={{{header!r}: ...}}.",
            stacklevel=2,
        )


def check_unit(header: str, unit: str, name: str, known: Sequence[str], where: str) -> None:
    """Any but the plainest have to be confirmed."""
    is_foreign = _NOT_SI.match(unit)
    order = 2 if _ACCELERATION.search(unit) else 1 if _SPEED.search(unit) else 0
    base = name.removesuffix("_dot")
    is_derivative = f"{base}_dot" in known and order > (name != base)
    if not (is_foreign or is_derivative):
        warn_unless_si(header, unit, where)
        return
    meant = derivative_name(base, order) if is_derivative else name
    factor = _PER_SI_UNIT.get(is_foreign[1].lower(), "FACTOR") if is_foreign else None
    factor = "FACTOR" if is_foreign and not _SI.fullmatch(unit[is_foreign.end() :]) else factor
    in_shell = f"{factor}*{meant}" if factor else meant
    in_python = f"{factor} * {'mc.t' if meant == 't' else meant}" if factor else repr(meant)
    raise ModelError(
        f"{where}: the column '{header}' is in {unit}, and a model carries no units. For a "
        f"model in SI units, give columns={{{header!r}: {in_python}}}, or on the command line "
        f'--column "{header}={in_shell}". If it holds {name} in the units of the model, give '
        f"just {name!r}."
    )
