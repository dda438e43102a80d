from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pytest

from liftsql.errors import LiftsqlError
from liftsql.sources import find_column, open_source, register

ROWS = {"label": ["a", None, "b"], "actual": [1, 0, None], "score": [0.5, 0.25, 1.0]}
VALUES = "FROM (VALUES ('a', 1, 0.5e0), (NULL, 0, 0.25e0), ('b', NULL, 1e0)) AS t(label, actual, score)"


def as_csv(con):
    con.execute(f"COPY ({VALUES}) TO 'a.csv'")
    return "a.csv"


def as_parquet(con):
    con.execute(f"COPY ({VALUES}) TO 'a.parquet'")
    return Path("a.parquet")


SOURCES = {
    "dict": lambda con: ROWS,
    "dict of arrays": lambda con: {**ROWS, "score": np.array(ROWS["score"], "float16")},
    "table": lambda con: pa.table(ROWS),
    "batch": lambda con: pa.record_batch(ROWS),
    "dictionary": lambda con: pa.table({**ROWS, "label": pa.array(ROWS["label"]).dictionary_encode()}),
    "reader": lambda con: pa.table(ROWS).to_reader(1),
    "capsule": lambda con: pa.table(ROWS).__arrow_c_stream__(),
    "dataset": lambda con: ds.dataset(as_parquet(con)),
    "scanner": lambda con: ds.Scanner.from_batches(pa.table(ROWS).to_reader()),
    "pandas": lambda con: pd.DataFrame(ROWS, index=[7, 7, 1]),
    "pandas nullable": lambda con: pd.DataFrame(ROWS).convert_dtypes().astype({"label": "category"}),
    "pandas objects": lambda con: pd.DataFrame(ROWS, dtype=object, index=[7, 7, 1]),
    "pandas arrow": lambda con: pa.table(ROWS).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda con: pl.DataFrame(ROWS).cast({"label": pl.Categorical}),
    "polars lazy": lambda con: pl.LazyFrame(ROWS),
    "relation": lambda con: con.sql(VALUES),
    "relation elsewhere": lambda con: duckdb.connect().sql(VALUES),
    "csv": as_csv,
    "parquet": as_parquet,
}


@pytest.mark.parametrize("kind", SOURCES)
def test_every_kind_of_source_gives_its_rows(con, read, kind):
    assert read(SOURCES[kind](con)) == ROWS
    assert read(SOURCES[kind](con), ["SCORE"])["score"] == ROWS["score"]
    assert con.sql("SHOW TABLES").fetchall() == []


@pytest.mark.parametrize("kind", SOURCES)
def test_register_replaces_and_can_be_scanned_again(con, read, kind):
    name = 'my "rows"'
    for data in ({"old": [1]}, SOURCES[kind](con), SOURCES[kind](con)):
        register(con, name, data)
    assert read(name) == ROWS
    assert con.sql("SELECT name, temporary FROM (SHOW ALL TABLES)").fetchall() == [(name, True)]
    register(con, name, {"new": [1]})
    assert read(name) == {"new": [1]}


def test_register_drops_no_table(con, read):
    con.execute("CREATE TEMP TABLE mine AS SELECT 1 AS a; CREATE TABLE kept AS SELECT 2 AS a")
    with pytest.raises(LiftsqlError, match="already a temporary table"):
        register(con, "MINE", ROWS)
    register(con, "kept", "kept")
    register(con, "alias", "kept")
    assert [read(name)["a"] for name in ("mine", "kept", "alias")] == [[1], [2], [2]]


@pytest.mark.parametrize(
    ("created", "name"),
    [
        ("loans", "LOANS"),
        ("risk.loans", "risk.loans"),
        ("risk.loans", "memory.risk.loans"),
        ('"risk.loans"', "risk.loans"),
        ('risk."a.b"', 'risk."a.b"'),
        ('"it\'s ""x""; --"', 'it\'s "x"; --'),
    ],
)
@pytest.mark.parametrize("kind", ["TABLE", "VIEW"])
def test_table_names(con, read, created, name, kind):
    con.execute(f"CREATE SCHEMA risk; CREATE {kind} {created} AS {VALUES}")
    assert read(name) == ROWS
    with open_source(con, name) as source:
        assert source.is_query == (kind == "VIEW")


