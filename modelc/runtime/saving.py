"""Results as CSV and NPZ files. docs/running.md describes both formats."""

from __future__ import annotations

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modelc.errors import ModelError
from modelc.files import replacing

FORMAT_VERSION = 1
DATA_SUFFIXES = (".csv", ".npz")
_ROWS_AT_ONCE = 10_000


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" + name if name.lstrip().startswith(("=", "+", "-", "@")) else name


def write_csv(path: Path, columns: Sequence[tuple[str, NDArray[Any]]]) -> None:
    with replacing(path) as temporary, temporary.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([_as_text(name) for name, _ in columns])
        for start in range(0, len(columns[0][1]), _ROWS_AT_ONCE):
            parts = [column[start : start + _ROWS_AT_ONCE].tolist() for _, column in columns]
            writer.writerows(zip(*parts, strict=True))


def data_frame(columns: Sequence[tuple[str, NDArray[Any]]]) -> Any:
    try:
        import pandas
    except ImportError as error:
        raise ModelError("to_pandas needs pandas. Install it with: pip install pandas") from error
    frame = pandas.DataFrame({number: column for number, (_, column) in enumerate(columns)})
    return frame.set_axis([name for name, _ in columns], axis=1)


def write_npz(path: Path, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, **arrays)


def names(items: Any) -> NDArray[np.str_]:
    return np.array([str(item) for item in items], dtype=str)


def event_arrays(events: Mapping[Any, Any]) -> dict[str, Any]:
    """Keys are numbered, since users' names need not be fit for a file's."""
    arrays: dict[str, Any] = {"event_names": names(events)}
    for number, found in enumerate(events.values()):
        arrays |= {f"event_{number}_t": found.t, f"event_{number}_y": found.y}
        if (lift_offs := found._released) is not None:
            arrays |= {f"released_{number}_t": lift_offs.t, f"released_{number}_y": lift_offs.y}
    return arrays
