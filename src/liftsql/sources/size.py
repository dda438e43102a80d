"""A guess at a source's size, before it is opened."""

import os
from collections.abc import Mapping
from operator import length_hint
from pathlib import Path

# What a row takes in a file of scores with a few other columns.
_ROW_BYTES = 80


def seems_within(source: object, rows: int) -> bool:
    """Whether `source` looks as if it has at most `rows` rows. False if only reading it could tell."""
    if isinstance(source, str | os.PathLike):
        return os.path.isfile(source) and Path(source).stat().st_size <= rows * _ROW_BYTES  # noqa: PTH113
    # Other things may count their rows by running a query.
    is_frame = type(source).__module__.partition(".")[0] in ("pandas", "polars", "pyarrow")
    columns = source.values() if isinstance(source, Mapping) else [source] * is_frame
    try:
        return bool(columns) and all(0 < length_hint(each) <= rows for each in columns)
    except OverflowError:
        return False