@pytest.mark.parametrize("name", ["con", "source", "item", "SELECT 1", "range(3)", '"', "a..b"])
def test_a_name_is_neither_sql_nor_a_python_variable(read, name):
    with pytest.raises(LiftsqlError, match="there is no file"):
        read(name)


def test_a_relation_reads_the_tables_of_its_own_connection(con, read):
    other = con.cursor()
    other.execute("CREATE TEMP TABLE scored AS SELECT 1 AS a")
    con.execute("CREATE TEMP TABLE scored AS SELECT 2 AS a")
    assert read(other.sql("FROM scored")) == {"a": [1]}
    with open_source(con, con.sql("FROM scored")) as source:
        assert source.is_query


@pytest.mark.parametrize(
    ("usual", "rare", "expected"),
    [(1, 1.5, 1.5), (Decimal("1.5"), Decimal("1.25"), Decimal("1.25")), (1, "x", "x"), (True, 2, "2")],
)
def test_a_rare_value_among_pandas_objects_is_not_rounded(read, usual, rare, expected):
    frame = pd.DataFrame({"a": [usual] * 5001 + [rare] + [usual] * 5000}, dtype=object)
    assert read(frame)["a"][5001] == expected


def test_pandas_types_that_duckdb_lacks(read):
    frame = pd.DataFrame(
        {
            "band": pd.cut([1], [0, 2]),
            "month": pd.period_range("2024-01", periods=1, freq="M"),
            0: pd.arrays.SparseArray([1.5]),
        }
    )
    assert read(frame) == {"band": ["(0, 2]"], "month": ["2024-01"], "0": [1.5]}
    assert list(frame.columns) == ["band", "month", 0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"a": [1], "b": [1, 2]}, '"a" has 1, "b" has 2'),
        ({"a": np.zeros((2, 2))}, "one-dimensional"),
        ({"a": 1}, "one-dimensional"),
        ({}, "has no columns"),
        (pd.DataFrame(), "has no columns"),
        (pd.DataFrame({"a": [1j]}), "complex128"),
        (pd.DataFrame({"S": [1], "s": [2]}), 'columns "S" and "s"'),
        (pa.table({"a": pa.array([1], pa.decimal256(60))}), "cannot read the Arrow data"),
        (pd.Series([1]), "named columns"),
        (pl.DataFrame({"a": [object()]}), "Python objects"),
        (pl.LazyFrame({"a": [1]}).select("b"), "cannot read the LazyFrame"),
        (np.zeros(3), "type ndarray"),
        (None, "type NoneType"),
    ],
)
def test_a_refusal_names_the_cause_and_spares_the_transaction(con, read, data, message):
    con.execute("BEGIN; CREATE TABLE mine AS SELECT 1")
    with pytest.raises(LiftsqlError, match=message):
        read(data, None, ["s"])
    assert con.sql("SHOW TABLES").fetchall() == [("mine",)]


def test_a_refused_register_keeps_the_old_view(con, read):
    register(con, "scored", ROWS)
    with pytest.raises(LiftsqlError, match="complex128"):
        register(con, "scored", pd.DataFrame({"a": [1j]}))
    assert read("scored") == ROWS


def test_find_column():
    columns = dict.fromkeys(["Score ", "id", "id "], "DOUBLE")
    assert find_column(columns, "score", "predicted", "a.csv") == "Score "
    assert find_column(columns, "id ", "predicted", "a.csv") == "id "
    with pytest.raises(LiftsqlError, match='could be "id" or "id "'):
        find_column(columns, "ID", "segment", "a.csv")
    with pytest.raises(LiftsqlError, match=r'^predicted: a.csv has no column "scroe". Did you mean "Score "'):
        find_column(columns, "scroe", "predicted", "a.csv")


@pytest.mark.parametrize("wide", [pl.Int128, pl.UInt128])
def test_the_widest_polars_integers(read, wide):
    assert read(pl.DataFrame({"x": [1, 2**100]}, schema={"x": wide})) == {"x": [1, 2**100]}


def test_series_are_paired_by_position_unless_their_index_says_otherwise(read):
    actual = pd.Series([1, 0], index=[7, 3])
    assert read({"y": actual, "p": pd.Series([0.9, 0.1])}) == {"y": [1, 0], "p": [0.9, 0.1]}
    with pytest.raises(LiftsqlError, match="same index in different orders"):
        read({"y": actual, "p": pd.Series([0.1, 0.9], index=[3, 7])})
