"""The DuckDB connection that a call runs on."""

import atexit
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from weakref import WeakKeyDictionary

import duckdb
from duckdb import DuckDBPyConnection

from liftsql.errors import LiftsqlError
from liftsql.ownership import is_owned, owned
from liftsql.render.templates import template
from liftsql.run import tuning
from liftsql.run.failures import translated

type Database = DuckDBPyConnection | str | os.PathLike[str]

_locks: WeakKeyDictionary[DuckDBPyConnection, threading.RLock] = WeakKeyDictionary()
_registry = threading.Lock()


@contextmanager
def connection(
    con: Database | None, *, writable: bool = False, for_few_rows: bool = False
) -> Iterator[DuckDBPyConnection]:
    """`con`, a connection to the file that it names, or a private one; for this thread alone until exit."""
    if isinstance(con, DuckDBPyConnection):
        # Only the connection itself sees its TEMP tables and transaction, so threads take turns on it.
        with _registry:
            lock = _locks.setdefault(con, threading.RLock())
        with lock, translated("con"):
            yield con
    elif con is None and not writable:
        with _registry:
            cursor = _private(os.getpid(), for_few_rows).cursor()
        with cursor:
            yield owned(cursor)
    elif isinstance(con, str | os.PathLike):
        with open_database(con, read_only=not writable) as opened:
            # Given a data file, DuckDB opens a database in memory, where a write would be lost.
            if writable and not opened.execute(template("saved").database_file()).fetchall()[0][0]:
                raise _not_a_database(con)
            yield owned(opened)
    else:
        raise LiftsqlError(f"con: must be a DuckDB connection or a database file, not {type(con).__name__}.")


def read_directly(con: DuckDBPyConnection) -> None:
    """Fetching ahead on other threads pays for remote files. It makes a scan of local ones a third slower."""
    if is_owned(con):
        con.execute("SET SESSION disable_parquet_prefetching = true")


def open_database(path: str | os.PathLike[str], *, read_only: bool = False) -> DuckDBPyConnection:
    name = os.fspath(path)
    with translated(f'con: cannot open "{name}"'):
        try:
            return duckdb.connect(name, read_only=read_only)
        except duckdb.CatalogException as error:
            if "in-memory" not in str(error):
                raise
            raise _not_a_database(name) from error
        except duckdb.ConnectionException:
            # This process has the file open in the other mode. Share that, as DuckDB requires.
            if not read_only:
                raise
            return duckdb.connect(name)
        except duckdb.IOException as error:
            if "lock" not in str(error).lower() and "another process" not in str(error):
                raise
            raise LiftsqlError(
                f'con: another process has the database "{name}" open. Close it there and try again.'
            ) from error


def _not_a_database(path: object) -> LiftsqlError:
    return LiftsqlError(f'con: "{path}" is not a DuckDB database file. Give one, such as team.duckdb.')


def open_private(spill_folder: str) -> DuckDBPyConnection:
    """An in-memory database that spills to `spill_folder`, and mistakes no Python variable for a table."""
    return duckdb.connect(config={"temp_directory": spill_folder, "python_enable_replacements": False})


@cache
def _private(process: int, for_few_rows: bool) -> DuckDBPyConnection:
    """Starting a database takes as long as a small call, so each process keeps one. Its cursors share nothing."""
    spill_folder = tempfile.TemporaryDirectory(prefix=f"liftsql-{process}-", ignore_cleanup_errors=True)
    atexit.register(spill_folder.cleanup)
    con = open_private(spill_folder.name)
    if for_few_rows:
        # On a few rows, waking a second thread and most of the optimizer cost more than they save.
        known = {name for (name,) in con.execute("FROM duckdb_optimizers()").fetchall()}
        con.execute(f"SET threads = 1; SET disabled_optimizers = '{','.join(known - tuning.SMALL_OPTIMIZERS)}'")
    return con
