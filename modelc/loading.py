"""Find a model by its name, or in a user's file."""

from __future__ import annotations

import inspect
import os
import runpy
import sys
import traceback
from importlib import import_module
from pathlib import Path

from modelc.errors import ModelError, listing, unknown_name
from modelc.runtime.model import Model, described


def shipped() -> dict[str, Path]:
    folder = Path(import_module("modelc.models").__path__[0])
    return {path.stem: path for path in sorted(folder.glob("[!_]*.py"))}


def load(source: str | os.PathLike[str]) -> Model:
    """A shipped model by name, or the one in "file.py", or one of several as "file.py:name".

    A model file is Python, and loading it runs it. Its docstring is the default description.
    """
    if not isinstance(source, str | os.PathLike):
        raise ModelError(
            f"load takes a model's name or a file's path, not {type(source).__name__}."
        )
    text = os.fspath(source)
    file, separator, wanted = text.rpartition(".py:")
    path = Path(file + ".py" if separator else text).expanduser()
    wanted = wanted if separator else ""
    if path.suffix != ".py":
        if text not in shipped():
            raise ModelError(
                f"{unknown_name('model', text, shipped())} A file of your own must end in .py."
            )
        path = shipped()[text]
    if not path.is_file():
        raise ModelError(
            f"There is no file '{path}'. Check the path; `modelc list` names the shipped models."
        )
    names = _run(path)
    found = {name: value for name, value in names.items() if isinstance(value, Model)}
    if not found:
        raise ModelError(
            f"'{path}' holds no model. Assign one at its top level: model = mc.lagrangian(...)."
        )
    if wanted and wanted not in found:
        raise unknown_name(f"model in '{path}':", wanted, found)
    if not wanted and len({id(model) for model in found.values()}) > 1:
        raise ModelError(
            f"'{path}' holds several models: {listing(found)}. Pick one, as in "
            f"{path}:{next(iter(found))}."
        )
    variable = wanted or next(iter(found))
    model = found[variable]
    name = path.stem if variable == "model" else variable
    if not model.description and isinstance(docstring := names.get("__doc__"), str):
        model = described(model, inspect.cleandoc(docstring))
    return model.replace(name=name) if model.name == "model" else model


def _run(path: Path) -> dict[str, object]:
    folder = str(path.resolve().parent)
    sys.path.insert(0, folder)
    try:
        return runpy.run_path(str(path), run_name="modelc_model_file")
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        where = f", line {lines[-1]}" if lines else ""
        kind = "" if isinstance(error, ModelError) else f"{type(error).__name__}: "
        raise ModelError(f"'{path}'{where}: {kind}{error}") from error
    finally:
        sys.path.remove(folder)
