"""Notice a spreadsheet's row of totals that has no label."""

from collections.abc import Mapping

from duckdb import DuckDBPyConnection

from liftsql.errors import LiftsqlError
from liftsql.ownership import execute
from liftsql.quoting import identifier, literal
from liftsql.sources.columns import Needs
from liftsql.sources.locate import Files

# The column that tells apart the rows of several files: a hash of the name, which is far quicker to store.
FILE = "liftsql_file"


def refuse_sums(con: DuckDBPyConnection, table: str, columns: Mapping[str, str], files: Files, needs: Needs) -> None:
    """Such a row holds half of each column's sum over its file."""
    amounts = [name for name, type in columns.items() if needs.na_is_missing(name) and type in ("BIGINT", "DOUBLE")]
    if len(amounts) < 2:
        return
    cells = [f"CAST({identifier(name)} AS DOUBLE)" for name in amounts]
    has_several = len(files.paths) > 1
    # A quick look first: in a column of one sign, the total is the value furthest from zero.
    stands_out = " OR ".join(_is_half(f"max(abs({cell}))", f"abs(sum({cell}))") for cell in cells)
    suspects = f"SELECT {FILE if has_several else 'count(*)'} FROM {table} GROUP BY ALL HAVING {stands_out}"
    if not execute(con, suspects).fetchall():
        return
    whole = f"OVER (PARTITION BY {FILE})" if has_several else "OVER ()"
    is_sum = " AND ".join(_is_half(cell, f"sum({cell}) {whole}") for cell in cells)
    # Among a few values that may be chance.
    counts = ", ".join(f"count_if({cell} <> 0) {whole}" for cell in cells)
    only = f"WHERE {FILE} IN ({suspects})" * has_several
    names = literal([str(path) for path in files.paths])
    named = f"list_filter({names}, lambda path: hash(path) = {FILE})[1]" if has_several else "NULL"
    totals = f"SELECT {named} FROM {table} {only} QUALIFY {is_sum} AND greatest({counts}) > 10"
    for (file,) in con.execute(f"{totals} ORDER BY ALL LIMIT 1").fetchall():
        listed = ", ".join(f'"{name}"' for name in amounts)
        raise LiftsqlError(
            f"source: in each of {listed}, one row of {file or files.name} equals all others together, so it looks "
            "like a row of totals. Remove it, or save the file as Parquet if it is data."
        )


def _is_half(value: str, total: str) -> str:
    return f"abs(2 * {value} / {total} - 1) < 1e-3"
