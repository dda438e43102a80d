"""Thresholds and what they earn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from liftsql.api.types import Column, Columns, Condition, Label, Payoffs
from liftsql.run.calls import compute
from liftsql.run.connections import Database

if TYPE_CHECKING:
    from pyarrow import Table


def confusion_matrix(
    source: object,
    actual: Column,
    predicted: Columns,
    *,
    threshold: float | Sequence[float] = 0.5,
    payoff: Payoffs | None = None,
    weight: Column | None = None,
    slice: Condition | None = None,
    segment: Columns | None = None,
    positive: Label | None = None,
    con: Database | None = None,
) -> Table:
    """One row per threshold, with its counts, profit and rates.

    >>> rows = {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]}
    >>> liftsql.confusion_matrix(rows, "y", "score", threshold=[0.8, 0.7])["tp"].to_pylist()
    [1.0, 2.0]
    """
    return compute("confusion_matrix", **locals())


def profit_curve(
    source: object,
    actual: Column,
    predicted: Columns,
    *,
    payoff: Payoffs | None = None,
    points: int | Literal["all"] | None = 500,
    weight: Column | None = None,
    slice: Condition | None = None,
    segment: Columns | None = None,
    positive: Label | None = None,
    con: Database | None = None,
) -> Table:
    """One row per threshold, highest first: all of them, or at most `points` exact ones with the best.

    >>> rows = {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]}
    >>> liftsql.profit_curve(rows, "y", "score")["total_profit"].to_pylist()
    [0.0, 2.0, 0.0, 2.0, 0.0]
    """
    return compute("profit_curve", **locals())


def best_threshold(
    source: object,
    actual: Column,
    predicted: Columns,
    *,
    payoff: Payoffs | None = None,
    maximize: Literal["profit", "f1", "mcc", "youden"] = "profit",
    weight: Column | None = None,
    slice: Condition | None = None,
    segment: Columns | None = None,
    positive: Label | None = None,
    max_rows_flagged: int | None = None,
    max_share_flagged: float | None = None,
    min_precision: float | None = None,
    min_recall: float | None = None,
    budget: float | None = None,
    cost: float | Column | None = None,
    con: Database | None = None,
) -> Table:
    """One row: the best of all thresholds that meet the constraints. Of equals, the highest wins.

    >>> rows = {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]}
    >>> liftsql.best_threshold(rows, "y", "score", payoff=liftsql.Payoff(tp=10, fp=-1))["threshold"].to_pylist()
    [0.7]
    """
    return compute("best_threshold", **locals())


def profit_summary(
    source: object,
    actual: Column,
    predicted: Columns,
    *,
    payoff: Payoffs | None = None,
    threshold: float | None = None,
    baseline: Condition | None = None,
    tolerance: float = 0.05,
    holdout: Condition | None = None,
    weight: Column | None = None,
    slice: Condition | None = None,
    segment: Columns | None = None,
    positive: Label | None = None,
    con: Database | None = None,
) -> Table:
    """One row: the profit with its interval, the gain over `baseline`, and the plateau around the optimum.

    >>> rows = {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]}
    >>> liftsql.profit_summary(rows, "y", "score", payoff=liftsql.Payoff(tp=10, fp=-1))["gain"].to_pylist()
    [19.0]
    """
    return compute("profit_summary", **locals())


def compare_models(
    source: object,
    actual: Column,
    predicted: Columns,
    *,
    challenger: Columns,
    payoff: Payoffs | None = None,
    holdout: Condition | None = None,
    weight: Column | None = None,
    slice: Condition | None = None,
    segment: Columns | None = None,
    positive: Label | None = None,
    intervals: bool = False,
    con: Database | None = None,
) -> Table:
    """One row per challenger: its best threshold, profit and AUC beside those of `predicted`.

    >>> rows = {"y": [1, 0, 1, 0], "old": [0.9, 0.8, 0.7, 0.6], "new": [0.9, 0.2, 0.8, 0.1]}
    >>> liftsql.compare_models(rows, "y", "old", challenger="new")["profit_difference"].to_pylist()
    [2.0]
    """
    return compute("compare_models", **locals())
