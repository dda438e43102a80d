"""Thresholds, profit and constraints against brute force, on every road."""

from itertools import pairwise
from random import Random

import pyarrow as pa
import pytest
import reference
from interfaces import Refusal, call

from core.comparison import assert_matches_reference, assert_rows, column
from core.samples import LOAN, SHAPES, random_selection, random_table, scored_table, seeds, shuffled
from liftsql.catalog import FUNCTIONS

COLUMNS = {"actual": "actual", "predicted": "score"}


def random_payoff(rng: Random) -> dict:
    values = [-5, -1, -0.1, 0, 0.3, 1, 8] + ["amount", "fee"] * rng.choice([0, 0, 2])
    return {cell: rng.choice(values) for cell in rng.sample(["tp", "fp", "fn", "tn"], rng.randint(1, 4))}


def random_limits(rng: Random) -> dict:
    limits = [
        {"max_rows_flagged": rng.choice([0, 1, 5, 17, 60, 1000])},
        {"max_share_flagged": rng.choice([0, 0.1, 0.3, 0.5, 1])},
        {"min_precision": rng.choice([0, 0.4, 0.5, 0.6, 0.75, 1])},
        {"min_recall": rng.choice([0, 0.1, 0.25, 0.8, 1])},
        {"budget": rng.choice([0, 3, 20, 90.5]), "cost": rng.choice([0.1, 2, "exposure"])},
    ]
    return {name: limit[name] for limit in rng.sample(limits, rng.choice([1, 1, 2, 3])) for name in limit}


@pytest.mark.parametrize("shape", SHAPES)
def test_best_profit_on_any_shape_of_scores(road, shape):
    data = scored_table(5, 300, shape)
    assert_matches_reference(road, "best_threshold", data, **COLUMNS, payoff=LOAN, weight="weight")


@pytest.mark.parametrize("seed", seeds(6))
def test_best_threshold(road, seed):
    rng = Random(f"best {seed}")
    arguments = {
        "payoff": random_payoff(rng),
        "maximize": ["profit", "f1", "profit", "mcc", "youden"][seed % 5],
    }
    assert_matches_reference(road, "best_threshold", random_table(rng), **random_selection(rng), **arguments)


@pytest.mark.parametrize("seed", seeds(10))
def test_constrained_optimum(road, seed):
    rng = Random(f"constrained {seed}")
    arguments = random_limits(rng) | {
        "payoff": rng.choice([LOAN, random_payoff(rng)]),
        "maximize": rng.choice(["profit", "profit", "profit", "f1", "mcc", "youden"]),
    }
    assert_matches_reference(road, "best_threshold", random_table(rng), **random_selection(rng), **arguments)


@pytest.mark.parametrize("seed", seeds(4))
def test_profit_summary(road, seed):
    rng = Random(f"summary {seed}")
    arguments = {"payoff": rng.choice([LOAN, random_payoff(rng)]), "tolerance": rng.choice([0, 0.05, 0.3, 1])}
    extras = {"threshold": 0.5, "baseline": "today", "holdout": "held_out"}
    arguments |= {name: value for name, value in extras.items() if rng.random() < 0.4}
    data = random_table(rng, sizes=[150, 300] if "holdout" in arguments else None)
    assert_matches_reference(road, "profit_summary", data, **random_selection(rng), **arguments)


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.parametrize("function", ["profit_curve", "roc_curve", "confusion_matrix", "compare_models"])
def test_functions_of_a_payoff(road, function, seed):
    rng = Random(f"{function} {seed}")
    arguments = {
        "confusion_matrix": {"threshold": rng.sample([-1.0, 0.0, 0.25, 0.3, 0.5, 0.75, 1.0, 600.0], 3)},
        "compare_models": {"challenger": "rival"},
    }.get(function, {"points": None})
    arguments |= random_selection(rng) | {"payoff": random_payoff(rng)}
    assert_matches_reference(road, function, random_table(rng), **arguments)


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("function", ["roc_summary", "score_distribution"])
@pytest.mark.parametrize("road", ["small", "spans", "sql"], indirect=True)
def test_functions_of_the_scores_alone(road, function, seed):
    rng = Random(f"{function} {seed}")
    # Bands need scores that keep clear of their edges, where rounding would decide.
    shapes = ["uniform", "two_values", "constant", "log_odds"] if function == "score_distribution" else None
    assert_matches_reference(road, function, random_table(rng, shapes=shapes), **random_selection(rng))


@pytest.mark.parametrize(
    ("function", "points", "shape"),
    [
        ("profit_curve", 3, "clustered"),
        ("profit_curve", 25, "rare"),
        ("roc_curve", 40, "uniform"),
        ("profit_curve", 60, "rare"),
        ("roc_curve", 150, "outliers"),
    ],
)
def test_a_short_curve_is_exact_and_always_the_same(take_road, function, points, shape):
    data = scored_table(6, 600, shape)
    arguments = COLUMNS | {"payoff": LOAN, "weight": "weight"}
    full = {row["threshold"]: row for row in reference.compute(function, data.to_pylist(), **arguments)}
    curve = call("python", function, data, points=points, **arguments)
    kept = column(curve, "threshold")

    assert points / 3 <= len(curve) <= points
    assert kept == sorted(set(kept), reverse=True)
    assert (kept[0], kept[-1], sum(column(curve, "is_best"))) == (max(full), min(full), 1)
    assert_rows(curve, [full[threshold] for threshold in kept])
    for road in ["sql", "spans", "refined"]:
        assert_rows(call(take_road(road), function, shuffled(data), points=points, **arguments), curve, road)


