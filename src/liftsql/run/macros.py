"""Installing the macro script on a connection."""

import re
from contextlib import suppress

import duckdb
from duckdb import DuckDBPyConnection

from liftsql import bundle
from liftsql.errors import LiftsqlError
from liftsql.quoting import identifier, literal
from liftsql.run.failures import translated

# The comment by which a later liftsql knows a stored macro as its own.
_MARK = "Installed by liftsql"


def install_macros(con: DuckDBPyConnection, *, persistent: bool) -> None:
    script = bundle.MACRO_SCRIPT.read_text(encoding="utf-8")
    with translated("con"):
        if persistent:
            _store(con, script)
        else:
            con.execute(script)


def _store(con: DuckDBPyConnection, script: str) -> None:
    names = re.findall(r"^CREATE OR REPLACE TEMP MACRO (\w+)", script, flags=re.MULTILINE)
    foreign = con.sql(
        "SELECT DISTINCT function_name FROM duckdb_functions() "
        "WHERE database_name = current_database() AND schema_name = current_schema() "
        f"AND lower(function_name) IN {literal(names)} AND comment IS DISTINCT FROM {literal(_MARK)} ORDER BY 1"
    ).fetchall()
    if foreign:
        listed = ", ".join(f'"{name}"' for (name,) in foreign)
        raise LiftsqlError(
            f"con: the database has a macro of its own named {listed}, so nothing was installed. "
            "Rename or drop it, or load the TEMP macros instead."
        )
    marks = "".join(
        f"COMMENT ON MACRO{'' if name.endswith('payoff') else ' TABLE'} {_stored(con, name)} IS {literal(_MARK)};"
        for name in names
    )
    statements = script.replace("CREATE OR REPLACE TEMP MACRO", "CREATE OR REPLACE MACRO") + marks
    if _in_transaction(con):
        con.execute(statements)
        return
    try:
        con.execute(f"BEGIN; {statements} COMMIT;")
    except BaseException:
        with suppress(duckdb.Error):
            con.rollback()
        raise


def _stored(con: DuckDBPyConnection, name: str) -> str:
    """The full name, since a TEMP macro would hide the stored one."""
    database, schema = con.sql("SELECT current_database(), current_schema()").fetchall()[0]
    return f"{identifier(database)}.{identifier(schema)}.{name}"


def _in_transaction(con: DuckDBPyConnection) -> bool:
    first, second = (con.sql("SELECT txid_current()").fetchall() for _ in range(2))
    return first == second
