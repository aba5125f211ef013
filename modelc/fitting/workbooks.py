"""Read a table from an Excel or OpenDocument workbook."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from modelc.errors import ModelError, listing, unknown_name
from modelc.fitting.tables import Row, Score, Stored, Table
from modelc.native.kernel import Floats


def is_workbook(path: Path) -> bool:
    """By its first bytes, since loggers give the suffix .xls to text too."""
    try:
        with path.open("rb") as file:
            return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
    except OSError as error:
        raise ModelError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error


def _sheets(path: Path) -> dict[str, list[Row]]:
    try:
        from python_calamine import CalamineError, load_workbook
    except ImportError as error:
        raise ModelError(
            f"'{path}' is a workbook, which needs python-calamine. Install that with: pip install "
            "'modelc[excel]'. Or save the sheet as CSV."
        ) from error
    try:
        with path.open("rb") as file:
            book = load_workbook(file)
        return {name: _rows(book.get_sheet_by_name(name)) for name in book.sheet_names}
    except CalamineError as error:
        raise ModelError(
            f"'{path}' is no workbook that can be read ({error}). Save it as CSV."
        ) from error


def _cell(value: Any) -> str:
    is_number = type(value) in (int, float)
    return Stored(repr(value)) if is_number else str(value).strip().replace("−", "-")


def _rows(sheet: Any) -> list[Row]:
    """From the first that is in use."""
    rows = list(enumerate(sheet.to_python(skip_empty_area=False), 1))
    return [(number, [*map(_cell, row)]) for number, row in rows[(sheet.start or (0,))[0] :]]


def _table(source: str, rows: list[Row], score: Score, positions: Sequence[int]) -> Table:
    table = Table.of(source, {"": lambda: (row for row in rows if any(row[1]))}, score, positions)
    empty = {number for number, cells in rows if not any(cells)}
    if table.rows and (above := table.rows[0][0] - 1) in empty:
        table.doubtful_row = above
    return table


def check_empty_cells(table: Table, values: Floats, columns: Sequence[int]) -> None:
    """The library gives an error, or a formula that has no saved value, as an empty cell."""
    empty = "empty, or an error such as #DIV/0!, or a formula without a saved value"
    for column, is_empty in zip(columns, np.isnan(values).T, strict=True):
        if is_empty.any():
            where = table.place(table.rows[np.argmax(is_empty)][0])
            count = f"{is_empty.sum()} of its {len(is_empty)} cells"
            message = (
                f"{where}: the column '{table.header[column]}' is {empty}. That leaves out {count}."
            )
            if is_empty.all():
                raise ModelError(f"{message} Open the workbook, and save it again.")
            warnings.warn(message, stacklevel=4)
    if table.doubtful_row and values[0, 0] != 0:
        raise table.problem(
            table.doubtful_row,
            f"each cell is {empty}. If that was the first sample, the run would start too late. "
            "Fill it in, or remove the row.",
        )


def read_workbook(
    path: Path, sheet: str | int | None, score: Score, positions: Sequence[int]
) -> Table:
    """From the `sheet` named or numbered, or else from the only one that has the columns."""
    sheets = _sheets(path)
    if sheet is not None:
        name = dict(enumerate(sheets)).get(sheet, sheet) if isinstance(sheet, int) else sheet
        if name not in sheets:
            raise unknown_name(f"sheet of '{path}':", sheet, sheets)
        sheets = {name: sheets[name]}
    tables, failure = {}, ModelError(f"'{path}' has no sheets.")
    for name, rows in reversed(sheets.items()):
        try:
            tables[name] = _table(f"'{path}', sheet '{name}'", rows, score, positions)
        except ModelError as error:
            failure = error
    if not tables:
        raise failure
    suited = [name for name, own in reversed(tables.items()) if positions or score(own.header) > 1]
    if len(suited) > 1:
        raise ModelError(
            f"'{path}' has such columns on the sheets {listing(map(repr, suited))}. Choose one, as "
            f"in sheet={suited[0]!r}."
        )
    return tables[suited[0]] if suited else max(tables.values(), key=lambda own: own.rank)
