"""The languages of exports, by the suffix of their files."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from modelc.ir.graph import Operand
from modelc.ir.program import Program
from modelc.limits import EPSILON, TINY
from modelc.targets.c import DOUBLE_LIMITS, c_files, cuda_file
from modelc.targets.description import Description
from modelc.targets.javascript import javascript_module
from modelc.targets.minimal import Minimal, minimal_c, minimal_javascript, minimal_python
from modelc.targets.python import python_module

# Machine epsilon, and the smallest positive number at full precision.
_DOUBLE, _SINGLE = (EPSILON, TINY), (2.0**-23, 2.0**-126)


@dataclass(frozen=True)
class Language:
    write: Callable[[Program, Description], Sequence[str]]  # the file, then its companions
    dtypes: Mapping[str, Sequence[Operand]]
    write_minimal: Callable[[Minimal, Description], Sequence[str]] | None = None
    companions: Sequence[str] = ()  # the suffixes of the files that are written beside it


LANGUAGES = {
    ".py": Language(python_module, {"float64": _DOUBLE}, minimal_python),
    ".c": Language(c_files, {"float64": DOUBLE_LIMITS, "float32": _SINGLE}, minimal_c, [".h"]),
    ".js": Language(javascript_module, {"float64": _DOUBLE}, minimal_javascript),
    ".mjs": Language(javascript_module, {"float64": _DOUBLE}, minimal_javascript),
    ".cu": Language(cuda_file, {"float64": _DOUBLE, "float32": _SINGLE}),
}
