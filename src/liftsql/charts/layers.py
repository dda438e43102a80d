"""The three forms of chart, without data. `plot` and the report's page feed the same ones.

Every row of data has a `role`, which says the layer that draws it.
"""

from collections.abc import Sequence
from typing import Any

import altair as alt

from liftsql.charts.kinds import CURVES
from liftsql.charts.style import (
    BLUE,
    FAINT,
    INK,
    MUTED,
    ORANGE,
    SERIES,
    TEAL,
    axis,
    layered,
    rows_with,
    series_color,
    tip,
)

TITLES = {
    "threshold": "Threshold",
    "share_flagged": "Share flagged",
    "average_profit": "Average profit",
    "total_profit": "Total profit",
    "fpr": "False positive rate",
    "tpr": "Events caught (recall)",
    "precision": "Precision",
    "lift": "Cumulative lift",
}
SHARES = ("share_flagged", "fpr", "tpr", "precision")
BIN_TITLES = {
    "lift": "Bin, by predicted value",
    "models": "Bin, by each model's predicted value",
    "dual_lift": "Bin, by challenger against model",
    "segments": None,
}


def bin_chart(
    kind: str,
    *,
    height: int,
    exposure: bool,
    intervals: bool,
    dots: bool = True,
    from_zero: bool = True,
    y_domain: Sequence[float] | None = None,
) -> alt.LayerChart:
    """Means by bin. Roles: "bin", once for each, and "line", once for each bin and `series`."""
    by_segment = kind == "segments"
    x = alt.X(
        "bin:O",
        sort=None if by_segment else "ascending",
        scale=alt.Scale(type="band", paddingInner=0, paddingOuter=0),
        axis=axis(
            BIN_TITLES[kind],
            labelAngle=-45 if by_segment else 0,
            # A bin's number can be read off its neighbours'; a segment's name cannot.
            labelOverlap=not by_segment,
            tickCount=alt.Undefined,
        ),
    )
    scale = alt.Scale(
        zero=from_zero,
        nice=from_zero,
        domain=list(y_domain) if y_domain else alt.Undefined,
        range=[height * 0.76 if exposure else height, 0],
    )
    y_axis = axis("Mean per exposure" if exposure else "Mean", tickCount=5)
    y = alt.Y("value:Q", scale=scale, axis=y_axis)
    color = series_color(SERIES if kind == "models" else [ORANGE, BLUE, TEAL])
    lines = rows_with("line").encode(x=x, y=y, color=color)
    means = [] if by_segment else [lines.mark_line(strokeWidth=2.25, strokeJoin="round")]
    if dots:
        means.append(lines.mark_circle(size=110 if by_segment else 46, opacity=1))
    if intervals:
        spread = lines.transform_filter("isValid(datum.low)").encode(
            y=alt.Y("low:Q", scale=scale, axis=y_axis), y2="high:Q"
        )
        whiskers = by_segment or kind == "models"
        means.insert(0, spread.mark_rule(strokeWidth=2, opacity=0.5) if whiskers else spread.mark_area(opacity=0.16))

    bins = rows_with("bin").encode(x=x)
    layers: list[Any] = [
        bins.transform_filter("datum.marked").mark_bar(color=BLUE, opacity=0.09),
        layered(*means),
    ]
    if exposure:
        layers.append(
            bins.mark_bar(color=FAINT, opacity=0.7, width=alt.RelativeBandSize(0.8)).encode(
                y=alt.Y(
                    "total_exposure:Q",
                    scale=alt.Scale(range=[height, height * 0.84]),
                    axis=axis("Exposure", tickCount=2, format=",~r", grid=False, orient="left"),
                )
            )
        )
    tooltip = _bin_tooltip(kind, exposure=exposure, intervals=intervals)
    if kind == "models":
        layers[1] = layered(*means, lines.mark_circle(size=300, opacity=0).encode(tooltip=tooltip))
    else:
        layers.append(bins.mark_bar(opacity=0).encode(tooltip=tooltip))
    chart: alt.LayerChart = layered(*layers).resolve_scale(y="independent").properties(height=height)
    return chart


def _bin_tooltip(kind: str, *, exposure: bool, intervals: bool) -> list[alt.Tooltip]:
    per = "/Exposure" if exposure else ""
    return [
        *([alt.Tooltip("series:N", title="Model")] if kind == "models" else []),
        alt.Tooltip("bin:O", title="Segment" if kind == "segments" else "Bin"),
        tip("row_count", "Rows", ",.1~f"),
        tip("mean_actual", f"Actual{per}"),
        *([tip("actual_low", "95% from"), tip("actual_high", "95% to")] if intervals else []),
        tip("mean_predicted", f"Predicted{per}"),
        *([tip("mean_challenger", f"Challenger{per}")] if kind == "dual_lift" else []),
        *([tip("total_exposure", "Exposure", ",.1~f")] if exposure else []),
    ]


