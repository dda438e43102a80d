"""The connections that liftsql opened for one call. Their settings are ours, and they hold no user's transaction."""

import threading
from weakref import WeakSet

import duckdb
from duckdb import DuckDBPyConnection

_ours: WeakSet[DuckDBPyConnection] = WeakSet()
_lock = threading.Lock()
_parsed: dict[str, duckdb.Statement] = {}
_MOST_PARSED = 128


def owned(con: DuckDBPyConnection) -> DuckDBPyConnection:
    with _lock:
        _ours.add(con)
    return con


def is_owned(con: DuckDBPyConnection) -> bool:
    return con in _ours


def execute(con: DuckDBPyConnection, statement: str) -> DuckDBPyConnection:
    """Parsing is about a sixth of a small call, so a statement that was seen before skips it."""
    # A user's settings may change how text is parsed.
    if not is_owned(con):
        return con.execute(statement)
    if (parsed := _parsed.get(statement)) is None:
        if len(_parsed) >= _MOST_PARSED:
            _parsed.clear()
        (parsed,) = con.extract_statements(statement)
        _parsed[statement] = parsed
    return con.execute(parsed)
