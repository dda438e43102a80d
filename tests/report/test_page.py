"""The page in a real browser, against what the Python functions say."""

import csv
import shlex

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from click.testing import CliRunner

import liftsql
from liftsql.bundle import DEMO_DATA
from liftsql.cli import main
from liftsql.exporting import export
from liftsql.reporting import report
from report.pages import number

pytestmark = [pytest.mark.browser, pytest.mark.filterwarnings("ignore::liftsql.LiftsqlWarning")]

WEATHER = (DEMO_DATA / "weather.parquet", "rain_tomorrow")
MOTOR = (DEMO_DATA / "motor_synthetic.parquet", "claims")
RATES = {"exposure": "exposure", "predicted_is_rate": True}
MODELS = ["pred_logistic", "pred_tree"]
PAYOFF = liftsql.Payoff(tp=8, fp=-3, fn=-5, tn=2)
HOLDOUT = "partition = 'holdout'"
NASTY = "</script><b>"


def shown(expected):
    return pytest.approx(expected, rel=1e-3, abs=6e-4)


def one(table):
    (row,) = table.to_pylist()
    return row


def downloaded(page, figure):
    with page.download(f"#{figure} [data-download=csv]").open(newline="") as file:
        return list(csv.DictReader(file))


def assert_same_bins(page, figure, expected, columns=("bin", "row_count", "mean_actual", "mean_predicted")):
    rows = downloaded(page, figure)
    for name in columns:
        assert [float(row[name]) for row in rows] == pytest.approx(expected[name].to_pylist())


def assert_shows(page, expected):
    assert page.counts() == {cell: shown(expected[cell]) for cell in ("tp", "fp", "fn", "tn")}
    assert number(page.tile("Total profit")) == shown(expected["total_profit"])
    assert number(page.tile("Flagged")) == shown(expected["share_flagged"])


@pytest.fixture(scope="module")
def weather(tmp_path_factory):
    output = tmp_path_factory.mktemp("report") / "weather.html"
    slices = {"Winter": "season = 'winter'"}
    return report(*WEATHER, MODELS, output=output, partition="partition", slices=slices, payoff=PAYOFF, drill_down=True)


def test_model_selection_slice_and_payoff(visit, weather):
    page = visit(weather)
    assert_shows(page, one(liftsql.best_threshold(*WEATHER, MODELS[0], slice=HOLDOUT, payoff=PAYOFF)))
    summary = one(liftsql.profit_summary(*WEATHER, MODELS[0], slice=HOLDOUT, payoff=PAYOFF))
    interval = page.text("#decision-tiles .tile").split("interval")[1].split(" to ")
    assert [number(end) for end in interval] == shown([summary["profit_low"], summary["profit_high"]])
    assert "95% of the best gain" in page.text("#profit-chart figcaption")

    page.choose(model="pred_tree", selection="train", slice="Winter", payoff="Right +1, wrong -1")
    rows = {"partition": "train", "season": "winter"}
    expected = one(liftsql.best_threshold(*WEATHER, "pred_tree", slice=rows))
    assert_shows(page, expected)
    columns = ("average_profit", "precision", "tpr", "fpr", "npv", "accuracy", "f1", "mcc", "lift")
    auc = one(liftsql.roc_summary(*WEATHER, "pred_tree", slice=rows))["auc"]
    metrics = [number(text) for text in page.tab.locator("#metrics dd").all_text_contents()]
    assert metrics == shown([*(expected[name] for name in columns), auc])


def test_every_way_to_set_the_threshold(visit, weather):
    page = visit(weather)
    holdout = duckdb.read_parquet(str(WEATHER[0])).filter(HOLDOUT)
    seen = []

    def check():
        threshold = number(page.tile("Threshold"))
        expected = one(liftsql.confusion_matrix(*WEATHER, MODELS[0], slice=HOLDOUT, payoff=PAYOFF, threshold=threshold))
        assert_shows(page, expected)
        assert len(holdout.filter(page.text("#condition"))) == expected["rows_flagged"]
        assert threshold not in seen[-1:]
        seen.append(threshold)
        return expected

    page.click_chart("profit-chart", 0.75)
    assert 0.7 < check()["threshold"] < 0.8
    page.click_chart("rate-chart", 0.6, 0.12)
    assert check()["fpr"] == pytest.approx(0.6, abs=0.05)
    page.click_chart("distribution-chart", 0.5)
    assert 0.45 < check()["threshold"] < 0.6
    page.choose(against="by share flagged", measure="Total profit")
    page.click_chart("profit-chart", 0.2)
    assert check()["share_flagged"] == pytest.approx(0.2, abs=0.01)
    page.tab.fill("#threshold", "100")
    page.settle()
    assert check()["rows_flagged"] == 100
    for goal in ("f1", "mcc", "profit"):
        page.click(f"[data-goal={goal}]")
        assert_shows(
            page,
            one(liftsql.best_threshold(*WEATHER, MODELS[0], slice=HOLDOUT, payoff=PAYOFF, maximize=goal)),
        )
    page.tab.fill("#threshold", "0")
    page.settle()
    assert (page.tile("Threshold"), page.text("#condition")) == ("flag nobody", "FALSE")


