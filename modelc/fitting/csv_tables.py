"""Read numbers from CSV as loggers, phone apps, video trackers and spreadsheets save it."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from modelc.errors import ModelError

_DELIMITERS = ",;\t| "
_MOST_TITLE_ROWS = 200
_MISSING = {"", "-", "--", "–", "—", "nan", "na", "n/a", "#n/a", "null", "none"}
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
_SPACES = "[ \u00a0\u202f\u2009'’]"

Row = tuple[int, list[str]]  # the line's number, and its cells


def _number_pattern(mark: str, other: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{re.escape(other)}|{_SPACES})[0-9]{{3}})+)"
    return re.compile(
        rf"[+-]?(?:{whole}(?:{re.escape(mark)}[0-9]*)?|{re.escape(mark)}[0-9]+)(?:[eE][+-]?[0-9]+)?"
    )


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


def _read_text(path: Path) -> str:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ModelError(f"'{path}' is a workbook or an archive, not text. Save it as CSV.")
    # The library ranks readings as prose. A table's is the one with the fewest odd characters.
    found = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    texts = (str(reading).replace("\ufeff", "").rstrip("\x1a\0") for reading in found)
    return min(texts, key=lambda s: len(s) - len(s.encode("ascii", "ignore")) + s.count("\0"))


def _rows(path: Path, text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield reader.line_num, [cell.strip().replace("−", "-") for cell in cells]
    except csv.Error as error:
        raise ModelError(
            f"'{path}', line {reader.line_num}: {error}. Look for a stray quote."
        ) from error


def _is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


@dataclass
class Table:
    path: Path
    header: list[str]
    header_line: int
    rows: list[Row]
    delimiter: str
    units: Sequence[str] = ()

    @classmethod
    def read(cls, path: Path, score: Callable[[Sequence[str]], int]) -> Table:
        """The header is the row, under any delimiter, whose names `score` best."""
        text, tables = _read_text(path), []
        for delimiter in _DELIMITERS:
            try:
                rows = list(islice(_rows(path, text, delimiter), _MOST_TITLE_ROWS))
            except ModelError:
                continue
            for (line, cells), (_, following) in zip(rows, [*rows[1:], (0, [])], strict=False):
                names = [cells[0].lstrip("#% "), *cells[1:]]
                names = names[1:] if delimiter == " " and not names[0] else names
                if not any(map(_is_number, names)) and any(c.isalpha() for c in "".join(names)):
                    rank = (score(names), delimiter != " ", sum(map(_is_number, following)))
                    tables.append((rank, cls(path, names, line, [], delimiter)))
        if not tables:
            raise ModelError(
                f"'{path}' has no header. Its first line should name the columns, as in: t,x"
            )
        table = max(
            tables, key=lambda entry: (min(entry[0][0], 2), entry[0][1], entry[0][0], entry[0][2])
        )[1]
        table.rows = [
            row for row in _rows(path, text, table.delimiter) if row[0] > table.header_line
        ]
        table._absorb_units()
        return table

    def _absorb_units(self) -> None:
        """A row of units under the header becomes part of it; comments and repeated headers go."""
        self.rows = [
            row
            for row in self.rows
            if row[1] != self.header
            and (not row[1][0].startswith("#") or row[1][0].lower() in _MISSING)
        ]
        if self.rows and not any(
            character.isdigit()
            for cell in self.rows[0][1]
            for character in re.sub(r"\^-?\d|s\d|1/", "", cell)
        ):
            units = self.rows.pop(0)[1]
            self.units = [unit.strip("()[]") for unit in units]

    def problem(self, line: int, text: str) -> ModelError:
        return ModelError(f"'{self.path}', line {line}: {text}")

    def numbers(self, columns: Sequence[int], decimal: str | None) -> list[list[float]]:
        """Those columns of each row, with NaN for a blank cell."""
        width = max(i for i, name in enumerate(self.header) if name) + 1
        for line, cells in self.rows:
            if any(cells[width:]) or 1 < len(cells) < width:
                hint = (
                    "Decimal commas need quotes, or another delimiter."
                    if len(cells) > width
                    else "Leave a missing value's cell empty."
                )
                raise self.problem(
                    line, f"it has {len(cells)} cells, but the header has {width}. {hint}"
                )
        cells_by_row = [
            (line, [cells[i] if i < len(cells) else "" for i in columns])
            for line, cells in self.rows
        ]
        mark = decimal or self._decimal_mark(cells_by_row)
        return [
            [
                self._value(line, cell, self.header[i], mark)
                for i, cell in zip(columns, cells, strict=True)
            ]
            for line, cells in cells_by_row
        ]

    def _decimal_mark(self, rows: Sequence[Row]) -> str:
        witnesses: dict[str, tuple[int, str]] = {}
        doubtful: dict[str, tuple[int, str]] = {}
        for line, cells in rows:
            for cell in cells:
                marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
                if len(marks) == 1:
                    witnesses.setdefault(marks[0], (line, cell))
                elif marks and (found := re.search("[.,]", cell)):
                    doubtful.setdefault(found[0], (line, cell))
        if len(witnesses) == 2:
            (first, a), (second, b) = sorted(witnesses.values())
            raise self.problem(
                second,
                f"'{b}' has another decimal mark than '{a}' on line {first}. Use one throughout.",
            )
        mark = next(iter(witnesses), None)
        unclear = doubtful.get(",") or (doubtful.get(".") if self.delimiter == ";" else None)
        # 1,234 among decimal points, or 1.234 among commas, may as well be a slip as a thousand.
        unclear = unclear if mark is None else doubtful.get("." if mark == "," else ",")
        if unclear:
            raise self.problem(
                unclear[0],
                f"the mark in '{unclear[1]}' may be decimal or for thousands. Say which is "
                'decimal: decimal="," or decimal=".".',
            )
        return mark or "."

    def _value(self, line: int, cell: str, column: str, mark: str) -> float:
        if cell.lower() in _MISSING:
            return math.nan
        if _NUMBER[mark].fullmatch(cell):
            value = float(re.sub(f"[^0-9eE+{mark}-]", "", cell).replace(",", "."))
            if math.isfinite(value):
                return value
        raise self.problem(
            line,
            f"{cell[:40]!r} in the column '{column}' is not a number. Correct it, or leave the "
            "cell empty.",
        )
