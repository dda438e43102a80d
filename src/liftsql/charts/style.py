"""The look that all charts share.

It is set on each axis and legend, not as a Vega-Lite config, which would stop users from combining charts.
"""

from typing import Any

import altair as alt

BLUE, ORANGE, TEAL = "#2563c9", "#ee7d18", "#12917e"
# Orange means "actual", so no model or payoff takes it.
SERIES = [BLUE, TEAL, "#8b4fc7", "#d1435b", "#a17c0b", "#3aa5d9", "#5f6b7a", "#d06bb3", "#6a9a23", "#7a4b32"]
INK, MUTED, FAINT, GRID = "#1b2430", "#5b6675", "#aab3bf", "#e9ecf1"
TITLE: dict[str, Any] = {
    "anchor": "start",
    "offset": 14,
    "color": INK,
    "fontSize": 17,
    "subtitleColor": MUTED,
    "subtitleFontSize": 12,
    "subtitleLineHeight": 17,
    "subtitlePadding": 7,
}


def axis(title: str | None, **overrides: Any) -> alt.Axis:
    settings: dict[str, Any] = {
        "domain": False,
        "ticks": False,
        "tickCount": 6,
        "gridColor": GRID,
        "labelColor": MUTED,
        "labelFontSize": 12,
        "labelPadding": 7,
        "labelOverlap": True,
        "labelSeparation": 6,
        "titleColor": MUTED,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 10,
    }
    return alt.Axis(title=title, **settings | overrides)


def series_color(colors: list[str], *, columns: int = 4, symbol: str = "circle") -> alt.Color:
    """Colors go to series in order of appearance, which keeps users' text in the data and out of the spec.

    The legend has `columns` columns; with 0 there is none.
    """
    key = alt.Legend(
        title=None,
        orient="top",
        columns=alt.ExprRef(f"inrange(width, [1, 400]) ? 2 : {columns}"),  # panels leave width at 0
        offset=10,
        columnPadding=16,
        labelColor=INK,
        labelFontSize=12,
        labelLimit=260,
        symbolType=symbol,
        symbolOpacity=1,
        symbolStrokeWidth=0,
    )
    return alt.Color("series:N", sort=None, scale=alt.Scale(range=colors), legend=key if columns else None)


def rows_with(role: str) -> alt.Chart:
    """A layer over the rows that play `role`. A chart has a single dataset, so that it can be faceted."""
    layer: alt.Chart = alt.Chart().transform_filter(alt.FieldEqualPredicate(field="role", equal=role))
    return layer


def layered(*layers: Any) -> alt.LayerChart:
    return alt.LayerChart(layer=list(layers), view=alt.ViewBackground(stroke=None))


def tip(field: str, title: str, number_format: str = ",.4~r") -> alt.Tooltip:
    return alt.Tooltip(f"{field}:Q", title=title, format=number_format)
