"""Named payoffs, kept in the table `payoff_matrices` of the user's database."""

from __future__ import annotations

from typing import TYPE_CHECKING

from liftsql.payoff import Payoff
from liftsql.run.connections import Database, connection
from liftsql.run.failures import translated
from liftsql.run.saved import remove_payoff, saved_payoffs, store_payoff

if TYPE_CHECKING:
    from pyarrow import Table


def save_payoff(con: Database, name: str, payoff: Payoff) -> None:
    """Add `payoff` under `name`, or replace the one of that name.

    >>> con = liftsql.connect()
    >>> liftsql.save_payoff(con, "optimistic", liftsql.Payoff(tp=8, fp=-3))
    >>> liftsql.list_payoffs(con).to_pylist()
    [{'name': 'optimistic', 'tp': 8.0, 'fp': -3.0, 'fn': 0.0, 'tn': 0.0}]
    """
    with connection(con, writable=True) as database:
        store_payoff(database, name, payoff)


def list_payoffs(con: Database) -> Table:
    """One row per saved payoff, by name."""
    with connection(con) as database, translated("payoff_matrices"):
        return saved_payoffs(database).to_arrow_table()


def delete_payoff(con: Database, name: str) -> None:
    """Remove the payoff `name`. An unknown name is an error that lists the known ones."""
    with connection(con, writable=True) as database:
        remove_payoff(database, name)
