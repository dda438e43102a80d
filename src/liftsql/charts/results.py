"""Recognise a result table by its columns, and say what each of its rows belongs to."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from liftsql.catalog import FUNCTIONS, Function
from liftsql.errors import LiftsqlError

type Row = dict[str, Any]


@dataclass(frozen=True)
class Result:
    function: str
    rows: list[Row]
    labels: tuple[str, ...]  # which of model, challenger and payoff it has
    segments: tuple[str, ...]

    def segment_of(self, row: Row) -> str:
        """Such as "region = north, year = 2024"; empty when there are no segments."""
        values: Row = {}
        for name in self.segments:
            # A macro gives several segment columns as one struct.
            values |= row[name] if isinstance(row[name], Mapping) else {name: row[name]}
        return ", ".join(f"{name} = {as_text(value)}" for name, value in values.items())

    def varying(self, *labels: str) -> list[str]:
        """Those of `labels` that tell some rows from others."""
        return [name for name in labels if name in self.labels and len({r[name] for r in self.rows}) > 1]

    def shared(self, *labels: str) -> str:
        """The labels that all rows have in common, in words."""
        same = [name for name in labels if name in self.labels and not self.varying(name)]
        return caption(f"{name} {self.rows[0][name]}" for name in same)


def read_result(table: Any, argument: str = "result") -> Result:
    """`table` may be anything that Arrow can read, such as a DuckDB relation or a DataFrame."""
    import pyarrow as pa

    try:
        table = pa.table(table)
    except (TypeError, ValueError, pa.ArrowException) as error:
        raise LiftsqlError(
            f"{argument}: expected a table that a liftsql function returned, not {type(table).__name__}."
        ) from error
    names = table.column_names
    function = function_of(names)
    if function is None:
        raise LiftsqlError(
            f"{argument}: these are not the columns of a liftsql result. Pass all the columns that "
            "lift_table, profit_curve, roc_curve or another function returned."
        )
    rows = [{name: _nan_as_null(value) for name, value in row.items()} for row in table.to_pylist()]
    leading = names[: names.index(function.columns[0])]
    labels = tuple(name for name in _labels_of(function) if name in leading)
    segments = [name for name in leading if name not in labels]
    if "segment" in names[len(leading) :] and any(row["segment"] is not None for row in rows):
        segments.append("segment")
    return Result(function.name, rows, labels, tuple(segments))


def function_of(columns: Iterable[str]) -> Function | None:
    """The function that returns these columns. Some return all of another's, so the longest match wins."""
    present = set(columns)
    matches = [f for f in FUNCTIONS.values() if present.issuperset(f.columns) and not f.returns_source_rows]
    return max(matches, key=lambda function: len(function.columns), default=None)


def grouped(rows: Iterable[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    """In order of first appearance."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def caption(parts: Iterable[str]) -> str:
    return " · ".join(part for part in parts if part)


def as_text(value: object) -> str:
    return "NULL" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _labels_of(function: Function) -> list[str]:
    # Elsewhere these names are free, so a column that has one is a segment.
    return ["model", *(name for name in ("challenger", "payoff") if function.takes(name))]


def _nan_as_null(value: object) -> object:
    return None if isinstance(value, float) and math.isnan(value) else value
