"""Notice a spreadsheet's row of totals that has no label."""

from duckdb import DuckDBPyConnection

from liftsql.errors import LiftsqlError
from liftsql.ownership import execute
from liftsql.quoting import identifier
from liftsql.sources.columns import Needs
from liftsql.sources.source import Source


def refuse_sums(con: DuckDBPyConnection, source: Source, needs: Needs) -> None:
    """Such a row holds half of each column's sum."""
    amounts = [
        name for name, type in source.columns.items() if needs.na_is_missing(name) and type in ("BIGINT", "DOUBLE")
    ]
    if len(amounts) < 2:
        return
    cells = [f"CAST({identifier(name)} AS DOUBLE)" for name in amounts]
    # A quick look first: in a column of one sign, the total is the value furthest from zero.
    stands_out = " OR ".join(_is_half(f"max(abs({cell}))", f"abs(sum({cell}))") for cell in cells)
    if not execute(con, f"SELECT {stands_out} FROM {source.sql}").fetchall()[0][0]:
        return
    is_sum = " AND ".join(_is_half(cell, f"(SELECT sum({cell}) FROM {source.sql})") for cell in cells)
    # Among a few values that may be chance.
    counts = ", ".join(f"count_if({cell} <> 0)" for cell in cells)
    if con.execute(f"SELECT bool_or({is_sum}) AND greatest({counts}) > 10 FROM {source.sql}").fetchall()[0][0]:
        listed = ", ".join(f'"{name}"' for name in amounts)
        raise LiftsqlError(
            f"source: in each of {listed}, one row of {source.name} equals all others together, so it looks like "
            "a row of totals. Remove it, or save the file as Parquet if it is data."
        )


def _is_half(value: str, total: str) -> str:
    return f"abs(2 * {value} / {total} - 1) < 1e-3"
