"""One HTML file from the page's parts, the Vega libraries, the chart specs and the data."""

from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import altair as alt
import jinja2

from liftsql.charts.html import OFFLINE_POLICY, script_json, vega_libraries
from liftsql.charts.kinds import CURVES, HEADINGS
from liftsql.charts.layers import bin_chart, curve_chart, distribution_chart
from liftsql.charts.style import TITLE

_PAGE = Path(__file__).parent / "page"
# They share one scope, and each may use at start-up what those before it define.
_SCRIPTS = (
    "format",
    "state",
    "profit",
    "figures",
    "curves",
    "decision",
    "lift",
    "comparison",
    "controls",
    "main",
)
_CURVE_LABELS = {"roc": "ROC", "precision_recall": "Precision", "gain": "Gain", "cumulative_lift": "Lift"}


def render_page(title: str, data: dict[str, Any]) -> str:
    curves = {
        kind: {"title": HEADINGS[kind], "short": _CURVE_LABELS[kind], "x": x, "y": y} for kind, (x, y) in CURVES.items()
    }
    compares = len(data["models"]) > 1 and data["kind"] != "multiclass"
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_read("page.html")).render(
        title=title,
        has_rows=data["perSide"] is not None,
        policy=OFFLINE_POLICY,
        style=_read("page.css"),
        data=script_json(data | {"curves": curves, "titleStyle": TITLE}),
        specs=_specs(is_binary=data["kind"] == "binary", exposure=data["exposure"], compares=compares),
        libraries=vega_libraries(),
        script="\n".join(_read(f"{name}.js") for name in _SCRIPTS),
    )


def _read(name: str) -> str:
    return (_PAGE / name).read_text(encoding="utf-8")


@cache
def _specs(*, is_binary: bool, exposure: bool, compares: bool) -> str:
    """A spec for each setting of the controls that the data alone cannot express."""
    charts = {}
    for kind, scale in product(["lift", *(["models", "dual_lift"] * compares)], ["full", "zoomed"]):
        charts[f"{kind} {scale}"] = bin_chart(
            kind,
            height=360 if kind == "lift" else 270,
            exposure=exposure and kind != "models",
            intervals=True,
            from_zero=scale == "full",
        )
    if is_binary:
        axes = product(["threshold", "share_flagged"], ["average_profit", "total_profit"])
        for name, (x, y) in product(["profit", *(["profits"] * compares)], axes):
            charts[f"{name} {x} {y}"] = curve_chart("profit", x, y, height=240, legend_columns=4 * (name == "profits"))
        for kind, (x, y) in CURVES.items():
            charts[kind] = curve_chart(kind, x, y, height=225)
        charts["distribution"] = distribution_chart(height=203)
    rows = alt.NamedData("rows")
    return script_json({name: chart.properties(data=rows).to_dict(validate=False) for name, chart in charts.items()})
