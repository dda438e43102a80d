"""Temporary objects on the user's connection, and keeping failures out of the user's transaction."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

import duckdb
from duckdb import DuckDBPyConnection

from liftsql.errors import LiftsqlError
from liftsql.ownership import is_owned

# What DuckDB raises over the content of a source, as opposed to an interrupt or a lack of memory.
READ_ERRORS = (
    duckdb.BinderException,
    duckdb.CatalogException,
    duckdb.ConversionException,
    duckdb.InvalidInputException,
    duckdb.IOException,
    duckdb.NotImplementedException,
    duckdb.PermissionException,
)


def cause(error: Exception) -> str:
    """The first line of an error, without DuckDB's category."""
    line = str(error).strip().partition("\n")[0]
    return (line.split(" Error: ", 1)[-1] if isinstance(error, duckdb.Error) else line).rstrip(".")


def unreadable(name: str, error: Exception, advice: str = "") -> LiftsqlError:
    reason = error.strerror if isinstance(error, OSError) and error.strerror else cause(error)
    return LiftsqlError(f"source: cannot read {name}: {reason}. {advice}".strip())


@contextmanager
def scratch_table(con: DuckDBPyConnection) -> Iterator[str]:
    """A name for a TEMP table, which is dropped afterwards."""
    name = "liftsql_parsed_rows"
    try:
        yield name
    finally:
        drop_scratch(con, [name])


def drop_scratch(con: DuckDBPyConnection, tables: Collection[str]) -> None:
    """Our own connections take their TEMP tables along when they close."""
    if tables and not is_owned(con):
        # An aborted transaction takes no statement, but its rollback removes the tables.
        with suppress(duckdb.Error):
            con.execute("".join(f"DROP TABLE IF EXISTS temp.main.{name};" for name in tables))


@contextmanager
def scratch_view(con: DuckDBPyConnection, rows: object) -> Iterator[str]:
    """The name of a TEMP view of a Python object, which is dropped afterwards."""
    name = "liftsql_given_rows"
    con.register(name, rows)
    try:
        yield name
    finally:
        with suppress(duckdb.TransactionException):
            con.unregister(name)


@contextmanager
def safe_to_fail(con: DuckDBPyConnection) -> Iterator[DuckDBPyConnection]:
    """`con`, or a second connection to its database if an error would abort the user's transaction."""
    if is_owned(con) or not in_transaction(con):
        yield con
        return
    with con.cursor() as trial:
        yield trial


def in_transaction(con: DuckDBPyConnection) -> bool:
    # Outside a transaction, every statement has one of its own.
    first, second = (con.execute("SELECT txid_current()").fetchall() for _ in range(2))
    return first == second
