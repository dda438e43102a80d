"""Charts of result tables. They select and draw; every number comes from SQL."""

from __future__ import annotations

import math
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

from liftsql.catalog import FUNCTIONS
from liftsql.charts.kinds import CURVES, choose_kind
from liftsql.charts.results import read_result
from liftsql.errors import LiftsqlError

if TYPE_CHECKING:
    import altair as alt

_AGAINST = {"threshold": "threshold", "share": "share_flagged"}
_PROFIT = {"average": "average_profit", "total": "total_profit"}


def plot(
    result: Any,
    kind: str | None = None,
    *,
    against: Literal["threshold", "share"] | None = None,
    profit: Literal["average", "total"] = "average",
    threshold: float | None = None,
    summary: Any = None,
    max_share_flagged: float | None = None,
    max_rows_flagged: int | None = None,
    title: str | None = None,
    width: int | None = None,
    height: int | None = None,
) -> alt.LayerChart | alt.FacetChart:
    """The Altair chart that suits a result table, from Python or from the macros. Segments become panels.

    `kind` picks another view of the same table: "models" for a lift table; "precision_recall", "gain",
    "cumulative_lift" or "profit" for a ROC curve. `against` and `profit` choose a profit curve's axes;
    by default it is against the threshold, or with a capacity against the share flagged.

    The circle on a curve is at the best threshold, unless `threshold` gives another or `summary` holds
    a result of `best_threshold` or `profit_summary`; the latter adds its interval and plateau. The two
    `max_` limits shade what is beyond capacity. `width` and `height` are one panel's, in pixels.

    >>> scored = {"rain": [0, 0, 1, 1], "score": [0.1, 0.4, 0.35, 0.8]}
    >>> liftsql.plot(liftsql.lift_table(scored, "rain", "score", bins=2)).title.text
    'Lift chart'
    """
    table = read_result(result)
    kind = choose_kind(table.function, kind)
    is_limited = max_share_flagged is not None or max_rows_flagged is not None
    if is_limited and against == "threshold" and table.varying("model"):
        raise LiftsqlError('against: each model reaches a capacity at its own threshold. Use against="share".')
    against = against or ("share" if is_limited else "threshold")
    axes = _choice("against", against, _AGAINST), _choice("profit", profit, _PROFIT)
    _check_number("threshold", threshold, -math.inf, math.inf)
    _check_number("max_share_flagged", max_share_flagged, 0, 1)
    _check_number("max_rows_flagged", max_rows_flagged, 0, math.inf)
    _check_number("width", width, 50, 10_000)
    _check_number("height", height, 50, 10_000)
    _check_applies(kind, ["profit"], max_share_flagged=max_share_flagged, max_rows_flagged=max_rows_flagged)
    _check_applies(kind, ["profit", *CURVES, "distribution"], threshold=threshold)
    _check_applies(kind, ["profit", *CURVES], summary=summary)

    # A segment whose rows were all skipped has one row of NULLs, and nothing to draw.
    key = next(name for name in FUNCTIONS[table.function].columns if name != "class")
    table = replace(table, rows=[row for row in table.rows if row[key] is not None])
    if not table.rows:
        raise LiftsqlError("result: it has no rows to draw. Check the filter that was applied to it.")

    # Altair takes longer to import than most results take to compute.
    from liftsql.charts.bins import plot_bins, plot_distribution
    from liftsql.charts.curves import Marks, plot_curves

    if kind == "distribution":
        return plot_distribution(table, threshold=threshold, title=title, width=width, height=height)
    if kind != "profit" and kind not in CURVES:
        return plot_bins(table, kind, title=title, width=width, height=height)
    chosen = None if summary is None else read_result(summary, "summary")
    marks = Marks(threshold, chosen, max_share_flagged, max_rows_flagged)
    return plot_curves(table, kind, marks, profit_axes=axes, title=title, width=width, height=height)


def _choice(name: str, value: str, columns: dict[str, str]) -> str:
    if value not in columns:
        raise LiftsqlError(f"{name}: must be {' or '.join(map(repr, columns))}, not {value!r}.")
    return columns[value]


def _check_number(name: str, value: object, low: float, high: float) -> None:
    if value is not None and not (isinstance(value, Real) and low <= float(value) <= high):
        bounds = f" from {low} to {high:,}" if high < math.inf else f" of at least {low}" if low == 0 else ""
        raise LiftsqlError(f"{name}: must be a number{bounds}, not {value!r}.")


def _check_applies(kind: str, kinds: list[str], **options: object) -> None:
    for name, value in options.items():
        if value is not None and kind not in kinds:
            raise LiftsqlError(f"{name}: a {kind} chart has no use for it; it is for {', '.join(kinds)}.")
