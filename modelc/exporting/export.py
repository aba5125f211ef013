"""Write a model and its integrator as a file that stands alone."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from modelc.driver.entry_points import EntryPoints
from modelc.driver.programs import export_program
from modelc.errors import ModelError
from modelc.exporting.minimal import minimal_form
from modelc.exporting.page import page_settings
from modelc.exporting.single import warn_of_single_range
from modelc.files import PathLike, checked_path, replacing
from modelc.ir.program import Function
from modelc.motion.binding import Target
from modelc.motion.status import EXPORTED_MEANINGS, EXPORTED_NAMES, Status
from modelc.runtime.doubts import warn_of_mass_ratio
from modelc.runtime.model import Model, compiled_of, notation_of, short_equations
from modelc.runtime.stepper import acceleration_count, warn_of_negative_masses
from modelc.targets.description import SIGNATURE, Description
from modelc.targets.languages import LANGUAGES, Language
from modelc.textbook.steps import inputs
from modelc.typeset.pages import text_lines
from modelc.typeset.printing import Text
from modelc.view.page import web_page

_PAGE = ".html"  # which is wrapped around the JavaScript
SUFFIXES = (*LANGUAGES, _PAGE)
_LONGEST_EQUATIONS_IN_HEADER = 1_500  # characters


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
    take `dtype="float32"`. The page takes its step `dt`, its `speed` in model time per second,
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
    about = _description(model, file.stem, method, dtype)
    if not minimal:
        epsilon, tiny = language.dtypes[dtype]
        target = Target(is_export=True, epsilon=epsilon, tiny=tiny)
        more = ["energy"] * (is_page and compiled.motion.has_energy)
        more += ["jacobian", "step_jacobian"] * bool(jacobians)
        if inverse_dynamics and acceleration_count(model):
            warn_of_negative_masses(model)
            more += ["mass_matrix", "inverse_dynamics"]
        program = export_program(compiled.dynamics, chosen, target, partial(_entries, model, more))
        texts = language.write(program, about)
    elif is_page or jacobians or inverse_dynamics or language.write_minimal is None:
        raise ModelError(
            "A minimal export is a .py, .js, .mjs or .c file without Jacobians or inverse "
            "dynamics. For anything else, leave minimal out."
        )
    else:
        texts = language.write_minimal(
            minimal_form(model, chosen, float(np.finfo(dtype).eps)), about
        )
    defaults = [np.nan if value is None else value for value in compiled.lowering.defaults.values()]
    warn_of_mass_ratio(compiled, defaults, dtype)
    if dtype == "float32":
        warn_of_single_range(model, defaults)
    if is_page:
        texts = [web_page(texts[0], page_settings(model, method, dt, speed, sliders))]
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


def _entries(model: Model, more: list[str], points: EntryPoints) -> dict[str, Function]:
    lowering, given = compiled_of(model).lowering, compiled_of(model).declared.initial
    entries = {
        "rhs": points.rhs,
        "step": points.step,
        "declared_state": points.declared_state(
            lowering.initial_numbers, lowering.initial_formulas
        ),
        "complete_state": points.complete_state(i not in given for i in range(len(model.states))),
        "outputs": points.values("outputs", lambda _: list(lowering.dynamics.outputs.values())),
    }
    if axes := [axis for point in lowering.points.values() for axis in point]:
        entries["points"] = points.values("points", lambda _: axes)
    return entries | {name: getattr(points, name) for name in more}


def _description(model: Model, stem: str, method: str, dtype: str) -> Description:
    compiled = compiled_of(model)
    chosen, shown = compiled.methods.named(method), short_equations(model)
    equations = text_lines(
        [*shown, *inputs(compiled.declared)] if shown else [], Text(notation_of(model))
    )
    meanings = dict(EXPORTED_MEANINGS)
    meanings[Status.SINGULAR] += ", or the constraints cannot be met" * bool(compiled.dynamics.rows)
    if compiled.dynamics.surfaces.ticks:
        meanings[Status.BAD_ARGUMENT] += ", and so must a period be"
    if compiled.dynamics.contacts:
        meanings[Status.BAD_ARGUMENT] += "; no restitution or friction may be negative"
        meanings[Status.UNSOLVED_CONTACTS] += ", or a run cannot go back over them"
    return Description(
        name=model.name,
        stem=stem,
        equations=equations if sum(map(len, equations)) <= _LONGEST_EQUATIONS_IN_HEADER else [],
        states=model.states,
        accelerations=len(compiled.dynamics.solved),
        params=compiled.lowering.defaults,
        outputs=list(compiled.dynamics.outputs),
        points={name: len(point) for name, point in compiled.lowering.points.items()},
        events=[event.name for event in compiled.dynamics.events],
        cuts_steps=compiled.dynamics.cuts_steps,
        statuses={int(status): EXPORTED_NAMES.get(status, status.name) for status in Status},
        meanings={int(status): meaning for status, meaning in meanings.items()},
        method=f"{method} ({chosen.title})",
        is_adaptive=chosen.adaptive,
        single_precision=dtype == "float32",
    )
