"""Results as the page's JSON: by column, and with no more digits than the page can use."""

import math
from collections.abc import Iterable, Sequence

from liftsql.charts.results import Row

# The page compares or multiplies these, or finds rows by them. It only displays the others.
_EXACT = {"threshold", "tp", "fp", "fn", "tn", "f1", "mcc", "plateau_low", "plateau_high"}
_EXACT |= {"score_min", "score_max", "score_low", "score_high"}
_DIGITS = 9
_LARGEST_SAFE_INTEGER = 2**53


def pack_table(rows: Sequence[Row], columns: Iterable[str]) -> dict[str, list[object]]:
    return {name: [_packed(name, row.get(name)) for row in rows] for name in columns}


def pack_row(row: Row, columns: Iterable[str]) -> Row:
    return {name: _packed(name, row.get(name)) for name in columns}


def pack_source_value(value: object) -> object:
    """As it is if JavaScript holds it exactly, and otherwise as text."""
    is_exact = isinstance(value, int) and abs(value) <= _LARGEST_SAFE_INTEGER
    return value if value is None or is_exact or (isinstance(value, float) and math.isfinite(value)) else str(value)


def _packed(name: str, value: object) -> object:
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        return None if math.isnan(value) else {"infinity": math.copysign(1, value)}
    if value.is_integer() and abs(value) <= _LARGEST_SAFE_INTEGER:
        return int(value)
    return value if name in _EXACT else float(f"{value:.{_DIGITS}g}")
