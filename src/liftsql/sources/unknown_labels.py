"""In a text file NA is a missing target, but only a call says which column is the target."""

from collections.abc import Mapping
from dataclasses import replace

from duckdb import DuckDBPyConnection

from liftsql.catalog import MISSING
from liftsql.errors import LiftsqlError
from liftsql.quoting import identifier, literal, names_in, strings_in
from liftsql.sources.columns import Needs, folded
from liftsql.sources.source import Source

_MARK = "liftsql_text_"


def text_or_missing(cell: str) -> str:
    return f"CASE WHEN trim({cell}) NOT IN {literal(MISSING)} THEN trim({cell}) END"


def with_na_missing(item: str, columns: Mapping[str, str], needs: Needs) -> str:
    """The FROM item `item`, with NA as NULL in the text of the call's targets, scores and amounts."""
    cells = [identifier(name) for name, type in columns.items() if type == "VARCHAR" and needs.na_is_missing(name)]
    replaced = ", ".join(f"{text_or_missing(cell)} AS {cell}" for cell in cells)
    return f"(SELECT * REPLACE ({replaced}) FROM {item})" if cells else item


def refuse_unclear_target(con: DuckDBPyConnection, table: str, columns: Mapping[str, str], target: str) -> None:
    """In `status = 'bad'`, NA may be an unknown status or a status of its own. SQL that spells it has said which."""
    named = set(map(folded, names_in(target)))
    spelled = strings_in(target)
    trims = "trim" in target.lower()
    for name in (name for name, type in columns.items() if type == "VARCHAR" and folded(name) in named):
        cell = identifier(name)
        unclear = f"SELECT DISTINCT {cell} FROM {table} WHERE trim({cell}) IN {literal(MISSING)} ORDER BY ALL"
        for (value,) in con.execute(unclear).fetchall():
            if literal(value) in spelled or (trims and literal(value.strip()) in spelled):
                continue
            raise LiftsqlError(
                f'actual: column "{name}" holds {value!r}, which may be a missing value or a label. In the expression, '
                f"write nullif({cell}, {literal(value)}) to skip its rows, or add AND {cell} <> {literal(value)} to "
                "count them as no event."
            )


def mark_view(con: DuckDBPyConnection, name: str) -> None:
    """Note that a registered view holds a text file. It is a variable, so that the macros can read it too."""
    con.execute(f"SET VARIABLE {identifier(_MARK + name)} = true")


def unmark_view(con: DuckDBPyConnection, name: str) -> None:
    con.execute(f"RESET VARIABLE {identifier(_MARK + name)}")


def as_marked(con: DuckDBPyConnection, name: str, view: Source, needs: Needs) -> Source:
    """`view`, read as its file would be if it is marked."""
    if not con.execute(f"SELECT getvariable({literal(_MARK + name)})").fetchall()[0][0]:
        return view
    refuse_unclear_target(con, view.sql, view.columns, needs.target_sql)
    item = with_na_missing(view.sql, view.columns, needs)
    return replace(view, sql=item, pasteable=item, is_text=True)
