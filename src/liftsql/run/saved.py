"""The table `payoff_matrices`: the one thing that users store."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from liftsql.catalog import CELLS
from liftsql.errors import LiftsqlError
from liftsql.payoff import Payoff
from liftsql.quoting import literal
from liftsql.render.templates import template
from liftsql.run.failures import translated


def saved_payoffs(con: DuckDBPyConnection) -> DuckDBPyRelation:
    """One row per saved payoff, by name. Reading never creates the table."""
    with translated("payoff_matrices"):
        return con.sql(template("saved").listing(_has_table(con)))


def load_payoff(con: DuckDBPyConnection, name: str) -> Payoff:
    with translated("payoff_matrices"):
        rows = saved_payoffs(con).fetchall()
    matching = {row[1:] for row in rows if row[0] == name}
    if len(matching) > 1:
        raise LiftsqlError(f'payoff: several are saved as "{name}". Save it again, to keep one.')
    if not matching:
        known = ", ".join(f'"{row[0]}"' for row in rows) or "none. Give the database that holds them"
        raise LiftsqlError(f'payoff: none is saved as "{name}". Saved payoffs: {known}.')
    return Payoff(**dict(zip(CELLS, matching.pop(), strict=True)))


def store_payoff(con: DuckDBPyConnection, name: str, payoff: Payoff) -> None:
    if not isinstance(name, str) or not name.strip() or "=" in name:
        raise LiftsqlError(f'name: must be some text without "=", not {name!r}.')
    if not isinstance(payoff, Payoff) or not payoff.is_constant:
        raise LiftsqlError(f"payoff: only a Payoff of four numbers can be saved, not {payoff}.")
    statements = template("saved")
    upsert = statements.upsert(literal(name), [literal(cell) for cell in payoff.cells.values()])
    _check_writable(con)
    with translated("payoff_matrices"):
        con.execute(upsert if _has_table(con) else f"{statements.create()}; {upsert}")


def remove_payoff(con: DuckDBPyConnection, name: str) -> None:
    with translated("payoff_matrices"):
        if all(row[0] != name for row in saved_payoffs(con).fetchall()):
            load_payoff(con, name)  # words the refusal
        _check_writable(con)
        con.execute(template("saved").delete(literal(name)))


def _has_table(con: DuckDBPyConnection) -> bool:
    return bool(con.sql(template("saved").existence()).fetchall())


def _check_writable(con: DuckDBPyConnection) -> None:
    with translated("con"):
        if con.sql(template("saved").is_read_only()).fetchall():
            raise LiftsqlError("con: the database is open read-only. Open it for writing to change its payoffs.")
