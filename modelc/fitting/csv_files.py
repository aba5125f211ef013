"""Split a text file into rows of cells, under each delimiter that it may have."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from charset_normalizer import from_bytes

from modelc.errors import ModelError
from modelc.fitting.tables import Readings, Row

_DELIMITERS = ",;\t| "
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]


def _read_text(path: Path) -> str:
    raw = path.read_bytes()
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


def text_readings(path: Path) -> Readings:
    text = _read_text(path)
    return {delimiter: partial(_rows, path, text, delimiter) for delimiter in _DELIMITERS}
