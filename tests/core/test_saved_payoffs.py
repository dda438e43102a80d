"""Named payoffs in the user's database."""

import math
import subprocess
import sys

import duckdb
import pytest
from interfaces import as_file, call, run_cli

import liftsql
from core.comparison import assert_rows, column
from core.samples import DISTINCT, LOAN
from liftsql import LiftsqlError, Payoff

COLUMNS = {"actual": "actual", "predicted": "score"}
CAUTIOUS = {"tp": 1, "fp": -9}


def stored(con):
    return con.sql("SELECT name, tp, fp, fn, tn FROM payoff_matrices ORDER BY name").fetchall()


@pytest.fixture
def database(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        con.from_arrow(DISTINCT).to_table("scored")
        liftsql.save_payoff(con, "optimistic", Payoff(**LOAN))
        liftsql.save_payoff(con, "cautious", Payoff(**CAUTIOUS))
    return tmp_path / "shop.duckdb"


def test_save_replace_list_and_delete(con):
    assert liftsql.list_payoffs(con).num_rows == 0
    liftsql.save_payoff(con, "b", Payoff(tp=1))
    liftsql.save_payoff(con, "a", Payoff(**LOAN))
    liftsql.save_payoff(con, "b", Payoff(fp=-0.1))
    assert stored(con) == [("a", 8, -3, -5, 2), ("b", 0, -0.1, 0, 0)]
    assert liftsql.list_payoffs(con).to_pylist()[0] == {"name": "a"} | LOAN
    liftsql.delete_payoff(con, "a")
    assert stored(con) == [("b", 0, -0.1, 0, 0)]


def test_the_cli_keeps_the_same_table(database):
    assert run_cli("payoff", "set", "cautious", "tp=2,fn=-1", "--db", database).exit_code == 0
    assert run_cli("payoff", "delete", "optimistic", "--db", database).exit_code == 0
    listing = run_cli("payoff", "list", "--db", database).stdout
    assert ("cautious" in listing, "optimistic" in listing) == (True, False)
    with duckdb.connect(database) as con:
        assert stored(con) == [("cautious", 2, 0, -1, 0)]


def test_every_interface_reads_a_saved_payoff(database, tmp_path):
    expected = call("python", "best_threshold", DISTINCT, **COLUMNS, payoff=[LOAN, CAUTIOUS])
    names = ["optimistic", "cautious"]
    assert_rows(call("cli", "best_threshold", DISTINCT, **COLUMNS, payoff=names, db=database), expected)
    with duckdb.connect(database, read_only=True) as con:
        result = liftsql.best_threshold("scored", **COLUMNS, payoff=names, con=con).to_pylist()
        assert_rows(result, [row | {"payoff": name} for row, name in zip(expected, names, strict=True)])
        liftsql.install(con)
        macro = "FROM best_threshold('scored', actual, score, payoff := saved_payoff('cautious'))"
        assert con.sql(macro).select("total_profit").fetchall() == [(expected[1]["total_profit"],)]


def test_a_table_made_in_plain_sql_serves_too(con):
    con.sql("CREATE TABLE payoff_matrices AS SELECT 'mine' AS name, 8 AS tp, -3.0 AS fp, -5 AS fn, 2 AS tn")
    result = liftsql.best_threshold(DISTINCT, **COLUMNS, payoff=["mine", Payoff(**LOAN)], con=con).to_pylist()
    assert result[0] | {"payoff": None} == result[1] | {"payoff": None}
    liftsql.save_payoff(con, "mine", Payoff(tp=1))
    assert stored(con) == [("mine", 1, 0, 0, 0)]


def test_an_unknown_name_lists_the_known_ones(database, tmp_path):
    known = "(?s)wild.*cautious.*optimistic"
    options = ["--actual=actual", "--predicted=score", "--payoff=wild", "--db", database]
    outcome = run_cli("best-threshold", as_file(DISTINCT, tmp_path), *options)
    assert outcome.exit_code != 0
    assert "cautious" in outcome.stderr
    with liftsql.connect(database) as con:
        with pytest.raises(LiftsqlError, match=known):
            liftsql.best_threshold("scored", **COLUMNS, payoff="wild", con=con)
        with pytest.raises(LiftsqlError, match=known):
            liftsql.delete_payoff(con, "wild")
        with pytest.raises(duckdb.InvalidInputException, match=known):
            con.sql("FROM best_threshold('scored', actual, score, payoff := saved_payoff('wild'))").fetchall()


def test_a_name_without_any_saved_payoff_is_refused(con):
    with pytest.raises(LiftsqlError, match="wild"):
        liftsql.best_threshold(DISTINCT, **COLUMNS, payoff="wild", con=con)


def test_an_awkward_name_stays_text(con):
    name = "it's {{ 1 }}\"; DROP TABLE payoff_matrices; --"
    liftsql.save_payoff(con, name, Payoff(**LOAN))
    result = liftsql.best_threshold(DISTINCT, **COLUMNS, payoff=name, con=con)
    assert column(result.to_pylist(), "payoff") == [name]


@pytest.mark.parametrize("cell", ["amount", math.inf, math.nan])
def test_only_finite_numbers_can_be_saved(con, cell):
    liftsql.save_payoff(con, "kept", Payoff(tp=1))
    with pytest.raises(LiftsqlError):
        liftsql.save_payoff(con, "kept", Payoff(tp=cell))
    assert stored(con) == [("kept", 1, 0, 0, 0)]


def test_a_failed_write_leaves_the_table_as_it_was(con):
    con.sql("CREATE TABLE payoff_matrices (name TEXT, tp DOUBLE CHECK (tp < 9), fp DOUBLE, fn DOUBLE, tn DOUBLE)")
    liftsql.save_payoff(con, "kept", Payoff(tp=1))
    with pytest.raises(LiftsqlError):
        liftsql.save_payoff(con, "kept", Payoff(tp=100))
    assert stored(con) == [("kept", 1, 0, 0, 0)]


def test_a_save_is_part_of_the_users_transaction(con):
    liftsql.save_payoff(con, "kept", Payoff(tp=1))
    con.begin()
    liftsql.save_payoff(con, "kept", Payoff(tp=2))
    con.rollback()
    assert stored(con) == [("kept", 1, 0, 0, 0)]


def test_a_read_only_database_refuses_a_save(database):
    with duckdb.connect(database, read_only=True) as con, pytest.raises(LiftsqlError, match=r"read.only"):
        liftsql.save_payoff(con, "new", Payoff(tp=1))


def test_a_database_open_in_another_process_is_reported(database):
    hold = "import duckdb, sys; con = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", hold, database]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        outcome = run_cli("payoff", "set", "new", "tp=1", "--db", database)
        with pytest.raises(LiftsqlError, match="another process"):
            liftsql.connect(database)
    assert outcome.exit_code != 0
    assert "another process" in outcome.stderr
