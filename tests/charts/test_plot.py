"""Charts are checked on what Vega draws from them, not only on their specs."""

import math
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import vl_convert

import liftsql
from liftsql import LiftsqlError
from liftsql.bundle import DEMO_DATA
from liftsql.charts import plot

WEATHER = DEMO_DATA / "weather.parquet"
NASTY = """</script><b>"it's" {{x}} \\ [a.b]"""


def drawn(chart):
    return ElementTree.fromstring(vl_convert.vegalite_to_svg(chart.to_dict()))


def texts(chart):
    return [" ".join(node.itertext()) for node in drawn(chart).findall(".//{*}text")]


def rows(chart, role):
    (values,) = chart.to_dict()["datasets"].values()
    return [row for row in values if row["role"] == role]


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("lift", None, ["Lift chart", "Actual", "Predicted"]),
        ("models", None, ["pred_logistic", "pred_tree", "Actual"]),
        ("models", "models", ["Actuals by model", "pred_logistic", "pred_tree"]),
        ("exposure", None, ["Actual/Exposure", "Predicted/Exposure", "Exposure"]),
        ("areas", None, ["area = city", "area = suburb", "Exposure"]),
        ("factor", None, ["Actual against predicted", "65+"]),
        ("dual", None, ["Dual lift chart", "Challenger/Exposure"]),
        ("classes", None, ["class USA", "class Japan", "class Europe"]),
        ("profit", None, ["Profit curve", "Threshold", "Average profit"]),
        ("seasons", None, ["season = winter", "pred_tree"]),
        ("roc", None, ["ROC curve", "False positive rate"]),
        ("roc", "precision_recall", ["Precision"]),
        ("roc", "gain", ["Cumulative gain", "Share flagged"]),
        ("roc", "cumulative_lift", ["Cumulative lift"]),
        ("roc", "profit", ["Profit curve"]),
        ("distribution", None, ["Events", "Non-events", "pred_tree"]),
    ],
)
def test_each_result_draws(results, name, kind, expected):
    assert set(expected) <= set(texts(plot(results[name], kind)))


def test_actual_is_orange_and_predicted_blue(results):
    lines = [
        path
        for path in drawn(plot(results["lift"])).findall(".//{*}path")
        if "line" in path.get("aria-roledescription", "")
    ]
    colors = {line.get("aria-label").split("series: ")[1]: line.get("stroke") for line in lines}
    assert colors == {"Actual": "#ee7d18", "Predicted": "#2563c9"}


def test_lift_draws_the_tables_numbers(results):
    table = results["exposure"]
    actual = [row for row in rows(plot(table), "line") if row["series"] == "Actual/Exposure"]
    for field, column in {"value": "mean_actual", "low": "actual_low", "high": "actual_high"}.items():
        assert [row[field] for row in actual] == table[column].to_pylist()


def test_bias_comes_with_its_advice(results):
    assert "exposure" in " ".join(plot(results["biased"]).title.subtitle).split("are biased")[1]
    assert "biased" not in " ".join(plot(results["exposure"]).title.subtitle)


def test_every_segment_is_named_and_the_biased_ones_are_listed():
    names = [f"A region with the number {number}" for number in range(40)]
    data = {"y": [0, 1] * 2000, "s": [0.9] * 200 + [0.5] * 3800, "region": sorted(names * 100)}
    with pytest.warns(liftsql.LiftsqlWarning):
        chart = plot(liftsql.lift_summary(data, "y", "s", segment="region"))
    labels = re.findall(r'<text [^>]*opacity="1">(A region[^<]*)<', vl_convert.vegalite_to_svg(chart.to_dict()))
    assert sorted(labels) == sorted(names)
    assert re.search(r"biased for [^;]*number 0; [^;]*number 1\. Check", " ".join(chart.title.subtitle))


def test_every_curve_has_its_maximum_marked(results):
    best = [row["total_profit"] for row in results["profits"].to_pylist() if row["is_best"]]
    assert [row["total_profit"] for row in rows(plot(results["profits"]), "best")] == best
    assert len(best) == 4


def test_zero_stays_in_view_when_every_profit_is_far_from_it():
    payoff = liftsql.Payoff(tp=101, fp=100, fn=100, tn=101)
    assert "0" in texts(plot(liftsql.profit_curve(WEATHER, "rain_tomorrow", "pred_tree", payoff=payoff)))


def test_flagging_nobody_has_a_place_on_the_axis():
    curve = liftsql.profit_curve({"y": [0, 0, 1], "p": [1, 0.6, 0.2]}, "y", "p", payoff=liftsql.Payoff(tp=1, fp=-5))
    (chosen,) = rows(plot(curve), "chosen")
    assert 1 < chosen["threshold"] < 1.1
    assert "0, flagging nobody" in texts(plot(curve))