def test_a_typed_payoff_has_the_exact_optimum(visit, tmp_path):
    rng = np.random.default_rng(3)
    risk = rng.beta(2, 4, 120_000)
    scored = pa.table({"y": rng.random(len(risk)) < risk, "p": risk.astype("float32"), "w": rng.gamma(2, 1, len(risk))})
    page = visit(report(scored, "y", "p", weight="w", max_rows_flagged=9_876, output=tmp_path / "big.html"))
    for limit in (9_876, None):
        for cells in (
            (8, -3, -5, 2),
            (1, -17.5, 0, 0),
            (-4, 1, 0, 0),
            (0.013, -0.002, 0, 0),
            (1, 1, 0, 0),
            (0, 0, 0, 0),
        ):
            payoff = dict(zip(("tp", "fp", "fn", "tn"), cells, strict=True))
            page.type_payoff(**payoff)
            expected = one(
                liftsql.best_threshold(
                    scored, "y", "p", weight="w", payoff=liftsql.Payoff(**payoff), max_rows_flagged=limit
                )
            )
            assert len(duckdb.from_arrow(scored).filter(page.text("#condition"))) == expected["rows_flagged"]
            assert_shows(page, expected)
        assert ("Capacity: 9,876 rows" in page.text("#profit-chart")) == bool(limit)
        page.click("#capacity")


def test_the_command_shown_saves_the_matrix(visit, weather, tmp_path, monkeypatch):
    page = visit(weather)
    page.type_payoff(tp=12.5, tn="")
    page.tab.fill("#payoff-name", "-it's $mine")
    page.settle()
    page.click("[data-copy=save-command]")
    page.tab.wait_for_selector("text=Copied")
    program, *words = shlex.split(page.tab.evaluate("navigator.clipboard.readText()"))
    monkeypatch.chdir(tmp_path)
    assert (program, CliRunner().invoke(main, words).exit_code) == ("liftsql", 0)
    assert one(liftsql.list_payoffs("payoffs.duckdb")) == {
        "name": "-it's $mine",
        "tp": 12.5,
        "fp": -3,
        "fn": -5,
        "tn": 0,
    }
    assert page.tab.input_value("#payoff") == "-1"


def test_curves_scale_and_downloads(visit, weather):
    page = visit(weather)
    for label, title in {
        "Precision": "Precision and recall",
        "Gain": "Cumulative gain",
        "Lift": "Cumulative lift",
    }.items():
        page.choose(curve=label)
        assert page.text("#rate-chart h2") == title
    for view in ("decision", "lift", "comparison"):
        page.click(f"[data-view={view}]")
        before = page.tab.inner_html(f"#{view} .chart")
        page.choose(scale="Full range" if view == "lift" else "Zoomed in")
        assert page.tab.inner_html(f"#{view} .chart") != before
        for figure in page.tab.eval_on_selector_all(f"#{view} figure", "all => all.map(figure => figure.id)"):
            assert page.download(f"#{figure} [data-download=png]").read_bytes().startswith(b"\x89PNG")
            assert len(downloaded(page, figure)) >= 10
    page.choose(compared_against="by share flagged", compared_measure="Total profit")
    assert "Share flagged" in page.text("#profits-chart .chart")


def test_bins_order_and_drill_down(visit, weather):
    page = visit(weather)
    page.click("[data-view=lift]")
    for bins, order in zip((10, 12, 15, 20, 30, 60), ("Lowest first", "Highest first") * 3, strict=True):
        page.choose(bins=bins, order=order)
        options = {"slice": HOLDOUT, "bins": bins, "descending": order == "Highest first"}
        assert_same_bins(page, "lift-chart", liftsql.lift_table(*WEATHER, MODELS[0], **options))
    page.click_chart("lift-chart", 0.5)
    assert len(page.table("#rows")) == 1
    page.click_chart("lift-chart", 2.5 / 60)
    expected = [row for row in liftsql.drill_down(*WEATHER, MODELS[0], **options).to_pylist() if row["bin"] == 3]
    assert sorted(row[0] for row in page.table("#rows")[1:]) == sorted(str(row["date"]) for row in expected)
    assert "Predicted" in page.text("#vg-tooltip-element")


def test_comparison(visit, weather):
    page = visit(weather)
    page.click("[data-view=comparison]")
    expected = one(liftsql.compare_models(*WEATHER, MODELS[0], challenger=MODELS[1], slice=HOLDOUT, payoff=PAYOFF))
    for row, prefix in zip(page.table("#ranking")[1:], ("", "challenger_"), strict=True):
        names = ("total_profit", "average_profit", "auc")
        assert [number(row[place]) for place in (1, 2, 5)] == shown([expected[prefix + name] for name in names])
    assert_same_bins(page, "actuals-chart", liftsql.lift_table(*WEATHER, MODELS, slice=HOLDOUT))


