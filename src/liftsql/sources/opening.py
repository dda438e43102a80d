"""Choose the reader that suits a source."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path

from duckdb import DuckDBPyConnection

from liftsql.errors import LiftsqlError
from liftsql.quoting import identifier, literal
from liftsql.sources.columns import Needs
from liftsql.sources.locate import Files, is_stream, locate, spooled
from liftsql.sources.memory import columns_of, open_memory, scannable
from liftsql.sources.parquet import open_parquet
from liftsql.sources.source import Source
from liftsql.sources.tables import find_table, missing
from liftsql.sources.unknown_labels import as_marked, mark_view, unmark_view

_EVERYTHING = Needs(returns_rows=True)


def open_source(con: DuckDBPyConnection, source: object, needs: Needs = _EVERYTHING) -> AbstractContextManager[Source]:
    """Make `source` scannable on `con` for the length of a `with` block, and leave nothing behind."""
    if _names_rows(source):
        return _open_named(con, source, needs)
    return open_memory(con, source, needs)


def register(con: DuckDBPyConnection, name: str, data: object) -> None:
    """Make `data`, which may be any source, a temporary view on `con`, replacing one of that name.

    What cannot be scanned twice (a stream, a lazy frame) or is slow to (CSV, JSON) is read now.

    >>> con = liftsql.connect()
    >>> liftsql.register(con, "scored", {"actual": [0, 1], "score": [0.2, 0.9]})
    >>> con.sql("SELECT auc FROM roc_summary('scored', actual, score)").fetchall()
    [(1.0,)]
    """
    if not isinstance(name, str) or not name:
        raise LiftsqlError(f'name: give the view a name, such as "scored", not {name!r}.')
    if not _names_rows(data):
        rows = scannable(con, data, _EVERYTHING)
        columns_of(con, rows, "the data")
        _make_way(con, name)
        con.register(name, rows)
        return
    with open_source(con, data) as source:
        if source.sql.lower() == identifier(name).lower():
            return
        if source.sql == source.pasteable:
            _make_way(con, name)
            con.execute(f"CREATE TEMP VIEW {identifier(name)} AS FROM {source.sql}")
        else:
            rows = con.sql(f"FROM {source.sql}").to_arrow_table()
            _make_way(con, name)
            con.register(name, rows)
        if source.is_text:
            mark_view(con, name)


def _make_way(con: DuckDBPyConnection, name: str) -> None:
    tables = f"FROM duckdb_tables() WHERE temporary AND lower(table_name) = lower({literal(name)})"
    if con.sql(tables).fetchall():
        raise LiftsqlError(f'name: "{name}" is already a temporary table. Drop it, or choose another name.')
    con.unregister(name)
    unmark_view(con, name)
    con.execute(f"DROP VIEW IF EXISTS temp.main.{identifier(name)}")


def _names_rows(source: object) -> bool:
    return isinstance(source, str | os.PathLike | list | tuple)


@contextmanager
def _open_named(con: DuckDBPyConnection, source: object, needs: Needs) -> Iterator[Source]:
    names = _names(source)
    if len(names) == 1 and is_stream(names[0]):
        with spooled(names[0]) as files, _open_files(con, files, needs) as opened:
            # Standard input may be a redirected file, which output must not replace.
            yield replace(opened, pasteable=None, files=(Path("/dev/stdin"),) if names == ["-"] else ())
        return
    may_be_table = isinstance(source, str) and not (Path(source).suffix and os.path.isfile(source))  # noqa: PTH113
    if may_be_table and (table := find_table(con, names[0])):
        yield as_marked(con, names[0], table, needs) if table.is_query else table
        return
    found = locate(names)
    if isinstance(found, str):
        raise missing(con, found, may_be_table)
    with _open_files(con, found, needs) as opened:
        yield opened


def _open_files(con: DuckDBPyConnection, files: Files, needs: Needs) -> AbstractContextManager[Source]:
    if files.format == "parquet":
        return open_parquet(con, files, needs)
    # Imported here, since they would add to every command's start-up.
    from liftsql.sources.csv_reader import open_csv
    from liftsql.sources.json_reader import open_json

    return (open_csv if files.format == "csv" else open_json)(con, files, needs)


def _names(source: object) -> list[str]:
    names = []
    for each in source if isinstance(source, list | tuple) else [source]:
        if not isinstance(each, str | os.PathLike):
            raise LiftsqlError(
                f"source: a list must hold file names, not {type(each).__name__} values. "
                "Pass data as a dict of columns or a DataFrame."
            )
        names.append(os.fsdecode(each))
    if not names or not all(names):
        raise LiftsqlError(f"source: {source!r} names nothing. Give a file, a folder or a table.")
    literal(names)  # Refuses a name that SQL cannot carry, before anything tries to open it.
    return names
