"""A call is a good guest on the user's connection."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from interfaces import call

import liftsql
from core.comparison import assert_rows
from core.samples import DISTINCT, minimal_arguments, scored_table, with_value
from liftsql import LiftsqlError
from liftsql.catalog import FUNCTIONS
from liftsql.run.engine import Engine
from liftsql.run.plan import Plan

pytestmark = pytest.mark.filterwarnings("ignore::liftsql.LiftsqlWarning")

COLUMNS = {"actual": "actual", "predicted": "score"}
BAD_CALLS = [
    (with_value(DISTINCT, "weight", -1), {"weight": "weight"}),
    (with_value(DISTINCT, "score", "oops"), {}),
    (DISTINCT, {"actual": "kind"}),
    (DISTINCT, {"predicted": "scroe"}),
    (DISTINCT, {"slice": "id < 0"}),
    (DISTINCT, {"payoff": "unknown"}),
    (DISTINCT, {"min_recall": 1, "max_rows_flagged": 1}),
]


@pytest.fixture(params=["small", "refined"])
def any_size(request, take_road):
    take_road(request.param)


def contents(con):
    queries = [
        "SELECT database_name FROM duckdb_databases()",
        "SELECT table_name FROM duckdb_tables()",
        "SELECT view_name FROM duckdb_views() WHERE NOT internal",
        "SELECT name, value FROM duckdb_settings()",
        "SELECT name FROM duckdb_variables()",
        "SELECT name FROM duckdb_prepared_statements()",
        "SELECT function_name FROM duckdb_functions() WHERE NOT internal",
    ]
    return [sorted(con.sql(query).fetchall()) for query in queries]


@pytest.mark.parametrize("argument", ["slice", "holdout", "baseline", "weight", "payoff"])
def test_a_users_sql_is_optimized_however_small_the_source(argument):
    is_optimized = "current_setting('disabled_optimizers') = ''"
    check = f"CASE WHEN {is_optimized} THEN id % 2 ELSE error('not optimized') END"
    given = {"weight": liftsql.sql(check), "payoff": liftsql.Payoff(tp=liftsql.sql(check))}.get(argument, check)
    assert liftsql.profit_summary(DISTINCT, **COLUMNS, **{argument: given}).num_rows == 1


def test_a_repeated_call_reads_the_rows_anew():
    for events in ([0, 1], [1, 1], [0, 0]):
        result = liftsql.lift_table({"actual": events, "score": [0.2, 0.9]}, **COLUMNS, bins=2)
        assert result["mean_actual"].to_pylist() == events


def test_calls_leave_nothing_behind_on_a_read_only_connection(tmp_path, any_size):
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        con.from_arrow(DISTINCT).to_table("scored")
    with duckdb.connect(tmp_path / "shop.duckdb", read_only=True) as con:
        before = contents(con)
        for index, name in enumerate(FUNCTIONS):
            source = ["scored", DISTINCT, DISTINCT.to_reader()][index % 3]
            assert getattr(liftsql, name)(source, **minimal_arguments(name), con=con).num_rows
        for data, arguments in BAD_CALLS:
            with pytest.raises(LiftsqlError):
                liftsql.best_threshold(data, **COLUMNS | arguments, con=con)
        assert contents(con) == before


def test_a_call_neither_commits_nor_aborts_the_users_transaction(con, any_size):
    con.sql("CREATE TABLE scored (actual INTEGER, score DOUBLE)")
    con.begin()
    con.sql("INSERT INTO scored VALUES (0, 0.2), (1, 0.7)")
    for data, arguments in BAD_CALLS:
        with pytest.raises(LiftsqlError):
            liftsql.best_threshold(data, **COLUMNS | arguments, con=con)
        assert con.sql("SELECT count(*) FROM scored").fetchall() == [(2,)], arguments
    assert liftsql.best_threshold("scored", **COLUMNS, con=con)["threshold"].to_pylist() == [0.7]
    con.rollback()
    assert con.sql("SELECT count(*) FROM scored").fetchall() == [(0,)]


def test_temporary_tables_and_the_users_macros_are_visible(con):
    con.sql("CREATE TEMP TABLE scored AS FROM (VALUES (0, 2), (1, 7)) t(actual, points)")
    con.sql("CREATE TEMP MACRO tenth(x) AS x / 10")
    best = liftsql.best_threshold("scored", "actual", liftsql.sql("tenth(points)"), con=con)
    assert best["threshold"].to_pylist() == [0.7]


@pytest.mark.parametrize(
    "setting",
    [
        "threads = 1",
        "default_order = 'DESC'",
        "default_null_order = 'NULLS_FIRST'",
        "integer_division = true",
    ],
)
def test_the_users_settings_do_not_change_a_result(con, any_size, setting):
    con.sql(f"SET {setting}")
    for function in (liftsql.lift_table, liftsql.roc_curve):
        arguments = COLUMNS | {"segment": "region"}
        assert_rows(function(DISTINCT, **arguments, con=con).to_pylist(), function(DISTINCT, **arguments).to_pylist())


@pytest.mark.parametrize("connection", ["private", "cursor", "shared"])
def test_calls_from_several_threads(con, take_road, connection):
    tables = [scored_table(seed) for seed in range(8)]
    expected = [liftsql.lift_table(data, **COLUMNS).to_pylist() for data in tables]
    connections = [{"private": None, "cursor": con.cursor(), "shared": con}[connection] for _ in tables]
    take_road("spans")
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda data, each: liftsql.lift_table(data, **COLUMNS, con=each), tables, connections)
        for result, rows in zip(results, expected, strict=True):
            assert_rows(result.to_pylist(), rows)


@pytest.fixture
def after_the_audit(monkeypatch):
    """Give it something to do between the first scans of the next call and its last."""

    def plan(action):
        audit = Plan._audit

        def audit_then_act(*arguments):
            spans = audit(*arguments)
            action()
            return spans

        monkeypatch.setattr(Plan, "_audit", audit_then_act)

    return plan


@pytest.mark.parametrize("source", ["scored", "all_scored"], ids=["table", "view"])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_call_sees_a_table_as_it_was_at_the_start(con, any_size, after_the_audit, name, source):
    con.from_arrow(DISTINCT).to_table("scored")
    con.execute("CREATE VIEW all_scored AS FROM scored")
    function, arguments = getattr(liftsql, name), minimal_arguments(name)
    expected = function(source, **arguments, con=con).to_pylist()
    writes = "UPDATE scored SET score = 1 - score; INSERT INTO scored FROM scored LIMIT 9"
    after_the_audit(lambda: con.cursor().execute(writes))
    assert_rows(function(source, **arguments, con=con).to_pylist(), expected)
    assert con.sql("SELECT count(*) FROM scored").fetchall() == [(DISTINCT.num_rows + 9,)]


@pytest.mark.parametrize("name", ["lift_summary", "roc_summary", "compare_models", "assign_bins"])
def test_a_file_behind_a_view_is_read_once_for_a_sort(con, tmp_path, any_size, after_the_audit, name):
    pq.write_table(DISTINCT, tmp_path / "first.parquet")
    con.execute(f"CREATE VIEW scored AS FROM '{tmp_path}/*.parquet'")
    function, arguments = getattr(liftsql, name), minimal_arguments(name)
    expected = function("scored", **arguments, con=con).to_pylist()
    after_the_audit(lambda: pq.write_table(DISTINCT[:9], tmp_path / "second.parquet"))
    assert_rows(function("scored", **arguments, con=con).to_pylist(), expected)


@pytest.mark.parametrize(("name", "more"), [("score_distribution", {}), ("dual_lift_table", {"rebase": True})])
def test_a_file_that_arrives_behind_a_view_after_the_prelude_is_refused(con, tmp_path, monkeypatch, name, more):
    pq.write_table(DISTINCT, tmp_path / "first.parquet")
    con.execute(f"CREATE VIEW scored AS FROM '{tmp_path}/*.parquet'")
    scan = Engine.scan

    def write_then_scan(engine, table, *others):
        if table == "liftsql_coarse":
            pq.write_table(DISTINCT[:9], tmp_path / "second.parquet")
        return scan(engine, table, *others)

    monkeypatch.setattr(Engine, "scan", write_then_scan)
    with pytest.raises(LiftsqlError, match="changed between two scans"):
        getattr(liftsql, name)("scored", **minimal_arguments(name), **more, con=con)


def test_a_row_without_a_score_that_arrives_behind_a_view_is_not_ranked(con, tmp_path, after_the_audit):
    pq.write_table(pa.table({"actual": [0, 1], "score": [0.2, 0.9]}), tmp_path / "first.parquet")
    con.execute(f"CREATE VIEW scored AS FROM '{tmp_path}/*.parquet'")
    late = pa.table({"actual": [1], "score": pa.nulls(1, pa.float64())})
    after_the_audit(lambda: pq.write_table(late, tmp_path / "second.parquet"))
    assert liftsql.drill_down("scored", **COLUMNS, con=con)["bin"].to_pylist() == [1, 2]


@pytest.mark.parametrize("arguments", [{}, {"slice": "id < 0"}, {"slice": "error('stop') = 1"}])
def test_a_call_leaves_no_transaction_open(con, arguments):
    con.from_arrow(DISTINCT).to_table("scored")
    with pytest.raises(LiftsqlError) if arguments else nullcontext():
        liftsql.lift_table("scored", **COLUMNS, **arguments, con=con)
    con.execute("DELETE FROM scored")
    assert con.cursor().sql("SELECT count(*) FROM scored").fetchall() == [(0,)]


def test_a_one_shot_reader_is_read_once(any_size):
    reader = pa.RecordBatchReader.from_batches(DISTINCT.schema, iter(DISTINCT.to_batches(max_chunksize=16)))
    expected = call("python", "lift_table", DISTINCT, **COLUMNS)
    assert_rows(liftsql.lift_table(reader, **COLUMNS).to_pylist(), expected)


@pytest.mark.parametrize("draw", ["random()", "nextval('draws') * 7919 % 10007 / 10007"], ids=["random", "sequence"])
def test_a_source_that_changes_between_scans_is_never_answered_wrongly(con, road, draw):
    """Whichever rows a scan draws, there are 5,000 of them and a threshold separates them perfectly."""
    con.sql(f"CREATE SEQUENCE draws; CREATE VIEW scores AS SELECT {draw} AS score FROM range(5000)")
    con.sql("CREATE VIEW drawn AS SELECT score, score > 0.5 AS actual FROM scores")
    if road == "sql":
        liftsql.install(con)

    def outcome(function, summarise):
        try:
            if road == "sql":
                return summarise(con.sql(f"FROM {function}('drawn', actual, score)").to_arrow_table())
            return summarise(getattr(liftsql, function)("drawn", **COLUMNS, con=con))
        except (LiftsqlError, duckdb.InvalidInputException) as error:
            return "refused" if "chang" in str(error) else error

    assert outcome("best_threshold", lambda best: best["total_profit"].to_pylist()) in ([5000], "refused")
    assert outcome("lift_table", lambda bins: bins["row_count"].to_pylist()) in ([500] * 10, "refused")
