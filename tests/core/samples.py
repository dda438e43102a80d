"""Seeded scored tables, and the calls on them that every interface and engine must answer alike."""

import math
import os
from random import Random
from typing import NamedTuple

import pyarrow as pa

# Each shape turns a uniform number into a score, and keeps the order.
SHAPES = {
    "uniform": lambda u: u,
    "ties": lambda u: round(u, 1),
    "two_values": lambda u: 0.25 if u < 0.7 else 0.75,
    "constant": lambda u: 0.5,
    "mostly_zero": lambda u: max(0.0, u - 0.6),
    "clustered": lambda u: math.floor(u * 3) / 4 + 0.125 + round(u, 2) * 1e-7,
    "narrow": lambda u: 0.5 + u * 1e-12,
    "rare": lambda u: u**40,
    "saturated": lambda u: 1 - (1 - u) ** 40,
    "log_odds": lambda u: math.log(u / (1 - u)),
    "points": lambda u: float(round(300 + 550 * u, -1)),
    "outliers": lambda u: -1e12 if u < 0.03 else 1e15 * u if u > 0.97 else u,
}
SCHEMA = pa.schema(
    {"id": pa.int64(), "actual": pa.int64(), "claims": pa.int64()}
    | dict.fromkeys(["loss", "score", "rival", "third", "weight", "exposure", "amount", "fee"], pa.float64())
    | {"region": pa.string(), "band": pa.int64(), "kind": pa.string()}
    | dict.fromkeys(["chosen", "held_out", "today"], pa.bool_())
)


def scored_table(seed: int, size: int = 200, shape: str = "uniform", gaps: bool = False) -> pa.Table:
    """A table with a column for every argument. With `gaps`, some rows cannot be scored."""
    rng = Random(seed)
    rows = []
    for number in range(size):
        risk = rng.random()
        event = rng.random() < 0.1 + 0.7 * risk
        row = {
            "id": number,
            "actual": int(event),
            "claims": event * rng.choice([1, 1, 2, 5]),
            "loss": rng.gauss(50 * risk, 30),
            "score": SHAPES[shape](risk),
            "rival": 0.01 + 0.5 * risk + 0.48 * rng.random(),
            "third": rng.choice([0.125, 0.25, 0.5, 0.875]),
            "weight": rng.choice([0, 0.1, 0.5, 1, 1, 1, 2, 3.7, 25]),
            "exposure": rng.choice([0.1, 0.25, 0.3, 0.5, 1, 1, 1, 2]),
            "amount": round(rng.uniform(-5, 40), 2),
            "fee": -rng.choice([0, 1, 2.5, 12]),
            "region": rng.choice(["north", "north", "south", None]),
            "band": rng.choice([1, 2]),
            "kind": "a" if risk > 0.45 else rng.choice("bbc"),
            "chosen": rng.choice([True, True, True, False, None]),
            "held_out": rng.choice([True, True, False, False, None]),
            "today": rng.choice([risk > 0.5, risk > 0.8, None]),
        }
        if gaps and rng.random() < 0.2:
            row |= rng.choice(
                [
                    dict.fromkeys(["actual", "claims", "loss"]),
                    {"exposure": 0},
                    *({name: None} for name in ("score", "rival", "weight", "exposure", "amount")),
                    *({name: math.nan} for name in ("score", "loss", "weight", "amount")),
                ]
            )
        rows.append(row)
    return pa.Table.from_pylist(rows, SCHEMA)


def shuffled(data: pa.Table, seed: int = 0) -> pa.Table:
    return data.take(Random(seed).sample(range(data.num_rows), data.num_rows))


class Case(NamedTuple):
    name: str
    function: str
    data: pa.Table
    arguments: dict


def case(function: str, about: str, data: pa.Table, **arguments) -> Case:
    return Case(f"{function}-{about}", function, data, {"actual": "actual", "predicted": "score"} | arguments)


DISTINCT = scored_table(1)
TIED = scored_table(2, shape="ties")
CLUSTERED = scored_table(3, shape="clustered")
GAPS = scored_table(4, gaps=True)
LOAN = {"tp": 8, "fp": -3, "fn": -5, "tn": 2}
PER_ROW = {"tp": "amount", "fp": "fee", "tn": 0.5}
CLASS_SCORES = {"a": "score", "b": "rival", "c": "third"}
POLICIES = {"actual": "claims", "exposure": "exposure", "weight": "weight"}
SELECTED = {"weight": "weight", "slice": "chosen", "segment": "region"}

