"""What surrounds a command's work: its database, its progress bar, and its errors and warnings."""

import re
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import click
from duckdb import DuckDBPyConnection

from liftsql.catalog import FUNCTIONS
from liftsql.cli.interruption import interruptible
from liftsql.cli.options import flag_of
from liftsql.cli.progress import progress_bar
from liftsql.cli.table import printable
from liftsql.errors import LiftsqlError, LiftsqlWarning
from liftsql.ownership import owned
from liftsql.quoting import literal
from liftsql.run.connections import open_database, open_private
from liftsql.run.failures import translated

_OPTIONS = "|".join({each.name for function in FUNCTIONS.values() for each in function.arguments})
_NAMED_OPTION = re.compile(rf"^(?:{_OPTIONS}|output|memory_limit)(?=:)|(?:(?<=with )|(?<=set ))(?:{_OPTIONS})(?=\.$)")


@contextmanager
def reported() -> Iterator[None]:
    """Turn a refusal into one message and a failing status, and print warnings after the result."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", LiftsqlWarning)
        try:
            yield
        except LiftsqlError as error:
            raise click.ClickException(_in_flags(str(error))) from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            raise click.exceptions.Exit(130) from None
    for text in dict.fromkeys(str(each.message) for each in caught if each.category is LiftsqlWarning):
        click.echo(f"Warning: {_in_flags(text)}", err=True)


@contextmanager
def database(db: str | None, memory_limit: str | None) -> Iterator[DuckDBPyConnection]:
    """The connection for a command that only reads, with a progress bar for as long as it is open."""
    with (
        tempfile.TemporaryDirectory(prefix="liftsql-") as spill_folder,
        open_database(db, read_only=True) if db else open_private(spill_folder) as con,
    ):
        if db:
            con.execute(f"SET temp_directory = {literal(spill_folder)}; SET python_enable_replacements = false")
        if memory_limit:
            with translated("memory_limit"):
                con.execute(f"SET memory_limit = {literal(memory_limit)}")
        with progress_bar(con), interruptible(con):
            yield owned(con)


def _in_flags(message: str) -> str:
    """`message` with the arguments that it names spelled as options."""
    return printable(_NAMED_OPTION.sub(lambda name: flag_of(name[0]), re.sub(r"^con:", "--db:", message)))