@pytest.mark.parametrize("points", [3, 4, 20])
def test_a_segment_keeps_the_points_that_it_has_alone_beside_a_longer_one(road, points):
    data = scored_table(9, 600)
    data = data.append_column("part", pa.array(["short"] * 10 * points + ["long"] * (600 - 10 * points)))
    arguments = COLUMNS | {"weight": "weight", "points": points}
    alone = call(road, "profit_curve", data.slice(0, 10 * points), **arguments, segment="part")
    assert 2 <= len(alone) <= points
    assert_rows(call(road, "profit_curve", data, **arguments, segment="part")[-len(alone) :], alone)


@pytest.mark.parametrize("rows", [900, 3000])
@pytest.mark.parametrize("shape", ["uniform", "rare", "narrow", "outliers"])
@pytest.mark.parametrize("road", ["small", "sql"], indirect=True)
def test_a_short_curve_has_no_wide_gap(road, shape, rows):
    curve = call(road, "profit_curve", scored_table(7, rows, shape), points=100, **COLUMNS)
    shares = column(curve, "share_flagged")
    assert max(after - before for before, after in pairwise(shares)) < 0.1


@pytest.mark.parametrize("function", ["profit_curve", "roc_curve"])
def test_a_curve_is_whole_when_it_just_fits(road, function):
    assert_matches_reference(road, function, scored_table(8, 99, "narrow"), points=100, **COLUMNS)


def test_profits_that_differ_by_rounding_alone_are_equal(road):
    """Each run gains 0.1 + 0.2 and loses 0.3, which is not quite 0 in floating point."""
    data = pa.table(
        {
            "score": [0.9] + [step / 100 for step in range(40) for _ in range(3)],
            "actual": [1] + [1, 1, 0] * 40,
            "weight": [0.01] + [0.1, 0.2, 0.3] * 40,
        }
    )
    (best,) = call(road, "best_threshold", data, **COLUMNS, weight="weight", payoff={"tp": 1, "fp": -1})
    assert best["threshold"] == 0.9


def test_a_tiny_real_gain_is_not_taken_for_rounding(road):
    data = pa.table({"score": [0.9, 0.5, 0.1], "actual": [1, 1, 0], "weight": [1, 1e-10, 1]})
    (best,) = call(road, "best_threshold", data, **COLUMNS, weight="weight")
    assert best["threshold"] == 0.5


@pytest.mark.parametrize(
    "scores",
    [
        [-1.7e308, -1e300, 0.0, 1e300, 1.5e308, 1.7e308],
        [0.0, 5e-324, 1e-323, 1e-310, 1e-300, 1e-299],
        [1 + step * 2**-52 for step in range(6)],
        [-1.0, -0.0, 0.0, -0.0, 0.0, 1.0],
    ],
    ids=["huge", "subnormal", "adjacent", "signed_zero"],
)
def test_scores_at_the_limits_of_floating_point(road, scores):
    data = pa.table({"score": scores, "actual": [0, 0, 1, 0, 1, 1]})
    assert_matches_reference(road, "best_threshold", data, **COLUMNS)


@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize("maximize", ["profit", "mcc"])
def test_one_class_only(road, label, maximize):
    data = pa.table({"score": [0.1, 0.4, 0.4, 0.8], "actual": [label] * 4})
    assert_matches_reference(road, "best_threshold", data, **COLUMNS, maximize=maximize)


@pytest.mark.parametrize("label", [0, 1])
def test_auc_is_undefined_for_one_class(interface, label):
    data = pa.table({"score": [0.1, 0.4, 0.4, 0.8], "actual": [label] * 4})
    assert_matches_reference(interface, "roc_summary", data, **COLUMNS)


@pytest.mark.parametrize(("function", "options"), [("profit_summary", {}), ("compare_models", {"challenger": "rival"})])
def test_a_segment_with_one_side_of_the_holdout_still_shows(road, function, options):
    arguments = COLUMNS | options | {"segment": "band", "holdout": "band = 1"}
    rows = call(road, function, scored_table(1, 60), **arguments)
    assert_rows(rows, [{"band": 1, "total_profit": None}, {"band": 2, "total_profit": None}])


def test_curves_and_the_matrix_agree_at_a_threshold(interface):
    data, arguments = scored_table(9, shape="ties"), COLUMNS | {"weight": "weight", "payoff": LOAN}
    profits = call(interface, "profit_curve", data, **arguments)
    matrices = call(interface, "confusion_matrix", data, threshold=column(profits, "threshold"), **arguments)
    assert_rows(
        call(interface, "roc_curve", data, **arguments),
        [matrix | profit for matrix, profit in zip(matrices, profits, strict=True)],
    )
    assert_rows(matrices, [{name: row[name] for name in row if name != "is_best"} for row in profits])


@pytest.mark.parametrize("function", [name for name, each in FUNCTIONS.items() if each.takes("payoff")])
def test_a_payoff_whose_total_overflows_is_refused(road, function):
    rival = {"challenger": COLUMNS["predicted"]} if function == "compare_models" else {}
    with pytest.raises(Refusal, match="too large for a double"):
        call(road, function, scored_table(1, 50), **COLUMNS, **rival, payoff={"tp": 1e308, "fn": -1e308})
