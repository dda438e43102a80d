"""The types of the columns that go in, and of those that come out."""

from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import reference
from interfaces import call, macro_call, macro_connection

import liftsql
from core.comparison import assert_rows, column
from core.samples import DISTINCT, minimal_arguments
from liftsql.catalog import FUNCTIONS

pytestmark = pytest.mark.filterwarnings("ignore::liftsql.LiftsqlWarning")

COLUMNS = {"actual": "actual", "predicted": "score"}
# Products and sums of these overflow the small integer types.
PLAIN = pa.table({"actual": [0, 1, 0, 1, 1, 0], "score": [10, 120, 90, 90, 127, 3], "weight": [100, 120, 7, 1, 127, 0]})
TYPES = {
    "int8": lambda values: values.cast(pa.int8()),
    "uint64": lambda values: values.cast(pa.uint64()),
    "float": lambda values: values.cast(pa.float32()),
    "decimal": lambda values: pa.array(map(Decimal, values.to_pylist()), pa.decimal128(5, 2)),
    "text": lambda values: values.cast(pa.string()),
    "dictionary": lambda values: values.cast(pa.string()).dictionary_encode(),
}


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("road", ["small", "spans", "even", "sql"], indirect=True)
def test_any_numeric_type_gives_the_same_result(road, kind):
    data = pa.table({name: TYPES[kind](PLAIN[name]) for name in PLAIN.column_names})
    calls = {"lift_table": {"bins": 2}, "best_threshold": {"payoff": {"tp": "score", "fp": -50}}}
    for function, options in calls.items():
        arguments = COLUMNS | {"weight": "weight"} | options
        expected = reference.compute(function, PLAIN.to_pylist(), **arguments)
        assert_rows(call(road, function, data, **arguments), expected)


def test_a_boolean_can_be_the_score(interface):
    data = pa.table({"actual": [1, 0, 1, 0], "score": [True, True, True, False]})
    assert_rows(call(interface, "best_threshold", data, **COLUMNS), [{"threshold": 1, "tp": 2, "fp": 1}])


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(
            {"actual": pd.array([1, 0, None, 1], "Int8"), "score": pd.array([0.9, 0.2, 0.5, None], "Float64")}
        ),
        pd.DataFrame({"actual": pd.array([True, False, None, True], "boolean"), "score": [0.9, 0.2, 0.5, None]}),
        pd.DataFrame({"actual": pd.Categorical(["yes", "no", None, "yes"]), "score": [0.9, 0.2, 0.5, None]}),
        pl.DataFrame(
            {"actual": pl.Series(["y", "n", None, "y"], dtype=pl.Categorical), "score": [0.9, 0.2, 0.5, None]}
        ),
    ],
    ids=["pandas_nullable", "pandas_boolean", "pandas_categorical", "polars_categorical"],
)
def test_nullable_and_categorical_frames(frame):
    best = liftsql.best_threshold(frame, **COLUMNS).to_pylist()
    assert_rows(best, [{"threshold": 0.9, "tp": 1, "tn": 1, "rows_skipped": 2}])


SINGLE = pa.table({"actual": [1, 1, 0, 0], "score": pa.array([0.9, 0.7, 0.6, 0.1], pa.float32())})


@pytest.mark.parametrize("function", ["confusion_matrix", "profit_summary"])
def test_a_float_column_is_compared_as_float(interface, function):
    assert column(call(interface, function, SINGLE, **COLUMNS, threshold=0.7), "rows_flagged") == [2]


def test_assign_bins_compares_a_float_column_as_float(interface):
    rows = call(interface, "assign_bins", SINGLE, **COLUMNS, threshold=0.7)
    assert column(rows, "flagged") == [False, False, True, True]


def test_the_best_threshold_of_a_float_column_can_be_typed_back(road):
    (best,) = call(road, "best_threshold", SINGLE, **COLUMNS)
    (again,) = call(road, "confusion_matrix", SINGLE, **COLUMNS, threshold=best["threshold"])
    assert best["rows_flagged"] == again["rows_flagged"] == 2


def test_a_threshold_beyond_the_range_of_float_is_still_compared(interface):
    rows = call(interface, "confusion_matrix", SINGLE, **COLUMNS, threshold=[1e300, -1e300])
    assert column(rows, "rows_flagged") == [0, 4]


def test_a_threshold_is_not_rounded_to_an_integer_score(interface):
    rows = call(interface, "confusion_matrix", PLAIN, **COLUMNS, threshold=[90.2, 89.8])
    assert column(rows, "rows_flagged") == [2, 4]


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=list(FUNCTIONS))
def test_result_columns_follow_the_catalog(function):
    arguments = minimal_arguments(function.name) | {"segment": "region"}
    if function.optional_columns:
        arguments[function.optional_with] = 1 if function.optional_with == "threshold" else True
    python = getattr(liftsql, function.name)(DISTINCT, **arguments)
    con = macro_connection().register("scored", DISTINCT)
    macro = con.sql(macro_call(function.name, "scored", arguments)).to_arrow_table()
    own = [*function.columns, *function.optional_columns]

    if function.returns_source_rows:
        assert python.column_names == ["model", *DISTINCT.column_names, *own]
        assert macro.column_names == [*DISTINCT.column_names, *own, "segment"]
    else:
        own += ["rows_skipped", "actual_skipped"] if function.family == "lift" else ["rows_skipped"]
        labels = [name for name in ("challenger", "payoff") if function.takes(name)]
        assert python.column_names == ["model", *labels, "region", *own]
        assert macro.column_names == [*own, "segment"]
    assert python.select(own).schema.types == macro.select(own).schema.types
    assert set(python.select(own).schema.types) <= {pa.int64(), pa.float64(), pa.bool_(), pa.string()}
