"""Match the columns of measured data to a model's quantities."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import sympy as sp

from modelc.errors import ModelError, listing, unknown_name
from modelc.fitting.csv_files import text_readings
from modelc.fitting.tables import Table
from modelc.fitting.units import check_unit, is_unit_of_time, name_and_unit, warn_unless_si
from modelc.fitting.workbooks import check_empty_cells, is_workbook, read_workbook
from modelc.mechanics.arguments import as_list, brief
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.values import real_array
from modelc.targets.names import identifier

_TIME_NAMES = ("t", "time", "timestamp", "seconds", "seconds_elapsed", "elapsed_time", "elapsed")
# Loggers put a data set's name before each header, or a run's number after it.
_RUN_LABEL = re.compile(r"^[^:()\[\]]+:\s*|\s+run\s*#?\s*\d+$", re.I)
_TIME_ROUNDING = 1e-15  # relative; so that a window from 0.3 holds a sample at 3 × 0.1


@dataclass(frozen=True)
class Measurements:
    t: Floats
    values: Floats  # by sample and column; NaN where blank
    headers: Sequence[str]
    quantities: Sequence[Any]
    rows: Any  # which rows of the data the samples are

    def within(self, window: Any) -> Measurements:
        if window is None:
            return self
        if len(ends := as_list(window)) != 2:
            raise ModelError(
                f"window is (t0, t1), either of which may be None, not {brief(window)}."
            )
        low, high = (
            open_end if end is None else float(real_array(end, "An end of window"))
            for end, open_end in zip(ends, (-np.inf, np.inf), strict=True)
        )
        slack = _TIME_ROUNDING * np.abs(self.t)
        kept = (self.t >= low - slack) & (self.t <= high + slack)
        if len(np.unique(self.t[kept])) < 2:
            raise ModelError(
                f"The window from {low:g} to {high:g} holds fewer than two times of the data, "
                f"which runs from {self.t[0]:.10g} to {self.t[-1]:.10g}. Widen it."
            )
        return replace(self, t=self.t[kept], values=self.values[kept], rows=self.rows[kept])


def _folded(name: str) -> str:
    return identifier(unicodedata.normalize("NFKC", name)).lower()


def _match(wanted: str, names: Sequence[str]) -> list[str]:
    """The names that a header means: exactly, else without its unit, else in any letter case."""
    forms = [wanted, name_and_unit(wanted)[0]]
    for key in (str, _folded):
        for form in forms:
            if found := [
                name for name in names if key(name) == key(form) and any(c.isalnum() for c in form)
            ]:
                return found
    return []


class _Matcher:
    def __init__(self, model: Model, columns: Mapping[Any, Any] | None) -> None:
        if not isinstance(columns, Mapping | None):
            raise ModelError(
                'columns must be a mapping of headers to quantities, such as {"Time (s)": "t"}.'
            )
        compiled = compiled_of(model)
        self.time = compiled.declared.time
        given = (columns or {}).items()
        self.placed = {
            int(key): meaning for key, meaning in given if isinstance(key, int | np.integer)
        }
        self.given = {str(key): meaning for key, meaning in given if key not in self.placed}
        self.known = [*model.states, *compiled.dynamics.outputs]
        self.time_names = [
            name for name in dict.fromkeys([self.time.name, *_TIME_NAMES]) if name not in self.known
        ]

    def time_factor(self, quantity: Any) -> float | None:
        """What the time is multiplied by, if the quantity is the time."""
        if isinstance(quantity, str):
            return 1.0 if quantity in self.time_names else None
        ratio = quantity / self.time if isinstance(quantity, sp.Expr) else None
        return float(ratio) if ratio is not None and ratio.is_number and ratio != 0 else None

    @property
    def positions(self) -> list[int]:
        """The columns wanted, if those are all given by position, so that no header is needed."""
        has_time = any(self.time_factor(quantity) for quantity in self.placed.values())
        return list(self.placed) if has_time and len(self.placed) > 1 and not self.given else []

    def score(self, headers: Sequence[str]) -> int:
        names, bare = [*self.time_names, *self.known], self._bare(headers)
        return sum(
            bool(
                header
                and (
                    _match(header, list(self.given)) or _match(header, names) or _match(own, names)
                )
            )
            for header, own in zip(headers, bare, strict=True)
        )

    def _bare(self, headers: Sequence[str]) -> list[str]:
        """Without the labels that a time column has too. Any other may say what a column holds."""
        parts = [(_RUN_LABEL.findall(header), _RUN_LABEL.sub("", header)) for header in headers]
        runs = [labels for labels, name in parts if _match(name, self.time_names)]
        return [
            name if labels in runs else h for h, (labels, name) in zip(headers, parts, strict=True)
        ]

    def assign(
        self, headers: Sequence[str], units: Sequence[str], where: str, nearby: Sequence[Any] = ()
    ) -> tuple[int, float, dict[int, Any]]:
        """The time's column and factor, and the quantity of each other column that is used.

        The rows `nearby` may be units too.
        """
        for place in (place for place in self.placed if not 0 <= place < len(headers)):
            raise ModelError(
                f"{where} has no column {place}: its {len(headers)} columns are counted from 0."
            )
        chosen = dict(self.placed)
        for header, quantity in self.given.items():
            places = [i for i, h in enumerate(headers) if h == header] or [
                i for i, h in enumerate(headers) if _match(h, [header])
            ]
            if not places:
                raise unknown_name(f"column in {where}:", header, headers)
            if len(places) > 1:
                raise ModelError(
                    f"{where} has {len(places)} columns called '{header}'. Rename all but one."
                )
            chosen[places[0]] = quantity
        is_time = [self.time_factor(quantity) is not None for quantity in chosen.values()]
        names = [*([] if any(is_time) else self.time_names), *(self.known if all(is_time) else [])]
        plain = headers if any(_match(h, self.time_names) for h in headers) else self._bare(headers)
        for i, header in enumerate(headers):
            if i in chosen or not (found := _match(plain[i], names)):
                continue
            unit = "" if plain[i] in found else name_and_unit(plain[i])[1]
            unit = (unit or (units[i] if i < len(units) else "")).strip()
            if len(found) > 1 and not set(found) <= set(self.time_names):
                raise ModelError(
                    f"{where}: the column '{header}' could be {listing(found)}. Say which in "
                    "columns."
                )
            name = "t" if found[0] in self.time_names else found[0]
            check_unit(header, unit, name, self.known, where)
            chosen[i] = "t" if found[0] in self.time_names and "t" in self.time_names else found[0]
            if twins := [headers[j] for j in chosen if j != i and chosen[j] == chosen[i]]:
                raise ModelError(
                    f"{where}: the columns '{twins[0]}' and '{header}' both mean {chosen[i]}. "
                    "Choose one in columns."
                )
        times = {
            i: factor for i, quantity in chosen.items() if (factor := self.time_factor(quantity))
        }
        if len(times) != 1 or len(chosen) < 2:
            lacking = f"a column for any of {listing(self.known)}"
            raise ModelError(
                f"{where} needs {lacking if len(times) == 1 else 'one time column'}; its columns "
                f"are {listing(map(repr, headers))}. Say what they hold, as in "
                f"columns={{'Time': 't', 'Angle': {self.known[0]!r}}}, or by position, from 0."
            )
        ((column, factor),) = times.items()
        rows = [row for row in nearby if len(row) == len(headers) and is_unit_of_time(row[column])]
        for i, quantity in chosen.items():
            is_named = any(_match(headers[i], [header]) for header in self.given)
            if not (is_named or isinstance(quantity, sp.Mul)):
                own = name_and_unit(headers[i])[1] if i in self.placed else ""
                for unit in (own, *(row[i].strip("()[]") for row in rows if not units)):
                    warn_unless_si(headers[i], unit, where)
        return column, factor, {i: quantity for i, quantity in chosen.items() if i != column}


def _column(values: Any, header: str) -> Floats:
    array = real_array(values, f"The column '{header}'")
    return np.where(values.mask, np.nan, array) if np.ma.isMaskedArray(values) else array


def read(
    model: Model,
    data: Any,
    columns: Mapping[Any, Any] | None,
    decimal: str | None,
    sheet: str | int | None = None,
) -> Measurements:
    matcher = _Matcher(model, columns)
    if decimal not in (None, ".", ","):
        raise ModelError(f'decimal is "." or ",", not {brief(decimal)}.')
    place: Callable[[int], str]
    if isinstance(data, str | os.PathLike):
        if is_workbook(path := Path(data)):
            file = read_workbook(path, sheet, matcher.score, matcher.positions)
        else:
            file = Table.of(f"'{path}'", text_readings(path), matcher.score, matcher.positions)
        headers = file.header
        where = file.place(file.header_line)
        time, factor, chosen = matcher.assign(headers, file.units, where, file.nearby)
        table = np.reshape(file.numbers([time, *chosen], decimal), (-1, 1 + len(chosen)))
        if not file.delimiter:
            check_empty_cells(file, table, [time, *chosen])

        def place(row: int) -> str:
            return file.place(file.rows[row][0])
    elif hasattr(data, "keys") or (matcher.positions and np.ndim(data) == 2):
        data = data if hasattr(data, "keys") else dict(enumerate(np.transpose(data)))
        keys = list(data.keys())
        # Columns that are labelled with numbers go by those.
        labels = {key: i for i, key in enumerate(keys) if isinstance(key, int | np.integer)}
        matcher.placed = {labels.get(key, key): own for key, own in matcher.placed.items()}
        headers = [
            key.name if isinstance(key, sp.Basic) and hasattr(key, "name") else str(key)
            for key in keys
        ]
        time, factor, chosen = matcher.assign(headers, (), "The data")
        arrays = [_column(data[keys[i]], headers[i]) for i in (time, *chosen)]
        if any(array.ndim != 1 or array.shape != arrays[0].shape for array in arrays):
            raise ModelError(
                "The data's columns must be lists of one length; their shapes are "
                f"{listing(a.shape for a in arrays)}."
            )
        table, place = np.column_stack(arrays), "The data, row {}".format
    else:
        raise ModelError(
            "data must be a file's path, a DataFrame, a mapping of columns, or an array whose "
            f"columns are given by position; not {brief(data)}."
        )
    rows = _usable_rows(table, place)
    names, quantities = [headers[i] for i in chosen], list(chosen.values())
    return Measurements(table[rows, 0] / factor, table[rows, 1:], names, quantities, rows)


def _usable_rows(table: Floats, place: Callable[[int], str]) -> Any:
    """The rows with a time and some value, earliest first."""
    if np.isinf(table).any():
        row = int(np.argmax(np.isinf(table).any(axis=1)))
        raise ModelError(f"{place(row)}: a value is infinite. Leave it blank.")
    rows = np.flatnonzero(~np.isnan(table[:, 0]))
    steps = np.diff(table[rows, 0])
    measured = np.flatnonzero(~np.isnan(table).all(axis=1))
    if steps.size and (first := measured[-1 if (steps <= 0).all() else 0]) not in rows:
        raise ModelError(
            f"{place(first)}: the first sample has no time, but the run starts at its time. "
            "Fill it in, or remove the row."
        )
    if steps.size and (steps <= 0).all():
        rows = rows[::-1]
    elif (steps < 0).any():
        at = int(np.argmax(steps < 0))
        raise ModelError(
            f"{place(rows[at + 1])}: the time goes back, from {table[rows[at], 0]:g} to "
            f"{table[rows[at + 1], 0]:g}. Keep one run in the data, sorted by time."
        )
    if len(rows) < 2 or np.ptp(table[rows, 0]) == 0:
        raise ModelError("The data has fewer than two different times. A fit needs a measured run.")
    return rows
