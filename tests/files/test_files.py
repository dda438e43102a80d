import gzip
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import liftsql
from liftsql.errors import LiftsqlError
from liftsql.sources import open_source


def parquet(name, **columns):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), name)
    return name


def json_lines(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


@pytest.mark.parametrize("source", ["parts", "parts/*.parquet", ["parts/a.parquet", Path("parts/b.parquet")]])
def test_parquet_files_are_read_by_name(read, source):
    parquet("parts/a.parquet", actual=[1], score=[2])
    parquet("parts/b.parquet", score=[0.5], actual=[0])
    assert read(source) == {"actual": [1, 0], "score": [2, 0.5]}


def test_partitions_become_columns_and_unfinished_files_do_not_count(read):
    parquet("table/year=2023/zip=01/part.parquet", score=[1])
    parquet("table/year=2024/zip=02/part.parquet", score=[2])
    parquet("table/_temporary/0/part.parquet", score=[3])
    Path("table/_SUCCESS").touch()
    assert read("table") == {"score": [1, 2], "year": [2023, 2024], "zip": ["01", "02"]}
    assert read("table/year=2024") == {"score": [2], "year": [2024], "zip": ["02"]}
    for pattern in ("table/year=*", "table/*", "table/**/*.parquet", "table/*/*/part.parquet"):
        assert read(pattern)["score"] == [1, 2]
    assert read("table/_temp*/*/*.parquet")["score"] == [3]


@pytest.mark.parametrize("source", ["lake", "lake/delta/year=1", "lake/delta/*/*.parquet", "lake/**/*.parquet"])
def test_no_way_into_a_delta_table_reads_its_deleted_rows(read, source):
    parquet("lake/delta/year=1/part.parquet", score=[1])
    Path("lake/delta/_delta_log").mkdir()
    with pytest.raises(LiftsqlError, match="delta is a Delta or Iceberg table"):
        read(source)


@pytest.mark.filterwarnings("ignore::liftsql.LiftsqlWarning")
def test_a_nested_decimal_is_not_taken_for_the_column_of_its_name():
    nested = [{"cost": Decimal("1.25")}]
    for name in "ab":
        parquet(f"{name}.parquet", one=nested, cost=pa.array([Decimal(1)], pa.decimal128(38, 0)), many=[nested], id=[1])
    assert liftsql.lift_table("*.parquet", "id", "cost", bins=1)["row_count"].to_pylist() == [2]
    assert liftsql.connect().sql("SELECT row_count FROM lift_summary('*.parquet', id, cost)").fetchall() == [(2,)]


def test_decimals_are_not_rounded_to_suit_another_file(read):
    parquet("a.parquet", cost=pa.array([Decimal(1)], pa.decimal128(38, 0)), id=[1])
    parquet("b.parquet", more=[{"a": [1], "b": 2}], cost=pa.array([Decimal("0.75")], pa.decimal128(10, 4)), id=[2])
    with pytest.raises(LiftsqlError, match=r'"cost" has 4 decimals in b\.parquet'):
        read("*.parquet", numbers=["cost"])
    assert liftsql.lift_table("*.parquet", "id", "id", bins=1, slice="id > 0")["row_count"].to_pylist() == [2]
    with pytest.raises(duckdb.Error, match=r'"cost" has 4 decimals in .*b\.parquet'):
        liftsql.connect().execute("FROM lift_table('*.parquet', cost, id)").fetchall()


def test_json_dates_are_not_guessed_at(read):
    name = json_lines("a.jsonl", [{"short": "04-05-06", "long": "31-01-2024", "iso": "2024-01-31"}])
    assert read(name) == {"short": ["04-05-06"], "long": ["31-01-2024"], "iso": [date(2024, 1, 31)]}


def test_a_folder_name_never_overrides_a_column(read):
    assert read(parquet("score=9/a.parquet", score=[1])) == {"score": [1]}
    assert read("score=9") == {"score": [1]}
    Path("score=9/a.csv").write_text("score,b\n1,2\n")
    assert read("score=9/a.csv")["score"] == [1]
    parquet("score=8/fold=1/a.parquet", score=[1])
    parquet("score=8/fold=2/a.parquet", score=[2])
    with pytest.raises(LiftsqlError, match="would override"):
        read("score=8")


@pytest.mark.parametrize("name", ["a[1]", "a*", "a?", "it's {{ a }}; --", "~a", "é [x]/a"])
def test_a_name_that_exists_is_not_a_pattern(read, name):
    parquet("a1.parquet", score=[0])
    assert read(parquet(f"./{name}.parquet", score=[1])) == {"score": [1]}
    Path(f"{name}.csv").write_text("score\n1\n")
    assert read(f"{name}.csv") == {"score": [1]}


def test_parquet_without_its_ending_or_by_url(read):
    assert read(parquet("scored", score=[1])) == {"score": [1]}
    assert read(Path(parquet("a.parquet", score=[1])).resolve().as_uri()) == {"score": [1]}


def test_columns_that_differ_only_in_case_are_not_confused(read):
    name = parquet("a.parquet", x=[1], X=[2], y=[3], y_1=[4])
    assert read(name, ["x", "y"])["x"] == [1]
    with pytest.raises(LiftsqlError, match='columns "x" and "X"'):
        read(name, ["X"])


def test_json_is_typed_by_all_its_rows(read):
    name = json_lines("a.jsonl", [{"score": 1}] * 30_000 + [{"score": 0.5, "late": "x"}])
    columns = read(name)
    assert (sum(columns["score"]), columns["late"][-1]) == (30_000.5, "x")


def test_json_forms(read):
    rows = [{"score": 0.5, "country": "NA", "more": {"a": 1}}, {"country": "ZA", "Score": "NA"}]
    expected = {"score": ["0.5", None], "country": ["NA", "ZA"]}
    Path("a.json").write_text(json.dumps(rows))
    Path("a.jsonl.gz").write_bytes(gzip.compress(Path(json_lines("a.jsonl", rows)).read_bytes()))
    for name in ("a.json", "a.jsonl", "a.jsonl.gz"):
        assert read(name, ["Score", "country"], ["Score"]) == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("scroed.parquet", 'no file, table or view "scroed.parquet". Did you mean "scored.parquet"'),
        (Path("nowhere/a.csv"), 'no file "nowhere/a.csv"'),
        ("mien", 'Did you mean "mine"'),
        ("*.tsv", "no file matches"),
        ("cut.parquet", "cannot read cut.parquet"),
        ("empty.parquet", "cannot read empty.parquet"),
        ("empty.jsonl", "empty.jsonl is empty"),
        ("cut.jsonl", "cannot read cut.jsonl"),
        ("delta", "is a Delta or Iceberg table"),
        ("bare", "holds no Parquet file"),
        ("cut.*", "mixes formats"),
        (["scored.parquet", "./scored.parquet"], "given twice"),
        ([], "names nothing"),
        ("", "names nothing"),
        ("x" * 5000, "there is no"),
        ([{"score": 1}], "a list must hold file names"),
        (5, "cannot read a value of type int"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_names_the_cause_and_spares_the_transaction(con, read, source, message):
    Path("cut.parquet").write_bytes(Path(parquet("scored.parquet", score=[1])).read_bytes()[:-9])
    Path("cut.jsonl").write_text('{"score": 1}\n{"sco')
    Path("empty.parquet").touch()
    Path("empty.jsonl").touch()
    Path("delta/_delta_log").mkdir(parents=True)
    Path("bare").mkdir()
    con.execute("BEGIN; CREATE TABLE mine AS SELECT 1")
    with pytest.raises(LiftsqlError, match=message):
        read(source)
    assert con.sql("SHOW TABLES").fetchall() == [("mine",)]


def test_a_file_that_changes_between_scans_is_refused(con, read):
    name = parquet("a.parquet", score=[1])
    with pytest.raises(LiftsqlError, match=r"a\.parquet changed"), open_source(con, name):
        parquet(name, score=[2, 3])
    assert read(name) == {"score": [2, 3]}


def test_a_file_that_arrives_between_scans_is_not_seen(con):
    parquet("parts/a.parquet", score=[1])
    with open_source(con, "parts") as source:
        parquet("parts/b.parquet", score=[2])
        assert con.sql(f"FROM {source.sql}").fetchall() == [(1,)]


@pytest.fixture
def sources():
    Path("a.csv").write_text("score\n1\n")
    return ["a.csv", parquet("a.parquet", score=[1]), json_lines("a.jsonl", [{"score": 1}]), {"score": [1]}]


@pytest.mark.parametrize("in_transaction", [False, True])
def test_a_read_only_connection_is_left_as_it_was(sources, in_transaction):
    duckdb.connect("a.duckdb").close()
    with duckdb.connect("a.duckdb", read_only=True) as con:
        settings = con.sql("FROM duckdb_settings()").fetchall()
        if in_transaction:
            con.begin()
        for each in sources:
            with open_source(con, each) as source:
                assert con.sql(f"FROM {source.sql}").fetchall() == [(1,)]
        if in_transaction:
            con.commit()
        assert con.sql("SHOW ALL TABLES").fetchall() == []
        assert con.sql("FROM duckdb_settings()").fetchall() == settings


def test_cleaning_up_does_not_hide_the_error_that_aborted_a_transaction(con, sources):
    for each in sources:
        con.begin()
        with pytest.raises(duckdb.InvalidInputException, match="mine"), open_source(con, each):
            con.execute("SELECT error('mine')")
        con.rollback()
    assert con.sql("SHOW ALL TABLES").fetchall() == []


def test_several_threads(con, sources):
    def total(each):
        with con.cursor() as own, open_source(own, each) as source:
            return own.sql(f"SELECT sum(score) FROM {source.sql}").fetchall()[0]

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(total, sources * 4)) == {(1,)}


def test_files_are_read_and_written_without_a_dataframe_library(sources):
    program = f"""
import sys, duckdb
from liftsql.output import write_query
from liftsql.sources import open_source
con = duckdb.connect()
for name in {sources[:3]}:
    with open_source(con, name) as source:
        write_query(con, f"FROM {{source.sql}}", "out.csv", source.files)
assert not {{"numpy", "pandas", "polars", "pyarrow"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_folders_parquet_files_need_no_ending(read):
    parquet("scored/000001_0", x=[1])
    parquet("scored/a.parquet", x=[2])
    parquet("scored/a.parquet.bak", x=[3])
    Path("scored/README").write_text("Scores of January")
    assert read("scored") == {"x": [1, 2]}
