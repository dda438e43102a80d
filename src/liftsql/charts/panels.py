"""Put data, panels and a title around a chart's layers."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import altair as alt

from liftsql.charts.results import Row
from liftsql.charts.style import INK, TITLE
from liftsql.errors import LiftsqlError

MAX_PANELS = 60


@dataclass(frozen=True)
class Layout:
    """`width` and `height` are those of one panel."""

    panels: int
    columns: int
    width: int
    height: int


def lay_out(panels: int, width: int | None, height: int | None, *, square: bool = False) -> Layout:
    if panels > MAX_PANELS:
        raise LiftsqlError(
            f"This result needs {panels:,} panels, and a chart holds {MAX_PANELS}. "
            "Filter its rows first, or use fewer segments."
        )
    columns = 2 if panels == 4 else min(panels, 3 if panels <= 9 else 4)
    usual_width, usual_height = {1: (640, 340), 2: (400, 270)}.get(columns, (290, 210))
    if square:
        usual_width = usual_height = usual_height + 50
    return Layout(panels, columns, width or usual_width, height or usual_height)


def assemble(
    layers: alt.LayerChart,
    rows: list[Row],
    layout: Layout,
    title: str,
    notes: Sequence[str],
    *,
    own_scales: Sequence[str] = (),
) -> alt.LayerChart | alt.FacetChart:
    """One panel for each `panel` in `rows`, under a title and notes. They share all but `own_scales`."""
    characters = max(40, layout.columns * layout.width // 6)
    lines = [line for note in notes for line in textwrap.wrap(note, characters)]
    heading = alt.Title(title, subtitle=lines or alt.Undefined, **TITLE)
    data = {"values": [{name: value for name, value in row.items() if _fits_json(value)} for row in rows]}
    chart: alt.LayerChart | alt.FacetChart = layers.properties(width=layout.width)
    if layout.panels > 1:
        header = alt.Header(title=None, labelAnchor="start", labelColor=INK, labelFontSize=13, labelFontWeight="bold")
        header.labelLimit = layout.width
        order = alt.EncodingSortField("panel_number", op="min")
        numbers = {panel: n for n, panel in enumerate(dict.fromkeys(row["panel"] for row in rows))}
        for row in data["values"]:
            row["panel_number"] = numbers[row["panel"]]
        chart = alt.FacetChart(
            data=data,
            spec=chart,
            facet=alt.Facet("panel:N", sort=order, header=header),
            columns=layout.columns,
            spacing=28,
        ).resolve_axis(x="independent")
        chart.resolve.scale = dict.fromkeys(own_scales, "independent")
    else:
        chart.data = data
    chart.title = heading
    return chart


def _fits_json(value: object) -> bool:
    return isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
