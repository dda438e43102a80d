"""The macro script in the real `duckdb` console, with no Python."""

import duckdb
import pyarrow.parquet as pq
import pytest
from interfaces import call, console_rows, macro_call, run_cli, run_console

from core.comparison import assert_rows
from core.samples import DISTINCT, minimal_arguments
from liftsql.catalog import FUNCTIONS

BEST = "SELECT threshold, total_profit FROM best_threshold('loans', status = 'bad', score, payoff := {});"


@pytest.fixture
def database(tmp_path):
    with duckdb.connect(tmp_path / "loans.duckdb") as con:
        con.sql("CREATE TABLE loans (status TEXT, score DOUBLE)")
        con.sql("INSERT INTO loans VALUES ('bad', 0.9), ('ok', 0.8), ('bad', 0.7), ('ok', 0.6)")
    return tmp_path / "loans.duckdb"


def test_every_function_runs_on_a_file(tmp_path):
    path = tmp_path / "scored.parquet"
    pq.write_table(DISTINCT, path)
    script = [
        f"COPY ({macro_call(name, str(path), minimal_arguments(name))}) TO '{tmp_path / name}.parquet';"
        for name in FUNCTIONS
    ]
    outcome = run_console("\n".join(script))
    assert (outcome.returncode, outcome.stderr) == (0, "")
    for name in FUNCTIONS:
        expected = call("python", name, path, **minimal_arguments(name))
        unlabelled = [
            {key: row[key] for key in row if key not in ("model", "challenger", "payoff")} for row in expected
        ]
        assert_rows(pq.read_table(tmp_path / f"{name}.parquet").to_pylist(), unlabelled, name)


@pytest.mark.parametrize("options", [["-readonly"], []], ids=["read_only", "writable"])
def test_the_script_changes_no_database(database, options):
    before = database.read_bytes()
    rows = console_rows(BEST.format("payoff(tp := 10, fp := -1)"), *options, database)
    assert rows == [{"threshold": 0.7, "total_profit": 19}]
    assert database.read_bytes() == before


def test_installed_macros_and_saved_payoffs_need_no_script(database):
    assert run_cli("install", database).exit_code == 0
    assert run_cli("payoff", "set", "keen", "tp=10,fp=-1", "--db", database).exit_code == 0
    rows = console_rows(BEST.format("saved_payoff('keen')"), "-readonly", database, macros=False)
    assert rows == [{"threshold": 0.7, "total_profit": 19}]


def test_the_cli_prints_the_script(database):
    script = run_cli("macros").stdout + BEST.format("payoff(tp := 1)")
    assert console_rows(script, database, macros=False) == [{"threshold": 0.7, "total_profit": 2}]


def test_a_refusal_reaches_the_console(database):
    outcome = run_console("FROM best_threshold('loans', status, score);", database)
    assert outcome.returncode != 0
    assert "positive" in outcome.stderr
