"""Tables and views of the connection as sources."""

import os
import re
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from liftsql.errors import LiftsqlError, suggestion
from liftsql.quoting import identifier, literal
from liftsql.sources.columns import describe
from liftsql.sources.scratch import READ_ERRORS, unreadable
from liftsql.sources.source import Source

_PART = r'"(?:[^"]|"")+"|[^."]+'
_QUALIFIED = re.compile(rf"(?:{_PART})(?:\.(?:{_PART})){{0,2}}")


def find_table(con: DuckDBPyConnection, name: str) -> Source | None:
    """The table or view called `name` as a whole, or else read as schema.table."""
    items = [identifier(name)]
    if _QUALIFIED.fullmatch(name):
        parts = [part[1:-1].replace('""', '"') if part[0] == '"' else part for part in re.findall(_PART, name)]
        items.append(".".join(map(identifier, parts)))
    for item in dict.fromkeys(items):
        try:
            # A plain FROM would fall back on files, and on Python variables, of that name.
            if _binds(con, f"pragma_storage_info({literal(item)})"):
                return Source(item, f'table "{name}"', describe(con, item), item, is_table=True)
            if _binds(con, f"pragma_table_info({literal(item)})"):
                return Source(item, f'view "{name}"', describe(con, item), item, is_query=True)
        except READ_ERRORS as error:
            raise unreadable(f'"{name}"', error) from error
    return None


def missing(con: DuckDBPyConnection, name: str, may_be_table: bool) -> LiftsqlError:
    """The refusal of a name that matches nothing, with the nearest that would."""
    from difflib import get_close_matches

    if re.search(r"[*?]", name):
        return LiftsqlError(f'source: no file matches "{name}". Check the pattern and the working folder.')
    tables = _table_names(con) if may_be_table else []
    path = Path(name).parent
    try:
        siblings = {each.name: os.fspath(each) for each in path.iterdir()}
    except OSError:
        siblings = {}
    if close := get_close_matches(Path(name).name, siblings, n=1, cutoff=0.75):
        advice = f'Did you mean "{siblings[close[0]]}"?'
    elif tables:
        advice = suggestion(name, tables, "tables").replace("Its", "The database's", 1)
    else:
        advice = "Check the name and the working folder."
    what = "file, table or view" if tables or (may_be_table and not Path(name).suffix) else "file"
    return LiftsqlError(f'source: there is no {what} "{name}". {advice}')


def _binds(con: DuckDBPyConnection, item: str) -> bool:
    try:
        describe(con, item)
    except duckdb.CatalogException:
        return False
    return True


def _table_names(con: DuckDBPyConnection) -> list[str]:
    rows = con.sql(
        "SELECT if(table_schema = current_schema(), '', table_schema || '.') || table_name"
        " FROM information_schema.tables WHERE NOT starts_with(table_name, 'liftsql_') ORDER BY 1"
    )
    return [name for (name,) in rows.fetchall()]
