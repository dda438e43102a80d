"""In a text file NA is a missing target, but only a call says which column is the target."""

from collections.abc import Mapping
from dataclasses import replace

from duckdb import DuckDBPyConnection

from liftsql.catalog import MISSING
from liftsql.errors import LiftsqlError
from liftsql.quoting import identifier, literal, names_in
from liftsql.sources.columns import Needs, folded
from liftsql.sources.source import Source


def text_or_missing(cell: str) -> str:
    return f"CASE WHEN trim({cell}) NOT IN {literal(MISSING)} THEN trim({cell}) END"


def refuse_unclear_target(con: DuckDBPyConnection, table: str, columns: Mapping[str, str], target: str) -> None:
    """In `status = 'bad'`, NA may be an unknown status or a status of its own. SQL that spells it has said which."""
    named = set(map(folded, names_in(target)))
    for name in (name for name, type in columns.items() if type == "VARCHAR" and folded(name) in named):
        cell, unsaid = identifier(name), literal([each for each in MISSING if each and literal(each) not in target])
        for (value,) in con.execute(f"SELECT {cell} FROM {table} WHERE {cell} IN {unsaid} LIMIT 1").fetchall():
            raise LiftsqlError(
                f'actual: column "{name}" holds {value!r}, which may be a missing value or a label. In the expression, '
                f"write nullif({cell}, {literal(value)}) to skip its rows, or add AND {cell} <> {literal(value)} to "
                "count them as no event."
            )


def mark_view(con: DuckDBPyConnection, name: str, *, is_text: bool) -> None:
    """Note whether a registered view holds a text file. It is a variable, so that the macros can read it too."""
    variable = identifier(f"liftsql_text_{name}")
    con.execute(f"SET VARIABLE {variable} = true" if is_text else f"RESET VARIABLE {variable}")


def as_marked(con: DuckDBPyConnection, name: str, view: Source, needs: Needs) -> Source:
    """`view`, read as its file would be if it is marked."""
    if not con.execute(f"SELECT getvariable({literal(f'liftsql_text_{name}')})").fetchall()[0][0]:
        return view
    refuse_unclear_target(con, view.sql, view.columns, needs.target_sql)
    cells = [identifier(each) for each, type in view.columns.items() if type == "VARCHAR" and needs.na_is_missing(each)]
    if not cells:
        return replace(view, is_text=True)
    item = f"(SELECT * REPLACE ({', '.join(f'{text_or_missing(cell)} AS {cell}' for cell in cells)}) FROM {view.sql})"
    return replace(view, sql=item, pasteable=item, is_text=True)
