"""The page's points must hold the optimum for any payoff, on either road to them."""

import itertools
import math
import random

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import liftsql
from liftsql.reporting.session import open_session
from liftsql.reporting.thresholds import shown_range, shown_threshold
from liftsql.run import tuning

SCORES = {
    "good": lambda risk, noise: risk,
    "backward": lambda risk, noise: -risk,
    "useless": lambda risk, noise: noise,
    "u-shaped": lambda risk, noise: abs(risk - 0.4),
    "tied": lambda risk, noise: risk.round(1),
    "constant": lambda risk, noise: 0 * risk,
}


def sample(shape, size, seed):
    rng = np.random.default_rng(seed)
    risk = rng.beta(2, 3, size)
    return pa.table(
        {
            "y": rng.random(size) < risk,
            "p": SCORES[shape](risk, rng.random(size)),
            "q": risk + rng.random(size),
            "w": rng.choice([0, 0, 0.1, 1, 7.3], size),
            "part": rng.choice(["a", "b"], size),
        }
    )


def points_of(table, **arguments):
    arguments = {"actual": "y", "predicted": "p", "points": 20, **arguments}
    with open_session(table, None, "lift_table", arguments) as session:
        return session.points(arguments).to_pylist()


def best(points, value, slack):
    points = [point for point in points if value(point) is not None]
    peak = max(map(value, points), default=None)
    return next((point["threshold"] for point in points if value(point) >= peak - slack), math.inf)


def assert_holds_every_optimum(points, curve):
    directions = [*itertools.product([-1, 0, 1], repeat=2), *((1, -(1.15**n)) for n in range(-25, 25))]
    for on_tp, on_fp in [*directions, *((-a, -b) for a, b in directions)]:

        def profit(point, on_tp=on_tp, on_fp=on_fp):
            return on_tp * point["tp"] + on_fp * point["fp"]

        assert best(points, profit, 1e-8) == best(curve, profit, 1e-8), (on_tp, on_fp)
    for name in ("f1", "mcc"):
        found, expected = (best(each, lambda point, name=name: point[name], 1e-12) for each in (points, curve))
        assert found == expected, name


@pytest.mark.filterwarnings("ignore::liftsql.LiftsqlWarning")
@pytest.mark.parametrize("road", ["by score", "by spans"])
@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("shape", SCORES)
def test_holds_every_optimum(monkeypatch, shape, weight, road):
    table = sample(shape, 2_000, seed=len(shape))
    curve = liftsql.roc_curve(table, "y", "p", weight=weight, points=None).to_pylist()
    if road == "by spans":
        monkeypatch.setattr(tuning, "SMALL_ROWS", 0)
        monkeypatch.setattr(tuning, "OPEN_BY_SCORE_ROWS", 50)
        # So few buckets that most vertices start out inside one.
        monkeypatch.setattr("liftsql.render.query.Query.bits", property(lambda _: 3, lambda *_: None))
    points = points_of(table, weight=weight, max_rows_flagged=555)
    assert len(points) < 120
    assert_holds_every_optimum(points, curve)
    within = [point for point in curve if point["rows_flagged"] <= 555]
    assert_holds_every_optimum([point for point in points if point["within_capacity"]], within)


@pytest.mark.filterwarnings("ignore::liftsql.LiftsqlWarning")
@pytest.mark.parametrize("labels", [[1] * 30, [0] * 30, [0] * 15 + [1] * 15, [1] * 15 + [0] * 15, [1]])
def test_degenerate_rankings(labels):
    table = {"y": labels, "p": list(range(len(labels)))}
    assert_holds_every_optimum(points_of(table, points=3), liftsql.roc_curve(table, "y", "p").to_pylist())


def test_many_rows_models_and_selections():
    table = sample("good", 200_000, seed=1)
    points = points_of(table, predicted=["p", "q"], segment="part", weight="w")
    assert len(points) < 4 * 200
    rng = random.Random(0)
    payoffs = [liftsql.Payoff(**{cell: rng.uniform(-9, 9) for cell in ("tp", "fp", "fn", "tn")}) for _ in range(30)]
    expected = liftsql.best_threshold(table, "y", ["p", "q"], segment="part", weight="w", payoff=payoffs)
    kept = {(point["model"], point["part"], point["threshold"], point["next_score"]) for point in points}
    assert {(row["model"], row["part"], row["threshold"], row["next_score"]) for row in expected.to_pylist()} <= kept


@pytest.mark.parametrize(
    ("threshold", "next_score", "shown"),
    [
        (0.43217, 0.4299, "0.43"),
        (0.43217, 0.43, "0.432"),
        (0.30000000000000004, 0.3, "0.30000000000000004"),
        (-0.43217, -0.46, "-0.44"),
        (712.0, 650.0, "700"),
        (0.0, -1.0, "0"),
        (3.21e-9, None, "3e-9"),
        (math.inf, 1.0, "flag nobody"),
    ],
)
def test_shown_threshold(threshold, next_score, shown):
    assert shown_threshold(threshold, next_score, is_float=False) == shown


@pytest.mark.parametrize("value", [0.7, 0.1, 0.3, 1e-20, -0.7])
def test_a_float_threshold_decides_alike_when_pasted_and_when_typed_back(value):
    middle = np.float32(value)
    scores = np.array([np.nextafter(middle, np.float32(-9)), middle, np.nextafter(middle, np.float32(9))])
    table = pa.table({"y": [0, 1, 1], "p": scores})
    for flagged in (1, 2):
        shown = shown_threshold(float(scores[-flagged]), float(scores[-flagged - 1]), is_float=True)
        pasted = shown if "e" in shown else f"{shown}e0"
        assert len(duckdb.from_arrow(table).filter(f"p >= {pasted}")) == flagged
        assert liftsql.confusion_matrix(table, "y", "p", threshold=float(shown))["rows_flagged"][0].as_py() == flagged


def test_a_range_is_rounded_inward():
    assert shown_range(0.31234, 0.58765) == ("0.32", "0.58")
    assert shown_range(0.31234, 0.31391) == ("0.3124", "0.3139")
