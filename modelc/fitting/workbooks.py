"""Read a table from an Excel or OpenDocument workbook."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from modelc.errors import ModelError, listing, unknown_name
from modelc.fitting.tables import Row, Score, Stored, Table


def is_workbook(path: Path) -> bool:
    """By its first bytes, since loggers give the suffix .xls to text too."""
    try:
        with path.open("rb") as file:
            return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
    except OSError as error:
        raise ModelError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error


def _sheets(path: Path) -> dict[str, list[list[Any]]]:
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
        return {
            n: book.get_sheet_by_name(n).to_python(skip_empty_area=False) for n in book.sheet_names
        }
    except CalamineError as error:
        raise ModelError(
            f"'{path}' is no workbook that can be read ({error}). Save it as CSV."
        ) from error


def _rows(sheet: list[list[Any]]) -> list[Row]:
    def cell(value: Any) -> str:
        return (
            Stored(repr(value))
            if type(value) in (int, float)
            else str(value).strip().replace("−", "-")
        )

    rows = ((number, [cell(value) for value in row]) for number, row in enumerate(sheet, 1))
    return [row for row in rows if any(row[1])]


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
    for name, cells in reversed(sheets.items()):
        try:
            tables[name] = Table.of(
                f"'{path}', sheet '{name}'", {"": _rows(cells).copy}, score, positions
            )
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
