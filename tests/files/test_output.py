import csv
import io
import json
import math
import os
import random
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from liftsql.errors import LiftsqlError
from liftsql.output import csv_bytes, replacing, stamp_sources, write_query, write_stream, write_table

TABLE = pa.table({"a": [1]})


def strict_json(content):
    return json.loads(content, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


def csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-a", "@sum(a)", "\t=1", "\r=1", " =1"])
def test_text_does_not_become_a_formula(text):
    table = pa.table({text: [text], "kind": pa.array([text]).dictionary_encode(), "n": [-1.5], "t": ["a=-b"]})
    assert csv_rows(csv_bytes(table)) == [
        [f"'{text}", "kind", "n", "t"],
        [f"'{text}", f"'{text}", "-1.5", "a=-b"],
    ]
    write_table(table, "a.parquet")
    write_table(table, "a.json")
    assert pq.read_table("a.parquet").to_pylist() == strict_json(Path("a.json").read_text()) == table.to_pylist()


def test_an_enum_does_not_become_a_formula(con):
    write_query(con, "SELECT '=1'::ENUM('=1') AS a -- why", "a.csv")
    assert Path("a.csv").read_text() == "a\n'=1\n"


def test_doubles_come_back_exactly():
    chance = random.Random(0)
    numbers = [5e-324, 1.7976931348623157e308, 0.1 + 0.2]
    numbers += [chance.uniform(-1, 1) * 10 ** chance.randint(-300, 300) for _ in range(2000)]
    table = pa.table({"a": numbers})
    assert [float(value) for (value,) in csv_rows(csv_bytes(table))[1:]] == numbers
    write_table(table, "a.json")
    assert [row["a"] for row in strict_json(Path("a.json").read_text())] == numbers


def test_json_is_valid_whatever_the_numbers():
    nested = {"text": 'NaN "Infinity" \\', "values": [math.inf, 1.5]}
    write_table(pa.table({"a": [math.inf, -math.inf, math.nan, None], "it's {b}": [nested, *[None] * 3]}), "a.json")
    rows = strict_json(Path("a.json").read_text())
    assert [row["a"] for row in rows] == ["Infinity", "-Infinity", "NaN", None]
    assert rows[0]["it's {b}"] == {**nested, "values": ["Infinity", 1.5]}
    write_table(TABLE.slice(0, 0), "a.json")
    assert strict_json(Path("a.json").read_text()) == []


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_stream_keeps_the_order_of_its_query(con, format):
    out = io.BytesIO()
    write_stream(con, "SELECT range AS n FROM range(300000) ORDER BY -n", format, out)
    content = out.getvalue()
    numbers = [row["n"] for row in strict_json(content)] if format == "json" else map(int, content.split()[1:])
    assert list(numbers) == list(range(299_999, -1, -1))


def test_a_failure_leaves_the_old_file_and_nothing_else(con):
    Path("a.csv").write_text("old")
    with pytest.raises(duckdb.InvalidInputException):
        write_query(con, "SELECT if(range < 200000, 1, error('late')) FROM range(300000)", "a.csv")
    with pytest.raises(KeyboardInterrupt), replacing("a.csv") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"a.csv": "old"}


def test_replacing_follows_a_link_and_keeps_the_permissions():
    Path("a.csv").touch(0o600)
    Path("link.csv").symlink_to("a.csv")
    write_table(TABLE, "link.csv")
    assert (Path("a.csv").read_text(), Path("a.csv").stat().st_mode & 0o777) == ("a\n1\n", 0o600)


@pytest.mark.parametrize("name", ["source.csv", "sub/../source.csv", "soft.csv", "hard.csv"])
def test_a_source_is_never_overwritten(con, name):
    source = Path("source.csv")
    source.write_text("mine")
    Path("sub").mkdir()
    Path("soft.csv").symlink_to(source)
    os.link(source, "hard.csv")
    with pytest.raises(LiftsqlError, match="is a source"):
        write_query(con, "SELECT 1", name, [source])
    with pytest.raises(LiftsqlError, match="is a source"):
        write_table(stamp_sources(TABLE, [source]), name)
    assert source.read_text() == "mine"


def test_the_stamp_holds_no_path_and_is_not_written():
    Path("secret.csv").touch()
    table = stamp_sources(TABLE, [Path("secret.csv")])
    assert "secret" not in repr(table.schema.metadata)
    write_table(table, "a.parquet")
    assert b"liftsql" not in Path("a.parquet").read_bytes()


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.xlsx", "must end in"), ("nowhere/a.csv", "No such file"), ("folder.csv", "not an ordinary file")],
)
def test_a_bad_destination_is_refused_before_any_work(con, name, message):
    Path("folder.csv").mkdir()
    with pytest.raises(LiftsqlError, match=message):
        write_query(con, "SELECT error('ran')", name)


@pytest.mark.parametrize("ending", ["csv", "json", "parquet"])
def test_running_out_of_room(ending):
    pytest.importorskip("resource")
    program = f"""
import resource, duckdb
from liftsql.errors import LiftsqlError
from liftsql.output import write_query
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
try:
    write_query(duckdb.connect(), "FROM range(100000)", "a.{ending}")
except LiftsqlError as error:
    print(error)
"""
    message = subprocess.run([sys.executable, "-B", "-c", program], capture_output=True, text=True).stdout
    assert message.startswith(f'output: cannot write "a.{ending}": File too large.')
    assert list(Path().iterdir()) == []
