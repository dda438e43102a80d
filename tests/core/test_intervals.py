"""Intervals: the textbook values where there are any, and coverage by simulation."""

import runpy
from math import sqrt
from statistics import NormalDist, fmean, variance

import pyarrow as pa
import pytest
from interfaces import PROJECT, call
from reference.roc import delong_placements
from scipy.stats import binomtest

from core.comparison import assert_rows
from core.samples import LOAN, TIED, shuffled

COLUMNS = {"actual": "actual", "predicted": "score"}
Z = NormalDist().inv_cdf(0.975)
SIMULATION = runpy.run_path(str(PROJECT / "benchmarks" / "coverage.py"))


def interval(row, name):
    return row[f"{name}_low"], row[f"{name}_high"]


def delong_error(placements):
    return sqrt(sum(variance(side) / len(side) for side in placements))


def test_a_binary_bin_has_wilsons_interval(road):
    events = [0, 7, 20]
    data = pa.table({"actual": [row < count for count in events for row in range(20)], "score": range(60)})
    for row, count in zip(call(road, "lift_table", data, **COLUMNS, bins=3, intervals=True), events, strict=True):
        wilson = binomtest(count, 20).proportion_ci(method="wilson")
        assert interval(row, "actual") == pytest.approx(tuple(wilson), abs=1e-6)


def test_counts_have_the_poisson_score_interval(interface):
    data = pa.table({"actual": [1, 3, 2, 0, 3], "score": [1.0] * 5, "years": [0.5, 1, 1, 0.5, 1]})
    (row,) = call(interface, "lift_summary", data, **COLUMNS, exposure="years", intervals=True)
    middle, reach = 9 + Z**2 / 2, Z * sqrt(9 + Z**2 / 4)
    assert interval(row, "actual") == pytest.approx(((middle - reach) / 4, (middle + reach) / 4))


def test_auc_has_delongs_interval(interface):
    (row,) = call(interface, "roc_summary", TIED, **COLUMNS, intervals=True)
    reach = Z * delong_error(delong_placements(TIED.to_pylist(), "actual", "score"))
    assert interval(row, "auc") == pytest.approx((row["auc"] - reach, row["auc"] + reach))


def test_two_aucs_get_delongs_paired_test(interface):
    (row,) = call(interface, "compare_models", TIED, **COLUMNS, challenger="rival", intervals=True)
    models = [delong_placements(TIED.to_pylist(), "actual", model) for model in ("score", "rival")]
    gaps = [[new - old for old, new in zip(*sides, strict=True)] for sides in zip(*models, strict=True)]
    assert row["auc_p_value"] == pytest.approx(
        2 * NormalDist().cdf(-abs(fmean(gaps[0])) / delong_error(gaps)), abs=1e-6
    )


def test_a_policy_paired_with_itself_has_no_uncertainty(interface):
    (row,) = call(interface, "profit_summary", TIED, **COLUMNS, payoff=LOAN, threshold=0.5, baseline="score >= 0.5")
    assert (row["gain"], *interval(row, "gain")) == (0, 0, 0)
    assert row["profit_low"] < row["total_profit"] < row["profit_high"]


@pytest.mark.parametrize(
    ("function", "arguments", "names"),
    [
        ("lift_table", {}, ["actual_low", "actual_high"]),
        ("lift_table", {"actual": "claims", "exposure": "exposure"}, ["actual_low", "actual_high"]),
        ("dual_lift_table", {"actual": "loss", "challenger": "rival"}, ["actual_low", "actual_high"]),
        ("roc_summary", {}, ["auc_low", "auc_high"]),
        ("compare_models", {"challenger": "rival", "holdout": "held_out"}, ["auc_p_value"]),
    ],
)
def test_weights_are_sampling_weights_so_their_scale_does_not_matter(take_road, function, arguments, names):
    arguments = COLUMNS | arguments | {"intervals": True}
    data = TIED.append_column("heavy", pa.array([1000 * weight for weight in TIED["weight"].to_pylist()]))
    light = call("python", function, data, **arguments, weight="weight")
    expected = [{name: row[name] for name in names} for row in light]
    assert None not in expected[0].values()
    for road in ("sql", "refined"):
        assert_rows(call(take_road(road), function, shuffled(data), **arguments, weight="heavy"), expected, road)


@pytest.mark.filterwarnings("ignore::liftsql.LiftsqlWarning")
@pytest.mark.parametrize("scenario", SIMULATION["SCENARIOS"], ids=lambda scenario: scenario.name)
def test_coverage_is_about_95_percent(scenario):
    shares = SIMULATION["coverage"](scenario, replications=200)
    has_few_events = scenario.rows * scenario.event_rate < 50
    del shares["profit at the best threshold, same rows"]  # optimistic by nature
    lowest = 0.84 if has_few_events else 0.9
    assert {name: share for name, share in shares.items() if not lowest <= share < 1} == {}
