"""How well scores separate two classes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from liftsql.api.types import Column, Columns, Condition, Label, Payoffs
from liftsql.run.calls import compute
from liftsql.run.connections import Database

if TYPE_CHECKING:
    from pyarrow import Table


def roc_curve(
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
    """One row per threshold, as in `profit_curve`, with its rates.

    >>> rows = {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]}
    >>> liftsql.roc_curve(rows, "y", "score")["tpr"].to_pylist()
    [0.0, 0.5, 0.5, 1.0, 1.0]
    """
    return compute("roc_curve", **locals())


def roc_summary(
    source: object,
    actual: Column,
    predicted: Columns,
    *,
    weight: Column | None = None,
    slice: Condition | None = None,
    segment: Columns | None = None,
    positive: Label | None = None,
    intervals: bool = False,
    con: Database | None = None,
) -> Table:
    """One row: AUC, Gini, KS, average precision, log loss and Brier score.

    >>> rows = {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]}
    >>> liftsql.roc_summary(rows, "y", "score")["auc"].to_pylist()
    [0.75]
    """
    return compute("roc_summary", **locals())


def score_distribution(
    source: object,
    actual: Column,
    predicted: Columns,
    *,
    bins: int = 50,
    weight: Column | None = None,
    slice: Condition | None = None,
    segment: Columns | None = None,
    positive: Label | None = None,
    con: Database | None = None,
) -> Table:
    """One row per equal-width band of score, with the weight of each class.

    >>> rows = {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]}
    >>> liftsql.score_distribution(rows, "y", "score", bins=3)["positive_weight"].to_pylist()
    [0.0, 1.0, 1.0]
    """
    return compute("score_distribution", **locals())