def test_a_threshold_moves_the_circle_but_not_the_maximum():
    curve = liftsql.profit_curve(
        {"y": [1, 0, 1, 0], "p": [0.9, 0.8, 0.7, 0.6]}, "y", "p", payoff=liftsql.Payoff(tp=10, fp=-1)
    )
    chart = plot(curve, threshold=0.75)
    assert [rows(chart, role)[0]["threshold"] for role in ("chosen", "best")] == [0.8, 0.7]


def test_summary_and_capacity(results):
    (summary,) = results["summary"].to_pylist()
    chart = plot(results["profit"], summary=results["summary"], profit="total", against="threshold")
    (interval,), (plateau,) = rows(chart, "interval"), rows(chart, "plateau")
    assert (interval["low"], interval["high"]) == (summary["profit_low"], summary["profit_high"])
    assert (plateau["threshold"], plateau["until"]) == (summary["plateau_low"], summary["plateau_high"])
    limited = plot(results["profit"], max_share_flagged=0.3)
    assert rows(limited, "beyond")[0]["share_flagged"] == 0.3
    assert "Capacity: 30%" in texts(limited)


@pytest.mark.parametrize(
    "convert", [lambda r: r, lambda r: r.df(), lambda r: r.pl()], ids=["duckdb", "pandas", "polars"]
)
def test_tables_from_the_macros(convert):
    with liftsql.connect() as con:
        liftsql.register(con, "weather", WEATHER)
        plain = con.sql("FROM profit_curve('weather', rain_tomorrow, pred_tree)")
        assert not any("segment" in text for text in texts(plot(convert(plain))))
        by = con.sql("FROM lift_table('weather', rain_tomorrow, pred_tree, segment := {'s': season, 'r': rain_today})")
        assert "s = winter, r = true" in texts(plot(convert(by)))


@pytest.mark.parametrize("name", ["class", "role", "panel", "payoff", NASTY])
def test_a_segment_may_have_any_name_and_only_skipped_rows(name):
    data = {"y": [0, 1, 0, 1, 1], "p": [0.1, 0.9, 0.2, 0.8, None], name: [NASTY, NASTY, None, None, "empty"]}
    with pytest.warns(liftsql.LiftsqlWarning):
        lift = liftsql.lift_table(data, "y", "p", segment=name, bins=2)
    assert {row["panel"] for row in rows(plot(lift), "bin")} == {f"{name} = {NASTY}", f"{name} = NULL"}
    assert f"{name} = NULL" in texts(plot(lift, width=600))


def test_a_whole_curve_passes_altairs_row_limit():
    data = {"y": [n % 3 == 0 for n in range(6000)], "p": [math.sqrt(n) for n in range(6000)]}
    assert len(rows(plot(liftsql.profit_curve(data, "y", "p", points=None)), "line")) == 6001


def test_charts_combine(results):
    assert {"Lift chart", "Profit curve"} <= set(texts(plot(results["lift"]) | plot(results["profit"])))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("lift", {"kind": "roc"}, "plot the result of roc_curve"),
        ("summary", {}, "profit_summary result has no chart"),
        ("profit", {"against": "score"}, "against: must be 'threshold' or 'share'"),
        ("profit", {"max_share_flagged": 30}, "from 0 to 1, not 30"),
        ("profit", {"threshold": math.nan}, "threshold: must be a number"),
        ("lift", {"threshold": 0.5}, "a lift chart has no use for it"),
        ("profits", {"max_rows_flagged": 5, "against": "threshold"}, 'Use against="share"'),
    ],
)
def test_refusals(results, name, options, message):
    with pytest.raises(LiftsqlError, match=message):
        plot(results[name], **options)


def test_refuses_what_it_cannot_draw(results):
    for table, message in [
        ("lift.csv", "not str"),
        (results["lift"].select(["bin"]), "Pass all the columns"),
        (results["lift"].slice(0, 0), "no rows to draw"),
        (
            liftsql.lift_table(WEATHER, "rain_tomorrow", "pred_logistic", segment=liftsql.sql("dayofyear(date)")),
            "366 panels",
        ),
    ]:
        with pytest.raises(LiftsqlError, match=message):
            plot(table)
    with pytest.raises(LiftsqlError, match="summary: it has no row for"):
        plot(results["profits"], summary=results["summary"])


def test_importing_loads_no_drawing_library():
    code = (
        "import sys, liftsql.charts.terminal, liftsql.exporting, liftsql.reporting, liftsql.cli.report;"
        "print({'altair', 'vl_convert', 'plotext'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
