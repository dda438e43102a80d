"""Sources of several row groups, on several threads, with the planner left to choose its own road."""

import duckdb
import pytest
from interfaces import call

import liftsql
from core.comparison import assert_rows

COLUMNS = {"actual": "actual", "predicted": "score"}
SCORES = {
    "rare": "pow(risk, 30)",
    "outliers": "CASE WHEN id % 50021 = 40000 THEN 1e18 * (risk - 0.5) ELSE 0.5 + risk * 1e-6 END",
}


@pytest.fixture(scope="module", params=SCORES)
def path(request, tmp_path_factory):
    """300,000 distinct scores."""
    file = tmp_path_factory.mktemp("large") / "scored.parquet"
    rows = f"""
        SELECT (id * 7919 % 300007 + 1) / 300008 AS risk, {SCORES[request.param]} AS score,
            (hash(id) % 1000 < 1000 * risk)::INTEGER AS actual, 1 + id % 3 AS weight
        FROM range(300000) AS numbers(id)
    """
    with duckdb.connect() as con:
        con.sql(rows).to_parquet(str(file), row_group_size=50_000)
    return file


@pytest.mark.parametrize("bins", [10, 1000])
def test_lift_is_plain_ntile(con, path, bins):
    expected = con.sql(
        f"""
        SELECT bin, count(*) AS row_count, sum(weight * actual)::DOUBLE AS total_actual
        FROM (SELECT *, ntile({bins}) OVER (ORDER BY score) AS bin FROM '{path}')
        GROUP BY bin ORDER BY bin
        """
    ).to_arrow_table()
    for interface in ("python", "sql"):
        table = call(interface, "lift_table", path, **COLUMNS, weight="weight", bins=bins)
        assert_rows(table, expected.to_pylist(), interface)


def test_the_optimum_is_that_of_a_running_sum(con, path):
    expected = con.sql(
        f"""
        SELECT score AS threshold, sum(weight * (3 * actual - 2)) OVER (ORDER BY score DESC) AS total_profit
        FROM '{path}' ORDER BY total_profit DESC, threshold DESC LIMIT 1
        """
    ).fetchall()
    for interface in ("python", "sql"):
        (best,) = call(interface, "best_threshold", path, **COLUMNS, weight="weight", payoff={"tp": 1, "fp": -2})
        assert [(best["threshold"], best["total_profit"])] == expected, interface


def test_a_curve_has_the_same_points_on_any_number_of_threads(con, path):
    expected = call("sql", "profit_curve", path, **COLUMNS)
    assert 150 < len(expected) <= 500
    for threads in (1, 4):
        con.sql(f"SET threads = {threads}")
        curve = liftsql.profit_curve(path, **COLUMNS, con=con).to_pylist()
        assert_rows([row | {"payoff": 0} for row in curve], expected, threads)


@pytest.mark.parametrize("rows", [2**26 - 1, 2**26 + 1])
def test_counts_are_exact_on_both_sides_of_the_size_at_which_they_share_a_sum(con, rows):
    con.execute(f"CREATE VIEW all_events AS SELECT TRUE AS actual, range > 0 AS score FROM range({rows})")
    result = liftsql.confusion_matrix("all_events", **COLUMNS, threshold=[0, 1], con=con)
    assert result.select(["rows_flagged", "tp", "fp", "fn"]).to_pydict() == {
        "rows_flagged": [rows, rows - 1],
        "tp": [rows, rows - 1],
        "fp": [0, 0],
        "fn": [0, 1],
    }


def test_a_small_file_may_hold_many_rows(con, tmp_path):
    file = tmp_path / "dense.parquet"
    con.sql("SELECT range // 200000 AS actual, range // 1000 AS score FROM range(400000)").to_parquet(str(file))
    assert file.stat().st_size < 50_000
    assert liftsql.lift_table(file, **COLUMNS, bins=4)["mean_actual"].to_pylist() == [0, 0, 1, 1]
    assert liftsql.best_threshold(file, **COLUMNS)["threshold"].to_pylist() == [200]
