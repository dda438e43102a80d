"""The planner's roads for large sources are really taken, and give the reference's answers."""

import math
from random import Random

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from interfaces import call

import liftsql
from core.comparison import assert_matches_reference, assert_rows
from core.samples import LOAN, PER_ROW, SHAPES, minimal_arguments, random_binning, random_selection, scored_table, seeds
from liftsql.catalog import FUNCTIONS
from liftsql.run.engine import Engine

COLUMNS = {"actual": "actual", "predicted": "score"}
NEVER_BY_SCORE = ("confusion_matrix", "score_distribution", "lift_summary", "dual_lift_table", "class_lift_table")


@pytest.fixture
def scans(monkeypatch):
    """The name and the SQL of each statement that reads the rows into spans."""
    seen, scan = [], Engine.scan

    def record(engine, name, statement, *others):
        seen.append((name, statement))
        return scan(engine, name, statement, *others)

    monkeypatch.setattr(Engine, "scan", record)
    return seen


@pytest.mark.parametrize(("road", "fewest", "most"), [("small", 0, 0), ("spans", 1, 1), ("refined", 2, 9)])
@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        ("lift_table", {"binning": "weight"}),
        ("best_threshold", {"payoff": PER_ROW}),
        ("best_threshold", {"maximize": "mcc", "max_share_flagged": 0.2, "min_precision": 0.5}),
        ("profit_summary", {"payoff": LOAN, "holdout": "held_out"}),
    ],
    ids=["lift", "optimum", "constrained", "summary"],
)
def test_spans_are_opened_in_rounds(take_road, scans, road, fewest, most, function, arguments):
    data = scored_table(12, 1000)
    assert_matches_reference(take_road(road), function, data, **COLUMNS, weight="weight", **arguments)
    assert fewest <= [name for name, _ in scans].count("liftsql_fine") <= most


@pytest.mark.parametrize("seed", seeds(12))
def test_many_bins_are_cut_by_one_sort(monkeypatch, scans, seed):
    monkeypatch.setattr("liftsql.run.tuning.SMALL_ROWS", 0)
    rng = Random(f"sort {seed}")
    arguments = random_selection(rng) | rng.choice([{}, {"actual": "claims", "exposure": "exposure"}])
    crowded = rng.choice([{"bins": 510}, {"bins": 20, "segment": "lot"}])
    data = scored_table(seed, 1200, rng.choice(list(SHAPES)), gaps=rng.random() < 0.4)
    data = data.append_column("lot", [[row % 40 for row in range(data.num_rows)]])
    function, extra = rng.choice([("lift_table", {})] * 3 + [("dual_lift_table", {"challenger": "rival"})])

    assert_matches_reference("python", function, data, **random_binning(rng, arguments) | crowded | extra)
    assert " OVER " in dict(scans)["liftsql_coarse"]
    assert "liftsql_fine" not in dict(scans)


def test_spans_that_were_merged_are_not_opened_again(take_road, monkeypatch):
    """Merging stops once few spans are left, and a merged span's best case is then far above the peak."""
    opened, keep = [], Engine.keep

    def record(engine, name, statement):
        count = keep(engine, name, statement)
        if name == "liftsql_opened":
            opened.append(engine.rows("SELECT sum(row_count) AS held FROM liftsql_opened")[0]["held"] or 0)
            monkeypatch.setattr("liftsql.run.tuning.MERGE_SPANS", 10**9)
        return count

    monkeypatch.setattr(Engine, "keep", record)
    interface = take_road("refined")
    monkeypatch.setattr("liftsql.run.tuning.COARSE_BITS", 10)
    assert_matches_reference(interface, "best_threshold", scored_table(3, 6000), **COLUMNS, payoff=LOAN)
    assert len(opened) > 1
    assert opened == sorted(opened, reverse=True)


@pytest.mark.parametrize(
    ("shape", "is_even"), [("uniform", True), ("log_odds", True), ("rare", False), ("outliers", False)]
)
@pytest.mark.parametrize("function", ["lift_table", "best_threshold"])
def test_even_cells_are_for_scores_that_spread(take_road, monkeypatch, scans, function, shape, is_even):
    monkeypatch.setattr("liftsql.run.tuning.EVEN_GRID_ROWS", 0)
    monkeypatch.setattr("liftsql.run.tuning.COARSE_BITS", 8)
    data = scored_table(6, 2500, shape)
    assert_matches_reference(take_road("spans"), function, data, **COLUMNS, weight="weight")
    assert ("odds" not in dict(scans)["liftsql_coarse"]) == is_even


