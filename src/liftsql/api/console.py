"""Working in SQL: the macros, data for them to read, and calls as SQL text."""

import os
from collections.abc import Callable
from typing import Any

from duckdb import DuckDBPyConnection

from liftsql import sources
from liftsql.run.calls import single_statement
from liftsql.run.connections import Database, connection, open_database
from liftsql.run.macros import install_macros


def install(con: Database, persistent: bool = False) -> None:
    """Give `con` the macros: until it closes or, with `persistent`, stored in its database.

    Storing replaces an earlier liftsql's macros, and refuses to replace anyone else's.
    """
    with connection(con, writable=persistent) as database:
        install_macros(database, persistent=persistent)


def connect(path: str | os.PathLike[str] = ":memory:", *, read_only: bool = False) -> DuckDBPyConnection:
    """A plain DuckDB connection that has the macros.

    >>> con = liftsql.connect()
    >>> liftsql.register(con, "scored", {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]})
    >>> con.sql("SELECT auc FROM roc_summary('scored', y, score)").fetchall()
    [(0.75,)]
    """
    con = open_database(path, read_only=read_only)
    install(con)
    return con


def register(con: DuckDBPyConnection, name: str, data: object) -> None:
    """Make any source readable as the table `name`, until `con` closes."""
    with connection(con) as database:
        sources.register(database, name, data)


def to_sql(
    function: str | Callable[..., object],
    source: object,
    actual: object,
    predicted: object,
    **options: object,
) -> str:
    """A call as one statement that gives the same table in any DuckDB console, with or without the macros.

    >>> liftsql.to_sql(liftsql.lift_table, "loans", "defaulted", "score", bins=20).splitlines()[0]
    '-- liftsql: lift_table'
    """
    name = function if isinstance(function, str) else getattr(function, "__name__", str(function))
    given: dict[str, Any] = {"actual": actual, "predicted": predicted, **options}
    return single_statement(name, source, **given)
