"""Lift, dual lift and score distribution charts from result tables."""

from dataclasses import replace

import altair as alt

from liftsql.advice import bias_advice, what_to_check
from liftsql.catalog import ACTUAL_INTERVAL, FUNCTIONS
from liftsql.charts.kinds import HEADINGS
from liftsql.charts.layers import bin_chart, distribution_chart
from liftsql.charts.panels import assemble, lay_out
from liftsql.charts.results import Result, Row, as_text, caption, grouped

MAX_DOTS = 60
SEGMENT_WIDTH, MAX_WIDTH = 18, 4_000  # pixels
MAX_BIAS_NOTES = 3
MAX_BIAS_NAMES = 12


def plot_bins(
    result: Result, kind: str, *, title: str | None, width: int | None, height: int | None
) -> alt.LayerChart | alt.FacetChart:
    exposure = any(row["total_exposure"] is not None for row in result.rows)
    intervals = "actual_low" in result.rows[0]
    panels = _panels(result, kind)
    layout = lay_out(len(panels), width, height)
    if kind == "segments" and width is None:
        needed = min(SEGMENT_WIDTH * max(map(len, panels.values())), MAX_WIDTH)
        layout = replace(layout, width=max(layout.width, needed))

    rows: list[Row] = []
    for panel, bins in panels.items():
        for row in bins:
            drawn = _numbers(result, row) | {"panel": panel}
            if kind == "segments":
                drawn["bin"] = _segment_value(result, row)
            # Models bin the rows differently, so together they have no exposure in common.
            if kind != "models":
                rows.append(drawn | {"role": "bin"})
            for column, series in _series(result, kind, row, "/Exposure" if exposure else "").items():
                line = drawn | {"role": "line", "series": series, "value": row[column]}
                if intervals and column == "mean_actual":
                    line |= {"low": row["actual_low"], "high": row["actual_high"]}
                rows.append(line)

    # Segments are there to be compared; classes differ too much in frequency to share an axis.
    shared_axis = layout.panels > 1 and result.function != "class_lift_table"
    drawn_values = [row[name] for row in rows for name in ("value", "low", "high") if row.get(name)]
    layers = bin_chart(
        kind,
        height=layout.height,
        exposure=exposure and kind != "models",
        intervals=intervals,
        dots=kind == "segments" or len({row["bin"] for row in rows}) <= MAX_DOTS,
        y_domain=[min([0, *drawn_values]), max([0, *drawn_values])] if shared_axis else None,
    )
    about = [
        result.shared("model", "challenger"),
        next(iter(panels)) if layout.panels == 1 else "",
        f"by {', '.join(result.segments)}" if kind == "segments" and result.segments else "",
        "actuals per unit of exposure" if exposure and kind == "models" else "",
        "actuals with 95% intervals" if intervals else "",
    ]
    notes = [caption(about), *_bias_notes(result)]
    return assemble(layers, rows, layout, title or HEADINGS[kind], notes, own_scales=["y"])


def plot_distribution(
    result: Result, *, threshold: float | None, title: str | None, width: int | None, height: int | None
) -> alt.LayerChart | alt.FacetChart:
    panels = _panels(result, "distribution")
    layout = lay_out(len(panels), width, height)
    rows: list[Row] = []
    for panel, bands in panels.items():
        for series, column in (("Non-events", "negative_weight"), ("Events", "positive_weight")):
            for band in bands:
                drawn = _numbers(result, band)
                if band["score_low"] == band["score_high"]:  # a constant score would have no width
                    drawn |= {"score_low": band["score_low"] - 0.5, "score_high": band["score_high"] + 0.5}
                rows.append(drawn | {"role": "band", "panel": panel, "series": series, "weight": band[column]})
        if threshold is not None:
            rows.append({"role": "chosen", "panel": panel, "score_low": threshold})
    about = caption([result.shared("model"), next(iter(panels)) if layout.panels == 1 else ""])
    layers = distribution_chart(height=layout.height)
    # Models may score on different scales, and segments differ in size.
    return assemble(layers, rows, layout, title or HEADINGS["distribution"], [about], own_scales=["x", "y"])


def _panels(result: Result, kind: str) -> dict[str, list[Row]]:
    by_class = result.function == "class_lift_table"
    labels = [] if kind == "models" or by_class else result.varying("model", "challenger")

    def panel(row: Row) -> str:
        return caption(
            [
                f"class {as_text(row['class'])}" if by_class else "",
                " against ".join(row[name] for name in labels),
                "" if kind == "segments" else result.segment_of(row),
            ]
        )

    return grouped(result.rows, panel)


def _series(result: Result, kind: str, row: Row, per: str) -> dict[str, str]:
    """The columns to draw, each with its name in the legend."""
    if kind == "models":
        return {"mean_actual": row["model"] if "model" in result.labels else f"Actual{per}"}
    series = {"mean_actual": f"Actual{per}", "mean_predicted": f"Predicted{per}"}
    return series | ({"mean_challenger": f"Challenger{per}"} if kind == "dual_lift" else {})


def _numbers(result: Result, row: Row) -> Row:
    """Without the segment columns, whose names could be mistaken for the chart's own fields."""
    return {name: row.get(name) for name in (*FUNCTIONS[result.function].columns, *ACTUAL_INTERVAL)}


def _segment_value(result: Result, row: Row) -> str:
    if len(result.segments) == 1 and not isinstance(row[result.segments[0]], dict):
        return as_text(row[result.segments[0]])
    return result.segment_of(row) or "All rows"


def _bias_notes(result: Result) -> list[str]:
    if result.function not in ("lift_table", "lift_summary"):
        return []
    labels = result.varying("model")
    biased = grouped(
        (row for row in result.rows if row["is_biased"]),
        lambda row: caption([*(row[name] for name in labels), result.segment_of(row)]),
    )
    if result.function == "lift_summary" and len(biased) > 1:
        # The dots show the size of each, and the advice is the same for all.
        named = "; ".join(list(biased)[:MAX_BIAS_NAMES]) + "; and more" * (len(biased) > MAX_BIAS_NAMES)
        is_rate = all(rows[0]["looks_like_rate"] for rows in biased.values())
        return [f"Predictions are biased for {named}. {what_to_check(is_rate)}"]
    notes = [
        f"{name}{': ' if name else ''}{bias_advice(rows[0]['bias'], rows[0]['looks_like_rate'])}"
        for name, rows in biased.items()
    ]
    if len(notes) > MAX_BIAS_NOTES:
        return [*notes[:MAX_BIAS_NOTES], f"{len(notes) - MAX_BIAS_NOTES} more are biased: see is_biased."]
    return notes