@pytest.mark.parametrize("road_name", ["spans", "refined", "even"])
@pytest.mark.parametrize("function", [name for name in FUNCTIONS if name not in ("drill_down", "assign_bins")])
def test_models_of_different_ranges_are_scanned_apart(take_road, monkeypatch, scans, function, road_name):
    monkeypatch.setattr("liftsql.run.tuning.SHARED_SCAN_ROWS", 0)
    arguments = minimal_arguments(function)
    if function != "class_lift_table":
        arguments["challenger" if "challenger" in arguments else "predicted"] = ["rival", "loss", "amount"]
    options = {"bins": 7} if function == "score_distribution" else {}
    assert_matches_reference(take_road(road_name), function, scored_table(8, 300), **arguments, **options)
    assert ") AS alone" in dict(scans)["liftsql_coarse"]


def test_a_difference_of_two_columns_gets_even_cells(take_road, scans):
    data = scored_table(9, 600)
    assert_matches_reference(take_road("even"), "dual_lift_table", data, **COLUMNS, challenger=["rival", "loss"])
    assert "odds" not in dict(scans)["liftsql_coarse"]


def test_a_copy_that_lacks_rows_gives_way_to_the_source(take_road, monkeypatch, scans):
    record = Engine.scan

    def lose_rows(engine, name, statement, *others):
        return record(engine, name, statement + " LIMIT 3" * (name == "liftsql_near"), *others)

    monkeypatch.setattr(Engine, "scan", lose_rows)
    interface = take_road("even")
    monkeypatch.setattr("liftsql.run.tuning.parts_for", lambda *sizes: 2 if sizes[-1] == 0 else None)
    assert_matches_reference(interface, "best_threshold", scored_table(7, 4000), **COLUMNS, payoff=LOAN)
    assert ["liftsql_near" in statement for name, statement in scans if name == "liftsql_fine"][:2] == [True, False]


@pytest.mark.parametrize("values", [(0, 1), (0, 1, 2), (-1, 0, 1), (0, 0, 900)], ids=str)
def test_the_kind_of_a_whole_numbered_target_is_the_same_on_a_large_source(take_road, values):
    rng = Random(4)
    data = pa.table({"actual": rng.choices(values, k=300), "score": [rng.random() for _ in range(300)]})
    expected = call("sql", "lift_table", data, **COLUMNS, intervals=True)
    assert_rows(call(take_road("spans"), "lift_table", data, **COLUMNS, intervals=True), expected)


@pytest.fixture
def saved(take_road, monkeypatch, tmp_path):
    """Write a table to Parquet, where it is taken for a large one."""
    take_road("spans")
    monkeypatch.setattr("liftsql.run.tuning.FEW_SCORES_ROWS", 0)

    def save(data, **options):
        pq.write_table(data, tmp_path / "scored.parquet", row_group_size=200, **options)
        return tmp_path / "scored.parquet"

    return save


def is_by_score(scans):
    return "score AS score_min" in dict(scans)["liftsql_coarse"]


@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.parametrize("function", [name for name in FUNCTIONS if name not in NEVER_BY_SCORE])
def test_few_scores_get_a_span_each(saved, scans, monkeypatch, function, seed):
    rng = Random(f"few {function} {seed}")
    data = scored_table(seed, 700, rng.choice(["ties", "points", "two_values", "clustered"]))
    data = data.set_column(data.schema.get_field_index("rival"), "rival", pc.round(data["rival"], 1))
    by_row = FUNCTIONS[function].returns_source_rows
    arguments = minimal_arguments(function) | rng.choice([{}, {} if by_row else {"weight": "weight"}])
    if FUNCTIONS[function].takes("points"):
        arguments["points"] = 8
    if function == "roc_summary" and "weight" not in arguments:
        arguments["intervals"] = True
    if seed % 2 and not by_row:
        arguments["predicted"] = ["score", "rival"]
        monkeypatch.setattr("liftsql.run.tuning.SHARED_SCAN_ROWS", rng.choice([0, 10**6]))
    path = saved(data)

    got = call("python", function, path, **arguments)
    assert is_by_score(scans)
    monkeypatch.setattr("liftsql.run.tuning.FEW_SCORES_ROWS", 10**9)
    assert_rows(got, call("python", function, path, **arguments))
    assert not is_by_score(scans)


