"""Find the separator and the header of a CSV file from its first lines.

DuckDB's own detection takes rows that do not suit its guess for a preamble and drops them without a word,
so the reader is given every option instead.
"""

import csv
import gzip
import os
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from liftsql.catalog import MISSING
from liftsql.errors import LiftsqlError
from liftsql.sources.locate import is_gzip
from liftsql.sources.scratch import unreadable

# Of those that fit equally well the first wins: a comma is the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_HEAD_CHARACTERS = 1 << 16
_HEAD_ROWS = 100
_TAIL_BYTES = 1 << 14
_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?")
_TOTAL = re.compile(
    r"(?:(?:grand |overall |portfolio |sub)?totals?|sum|summe|gesamt(?:ergebnis)?|totaal|totale):?", re.IGNORECASE
)

type Row = list[str]


@dataclass(frozen=True)
class Layout:
    separator: str
    line_end: str
    skip: int  # rows above the header
    header: tuple[str, ...]
    is_gzip: bool
    sample: Sequence[Row] = field(compare=False)  # the first rows below the header


def read_layout(path: Path, name: str) -> Layout:
    try:
        with (gzip.open if is_gzip(path) else open)(path, "rt", encoding="utf-8", errors="replace", newline="") as file:
            lines = file.readlines(_HEAD_CHARACTERS)
            is_whole = not file.read(1)
    except (OSError, EOFError, zlib.error) as error:
        raise unreadable(name, error) from error
    raw, lines = lines, [line.removeprefix("\ufeff") for line in lines[:1]] + lines[1:]
    first = next((line for line in lines if line.strip()), None)
    if first is None:
        raise LiftsqlError(f"source: {name} is empty. Check the step that wrote it.")
    if "\0" in first:
        raise not_utf8(name)

    text = "".join(lines[:_HEAD_ROWS])
    present = [each for each in _SEPARATORS if each in text] or [","]
    splits = {each: _split(lines, each, _HEAD_ROWS) for each in present}
    separator = max(splits, key=lambda each: _fit(splits[each]))
    rows = splits[separator]
    skip = _header_index(rows, name)
    header = rows[skip]
    sample = [row for row in rows[skip + 1 :] if any(row)]
    while not header[-1] and not any(any(row[len(header) - 1 :]) for row in sample):
        header.pop()
    if "\0" in "".join(header):
        raise not_utf8(name)
    _refuse_r_table(first, header, sample, name)
    _refuse_totals(lines[-_HEAD_ROWS:] if is_whole else _tail(path), separator, sample, name)
    line_end = _line_end(raw[: _line_count(lines, separator, skip + 1)], skip + 1, separator, name)
    return Layout(separator, line_end, skip, tuple(header), is_gzip(path), sample)


def not_utf8(name: str) -> LiftsqlError:
    if name.lower().endswith((".zst", ".bz2", ".xz", ".zip", ".7z", ".lz4")):
        return LiftsqlError(f"source: {name} is compressed, and not with gzip. Unpack it, or pack it as .gz.")
    return LiftsqlError(
        f"source: {name} is not UTF-8 text. Unpack it if it is compressed; if not, "
        'save it as Parquet, or as CSV in UTF-8 (in Excel: "CSV UTF-8").'
    )


def _split(lines: Sequence[str], separator: str, limit: int | None = None) -> list[Row]:
    rows: list[Row] = []
    # The rows up to a malformed one are sample enough; DuckDB will report that one with its line.
    with suppress(csv.Error):
        for row in islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), limit):
            rows.append([cell.strip(" ") for cell in row])
    return rows


def _width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _fit(rows: Sequence[Row]) -> int:
    """How many rows a separator splits into the same number of values."""
    width = _width(rows)
    return sum(len(row) == width for row in rows) if width > 1 else 0


def _header_index(rows: Sequence[Row], name: str) -> int:
    """The row with the most names, above the first that looks like data. So no data is ever skipped."""
    width = _width(rows)
    best, most = None, 0
    for index, row in enumerate(rows):
        filled = [cell for cell in row if cell.strip()]
        names = sum(not _NUMBER.fullmatch(cell) for cell in filled)
        is_data = names < len(filled) and len(row) >= width and 2 * len(filled) > width
        # A header can hold numbers too, as in "label,0,1,2".
        if is_data and (most > 1 or (best is not None and all(rows[best]) and len(rows[best]) == width)):
            break
        # Below a header whose index column has no name, a row with NA for its number would have more names.
        if best is not None and len(rows[best]) == width > 2 and all(rows[best][1:]) and set(filled) & set(MISSING):
            break
        if names > most or (is_data and names):
            best, most = index, names
        if is_data:
            break
    if best is None:
        raise LiftsqlError(f"source: {name} has no header. Put the column names in its first line.")
    return best


def _line_end(top: Sequence[str], row_count: int, separator: str, name: str) -> str:
    """How the rows down to the header end. After a malformed one, DuckDB silently reads no rows."""
    line_end = top[-1][len(top[-1].rstrip("\r\n")) :] or "\n"
    # As DuckDB sees them: behind a byte-order mark, an opening quote is an ordinary character.
    cell = rf'(?: ?"(?:[^"]|"")*+" *|(?! ?")[^{separator}\r\n]*+)'
    row = rf"{cell}(?:[{separator}]{cell})*+(?:{line_end}|\Z)"
    if not re.fullmatch(rf"(?:{row}){{{row_count}}}", "".join(top)):
        raise LiftsqlError(
            f"source: the header of {name}, or a line above it, has a stray quote or line break. "
            "Remove that, and use one kind of line end."
        )
    return line_end


def _line_count(lines: Sequence[str], separator: str, row_count: int) -> int:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for _ in range(row_count):
        next(reader)
    return reader.line_num


def _tail(path: Path) -> list[str]:
    if is_gzip(path):
        return []
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        return file.read().decode(errors="replace").splitlines()[1:]


def _refuse_r_table(first_line: str, header: Row, sample: Sequence[Row], name: str) -> None:
    """What R's write.table makes by default would be refused anyway, but for a cause that is hard to see."""
    if len(header) == 1 and re.fullmatch(r'(?:"[^"]*" )+"[^"]*"', first_line.strip()):
        raise LiftsqlError(f"source: {name} has spaces between its values. Save it with commas or tabs.")
    if len(sample) > 1 and all(len(row) == len(header) + 1 and row[-1] for row in sample):
        raise LiftsqlError(
            f"source: each row of {name} has too many values: one more than the header has names. "
            "Name the first column, or save the file without row names."
        )


def _refuse_totals(tail: Sequence[str], separator: str, sample: Sequence[Row], name: str) -> None:
    """A spreadsheet's row of totals would count as one huge observation."""
    filled = [line for line in tail if line.strip(f'{separator}" \r\n')]
    *before, last = [row for line in filled[-2:] for row in _split([line], separator)] or [[]]
    # "Total" is also an ordinary label, as in a total loss, but then other rows have it too.
    others = [row for row in (*before, *sample) if row != last]
    for index, label in enumerate(last):
        # Excel labels a subtotal with the group above it.
        is_subtotal = any(f"{cell} total".lower() == label.lower() for row in before for cell in row[index : index + 1])
        is_total = is_subtotal or _TOTAL.fullmatch(label)
        if sample and is_total and not any(row[index : index + 1] == [label] for row in others):
            raise LiftsqlError(
                f'source: the last row of {name} says "{label}", so it looks like a row of totals. '
                "Remove it, or move it up if it is data."
            )
