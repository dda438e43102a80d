"""What reaches the driver is small, whatever the scores look like, and the session is left as it was."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from core.comparison import assert_rows

import liftsql
from liftsql.run import tuning

pytestmark = pytest.mark.spark

ROWS = 400_000
SHAPES = {
    "uniform": "u",
    "rare events": "pow(u, 12)",
    "narrow between two outliers": "CASE id WHEN 0 THEN -1e4 WHEN 1 THEN 1e4 ELSE 0.5 + u * 1e-9 END",
    "mostly one value": "if(u < 0.9, 0.5e0, u)",
    "useless": "(id * 7919 % 400009) / 400009",
}


def scored(spark, score="u"):
    return (
        spark.range(ROWS, numPartitions=2)
        .selectExpr("id", "rand(1) AS u", "rand(2) AS v")
        .selectExpr("v < u AS y", f"CAST({score} AS DOUBLE) AS s")
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("function", ["lift_table", "best_threshold", "profit_curve", "drill_down"])
def test_few_rows_come_back(spark, returned, monkeypatch, function, shape):
    monkeypatch.setattr(tuning, "OPEN_BY_SCORE_ROWS", 10_000)
    frame = scored(spark, SHAPES[shape])
    remote = getattr(liftsql, function)(frame, "y", "s")
    assert 0 < max(rows for rows, _ in returned) <= ROWS // 8
    windows = [window for _, query in returned for window in re.findall(r"OVER \(\s*(\w+)", query)]
    assert set(windows) <= {"PARTITION"}
    compared = ["s", "side"] if function == "drill_down" else remote.column_names
    local = getattr(liftsql, function)(frame.toArrow(), "y", "s")
    assert_rows(remote.select(compared).to_pylist(), local.select(compared).to_pylist())


def test_past_the_bound_the_call_is_refused(spark, monkeypatch):
    monkeypatch.setattr(tuning, "SPARK_MAX_ROWS", 1_000)
    with pytest.raises(liftsql.LiftsqlError, match="over 1,000 rows to the driver"):
        liftsql.profit_curve(scored(spark), "y", "s", points=None)


def test_no_view_is_left_and_a_cached_frame_stays_cached(spark):
    frame = scored(spark).cache()
    liftsql.lift_table(frame, "y", "s")
    assert spark.catalog.listTables() == []
    assert frame.storageLevel.useMemory
    frame.unpersist()


@pytest.mark.parametrize("how", ["master('local-cluster[2,1,1024]')", "remote('local[2]')"])
def test_separate_executors_and_spark_connect(tmp_path, how):
    """A process holds one Spark session, so each of these gets its own."""
    script = f"""
import pathlib, liftsql
from core.comparison import assert_rows
from spark.session import session_builder
from spark.test_driver import scored

builder = session_builder(pathlib.Path.cwd()).config("spark.connect.grpc.binding.address", "127.0.0.1")
spark = builder.{how}.getOrCreate()
frame = scored(spark).selectExpr("*", "CAST(s * 1000 AS INT) % 3 AS g")
for function in (liftsql.lift_table, liftsql.best_threshold, liftsql.drill_down):
    remote, local = (function(each, "y", "s", segment="g").to_pylist() for each in (frame, frame.toArrow()))
    assert_rows(remote, local)
    print(len(remote))
spark.stop()
"""
    path = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})"
    done = subprocess.run([sys.executable, "-c", path + script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["30", "3", "600"], done.stderr[-3000:]
