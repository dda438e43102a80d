"""`liftsql macros` and `liftsql install`."""

import click

import liftsql
from liftsql import bundle
from liftsql.cli.running import reported


@click.command()
def macros() -> None:
    """Print the SQL script that gives any DuckDB console the functions.

    \b
    Example:
      liftsql macros > liftsql.sql
      duckdb -init liftsql.sql
    """
    click.echo(bundle.MACRO_SCRIPT.read_text(encoding="utf-8"), nl=False)


@click.command()
@click.argument("db")
def install(db: str) -> None:
    """Store the macros in the database DB for good. Nobody else's macro is replaced.

    \b
    Example:
      liftsql install team.duckdb
    """
    with reported():
        liftsql.install(db, persistent=True)
