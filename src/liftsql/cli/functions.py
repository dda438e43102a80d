"""A command for each function of the catalog."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource
from duckdb import DuckDBPyConnection

from liftsql.catalog import Function
from liftsql.cli import options
from liftsql.cli.printing import MOST_ROWS, Format, print_commentary, print_result
from liftsql.cli.running import database, reported
from liftsql.errors import LiftsqlError
from liftsql.output import write_query, write_stream
from liftsql.run.calls import compute, single_statement, stream

if TYPE_CHECKING:
    from pyarrow import Table

_SOURCES = (
    "SOURCE is a Parquet, CSV or JSON Lines file, several, a glob, a folder of Parquet, - for CSV on standard "
    "input, or a table of --db. A COLUMN is a name in any letter case, or an expression: 'sql:rate * exposure'."
)
_LOANS = "loans.parquet --actual defaulted --predicted score"
_POLICIES = "policies.parquet --actual claims --exposure years --predicted rate --predicted-is-rate"
_PAYOFF = "--payoff tp=8,fp=-3,fn=-5,tn=2"
_EXAMPLES = {
    "lift_table": [f"{_LOANS} --bins 20 --output lift.png", f"{_POLICIES} --binning exposure"],
    "lift_summary": [f"{_POLICIES} --segment area --intervals"],
    "dual_lift_table": [f"{_POLICIES} --challenger new_rate --compare ratio"],
    "class_lift_table": ["cars.parquet --actual origin --predicted 'pred_{class}'"],
    "drill_down": [f"{_LOANS} --per-side 20", f"{_LOANS} --only-bin 10 --output top.csv"],
    "assign_bins": [f"{_LOANS} --threshold 0.3 --output decisions.parquet"],
    "confusion_matrix": [f"{_LOANS} --threshold 0.2 --threshold 0.5"],
    "profit_curve": [f"{_LOANS} {_PAYOFF} --output profit.png"],
    "best_threshold": [f"{_LOANS} {_PAYOFF}", f"{_LOANS} --payoff 'tp=amount,fp=-50' --max-rows-flagged 500"],
    "profit_summary": [f"{_LOANS} {_PAYOFF} --holdout \"split = 'holdout'\""],
    "roc_curve": [f"{_LOANS} --output roc.png"],
    "roc_summary": [f"{_LOANS} --segment split --intervals"],
    "score_distribution": [f"{_LOANS} --bins 20"],
    "compare_models": [f"{_LOANS} --challenger new_score {_PAYOFF} --intervals"],
}


def command_for(function: Function) -> click.Command:
    name = function.name.replace("_", "-")
    examples = "\n".join(f"  liftsql {name} {each}" for each in _EXAMPLES[function.name])
    charts = "" if function.returns_source_rows else ", or its chart to .png, .svg, .html or .zip"
    return click.Command(
        name,
        callback=partial(_run, function),
        params=[
            options.source_argument(),
            *map(options.option_for, function.arguments),
            options.format_option(),
            click.Option(["--output"], metavar="FILE", help=f"Write the table to .parquet, .csv or .json{charts}."),
            click.Option(["--show-sql"], is_flag=True, help="Print the call as SQL for any DuckDB console instead."),
            *options.database_options(),
        ],
        help=f"{function.summary}\n\n{_SOURCES}\n\n\b\nExamples:\n{examples}",
        short_help=function.summary,
    )


def _run(
    function: Function,
    source: tuple[str, ...],
    format: Format,
    output: str | None,
    show_sql: bool,
    db: str | None,
    memory_limit: str | None,
    **words: Any,
) -> None:
    with reported():
        arguments = options.arguments_of(function.arguments, words)
        call = {"source": options.source_of(source), **arguments}
        if show_sql:
            if output:
                raise LiftsqlError("output: --show-sql computes nothing to write. Redirect it instead: > call.sql")
            click.echo(single_statement(function.name, con=db, **call))
            return
        if output:
            from liftsql.exporting import ending_of

            ending = ending_of(output)
            is_asked = click.get_current_context().get_parameter_source("format") is not ParameterSource.DEFAULT
            if is_asked and format != ending[1:]:
                raise LiftsqlError(f'output: the ending of "{output}" decides its format. Leave --format out.')
        with database(db, memory_limit) as con:
            if function.returns_source_rows:
                result = stream(function.name, partial(_write_rows, format, output), con=con, **call)
            else:
                result = compute(function.name, con=con, **call)
        if result is None:
            return
        if output:
            from liftsql.exporting import export

            export(result, output)
            return
        print_result(result, format)
        if format == "table":
            print_commentary(function.name, result, arguments)


def _write_rows(
    format: Format, output: str | None, con: DuckDBPyConnection, statement: str, files: tuple[Path, ...]
) -> Table | None:
    """Source rows may be more than memory holds, so they stream. For a table, return the first of them."""
    if output:
        write_query(con, statement, output, files)
    elif format != "table":
        write_stream(con, statement, format, sys.stdout.buffer)
    else:
        return con.sql(statement).limit(MOST_ROWS + 1).to_arrow_table()
    return None