PARITY_CASES = [
    case("lift_table", "defaults", DISTINCT),
    case("lift_table", "shared_ties", TIED, bins=7, descending=True, **SELECTED),
    case("lift_table", "kept_ties", CLUSTERED, ties="keep", binning="quantile", segment=["region", "band"]),
    case("lift_table", "exposure", GAPS, binning="exposure", **POLICIES),
    case("lift_table", "rates", TIED, binning="weight", predicted_is_rate=True, actual_is_rate=True, **POLICIES),
    case("lift_table", "models", GAPS, actual="loss", predicted=["score", "rival"], bins=4),
    case("lift_summary", "defaults", TIED),
    case("lift_summary", "exposure", GAPS, segment="region", **POLICIES),
    case("dual_lift_table", "difference", GAPS, challenger=["rival", "third"], bins=5),
    case("dual_lift_table", "ratio", DISTINCT, challenger="rival", compare="ratio", rebase=True, **POLICIES),
    case("class_lift_table", "defaults", DISTINCT, actual="kind", predicted=CLASS_SCORES),
    case("class_lift_table", "top", TIED, actual="kind", predicted=CLASS_SCORES, top_classes=2, bins=3),
    case("class_lift_table", "listed", TIED, actual="kind", predicted=CLASS_SCORES, classes=["c"], **SELECTED),
    case("drill_down", "ends", GAPS, per_side=7, **POLICIES),
    case("drill_down", "segments", DISTINCT, per_side=3, descending=True, **SELECTED),
    case("drill_down", "one_bin", TIED, only_bin=2, bins=4, ties="keep"),
    case("assign_bins", "threshold", GAPS, threshold=0.5, **SELECTED),
    case("assign_bins", "ties", TIED, bins=4),
    case("confusion_matrix", "defaults", TIED),
    case("confusion_matrix", "list", GAPS, threshold=[0.7, 0.1, 0.4], payoff=PER_ROW, **SELECTED),
    case("profit_curve", "defaults", DISTINCT),
    case("profit_curve", "payoffs", CLUSTERED, payoff=[LOAN, PER_ROW], points=None, **SELECTED),
    case("best_threshold", "defaults", DISTINCT),
    case(
        "best_threshold",
        "models",
        GAPS,
        predicted=["score", "rival"],
        payoff=[LOAN, {"fn": "fee"}],
        **SELECTED,
    ),
    case("best_threshold", "label", TIED, actual="kind", positive="A", maximize="f1"),
    case("best_threshold", "mcc", CLUSTERED, maximize="mcc", weight="weight"),
    case("best_threshold", "youden", CLUSTERED, maximize="youden", segment=["region", "band"]),
    case("best_threshold", "capacity", CLUSTERED, payoff=LOAN, max_rows_flagged=40, min_precision=0.5),
    case("best_threshold", "budget", DISTINCT, payoff=PER_ROW, budget=60, cost="exposure", weight="weight"),
    case("best_threshold", "recall", TIED, min_recall=0.9, max_share_flagged=0.95),
    case("profit_summary", "defaults", DISTINCT),
    case("profit_summary", "holdout", GAPS, payoff=LOAN, baseline="today", holdout="held_out", **SELECTED),
    case("profit_summary", "threshold", CLUSTERED, payoff=PER_ROW, threshold=0.3, tolerance=0.2),
    case("roc_curve", "defaults", TIED),
    case("roc_curve", "segments", GAPS, payoff=LOAN, **SELECTED),
    case("roc_summary", "defaults", TIED),
    case("roc_summary", "models", GAPS, predicted=["score", "rival"], **SELECTED),
    case("score_distribution", "defaults", DISTINCT),
    case("score_distribution", "segments", GAPS, bins=7, **SELECTED),
    case("compare_models", "challengers", GAPS, challenger=["rival", "third"]),
    case("compare_models", "holdout", TIED, challenger="rival", payoff=PER_ROW, holdout="held_out", **SELECTED),
]


def seeds(count: int) -> range:
    """The seeds of a property test. LIFTSQL_TEST_EFFORT=20 tries 20 times as many."""
    return range(count * int(os.environ.get("LIFTSQL_TEST_EFFORT", "1")))


def random_table(rng: Random, sizes: list[int] | None = None, shapes: list[str] | None = None) -> pa.Table:
    size = rng.choice(sizes or [1, 2, 7, 40, 150, 150, 300, 300])
    return scored_table(rng.getrandbits(32), size, rng.choice(shapes or list(SHAPES)), gaps=rng.random() < 0.4)


def random_selection(rng: Random) -> dict:
    optional = {name: value for name, value in SELECTED.items() if rng.random() < 0.45}
    return {"actual": "actual", "predicted": rng.choice(["score"] * 4 + [["score", "third"]])} | optional


def random_binning(rng: Random, arguments: dict) -> dict:
    """The arguments, with a way of binning that suits them."""
    binnings = ["rows", "quantile", *(name for name in ("exposure", "weight") if name in arguments)]
    return arguments | {
        "bins": rng.choice([2, 3, 7, 10, 25]),
        "binning": rng.choice(binnings),
        "ties": rng.choice(["share", "keep"]),
        "descending": rng.random() < 0.3,
    }


def minimal_arguments(function: str) -> dict:
    """What a function needs to run on a `scored_table`."""
    if function == "class_lift_table":
        return {"actual": "kind", "predicted": CLASS_SCORES}
    challenger = {"challenger": "rival"} if function in ("compare_models", "dual_lift_table") else {}
    return {"actual": "actual", "predicted": "score"} | challenger


def with_value(data: pa.Table, column: str, value, row: int = 17) -> pa.Table:
    """The table with one cell changed. A text value makes the whole column text."""
    values = [str(each) if isinstance(value, str) else each for each in data[column].to_pylist()]
    values[row] = value
    return data.set_column(data.column_names.index(column), column, pa.array(values))
