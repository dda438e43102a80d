"""Notice a spreadsheet's row of totals that has no label."""

from collections.abc import Mapping, Sequence

from duckdb import DuckDBPyConnection

from liftsql.errors import LiftsqlError
from liftsql.ownership import execute
from liftsql.quoting import identifier, literal
from liftsql.sources.columns import Needs
from liftsql.sources.locate import Files

# The column that tells apart the rows of several files: a hash of the name, which is far quicker to store.
FILE = "liftsql_file"


def refuse_sums(con: DuckDBPyConnection, table: str, columns: Mapping[str, str], files: Files, needs: Needs) -> None:
    """Such a row holds half of a column's sum, over all rows or over its file. Some columns may hold averages."""
    amounts = [name for name, type in columns.items() if needs.names(name) and type in ("BIGINT", "DOUBLE")]
    if len(amounts) < 2:
        return
    cells = [f"CAST({identifier(name)} AS DOUBLE)" for name in amounts]
    places = [files.name] if _groups_with_a_total(con, table, cells, "NULL") else []
    if len(files.paths) > 1 and (hashes := _groups_with_a_total(con, table, cells, FILE)):
        paths = f"unnest({literal([str(path) for path in files.paths])}) AS listed (path)"
        named = con.sql(f"FROM {paths} WHERE hash(path) = {hashes[0]}").fetchall()
        places.append(named[0][0] if named else files.name)
    if places:
        listed = ", ".join(f'"{name}"' for name in amounts)
        raise LiftsqlError(
            f"source: in at least two of {listed}, one row of {places[0]} equals all others together, so it looks "
            "like a row of totals. Remove it, or save the file as Parquet if it is data."
        )


def _groups_with_a_total(con: DuckDBPyConnection, table: str, cells: Sequence[str], key: str) -> list[object]:
    # A quick look first: in a column of one sign, the total is the value furthest from zero.
    stands_out = " OR ".join(_is_half(f"max(abs({cell}))", f"abs(sum({cell}))") for cell in cells)
    if not execute(con, f"SELECT {key} FROM {table} GROUP BY ALL HAVING {stands_out}").fetchall():
        return []
    # Among a few values that may be chance: each of two events is half of their sum.
    counts = ", ".join(
        f"if({_is_half(cell, f'sum({cell}) OVER whole')}, count_if({cell} <> 0) OVER whole, 0)" for cell in cells
    )
    matches = f"SELECT {key} AS place, list_reverse_sort([{counts}]) AS counts FROM {table}"
    found = con.execute(
        f"SELECT place FROM ({matches} WINDOW whole AS (PARTITION BY {key})) "
        "WHERE counts[1] > 10 AND counts[2] > 2 ORDER BY ALL"
    )
    return [group for (group,) in found.fetchall()]


def _is_half(value: str, total: str) -> str:
    return f"abs(2 * {value} / {total} - 1) < 1e-3"
