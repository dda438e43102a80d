"""The two functions that return source rows: `assign_bins` and `drill_down`."""

from collections import Counter
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from interfaces import call
from pyarrow import csv

import liftsql
from core.comparison import assert_matches_reference, assert_rows, column
from core.samples import DISTINCT, GAPS, TIED, random_binning, random_table, scored_table, seeds, shuffled

COLUMNS = {"actual": "actual", "predicted": "score"}


def random_arguments(rng: Random) -> dict:
    optional = {"weight": "weight", "exposure": "exposure", "slice": "chosen", "segment": "region"}
    return random_binning(rng, COLUMNS | {name: optional[name] for name in optional if rng.random() < 0.5})


@pytest.mark.parametrize("seed", seeds(5))
@pytest.mark.parametrize("road", ["small", "spans", "even", "sql"], indirect=True)
def test_assign_bins(road, seed):
    rng = Random(f"assign {seed}")
    arguments = random_arguments(rng) | {"ties": "keep"} if seed % 2 else COLUMNS | {"bins": rng.randint(2, 30)}
    assert_matches_reference(road, "assign_bins", random_table(rng), **arguments)


@pytest.mark.parametrize("seed", seeds(3))
def test_drill_down(road, seed):
    rng = Random(f"drill {seed}")
    data = random_table(rng, shapes=["uniform", "log_odds", "outliers"])
    arguments = random_arguments(rng) | {"ties": "keep"}
    arguments |= {"only_bin": rng.randint(1, 2)} if seed % 3 == 2 else {"per_side": rng.choice([1, 5, 100])}
    assert_matches_reference(road, "drill_down", data, **arguments)


@pytest.mark.parametrize("seed", seeds(16))
def test_sorting_all_rows_deals_and_orders_them_as_spans_do(take_road, seed):
    rng = Random(f"dealing {seed}")
    data = scored_table(seed, 150, rng.choice(["ties", "two_values", "mostly_zero"]), gaps=rng.random() < 0.6)
    data = pa.concat_tables([data, data.slice(0, 60)])
    arguments = random_arguments(rng) | rng.choice([{}, {"predicted": ["score", "rival"]}])
    function, extra = rng.choice(
        [("assign_bins", {"threshold": 0.4})] * 2
        + [
            ("drill_down", {"per_side": rng.choice([1, 7, 40])}),
            ("drill_down", {"only_bin": 1, "ties": "share", "binning": "rows", "descending": False}),
        ]
    )
    by_sort, by_spans = (call(take_road(road), function, data, **arguments | extra) for road in ("small", "spans"))
    assert by_sort
    assert repr(by_sort) == repr(by_spans)


@pytest.mark.parametrize("binning", ["rows", "quantile"])
def test_a_shared_run_is_dealt_out_so_that_bins_keep_their_sizes(interface, binning):
    arguments = COLUMNS | {"bins": 7, "binning": binning}
    table = call(interface, "lift_table", TIED, **arguments)
    rows = call(interface, "assign_bins", TIED, **arguments)
    assert Counter(column(rows, "bin")) == {row["bin"]: round(row["row_count"]) for row in table}
    ranges = {row["bin"]: (row["score_min"], row["score_max"]) for row in table}
    assert all(ranges[row["bin"]][0] <= row["score"] <= ranges[row["bin"]][1] for row in rows)


def test_an_empty_bin_has_no_rows(interface):
    data = pa.table({"actual": [0, 1], "score": [0.2, 0.7]})
    assert call(interface, "drill_down", data, **COLUMNS, only_bin=5) == []


def test_ties_are_not_dealt_out_by_their_outcome(interface):
    data = pa.table({"id": range(2000), "actual": [0] * 1000 + [1] * 1000, "score": [0.5] * 2000})
    rows = call(interface, "assign_bins", data, **COLUMNS, bins=2)
    assert 430 < sum(row["actual"] for row in rows if row["bin"] == 1) < 570


def test_identical_rows_are_each_returned(interface):
    data = pa.table({"actual": [1] * 6, "score": [0.5] * 6})
    assert sorted(column(call(interface, "assign_bins", data, **COLUMNS, bins=3), "bin")) == [
        1,
        1,
        2,
        2,
        3,
        3,
    ]
    assert column(call(interface, "drill_down", data, **COLUMNS, per_side=4), "side") == ["low"] * 4 + ["high"] * 2


@pytest.mark.parametrize("choice", [{"per_side": 15}, {"only_bin": 3}], ids=str)
def test_drill_down_of_tied_rows_agrees_with_assign_bins(road, choice):
    arguments = COLUMNS | {"bins": 25}
    ranked = call("python", "assign_bins", TIED, **arguments)
    assert column(ranked, "score") == sorted(TIED["score"].to_pylist())
    expected = ranked[:15] + ranked[-15:] if "per_side" in choice else [row for row in ranked if row["bin"] == 3]
    assert_rows(call(road, "drill_down", shuffled(TIED), **arguments, **choice), expected)


def test_a_source_column_keeps_its_name_when_an_added_one_clashes(interface):
    data = pa.table({"actual": [0, 1], "score": [0.2, 0.7], "bin": ["a", "b"], "Is_Tied": ["c", "d"]})
    first, _ = call(interface, "assign_bins", data, **COLUMNS, bins=2)
    assert list(first.items())[1:5] == [("actual", 0), ("score", 0.2), ("bin", "a"), ("Is_Tied", "c")]
    added = {name.rsplit("_", 1)[0]: value for name, value in list(first.items())[5:7]}
    assert added == {"bin": 1, "is_tied": False}


@pytest.mark.filterwarnings("ignore::liftsql.LiftsqlWarning")
@pytest.mark.parametrize(("name", "read"), [("bins.parquet", pq.read_table), ("bins.csv", csv.read_csv)])
def test_assign_bins_streams_to_a_file(tmp_path, name, read):
    liftsql.assign_bins(GAPS, **COLUMNS, threshold=0.5, output=tmp_path / name)
    expected = liftsql.assign_bins(GAPS, **COLUMNS, threshold=0.5)
    compared = ["id", "bin", "flagged"]
    assert read(tmp_path / name).select(compared).to_pylist() == expected.select(compared).to_pylist()
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_refused_call_streams_nothing(tmp_path):
    with pytest.raises(liftsql.LiftsqlError, match="weight"):
        liftsql.assign_bins(DISTINCT, **COLUMNS, weight="fee", output=tmp_path / "bins.parquet")
    assert not list(tmp_path.iterdir())