def test_exposure_bias_and_several_challengers(visit, tmp_path):
    doubled = liftsql.sql("2 * rate_glm")
    page = visit(report(*MOTOR, ["rate_flat", "rate_glm", doubled], output=tmp_path / "motor.html", **RATES))
    assert not page.tab.is_visible("[data-view=decision]")
    assert not page.tab.is_visible("#rows-card")
    assert "Actual/Exposure" in page.text("#lift-chart")
    summary = one(liftsql.lift_summary(*MOTOR, "rate_flat", **RATES))
    assert number(page.tile("Normalized Gini")) == shown(summary["normalized_gini"])
    page.choose(model=doubled.text)
    assert "Predictions are biased" in page.text("#notices")
    page.click("[data-view=comparison]")
    page.choose(challenger=doubled.text)
    dual = liftsql.dual_lift_table(*MOTOR, "rate_flat", challenger=doubled, **RATES)
    assert_same_bins(page, "dual-chart", dual, ("mean_actual", "mean_predicted", "mean_challenger"))


def test_classes(visit, tmp_path):
    cars = (DEMO_DATA / "cars.parquet", "origin", "pred_{class}")
    page = visit(report(*cars, output=tmp_path / "cars.html", drill_down=True))
    page.choose(**{"class": "Japan"})
    assert_same_bins(page, "lift-chart", liftsql.class_lift_table(*cars, classes=["Japan"]))
    page.click("[data-bin='10']")
    scores = [float(row[3]) for row in page.table("#rows")[1:]]
    assert scores[0] == duckdb.read_parquet(str(cars[0])).max("pred_Japan").fetchall()[0][0]


def test_notices_and_awkward_selections(visit, tmp_path):
    scored = {
        "y": [1, 0, 1, 0, 1, 1, 0],
        "p": [0.9, 0.2, float("nan"), None, 0.4, 0.5, 0.1],
        "flat": [0.5] * 7,
        "part": ["a", "a", "a", "skipped", "events", "events", None],
    }
    scored = pa.table(scored)
    output = tmp_path / "awkward.html"
    page = visit(
        report(
            scored,
            "y",
            ["p", "flat"],
            partition="part",
            slices={"High": "p > 0.6"},
            output=output,
            drill_down=True,
        )
    )
    assert "1 row left out" in page.text("#notices")
    assert len(duckdb.from_arrow(scored).filter(f"part = 'a' AND {page.text('#condition')}")) == 1
    page.choose(model="flat")
    assert "flat gives every row the same score" in page.text("#notices")
    for view in ("decision", "lift", "comparison"):
        page.click(f"[data-view={view}]")
        for selection in ("events", "NULL", "skipped"):
            page.choose(selection=selection)
            assert "NaN" not in page.tab.inner_text("main").replace("isnan", "")
    assert "no usable rows" in page.text("#notices")


@pytest.mark.parametrize("multiclass", [False, True])
def test_text_stays_text(visit, tmp_path, multiclass):
    other = """{{ 7 * 7 }} "it's" <!--"""
    scored = {
        "y": [NASTY, "=1+1"] * 2,
        NASTY: [0.9, 0.2, 0.3, 0.4],
        other: [0.1, 0.8, 0.7, 0.6],
        "part": [NASTY] * 4,
    }
    options = (
        {"predicted": {NASTY: NASTY, "=1+1": other}} if multiclass else {"predicted": [NASTY, other], "positive": NASTY}
    )
    output = tmp_path / "nasty.html"
    page = visit(
        report(
            scored,
            "y",
            **options,
            output=output,
            title=NASTY,
            partition="part",
            slices={NASTY: "TRUE"},
            drill_down=True,
        )
    )
    page.choose(slice=NASTY, selection=NASTY, **{"class" if multiclass else "model": NASTY})
    if not multiclass:
        assert page.text("#condition").startswith(f'"{NASTY}" >= ')
        page.click("[data-view=comparison]")
        assert [row[0] for row in page.table("#ranking")[1:]] == [NASTY, other]
        page.click_chart("actuals-chart", 0.125, 0.99)
        page.click("[data-view=lift]")
    page.click("[data-bin='1']")
    assert page.table("#rows")[0][1:3] == [NASTY, other]
    assert page.download("#rows-download").read_text().splitlines()[1].startswith("'=1+1,")
    assert (page.tab.title(), page.tab.locator("b").count()) == (NASTY, 0)


def test_a_phone_needs_no_sideways_scrolling(visit, weather):
    page = visit(weather)
    page.tab.set_viewport_size({"width": 360, "height": 700})
    for view in ("decision", "lift", "comparison"):
        page.click(f"[data-view={view}]")
        assert page.tab.evaluate("document.documentElement.scrollWidth") == 360


def test_an_exported_chart_draws_offline(visit, tmp_path):
    lift = liftsql.lift_table({"y": [0, 1], NASTY: [0.2, 0.7]}, "y", NASTY)
    tab = visit(export(lift, tmp_path / "lift.html"), page=lambda tab: tab)
    assert f"model {NASTY}" in tab.text_content("#chart svg")
