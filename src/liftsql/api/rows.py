"""The source rows behind the bins."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from liftsql.api.types import Binning, Column, Columns, Condition, Label, Ties
from liftsql.output import write_query
from liftsql.run.calls import compute, stream
from liftsql.run.connections import Database

if TYPE_CHECKING:
    from pyarrow import Table


def drill_down(
    source: object,
    actual: Column,
    predicted: Columns,
    *,
    per_side: int = 100,
    only_bin: int | None = None,
    bins: int = 10,
    exposure: Column | None = None,
    binning: Binning = "rows",
    ties: Ties = "share",
    descending: bool = False,
    predicted_is_rate: bool = False,
    actual_is_rate: bool = False,
    weight: Column | None = None,
    slice: Condition | None = None,
    segment: Columns | None = None,
    positive: Label | None = None,
    con: Database | None = None,
) -> Table:
    """The source rows with the lowest and the highest scores, or all those of `only_bin`.

    >>> rows = {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]}
    >>> liftsql.drill_down(rows, "y", "score", per_side=1)["score"].to_pylist()
    [0.6, 0.9]
    """
    return compute("drill_down", **locals())


def assign_bins(
    source: object,
    actual: Column,
    predicted: Columns,
    *,
    threshold: float | None = None,
    bins: int = 10,
    exposure: Column | None = None,
    binning: Binning = "rows",
    ties: Ties = "share",
    descending: bool = False,
    predicted_is_rate: bool = False,
    actual_is_rate: bool = False,
    weight: Column | None = None,
    slice: Condition | None = None,
    segment: Columns | None = None,
    positive: Label | None = None,
    output: str | PathLike[str] | None = None,
    con: Database | None = None,
) -> Table | None:
    """Every source row of the slice with its bin, by ascending score.

    With `output`, the rows stream to that Parquet, CSV or JSON file, and nothing is returned.

    >>> rows = {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]}
    >>> liftsql.assign_bins(rows, "y", "score", bins=2)["bin"].to_pylist()
    [1, 1, 2, 2]
    """
    given = {name: value for name, value in locals().items() if name != "output"}
    if output is None:
        return compute("assign_bins", **given)
    stream("assign_bins", lambda con, statement, files: write_query(con, statement, output, files), **given)
    return None
