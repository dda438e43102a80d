"""A macro is one statement, so it must guess: that a call is simple, and which side of a join is small."""

import json
import math

import pyarrow as pa
import pytest
from interfaces import Refusal, call, macro_call

import liftsql
from core.comparison import assert_matches_reference
from core.samples import minimal_arguments, scored_table, with_value
from liftsql.catalog import FUNCTIONS

# A macro probes the first 4,096 rows and a seeded sample, which here holds no others.
ROWS = 4200
PLAIN = scored_table(5, ROWS, "points").select(["actual", "score", "weight"]).append_column("prize", [[3.0] * ROWS])
CALLS = {"best_threshold": {"payoff": {"tp": "prize", "fp": -2}}, "lift_table": {}}
SURPRISES = [
    ("prize", 1e6),
    ("prize", 3.0000001),
    ("prize", None),
    ("prize", math.nan),
    ("actual", -1),
    ("actual", 5e-324),
    ("actual", 2),
    ("score", math.nan),
    ("score", 1e300),
    ("weight", math.nan),
]


@pytest.mark.parametrize(("column", "value"), SURPRISES)
@pytest.mark.parametrize("function", CALLS)
def test_a_row_that_the_probe_missed(function, column, value):
    data = with_value(PLAIN, column, value, row=ROWS - 1)
    assert_matches_reference(
        "sql", function, data, actual="actual", predicted="score", weight="weight", **CALLS[function]
    )


@pytest.mark.parametrize(("column", "value"), [("actual", math.inf), ("score", -math.inf), ("weight", -5e-324)])
@pytest.mark.parametrize("function", CALLS)
def test_a_bad_row_that_the_probe_missed(function, column, value):
    data = with_value(PLAIN, column, value, row=ROWS - 1)
    with pytest.raises(Refusal, match=f"holds '{value}', which is (infinite|negative)"):
        call("sql", function, data, actual="actual", predicted="score", weight="weight", **CALLS[function])


def test_labels_of_minus_one_that_the_probe_missed():
    data = pa.table({"actual": [1] * 4100 + [-1] * 100, "score": [row * 7 % 50 for row in range(ROWS)]})
    assert_matches_reference("sql", "best_threshold", data, actual="actual", predicted="score")


def passes_on_source_rows(node) -> bool:
    if "SCAN" in node["name"] or "READ" in node["name"]:
        return "PARQUET" in str(node["extra_info"].get("Function"))
    if any(word in node["name"] for word in ("GROUP", "AGGREGATE", "LIMIT", "SAMPLE")):
        return False
    return any(map(passes_on_source_rows, node["children"][node["name"] == "CTE" :]))


def joins(node):
    if "JOIN" in node["name"] or node["name"] == "CROSS_PRODUCT":
        yield node
    for child in node["children"]:
        yield from joins(child)


@pytest.fixture(scope="module")
def large_file(tmp_path_factory):
    """DuckDB plans by the number of rows, which constant columns make cheap to have."""
    path = tmp_path_factory.mktemp("plans") / "scored.parquet"
    columns = "1 AS actual, 'a' AS kind, 0.5e0 AS score, 0.5e0 AS rival, 0.5e0 AS third, range % 50000 AS lot"
    with liftsql.connect() as con:
        con.sql(f"SELECT {columns} FROM range(10000000)").to_parquet(str(path))
    return path


@pytest.mark.parametrize("extra", [{}, {"segment": "lot"}], ids=["whole", "segments"])
def test_no_join_holds_the_source_in_memory(large_file, extra):
    with liftsql.connect() as con:
        for function in FUNCTIONS:
            statement = macro_call(function, str(large_file), minimal_arguments(function) | extra)
            (plan,) = json.loads(con.execute(f"EXPLAIN (FORMAT JSON) {statement}").fetchall()[0][1])
            sides = [list(map(passes_on_source_rows, join["children"])) for join in joins(plan)]
            assert [True, False] in sides, function
            assert not any(built for _, built in sides), function