def curve_chart(kind: str, x: str, y: str, *, height: int, legend_columns: int = 0) -> alt.LayerChart:
    """`y` against `x`, for each `series`.

    Roles: "line"; "chance", for a model that guesses; "best" and "chosen", points with a `label`;
    "interval", from `low` to `high`; "plateau" and "beyond" the capacity, from `x` to `until`.
    """
    profit = kind == "profit"
    x_scale = alt.Scale(domain=[0, 1]) if not profit else alt.Scale(zero=False, nice=False)
    y_scale = alt.Scale(domain=[0, 1]) if y in SHARES else alt.Scale(zero=True, nice=True)
    at_x = alt.X(f"{x}:Q", scale=x_scale, axis=_curve_axis(x, grid=not profit))
    at_y = alt.Y(f"{y}:Q", scale=y_scale, axis=_curve_axis(y))
    color = series_color(SERIES, columns=legend_columns)
    tooltip = [
        *([alt.Tooltip("series:N", title="Curve")] if legend_columns else []),
        alt.Tooltip("shown:N", title="Threshold"),
        tip("rows_flagged", "Rows flagged", ","),
        tip("share_flagged", "Share flagged", ".1%"),
        *(
            [tip("average_profit", "Average profit"), tip("total_profit", "Total profit", ",.2~f")]
            if profit
            else [tip(n, TITLES[n], ".1%" if n in SHARES else ".2f") for n in CURVES[kind] if n != "share_flagged"]
        ),
    ]

    def points(role: str) -> alt.Chart:
        return rows_with(role).encode(x=at_x, y=at_y, color=color)

    # Between two scores the decisions, and so the profit, are those of the higher one.
    line = points("line").mark_line(
        strokeWidth=2.25, strokeJoin="round", interpolate="step-after" if x == "threshold" else "linear"
    )
    layers: list[Any] = [
        line.encode(order="rows_flagged:Q"),
        points("line").mark_circle(size=160, opacity=0).encode(tooltip=tooltip),
        points("chosen").mark_point(size=230, strokeWidth=2.5, fill="white", opacity=1).encode(tooltip=tooltip),
        points("best").mark_circle(size=70, opacity=1).encode(tooltip=tooltip),
    ]
    if not profit:
        chance = rows_with("chance").mark_line(color=FAINT, strokeDash=[4, 4], strokeWidth=1.25)
        layers.insert(0, chance.encode(x=at_x, y=at_y, detail="series:N"))
    else:
        layers = [*_profit_backdrop(at_x, at_y, color), *layers, *_profit_labels(at_x, x)]
    chart: alt.LayerChart = layered(*layers).properties(height=height)
    return chart


def _curve_axis(column: str, *, grid: bool = True) -> alt.Axis:
    return axis(TITLES[column], grid=grid, format="~%" if column in SHARES else ",~r")


def _profit_backdrop(x: alt.X, y: alt.Y, color: alt.Color) -> list[alt.Chart]:
    beyond = rows_with("beyond").encode(x=x)
    low = y.copy()
    low.shorthand = "low:Q"
    return [
        beyond.mark_rect(color=MUTED, opacity=0.08).encode(x2="until:Q"),
        beyond.mark_rule(color=MUTED, strokeDash=[4, 3]),
        rows_with("plateau").mark_rect(opacity=0.1).encode(x=x, x2="until:Q", color=color),
        rows_with("line")
        .transform_aggregate(points="count()")
        .mark_rule(color=MUTED)
        .encode(y=alt.YDatum(0, type="quantitative")),
        rows_with("chosen").transform_filter("datum.label").mark_rule(color=FAINT).encode(x=x),
        rows_with("interval")
        .mark_rule(strokeWidth=5, strokeCap="round", opacity=0.4)
        .encode(x=x, y=low, y2="high:Q", color=color),
    ]


def _profit_labels(x: alt.X, column: str) -> list[alt.Chart]:
    # Text leans away from the nearer edge, so that it is never cut off.
    position = f"scale('x', datum.{column}) / range('x')[1]"
    align = alt.ExprRef(f"{position} < 0.25 ? 'left' : {position} > 0.75 ? 'right' : 'center'")
    inward = alt.ExprRef(f"{position} > 0.5 ? 'right' : 'left'")
    nudge = alt.ExprRef(f"{position} > 0.5 ? -6 : 6")
    beyond, chosen = (
        rows_with(role).transform_filter("datum.label").encode(x=x, text="label:N") for role in ("beyond", "chosen")
    )
    return [
        beyond.mark_text(align=inward, dx=nudge, dy=-9, y="height", color=MUTED, fontSize=11),
        # Above the plot, where no curve can run through it.
        chosen.mark_text(align=align, y=0, dy=-10, color=INK, fontSize=12, fontWeight="bold"),
    ]


def distribution_chart(*, height: int) -> alt.LayerChart:
    """Weight by score. Roles: "band", once for each band and `series`, and "chosen", at `score_low`."""
    x = alt.X("score_low:Q", scale=alt.Scale(zero=False, nice=False), axis=axis("Score", grid=False))
    bands = (
        rows_with("band")
        .mark_rect(opacity=0.62)
        .encode(
            x=x,
            x2="score_high:Q",
            y=alt.Y("weight:Q", axis=axis("Weight", format=",~r")),
            y2=alt.datum(0),
            color=series_color([MUTED, ORANGE], symbol="square"),
            tooltip=[
                tip("score_low", "Scores from"),
                tip("score_high", "Scores to"),
                tip("row_count", "Rows", ","),
                tip("positive_weight", "Events", ",.1~f"),
                tip("negative_weight", "Non-events", ",.1~f"),
            ],
        )
    )
    threshold = rows_with("chosen").mark_rule(color=BLUE, strokeWidth=2).encode(x=x)
    chart: alt.LayerChart = layered(bands, threshold).properties(height=height)
    return chart
