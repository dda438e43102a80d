"""Lift bins and their summary."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from liftsql.api.types import Binning, Column, Columns, Condition, Label, Ties
from liftsql.run.calls import compute
from liftsql.run.connections import Database

if TYPE_CHECKING:
    from pyarrow import Table


def lift_table(
    source: object,
    actual: Column,
    predicted: Columns,
    *,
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
    intervals: bool = False,
    con: Database | None = None,
) -> Table:
    """One row per bin of ascending score, with its mean actual and mean predicted.

    >>> rows = {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]}
    >>> liftsql.lift_table(rows, "y", "score", bins=2)["mean_actual"].to_pylist()
    [0.5, 0.5]
    """
    return compute("lift_table", **locals())


def lift_summary(
    source: object,
    actual: Column,
    predicted: Columns,
    *,
    exposure: Column | None = None,
    predicted_is_rate: bool = False,
    actual_is_rate: bool = False,
    weight: Column | None = None,
    slice: Condition | None = None,
    segment: Columns | None = None,
    positive: Label | None = None,
    intervals: bool = False,
    con: Database | None = None,
) -> Table:
    """One row: the overall means, the bias and the Gini index. Warns if the predictions are biased.

    >>> rows = {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]}
    >>> liftsql.lift_summary(rows, "y", "score")["normalized_gini"].to_pylist()
    [0.5]
    """
    return compute("lift_summary", **locals())


def dual_lift_table(
    source: object,
    actual: Column,
    predicted: Columns,
    *,
    challenger: Columns,
    compare: Literal["difference", "ratio"] = "difference",
    rebase: bool = False,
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
    intervals: bool = False,
    con: Database | None = None,
) -> Table:
    """One row per bin of the challenger's score minus, or over, that of `predicted`.

    >>> rows = {"y": [1, 0, 1, 0], "old": [0.9, 0.8, 0.7, 0.6], "new": [0.9, 0.2, 0.8, 0.1]}
    >>> liftsql.dual_lift_table(rows, "y", "old", challenger="new", bins=2)["mean_actual"].to_pylist()
    [0.0, 1.0]
    """
    return compute("dual_lift_table", **locals())


def class_lift_table(
    source: object,
    actual: Column,
    predicted: Mapping[Any, Column] | str,
    *,
    top_classes: int | Literal["all"] | None = 20,
    classes: Label | Sequence[Label] | None = None,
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
    intervals: bool = False,
    con: Database | None = None,
) -> Table:
    """One row per class and bin. `predicted` maps classes to score columns, or is a pattern for them.

    >>> rows = {"pet": ["cat", "dog", "cat"], "p_cat": [0.8, 0.3, 0.6], "p_dog": [0.2, 0.7, 0.4]}
    >>> liftsql.class_lift_table(rows, "pet", "p_{class}", bins=1)["class"].to_pylist()
    ['cat', 'dog']
    """
    return compute("class_lift_table", **locals())
