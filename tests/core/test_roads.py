"""The planner's roads for large sources are really taken, and give the reference's answers."""

from random import Random

import pyarrow as pa
import pytest
from interfaces import call

from core.comparison import assert_matches_reference, assert_rows
from core.samples import LOAN, PER_ROW, SHAPES, minimal_arguments, random_binning, random_selection, scored_table, seeds
from liftsql.catalog import FUNCTIONS
from liftsql.run.engine import Engine

COLUMNS = {"actual": "actual", "predicted": "score"}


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
