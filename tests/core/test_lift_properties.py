"""Lift bins against the reference and plain NTILE, on every road."""

from itertools import permutations
from random import Random
from statistics import fmean

import pyarrow as pa
import pytest
from interfaces import call

from core.comparison import assert_matches_reference, assert_rows, column
from core.samples import (
    CLASS_SCORES,
    SHAPES,
    random_binning,
    random_selection,
    random_table,
    scored_table,
    seeds,
)

COLUMNS = {"actual": "actual", "predicted": "score"}


def random_target(rng: Random) -> dict:
    target = {"actual": rng.choice(["actual", "claims", "loss"])}
    if rng.random() < 0.6:
        target["exposure"] = "exposure"
        target |= {flag: True for flag in ("predicted_is_rate", "actual_is_rate") if rng.random() < 0.4}
    return target


@pytest.mark.parametrize("seed", seeds(14))
def test_lift_table(road, seed):
    rng = Random(f"lift {seed}")
    arguments = random_selection(rng) | random_target(rng)
    assert_matches_reference(road, "lift_table", random_table(rng), **random_binning(rng, arguments))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("road", ["refined", "sql"], indirect=True)
def test_any_shape_of_scores(road, shape):
    assert_matches_reference(road, "lift_table", scored_table(5, 300, shape), **COLUMNS, bins=7)


@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.parametrize("road", ["small", "spans", "sql"], indirect=True)
def test_lift_summary(road, seed):
    rng = Random(f"summary {seed}")
    arguments = random_selection(rng) | random_target(rng)
    assert_matches_reference(road, "lift_summary", random_table(rng), **arguments)


@pytest.mark.parametrize("seed", seeds(4))
def test_dual_lift_table(road, seed):
    rng = Random(f"dual {seed}")
    arguments = random_selection(rng) | random_target(rng)
    arguments |= {"challenger": "rival", "compare": ["difference", "ratio"][seed % 2]}
    data = random_table(rng, shapes=["uniform", "clustered", "two_values", "constant"], sizes=[150, 300])
    if seed % 4 > 1:
        arguments |= {"rebase": True, "actual": "claims"}
    assert_matches_reference(road, "dual_lift_table", data, **random_binning(rng, arguments))


@pytest.mark.parametrize("seed", seeds(2))
def test_class_lift_table(road, seed):
    rng = Random(f"class {seed}")
    arguments = random_selection(rng) | {"actual": "kind", "predicted": CLASS_SCORES}
    data = scored_table(seed, shape=rng.choice(list(SHAPES)), gaps=seed % 2 == 1)
    assert_matches_reference(road, "class_lift_table", data, **random_binning(rng, arguments))


@pytest.mark.parametrize(("size", "bins"), [(3, 10), (257, 12), (400, 60)])
def test_distinct_scores_give_plain_ntile(road, con, size, bins):
    data = scored_table(size, size, "log_odds")
    con.register("scored", data)
    expected = con.sql(
        """
        SELECT bin, count(*) AS row_count, min(score) AS score_min, max(score) AS score_max,
            avg(loss) AS mean_actual, avg(score) AS mean_predicted
        FROM (SELECT *, ntile(?) OVER (ORDER BY score) AS bin FROM scored)
        GROUP BY bin ORDER BY bin
        """,
        params=[bins],
    ).to_arrow_table()
    assert_rows(call(road, "lift_table", data, actual="loss", predicted="score", bins=bins), expected.to_pylist())


def test_shared_ties_are_ntile_averaged_over_all_row_orders(road):
    rows = [(1, 3.0), (2, 0.0), (2, 10.0), (2, 4.0), (2, 1.0), (3, 7.0), (3, 2.0)]
    orders = [[actual for _, actual in sorted(order, key=lambda row: row[0])] for order in permutations(rows)]
    expected = [fmean(fmean(order[start:end]) for order in orders) for start, end in [(0, 3), (3, 5), (5, 7)]]
    data = pa.table(list(zip(*rows, strict=True)), names=["score", "actual"])
    table = call(road, "lift_table", data, **COLUMNS, bins=3)
    assert column(table, "mean_actual") == pytest.approx(expected)


def test_an_edge_within_rounding_of_a_rows_end_is_at_that_end(road):
    data = pa.table({"score": range(30), "actual": [0, 1] * 15, "years": [0.1] * 30})
    table = call(road, "lift_table", data, **COLUMNS, exposure="years", binning="exposure")
    assert [(row["row_count"], round(row["score_min"]), round(row["score_max"])) for row in table] == [
        (3, 30 * k, 30 * k + 20) for k in range(10)
    ]


@pytest.mark.parametrize("kind", [pa.float64(), pa.float32()], ids=str)
def test_division_noise_does_not_split_equal_rates(road, kind):
    exposures = [day / 365 for day in range(1, 201)]
    totals = [(0.07 if day % 2 else 0.3) * years for day, years in enumerate(exposures)]
    data = pa.table({"score": pa.array(totals, kind), "years": pa.array(exposures, kind), "actual": [1] * 200})
    table = call(road, "lift_table", data, **COLUMNS, exposure="years", ties="keep")
    assert column(table, "row_count") == [100, 100]


def test_a_heavy_row_is_shared_among_the_bins_it_covers(road):
    data = pa.table({"score": [1, 2, 3], "actual": [0, 1, 0], "weight": [1, 18, 1]})
    table = call(road, "lift_table", data, **COLUMNS, weight="weight", binning="weight", bins=4)
    assert column(table, "total_actual") == pytest.approx([4, 5, 5, 4])
    assert column(table, "row_count") == pytest.approx([1 + 4 / 18, 5 / 18, 5 / 18, 1 + 4 / 18])


@pytest.mark.parametrize("bins", [1, 10_000])
def test_the_fewest_and_the_most_bins(road, bins):
    assert_matches_reference(road, "lift_table", scored_table(1, 40), **COLUMNS, bins=bins, binning="quantile")


def test_all_weights_zero_gives_null_means(road):
    data = pa.table({"score": [1, 2, 3, 4], "actual": [0, 1, 0, 1], "weight": [0] * 4})
    assert_matches_reference(road, "lift_table", data, **COLUMNS, weight="weight", bins=2)


def test_only_the_20_most_common_classes_by_default(interface):
    labels = [f"c{number:02}" for number in range(23) for _ in range(number + 1)]
    scores = {f"pred_{label}": [row % 7 / 7 for row in range(len(labels))] for label in sorted(set(labels))}
    data = pa.table({"actual": labels} | scores)
    mapping = {label: f"pred_{label}" for label in sorted(set(labels))}
    arguments = {
        "actual": "actual",
        "predicted": mapping if interface == "sql" else "pred_{class}",
        "bins": 1,
    }
    shown = column(call(interface, "class_lift_table", data, **arguments), "class")
    assert sorted(shown) == sorted(mapping)[3:]
    assert len(call(interface, "class_lift_table", data, **arguments, top_classes=None)) == 23
