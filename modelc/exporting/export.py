"""Write a model and its integrator as a file that stands alone."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from modelc.errors import ModelError
from modelc.exporting.full import description, full_files
from modelc.exporting.minimal import minimal_form
from modelc.exporting.page import live_page
from modelc.exporting.single import warn_of_single_range
from modelc.files import PathLike, checked_path, replacing
from modelc.runtime.doubts import warn_of_mass_ratio
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.stepper import acceleration_count, warn_of_negative_masses
from modelc.targets.description import SIGNATURE
from modelc.targets.languages import LANGUAGES, Language

_PAGE = ".html"  # which is wrapped around the JavaScript
SUFFIXES = (*LANGUAGES, _PAGE)


def export(
    model: Model,
    path: PathLike,
    *,
    method: str = "rk4",
    minimal: bool = False,
    jacobians: bool = False,
    inverse_dynamics: bool = False,
    dtype: Any = "float64",
    dt: float | None = None,
    speed: float | None = None,
    sliders: Mapping[Any, tuple[float, float]] | None = None,
) -> Path:
    """Write the whole integrator in the language of the path's suffix, and return the path.

    `.py`, `.c` (with its `.h`), `.js` or `.mjs`, `.cu`, or `.html` for a live page. C and CUDA
    take `dtype="float32"`. The page takes a fixed step `dt`, its `speed` in model time per second,
    and `sliders` as {name: (low, high)}. A `minimal` file has only `initial`, `rhs` and `step`,
    written to be read. `jacobians` and `inverse_dynamics` add a stepper's functions of those names,
    the second with `mass_matrix`.
    """
    compiled, file = compiled_of(model), checked_path(path, SUFFIXES)
    is_page = file.suffix.lower() == _PAGE
    if not is_page and any(option is not None for option in (dt, speed, sliders)):
        raise ModelError(
            "dt, speed and sliders are options of an .html page. Other exports take dt when they "
            "run."
        )
    language = LANGUAGES[".js" if is_page else file.suffix.lower()]
    files = [file, *(_companion(file, suffix) for suffix in language.companions)]
    chosen, dtype = compiled.methods.named(method), _dtype_name(dtype, language, file.suffix)
    if minimal:
        if is_page or jacobians or inverse_dynamics or language.write_minimal is None:
            raise ModelError(
                "A minimal export is a .py, .js, .mjs or .c file without Jacobians or inverse "
                "dynamics. For anything else, leave minimal out."
            )
        form = minimal_form(model, chosen, float(np.finfo(dtype).eps))
        texts = language.write_minimal(form, description(model, file.stem, method, dtype))
    elif is_page:
        texts = [live_page(model, method, dt, speed, sliders)]
    else:
        more = ["jacobian", "step_jacobian"] * bool(jacobians)
        if inverse_dynamics and acceleration_count(model):
            warn_of_negative_masses(model)
            more += ["mass_matrix", "inverse_dynamics"]
        texts = full_files(model, language, file.stem, method, dtype, more)
    defaults = [np.nan if value is None else value for value in compiled.lowering.defaults.values()]
    warn_of_mass_ratio(compiled, defaults, dtype)
    if dtype == "float32":
        warn_of_single_range(model, defaults)
    with ExitStack() as written:
        for name, text in zip(files, texts, strict=True):
            written.enter_context(replacing(name)).write_bytes(text.encode())
    return file


def _companion(file: Path, suffix: str) -> Path:
    """The user did not name this file, so it is replaced only if an export wrote it."""
    path = checked_path(file.with_suffix(suffix), [suffix])
    with suppress(OSError):
        if not path.exists() or SIGNATURE.encode() in path.read_bytes().partition(b"\n")[0]:
            return path
    raise ModelError(
        f"Exporting '{file.name}' would overwrite '{path}', which modelc did not write. Export "
        "under another name, or move that file."
    )


def _dtype_name(dtype: Any, language: Language, suffix: str) -> str:
    try:
        name: str = np.dtype(dtype).name
    except TypeError:
        name = str(dtype)
    if name not in ("float64", "float32"):
        raise ModelError(f'dtype is "float64" or "float32", not {name!r}.')
    if name not in language.dtypes:
        raise ModelError(f"float32 is for .c and .cu files; a {suffix} export computes in float64.")
    return name
