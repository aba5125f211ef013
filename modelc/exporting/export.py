"""Write a model and its integrator as a file that stands alone."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from modelc.driver.programs import export_program
from modelc.errors import ModelError
from modelc.exporting.page import page_energy, page_settings
from modelc.files import PathLike, checked_path, replacing
from modelc.ir.graph import Node
from modelc.motion.binding import Target
from modelc.motion.status import MEANINGS
from modelc.runtime.model import Model, compiled_of, short_equations
from modelc.targets.c import c_files, cuda_file
from modelc.targets.description import Description
from modelc.targets.javascript import javascript_module
from modelc.targets.python import python_module
from modelc.textbook.equations import as_text
from modelc.view.page import web_page

SUFFIXES = (".py", ".c", ".js", ".mjs", ".html", ".cu")
_LONGEST_EQUATIONS_IN_HEADER = 1_500  # characters


def export(
    model: Model,
    path: PathLike,
    *,
    method: str = "rk4",
    jacobians: bool = False,
    dtype: Any = "float64",
    dt: float | None = None,
    speed: float | None = None,
    sliders: Mapping[Any, tuple[float, float]] | None = None,
) -> Path:
    """Write the whole integrator in the language of the path's suffix, and return the path.

    `.py`, `.c` (with its `.h`), `.js` or `.mjs`, `.cu`, or `.html` for a live page. C and CUDA
    take `dtype="float32"`. The page takes its step `dt`, its `speed` in model time per second,
    and `sliders` as {name: (low, high)}.
    """
    compiled, target = compiled_of(model), checked_path(path, SUFFIXES)
    suffix = target.suffix.lower()
    if suffix != ".html" and any(option is not None for option in (dt, speed, sliders)):
        raise ModelError(
            "dt, speed and sliders are options of an .html page. Other exports take dt when they "
            "run."
        )
    chosen, is_single = compiled.methods.named(method), _is_single(dtype, suffix)
    lowering, declared = compiled.lowering, compiled.declared
    values: dict[str, list[Node]] = {"outputs": list(compiled.dynamics.outputs.values())}
    if lowering.points:
        values["points"] = [axis for point in lowering.points.values() for axis in point]
    if suffix == ".html":
        values |= page_energy(compiled)
    free = [i not in declared.initial for i in range(len(model.states))]
    initial = (lowering.initial_numbers, lowering.initial_formulas, free)
    program = export_program(
        compiled.dynamics, chosen, Target(False, is_single), initial, values, jacobians=jacobians
    )

    equations = [as_text(equation) for equation in short_equations(model)]
    about = Description(
        name=model.name,
        stem=target.stem,
        equations=equations if sum(map(len, equations)) <= _LONGEST_EQUATIONS_IN_HEADER else [],
        states=model.states,
        params=declared.params,
        outputs=list(compiled.dynamics.outputs),
        points={name: len(point) for name, point in lowering.points.items()},
        events=[event.name for event in compiled.dynamics.events],
        failures={int(status): (status.name, meaning) for status, meaning in MEANINGS.items()},
        method=f"{method} ({chosen.title})",
        is_adaptive=chosen.adaptive,
        single_precision=is_single,
    )
    if suffix == ".c":
        if re.search(r"[\"'\\\x00-\x1f]|\?\?", target.stem):
            raise ModelError(
                f"C cannot include a header named {target.stem!r}. Choose a plainer file name."
            )
        header = checked_path(target.with_suffix(".h"), [".h"])
        texts = dict(zip((target, header), c_files(program, about), strict=True))
    elif suffix == ".html":
        texts = {
            target: web_page(
                javascript_module(program, about), page_settings(model, method, dt, speed, sliders)
            )
        }
    else:
        writer = {".py": python_module, ".cu": cuda_file}.get(suffix, javascript_module)
        texts = {target: writer(program, about)}
    with ExitStack() as files:
        for file, text in texts.items():
            files.enter_context(replacing(file)).write_bytes(text.encode())
    return target


def _is_single(dtype: Any, suffix: str) -> bool:
    try:
        name: str = np.dtype(dtype).name
    except TypeError:
        name = str(dtype)
    if name not in ("float64", "float32"):
        raise ModelError(f'dtype is "float64" or "float32", not {name!r}.')
    if name == "float32" and suffix not in (".c", ".cu"):
        raise ModelError(f"float32 is for .c and .cu files; a {suffix} export computes in float64.")
    return name == "float32"
