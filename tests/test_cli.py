"""What the command line adds to the library: printing, progress, interruption and start-up."""

import csv
import io
import json
import os
import pty
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest
from interfaces import run_cli

from liftsql import bundle
from liftsql.catalog import FUNCTIONS

WEATHER = (bundle.DEMO_DATA / "weather.parquet", "--actual", "rain_tomorrow", "--predicted", "pred_logistic")


@pytest.mark.parametrize("name", [*FUNCTIONS, "report", "payoff", "macros", "install"])
def test_help_has_an_example(name):
    command = name.replace("_", "-")
    assert f"  liftsql {command}" in run_cli(command, "--help").stdout.partition("Example")[2]


def test_the_demo_shows_the_main_job(tmp_path):
    shown = run_cli("demo", "--report", tmp_path / "report.html")
    assert shown.exit_code == 0
    assert all(word in shown.stdout for word in ("mean_actual", "total_profit", "YOUR_FILE"))
    assert (tmp_path / "report.html").stat().st_size > 100_000


@pytest.mark.parametrize("command", ["lift-table", "drill-down"])
def test_csv_and_json_hold_the_same_rows(command):
    as_csv = list(csv.DictReader(io.StringIO(run_cli(command, *WEATHER, "--format", "csv").stdout)))
    as_json = json.loads(run_cli(command, *WEATHER, "--format", "json").stdout)
    assert [int(row["bin"]) for row in as_csv] == [row["bin"] for row in as_json]
    assert len(as_json) == (10 if command == "lift-table" else 200)


def test_a_printed_threshold_gives_the_same_decisions_when_typed_back():
    words = (*WEATHER[:-1], "sql:pred_logistic / 3")
    best = dict(line.split(maxsplit=1) for line in run_cli("best-threshold", *words).stdout.splitlines())
    again = run_cli("confusion-matrix", *words, "--threshold", best["threshold"], "--format", "json")
    assert len(best["threshold"]) > 8
    assert json.loads(again.stdout)[0]["rows_flagged"] == int(best["rows_flagged"])


def test_a_summary_is_said_in_sentences():
    said = run_cli("profit-summary", *WEATHER, "--baseline", "rain_today").stdout
    assert "gain over today's policy is 46 (" in said
    assert "--holdout" in said


def test_show_sql_prints_a_statement_that_needs_no_macros():
    assert len(duckdb.sql(run_cli("lift-table", *WEATHER, "--bins", 7, "--show-sql").stdout).fetchall()) == 7


@pytest.mark.parametrize("format", ["json", "table"])
def test_a_format_that_the_output_would_not_have_is_refused(tmp_path, format):
    refused = run_cli("lift-table", *WEATHER, "--format", format, "--output", tmp_path / "lift.csv")
    assert "decides its format" in refused.stderr
    assert not list(tmp_path.iterdir())
    run_cli("lift-table", *WEATHER, "--format", "csv", "--output", tmp_path / "lift.csv")
    assert (tmp_path / "lift.csv").read_text().startswith("model,bin,")


def test_text_cannot_drive_the_terminal():
    shown = run_cli("roc-summary", *WEATHER, "--segment", "sql:chr(27) || '[2J' || chr(10)").stdout
    assert r"\x1b[2J\n" in shown


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--bins", "2", "--bins", "3"), "--bins: takes one value"),
        (("--bins", "many"), "--bins: must be a whole number"),
        (("--memory-limit", "lots"), "--memory-limit: "),
        (("--db", "nowhere.duckdb"), "--db: "),
        (("--output", "lift.xlsx"), "--output: "),
    ],
)
def test_a_bad_option_is_one_line_that_names_it(words, message):
    refused = run_cli("lift-table", *WEATHER, *words)
    assert (refused.exit_code, refused.stdout, refused.stderr.count("\n")) == (1, "", 1)
    assert message in refused.stderr


def test_a_mistyped_command_gets_a_suggestion():
    assert 'Did you mean "lift-table"?' in run_cli("lift-tabel").stderr


def test_a_table_needs_no_heavy_import():
    code = (
        f"import sys; from liftsql.cli import main; main({['lift-table', *map(str, WEATHER)]}, standalone_mode=False);"
        "print([name for name in ('altair', 'pandas', 'plotext', 'vl_convert') if name in sys.modules])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "[]"


def test_long_work_shows_progress_on_a_terminal_and_ctrl_c_stops_it(tmp_path):
    with duckdb.connect(tmp_path / "endless.duckdb") as con:
        con.execute("CREATE VIEW scored AS SELECT range % 2 AS y, sin(range) AS s FROM range(1_000_000_000_000)")
    terminal, stderr = pty.openpty()
    words = ["lift-table", "scored", "--actual=y", "--predicted=s", "--db=endless.duckdb", "--output=lift.csv"]
    with subprocess.Popen(
        [sys.executable, "-m", "liftsql", *words],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=stderr,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            read_until(terminal, b"% of this step")
            process.send_signal(signal.SIGINT)
            assert b"Traceback" not in read_until(terminal, b"Interrupted.")
            assert (process.wait(timeout=60), process.stdout.read()) == (130, b"")
        finally:
            process.kill()
    assert [each.name for each in tmp_path.iterdir()] == ["endless.duckdb"]


def read_until(terminal, text):
    seen, deadline = b"", time.monotonic() + 60
    while text not in seen:
        assert time.monotonic() < deadline, seen
        if select.select([terminal], [], [], 0.1)[0]:
            seen += os.read(terminal, 4096)
    return seen


@pytest.mark.parametrize("words", [("lift-table", *WEATHER), ("lift-table", *WEATHER, "--format=csv"), ("macros",)])
def test_a_full_disk_behind_standard_output_is_one_message(words):
    command = [sys.executable, "-W", "error::ResourceWarning", "-m", "liftsql", *map(str, words)]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    (message,) = done.stderr.splitlines()
    assert (done.returncode, "No space left on device" in message) == (1, True)
