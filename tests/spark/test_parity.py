"""Spark gives the results, warnings and errors that DuckDB gives."""

import datetime
import warnings
from decimal import Decimal

import pyarrow as pa
import pytest
from core.comparison import assert_rows
from core.samples import PARITY_CASES
from interfaces import python_arguments

import liftsql
from liftsql.run import tuning

pytestmark = pytest.mark.spark

NEED_EVERY_ROW = ("lift_summary", "roc_summary", "compare_models", "assign_bins")
NAN, INF = float("nan"), float("inf")


def is_supported(case):
    return case.function not in NEED_EVERY_ROW and "only_bin" not in case.arguments


def outcome(function, source, arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = getattr(liftsql, function)(source, **python_arguments(arguments))
        except liftsql.LiftsqlError as error:
            return str(error), []
    return result, [str(each.message) for each in caught if each.category is liftsql.LiftsqlWarning]


def assert_same(spark, function, data, **arguments):
    (local, said), (remote, heard) = (
        outcome(function, each, arguments) for each in (data, spark.createDataFrame(data))
    )
    assert heard == said
    if isinstance(local, str):
        assert remote == local
        return local
    assert not isinstance(remote, str), remote
    assert remote.column_names == local.column_names
    rows = [each.to_pylist() for each in (remote, local)]
    if function == "drill_down":
        # The engines hash differently, so each picks its own among rows of equal score.
        kept = ("side", "predicted_per_exposure", "is_tied")
        rows = [[{name: row[name] for name in kept} for row in each] for each in rows]
    assert_rows(*rows, arguments)
    return local


@pytest.fixture(params=["by score", "by spans"])
def plan(request, monkeypatch):
    if request.param == "by spans":
        for name, value in {"SMALL_ROWS": 0, "OPEN_BY_SCORE_ROWS": 5, "COARSE_BITS": 3}.items():
            monkeypatch.setattr(tuning, name, value)


@pytest.mark.parametrize("case", list(filter(is_supported, PARITY_CASES)), ids=lambda case: case.name)
def test_the_shared_cases(spark, plan, case):
    assert isinstance(assert_same(spark, case.function, case.data, **case.arguments), pa.Table)


@pytest.mark.parametrize("case", [each for each in PARITY_CASES if not is_supported(each)], ids=lambda case: case.name)
def test_what_needs_every_row_is_refused_with_a_way_out(spark, returned, case):
    message, _ = outcome(case.function, spark.createDataFrame(case.data), case.arguments)
    assert "does not run on Spark" in message
    assert "Parquet" in message
    assert returned == []


def test_drill_down_gives_the_same_rows_when_no_scores_tie(spark, plan):
    data = pa.table(
        {
            "id": range(300),
            "y": [each % 3 == 0 for each in range(300)],
            "s": [each * 7 % 307 for each in range(300)],
        }
    )
    local, remote = (liftsql.drill_down(each, "y", "s", per_side=40) for each in (data, spark.createDataFrame(data)))
    assert remote.to_pylist() == local.to_pylist()


@pytest.mark.parametrize(
    ("columns", "arguments", "is_refused"),
    [
        ({"s": [0.1, NAN, None, 0.9]}, {}, False),
        ({"s": [0.1, INF, 0.5, 0.9]}, {}, True),
        ({"s": [0.1, -INF, 0.5, 0.9]}, {}, True),
        ({"s": [-1.7e308, -0.0, 0.0, 1.7e308]}, {}, False),
        ({"s": ["0.1", " 0.3 ", "abc", "0.9"]}, {}, True),
        ({"s": ["0.1", " 0.3 ", "1e-1", None]}, {}, False),
        ({"s": ["0.1", "0.3", "5d", "0.9"]}, {}, True),
        ({"s": [datetime.date(2020, 1, day) for day in (1, 2, 3, 4)]}, {}, True),
        ({"s": [Decimal(each) for each in ("0.10", "0.70", "0.69", "0.90")]}, {"threshold": 0.7}, False),
        ({"s": pa.array([0.1, 0.7, 0.69, 0.9], pa.float32())}, {"threshold": [0.7, 1e300]}, False),
        ({"s": [0.5] * 4}, {}, False),
        ({"w": [1.0, -2.0, 1.0, 1.0]}, {"weight": "w"}, True),
        ({"y": ["Yes", " no", "TRUE", "n"]}, {}, False),
        ({"y": ["good", "bad", "good", "bad"]}, {}, True),
        ({"y": ["it's \\ ${x} {y}", "b", "b", "b"]}, {"positive": "IT'S \\ ${x} {y}"}, False),
        ({"y": ["a", "b", "a", "b"]}, {"positive": "c"}, True),
        ({"y": [0, 1, 2, 1]}, {}, True),
        ({"y": [0, 1, -1, 1]}, {}, True),
        ({"g": ["a", None, "a", None]}, {"segment": "g"}, False),
        ({"g": ["a", "b", "a", "b"]}, {"slice": {"g": "c"}}, True),
        ({'a `b`."c"': [1.0, 2.0, 3.0, 4.0]}, {"weight": 'A `b`."c"'}, False),
    ],
)
def test_awkward_values(spark, columns, arguments, is_refused):
    data = pa.table({"y": [0, 1, 0, 1], "s": [0.1, 0.4, 0.5, 0.9]} | columns)
    result = assert_same(spark, "confusion_matrix", data, actual="y", predicted="s", **arguments)
    assert isinstance(result, str) == is_refused


def test_zero_exposure_is_skipped_under_ansi_division(spark, plan):
    data = pa.table({"y": [0, 1, 2, 1], "s": [0.1, 0.0, 0.5, 0.9], "e": [1.0, 0.0, 0.5, 0.3]})
    result = assert_same(spark, "lift_table", data, actual="y", predicted="s", exposure="e", bins=2)
    assert result["rows_skipped"].to_pylist() == [1, 1]


def test_amounts_beyond_bigint_do_not_overflow(spark, plan):
    data = pa.table({"y": [0.0, 1e30, 2.5, 1.0], "s": [0.1, 1e30, 0.5, 0.9]})
    assert assert_same(spark, "lift_table", data, actual="y", predicted="s", bins=2, intervals=True).num_rows == 2


def test_expressions_are_spark_sql(spark):
    frame = spark.createDataFrame(pa.table({"y": [0, 1, 1], "the score": [1.0, 2.0, 3.0], "g": ["a", "a", "b"]}))
    best = liftsql.best_threshold(frame, "y", liftsql.sql("`the score` * 2"), slice="g RLIKE '^a'")
    assert best["threshold"].to_pylist() == [4.0]
    with pytest.raises(liftsql.LiftsqlError, match=r"^slice: .*nope"):
        liftsql.best_threshold(frame, "y", "the score", slice="nope > 1")
    with pytest.raises(liftsql.LiftsqlError, match='Did you mean "the score"'):
        liftsql.best_threshold(frame, "y", "the scroe")


def test_a_result_from_spark_can_be_drawn(spark):
    frame = spark.createDataFrame(pa.table({"y": [0, 1, 0, 1], "s": [0.1, 0.4, 0.5, 0.9]}))
    assert liftsql.plot(liftsql.lift_table(frame, "y", "s", bins=2)).to_dict()["title"]