@pytest.mark.parametrize("fault", ["no dictionary", "many later", "NaN"])
def test_tied_first_rows_do_not_vouch_for_the_rest(saved, scans, monkeypatch, fault):
    monkeypatch.setattr("liftsql.run.tuning.FEW_SCORES_BYTES", (500, 10**6))
    rng = Random(5)
    later = [{"no dictionary": 0.5, "many later": rng.random(), "NaN": math.nan}[fault] for _ in range(200)]
    data = pa.table({"actual": rng.choices([0, 1], k=1000), "score": rng.choices([0.1, 0.5, 0.9], k=800) + later})
    got = call("python", "best_threshold", saved(data, use_dictionary=fault != "no dictionary"), **COLUMNS)
    assert not is_by_score(scans)
    assert_rows(got, call("sql", "best_threshold", data, **COLUMNS))


@pytest.mark.parametrize("function", ["score_distribution", "profit_curve", "lift_table", "best_threshold"])
def test_a_maximum_that_statistics_give_as_nan_is_not_believed(saved, function):
    """DuckDB 2.0.1 answers so for a file that does not count its NaNs, once told that it may hold some."""
    data, arguments = scored_table(2, 500), COLUMNS | {"weight": liftsql.sql("2")}
    assert_rows(call("python", function, saved(data), **arguments), call("python", function, data, **arguments))


@pytest.mark.parametrize("seed", seeds(24))
def test_bins_get_their_real_ends_from_spans_that_lack_them(take_road, monkeypatch, scans, seed):
    rng = Random(f"ends {seed}")
    interface = take_road("even")
    for name, value in {
        "MOST_AT_ENDS": 1,
        "COARSE_BITS": rng.choice([8, 12, 16]),
        "SORTED_PIECES_ROWS": rng.choice([5, 10**6]),
        "SHARED_SCAN_ROWS": rng.choice([0, 10**6]),
    }.items():
        monkeypatch.setattr(f"liftsql.run.tuning.{name}", value)
    shape = rng.choice([name for name in SHAPES if name not in ("constant", "narrow")])
    arguments = {"bins": rng.choice([1, 3, 10, 40]), "binning": rng.choice(["rows", "quantile"])}
    arguments |= rng.choice([{}, {"weight": "weight"}, {"descending": True}, {"predicted": ["score", "loss"]}])
    function, extra = rng.choice([("lift_table", {})] * 3 + [("dual_lift_table", {"challenger": "rival"})])

    data = scored_table(seed, rng.choice([30, 400]), shape)
    assert_matches_reference(interface, function, data, **COLUMNS | arguments | extra)
    assert "min(score)" not in dict(scans)["liftsql_coarse"]


@pytest.mark.parametrize("stretch", [0.5, 1, 3])
@pytest.mark.parametrize("rows_per_bin", [0, 100], ids=["spans", "sort"])
@pytest.mark.parametrize("options", [{}, {"weight": "weight", "intervals": True}], ids=["plain", "weighted"])
def test_the_bias_of_a_binary_target_is_judged_alike_on_a_large_source(
    take_road, monkeypatch, stretch, rows_per_bin, options
):
    """Small segments lie on both sides of the sampling error. Stretched scores are no probabilities."""
    rng = Random(6)
    scores = [rng.random() ** 5 * stretch for _ in range(2000)]
    data = pa.table({"actual": [int(rng.random() < 0.3) for _ in scores], "score": scores, "lot": [*range(100)] * 20})
    data = data.append_column("weight", [rng.choices([0.5, 1, 2], k=2000)])
    arguments = COLUMNS | options | {"bins": 1, "segment": "lot"}
    expected = call("sql", "lift_table", data, **arguments)
    assert {row["is_biased"] for row in expected} == {True, False}
    interface = take_road("spans")
    monkeypatch.setattr("liftsql.run.tuning.SORT_ROAD_ROWS_PER_BIN", rows_per_bin)
    assert_rows(call(interface, "lift_table", data, **arguments), expected)
