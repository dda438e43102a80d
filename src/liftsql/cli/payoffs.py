"""`liftsql payoff`: named payoffs in a database."""

import click

import liftsql
from liftsql.cli.options import format_option
from liftsql.cli.printing import Format, print_result
from liftsql.cli.running import reported
from liftsql.payoff import parse_payoff

_database = click.option("--db", metavar="FILE", required=True, help="The DuckDB database that keeps the payoffs.")


@click.group("payoff")
def command() -> None:
    """Save, list and delete named payoffs.

    \b
    Examples:
      liftsql payoff set optimistic tp=8,fp=-3,fn=-5,tn=2 --db team.duckdb
      liftsql best-threshold loans.parquet --actual bad --predicted score --payoff optimistic --db team.duckdb
    """


@command.command("set")
@click.argument("name")
@click.argument("cells")
@_database
def set_payoff(name: str, cells: str, db: str) -> None:
    """Add the payoff NAME, or replace it. CELLS is like tp=8,fp=-3; a cell left out is 0."""
    with reported():
        liftsql.save_payoff(db, name, parse_payoff(cells))


@command.command("list", params=[format_option()])
@_database
def list_payoffs(db: str, format: Format) -> None:
    """Show the saved payoffs."""
    with reported():
        print_result(liftsql.list_payoffs(db), format)


@command.command("delete")
@click.argument("name")
@_database
def delete_payoff(name: str, db: str) -> None:
    """Remove the payoff NAME."""
    with reported():
        liftsql.list_payoffs(db)  # refuses a mistyped file, which opening it to write would create
        liftsql.delete_payoff(db, name)
