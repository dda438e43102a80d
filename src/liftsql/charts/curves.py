"""Profit, ROC and related curves from result tables."""

import math
from dataclasses import dataclass

import altair as alt

from liftsql.catalog import CELLS, RATE_COLUMNS, THRESHOLD_COLUMNS
from liftsql.charts.kinds import CURVES, HEADINGS, capacity_text
from liftsql.charts.layers import curve_chart
from liftsql.charts.panels import assemble, lay_out
from liftsql.charts.results import Result, Row, caption, grouped
from liftsql.errors import LiftsqlError


@dataclass(frozen=True)
class Marks:
    """What to point out on each curve."""

    threshold: float | None = None
    summary: Result | None = None
    max_share_flagged: float | None = None
    max_rows_flagged: int | None = None


def plot_curves(
    result: Result,
    kind: str,
    marks: Marks,
    *,
    profit_axes: tuple[str, str],
    title: str | None,
    width: int | None,
    height: int | None,
) -> alt.LayerChart | alt.FacetChart:
    x, y = profit_axes if kind == "profit" else CURVES[kind]
    labels = result.varying("model", "payoff")
    panels = grouped(result.rows, result.segment_of)
    layout = lay_out(len(panels), width, height, square=kind in ("roc", "gain"))

    rows: list[Row] = []
    for panel, panel_rows in panels.items():
        curves = grouped(panel_rows, lambda row: caption(row[name] for name in labels))
        nobody_at = _place_for_nobody(panel_rows)
        for number, (series, curve) in enumerate(curves.items()):
            curve = sorted(curve, key=lambda point: point["rows_flagged"])
            drawn = _curve_rows(result, curve, marks, kind, x, y, alone=len(curves) == 1)
            if number == 0:
                drawn += _beyond_capacity(curve, marks, x)
            for row in drawn:
                row |= {"panel": panel, "series": series}
                row |= {name: nobody_at for name in ("threshold", "until") if row.get(name) == math.inf}
            rows += drawn

    about = [result.shared("model", *(["payoff"] if kind == "profit" else []))]
    about.append(next(iter(panels)) if layout.panels == 1 else "")
    longest = max(len(row["series"]) for row in rows)
    fitting = max(1, layout.columns * layout.width // (6 * longest + 40))
    layers = curve_chart(kind, x, y, height=layout.height, legend_columns=fitting if labels else 0)
    return assemble(layers, rows, layout, title or HEADINGS[kind], [caption(about), _key(rows)])


def _curve_rows(result: Result, curve: list[Row], marks: Marks, kind: str, x: str, y: str, *, alone: bool) -> list[Row]:
    best = next((point for point in curve if point["is_best"]), None)
    summary = _summary_for(result, curve[0], marks.summary) if marks.summary else None
    chosen = summary or best
    if marks.threshold is not None:
        chosen = [point for point in curve if point["threshold"] >= marks.threshold or point is curve[0]][-1]

    rows = [_point("line", point) for point in curve]
    if chosen:
        # Several labels would collide, since good models peak close together.
        label = {"label": _label(chosen, y)} if alone and kind == "profit" else {}
        rows.append(_point("chosen", chosen) | label)
    if kind != "profit":
        return rows + _chance(kind, curve[-1])
    if best:
        rows.append(_point("best", best))
    if summary and "plateau_low" in summary:
        rows += _uncertainty(curve, summary, x, y)
    return rows


def _point(role: str, point: Row) -> Row:
    shown = "flag nobody" if point["threshold"] == math.inf else repr(point["threshold"])
    numbers = {name: point.get(name) for name in (*THRESHOLD_COLUMNS, *RATE_COLUMNS)}
    return numbers | {"role": role, "shown": shown}


def _label(point: Row, y: str) -> str:
    profit = point[y] or 0
    amount = f"{profit:,.0f}" if abs(profit) >= 1000 else f"{profit:.4g}"
    flagged = f"{point['share_flagged'] or 0:.1%}" if point["rows_flagged"] else "nobody"
    return f"{amount}, flagging {flagged}".replace("-", "\N{MINUS SIGN}")


def _place_for_nobody(points: list[Row]) -> float:
    """Infinity has no place on an axis; just past the highest score means the same."""
    scores = [point["threshold"] for point in points if point["threshold"] != math.inf] or [0.0]
    return float(max(scores) + 0.02 * ((max(scores) - min(scores)) or abs(max(scores)) or 1))


def _chance(kind: str, everybody: Row) -> list[Row]:
    x, y = CURVES[kind]
    start = everybody[y] if y in ("precision", "lift") else 0
    return [{"role": "chance", x: 0, y: start}, {"role": "chance", x: 1, y: everybody[y]}]


def _summary_for(result: Result, point: Row, summary: Result) -> Row:
    if summary.function not in ("profit_summary", "best_threshold"):
        raise LiftsqlError(
            f"summary: expected a result of profit_summary or best_threshold, not of {summary.function}."
        )
    labels = [name for name in result.labels if name in summary.labels]
    for row in summary.rows:
        if summary.segment_of(row) == result.segment_of(point) and all(row[n] == point[n] for n in labels):
            return row
    wanted = caption([*(f"{name} {point[name]}" for name in labels), result.segment_of(point)])
    raise LiftsqlError(
        f"summary: it has no row for {wanted or 'this curve'}. "
        "Compute it with the same predicted, payoff and segment as the curve."
    )


def _uncertainty(curve: list[Row], summary: Row, x: str, y: str) -> list[Row]:
    rows = []
    low, high = summary["plateau_low"], summary["plateau_high"]
    if low is not None and high is not None:
        inside = [point[x] for point in curve if low <= point["threshold"] <= high] or [summary[x]]
        start, end = (low, high) if x == "threshold" else (min(inside), max(inside))
        rows.append({"role": "plateau", x: start, "until": end})
    if summary["profit_low"] is not None:
        unit = 1 if y == "total_profit" else sum(summary[cell] for cell in CELLS)
        ends = {"low": summary["profit_low"] / unit, "high": summary["profit_high"] / unit}
        rows.append({"role": "interval", x: summary[x], **ends})
    return rows


def _beyond_capacity(curve: list[Row], marks: Marks, x: str) -> list[Row]:
    given = {"share_flagged": marks.max_share_flagged, "rows_flagged": marks.max_rows_flagged}
    limits = {column: limit for column, limit in given.items() if limit is not None}
    within = [point for point in curve if all((point[c] or 0) <= limit for c, limit in limits.items())]
    if len(within) in (0, len(curve)):
        return []
    edge = limits[x] if list(limits) == [x] else within[-1][x]
    label = f"Capacity: {capacity_text(marks.max_share_flagged, marks.max_rows_flagged)}"
    return [{"role": "beyond", x: edge, "until": curve[-1][x], "label": label}]


def _key(rows: list[Row]) -> str:
    """What the marks that have no legend mean."""
    meanings = {
        "best": "dot: the maximum",
        "chosen": "circle: the chosen threshold",
        "interval": "bar: its 95% interval",
        "plateau": "band: the plateau",
        "chance": "dashes: a random guess",
    }
    roles = {row["role"] for row in rows}
    return caption(meaning for role, meaning in meanings.items() if role in roles)
