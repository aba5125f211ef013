"""Find a table among rows of cells as loggers, trackers and spreadsheets save them, and read it."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile

from modelc.errors import ModelError

_MOST_TITLE_ROWS = 200
_ROWS_BELOW = 5  # rows under a header that may hold its first sample, after units or blanks
_MISSING = {"", "-", "--", "–", "—", "nan", "na", "n/a", "#n/a", "null", "none"}
_ERROR_VALUE = re.compile(r"#[^\sa-z]*[A-Z][^\sa-z]*|#+")  # a spreadsheet's, such as #DIV/0!
_SPACES = "[ \u00a0\u202f\u2009'’]"

Row = tuple[int, list[str]]  # the line's number, and its cells
Readings = Mapping[str, Callable[[], Iterable[Row]]]  # by delimiter; a workbook's is ""
Score = Callable[[Sequence[str]], int]  # how many of these headers mean something
Candidate = tuple[tuple[float, ...], int, list[str]]  # a header's rank, its line and its names


def _number_pattern(mark: str, other: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{re.escape(other)}|{_SPACES})[0-9]{{3}})+)"
    return re.compile(
        rf"[+-]?(?:{whole}(?:{re.escape(mark)}[0-9]*)?|{re.escape(mark)}[0-9]+)(?:[eE][+-]?[0-9]+)?"
    )


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


class Stored(str):
    """A cell that a workbook holds as a number, so that no decimal mark is in doubt."""


def _is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def _is_comment(cells: Sequence[str]) -> bool:
    """A formula that has failed begins as a comment does."""
    has_failed = len(cells) > 1 and _ERROR_VALUE.fullmatch(cells[0])
    is_sample = has_failed and (cells[0][-1] in "!?" or any(map(_is_number, cells)))
    return cells[0].startswith("#") and not is_sample and cells[0].lower() not in _MISSING


def _uncommented(cells: Sequence[str], delimiter: str) -> list[str]:
    """Of a header. Where spaces part the cells, a unit in brackets stays with its name."""
    names = [cells[0].lstrip("#% "), *cells[1:]]
    if delimiter == " ":
        return re.findall(r"\S+(?: [(\[]\S+[)\]])?", " ".join(names)) or [""]
    return names


def _width(cells: Sequence[str]) -> int:
    return max((i + 1 for i, cell in enumerate(cells) if cell), default=0)


@dataclass
class Table:
    source: str  # for messages
    header: list[str]
    header_line: int
    rows: list[Row]
    delimiter: str
    units: Sequence[str] = ()
    rank: tuple[float, ...] = ()  # how well it suits what is wanted
    nearby: Sequence[list[str]] = ()  # the rows above and below the header
    doubtful_row: int = 0  # above the first sample, where an earlier one may have been lost

    @classmethod
    def of(cls, source: str, readings: Readings, score: Score, positions: Sequence[int]) -> Table:
        """The header is the row whose names `score` best. Columns by position need none."""
        tables: list[Table] = []
        for delimiter, read in readings.items():
            with suppress(ModelError):
                rows = list(islice(read(), _MOST_TITLE_ROWS))
                found = (
                    _by_position(rows, positions)
                    if positions
                    else _by_header(rows, delimiter, score)
                )
                tables += [
                    cls(source, names, line, [], delimiter, (), rank) for rank, line, names in found
                ]
        if not tables and positions:
            raise ModelError(
                f"{source} has no rows with numbers in the columns {sorted(positions)}, "
                "counted from 0."
            )
        if not tables:
            raise ModelError(
                f"{source} has no header. Name the columns in its first line, as in t,x; or give "
                'them by position, as in columns={0: "t", 1: "x"}.'
            )
        table = max(tables, key=lambda own: own.rank)
        everything = list(readings[table.delimiter]())
        rows = [row for row in everything if row[0] > table.header_line]
        above = everything[: len(everything) - len(rows)][-2:]
        table.nearby = [_uncommented(cells, table.delimiter) for _, cells in above + rows[:1]]
        table.rows = [row for row in rows if row[1] != table.header and not _is_comment(row[1])]
        if not positions:
            table._absorb_units()
        return table

    def _absorb_units(self) -> None:
        """A row of units under the header becomes part of it."""
        cells = self.rows[0][1] if self.rows else ["0"]
        bare = "".join(re.sub(r"\^-?\d|s\d|1/", "", cell) for cell in cells)
        if not (any(character.isdigit() for character in bare) or _ERROR_VALUE.fullmatch(cells[0])):
            self.units = [unit.strip("()[]") for unit in self.rows.pop(0)[1]]

    def place(self, line: int) -> str:
        return (
            f"{self.source}, {'line' if self.delimiter else 'row'} {line}" if line else self.source
        )

    def problem(self, line: int, text: str) -> ModelError:
        return ModelError(f"{self.place(line)}: {text}")

    def numbers(self, columns: Sequence[int], decimal: str | None) -> list[list[float]]:
        """Those columns of each row, with NaN for a blank cell."""
        width = max(_width(self.header), *(i + 1 for i in columns))
        # A logger may leave its last columns out of every row.
        is_even = self.delimiter != " " and len({len(cells) for _, cells in self.rows}) == 1
        least = max(columns) + 1 if is_even else width
        for line, cells in self.rows:
            if self.delimiter and (any(cells[width:]) or 1 < len(cells) < least):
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
            for cell in (cell for cell in cells if not isinstance(cell, Stored)):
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
        if isinstance(cell, Stored):
            return float(cell)
        if _NUMBER[mark].fullmatch(cell):
            value = float(re.sub(f"[^0-9eE+{mark}-]", "", cell).replace(",", "."))
            if math.isfinite(value):
                return value
        raise self.problem(
            line,
            f"{cell[:40]!r} in the column '{column}' is not a number. Correct it, or leave the "
            "cell empty.",
        )


def _by_header(rows: Sequence[Row], delimiter: str, score: Score) -> Iterable[Candidate]:
    """A header counts for more if samples of its width follow: its words may hold spaces."""
    for k, (line, cells) in enumerate(rows):
        names = _uncommented(cells, delimiter)
        # What follows an empty cell may be a note beside the table.
        own = list(takewhile(bool, names)) if score(names) > 1 else names
        if not any(map(_is_number, own or names)) and any(c.isalpha() for c in "".join(names)):
            next_rows = rows[k + 1 : k + 1 + _ROWS_BELOW]
            below = [sum(map(_is_number, own)) for _, own in next_rows] or [0]
            is_table, meant = max(below) > 1, score(names)
            yield (is_table, min(meant, 2), delimiter != " ", meant, below[0]), line, names


def _by_position(rows: Sequence[Row], positions: Sequence[int]) -> Iterable[Candidate]:
    """Rows of their width that have a number in some wanted column may begin the samples."""
    rows = [row for row in rows if not _is_comment(row[1])]
    counts = [
        sum(_is_number(cells[i]) for i in positions if 0 <= i < len(cells)) for _, cells in rows
    ]
    samples = [
        cells for (_, cells), count in zip(rows, counts, strict=True) if count == len(positions)
    ]
    if samples:
        length = Counter(map(len, samples)).most_common(1)[0][0]
        is_sample = [
            count == len(positions)
            or (len(cells) == length and (count or _ERROR_VALUE.fullmatch(cells[0])))
            for (_, cells), count in zip(rows, counts, strict=True)
        ]
        first = counts.index(len(positions))
        while first and is_sample[first - 1]:
            first -= 1
        above = rows[first - 1][1] if first and len(rows[first - 1][1]) >= length else [""] * length
        names = [name or f"column {i}" for i, name in enumerate(above)]
        share = sum(map(_is_number, samples[0])) / _width(samples[0])
        yield (len(samples), share), rows[first][0] - 1, names
