"""`install`, `connect`, `register` and `to_sql`: the ways from Python to plain SQL."""

import duckdb
import pytest
from interfaces import call, run_cli

import liftsql
from core.comparison import assert_rows, in_comparable_order
from core.samples import DISTINCT, PARITY_CASES
from liftsql.catalog import FUNCTIONS

COUNT_BINS = "SELECT count(*) FROM lift_table('scored', actual, score)"
LAST_CASE_OF_EACH = {case.function: case for case in PARITY_CASES}


def stored_macros(path):
    with duckdb.connect(path) as con:
        return {
            name for (name,) in con.sql("SELECT function_name FROM duckdb_functions() WHERE NOT internal").fetchall()
        }


def test_connect_gives_a_plain_connection_and_stores_nothing(tmp_path):
    with liftsql.connect(tmp_path / "shop.duckdb") as con:
        assert type(con) is duckdb.DuckDBPyConnection
        liftsql.register(con, "scored", DISTINCT)
        assert con.sql(COUNT_BINS).fetchall() == [(10,)]
    assert stored_macros(tmp_path / "shop.duckdb") == set()


def test_a_persistent_install_lasts_and_can_be_repeated(tmp_path):
    for _ in range(2):
        with duckdb.connect(tmp_path / "shop.duckdb") as con:
            liftsql.install(con, persistent=True)
    assert stored_macros(tmp_path / "shop.duckdb") >= {*FUNCTIONS, "payoff", "saved_payoff"}
    with duckdb.connect(tmp_path / "shop.duckdb", read_only=True) as con:
        assert con.register("scored", DISTINCT).sql(COUNT_BINS).fetchall() == [(10,)]


def test_installed_macros_work_from_an_attached_database(con, tmp_path):
    assert run_cli("install", tmp_path / "tools.duckdb").exit_code == 0
    con.sql(f"ATTACH '{tmp_path / 'tools.duckdb'}' AS tools (READ_ONLY)")
    con.register("scored", DISTINCT)
    assert con.sql(COUNT_BINS.replace("lift_table", "tools.lift_table")).fetchall() == [(10,)]


def test_install_never_replaces_someone_elses_macro(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        con.sql("CREATE MACRO roc_curve(x) AS TABLE SELECT x AS mine")
        with pytest.raises(liftsql.LiftsqlError, match="roc_curve"):
            liftsql.install(con, persistent=True)
        assert con.sql("FROM roc_curve(7)").fetchall() == [(7,)]
    assert stored_macros(tmp_path / "shop.duckdb") == {"roc_curve"}


@pytest.mark.parametrize(
    "convert",
    [lambda data: data.to_pydict(), lambda data: data.to_pandas(), lambda data: data.to_reader()],
    ids=["dict", "pandas", "reader"],
)
def test_registered_data_can_be_queried_again_and_again(con, convert):
    liftsql.register(con, "my scores", convert(DISTINCT))
    assert [con.sql('SELECT count(*) FROM "my scores"').fetchall() for _ in range(2)] == [[(200,)]] * 2


@pytest.mark.parametrize("case", LAST_CASE_OF_EACH.values(), ids=list(LAST_CASE_OF_EACH))
def test_to_sql_gives_the_result_without_any_macro(case):
    got, expected = (call(each, case.function, case.data, **case.arguments) for each in ("to_sql", "python"))
    assert_rows(in_comparable_order(case.function, got), in_comparable_order(case.function, expected))


def test_to_sql_is_one_statement():
    statement = liftsql.to_sql("best_threshold", "loans", "status", "score", positive="bad; SELECT 1")
    assert len(duckdb.extract_statements(statement)) == 1


def test_to_sql_suggests_the_nearest_function():
    with pytest.raises(liftsql.LiftsqlError, match="lift_table"):
        liftsql.to_sql("lift_tabel", "loans", "actual", "score")
