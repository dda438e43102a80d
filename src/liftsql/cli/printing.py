"""Printing a result: for people, or as CSV or JSON."""

import shutil
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import click

from liftsql.cli.sentences import describe_summary
from liftsql.cli.table import printable, render
from liftsql.output import write_stream
from liftsql.run.connections import connection

if TYPE_CHECKING:
    from pyarrow import Table

type Format = Literal["table", "csv", "json"]

MOST_ROWS = 1_000
_MOST_SUMMARIES = 6


def print_result(result: Table, format: Format) -> None:
    if format != "table":
        with connection(None) as con:
            con.register("result", result)
            write_stream(con, "FROM result", format, sys.stdout.buffer)
        return
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    click.echo(render(result.column_names, result.slice(0, MOST_ROWS).to_pylist(), width))
    if result.num_rows > MOST_ROWS:
        click.echo(f"(the first {MOST_ROWS:,} rows; --output or --format csv gives all)")


def print_commentary(function: str, result: Table, arguments: Mapping[str, Any]) -> None:
    """What goes under the table: a summary's sentences, or on a terminal a small chart."""
    if function == "profit_summary":
        labels = result.column_names[: result.column_names.index("threshold")]
        for row in result.slice(0, _MOST_SUMMARIES).to_pylist():
            heading = ", ".join(printable(str(row[name])) for name in labels) + ":\n" if result.num_rows > 1 else ""
            click.echo(f"\n{heading}{describe_summary(row, arguments)}")
    elif sys.stdout.isatty():
        from liftsql.charts.terminal import terminal_chart

        if chart := terminal_chart(result, min(shutil.get_terminal_size().columns, 100)):
            click.echo(f"\n{chart}")
