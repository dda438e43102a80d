"""`liftsql report`: the interactive report."""

from dataclasses import replace
from typing import Any

import click

from liftsql.catalog import CLASS_SCORES, FUNCTIONS, PREDICTED, Argument
from liftsql.cli import options
from liftsql.cli.running import database, reported
from liftsql.errors import LiftsqlError
from liftsql.reporting import report

_CATALOG = {
    argument.name: argument
    for function in ("class_lift_table", "best_threshold")
    for argument in FUNCTIONS[function].arguments
}
_REWORDED = {
    "predicted": f"{PREDICTED.help} For classes, a pattern such as 'pred_{{class}}', or CLASS=COLUMN.",
    "bins": "How many bins to start with: 10, 12, 15, 20, 30 or 60.",
}
_NAMES = (
    *(
        "actual",
        "predicted",
        "positive",
        "weight",
        "slice",
        "payoff",
        "max_rows_flagged",
        "max_share_flagged",
    ),
    *("bins", "exposure", "binning", "ties", "predicted_is_rate", "actual_is_rate", "top_classes", "classes"),
)
_ARGUMENTS = (
    *(replace(_CATALOG[name], help=_REWORDED.get(name, _CATALOG[name].help)) for name in _NAMES),
    Argument("partition", "column", "Let the reader choose among this column's values, such as holdout."),
    Argument("drill_down", "flag", "Include the lowest and highest 100 source rows, with all their columns."),
)


def _run(
    source: tuple[str, ...],
    output: str,
    title: str | None,
    named_slice: tuple[str, ...],
    db: str | None,
    memory_limit: str | None,
    **words: Any,
) -> None:
    with reported():
        arguments = options.arguments_of(_ARGUMENTS, words)
        if any(_names_classes(word) for word in words["predicted"]):
            arguments |= options.arguments_of([CLASS_SCORES], words)
        slices = _parse_slices(named_slice)
        with database(db, memory_limit) as con:
            report(options.source_of(source), output=output, title=title, slices=slices, con=con, **arguments)
        click.echo(f"Wrote {output}. Open it in a browser.")


def _names_classes(word: str) -> bool:
    return not word.startswith("sql:") and ("{class}" in word or "=" in word)


def _parse_slices(words: tuple[str, ...]) -> dict[str, str]:
    slices: dict[str, str] = {}
    for word in words:
        name, _, condition = (part.strip() for part in word.partition(":"))
        if not (name and condition):
            raise LiftsqlError(f'--named-slice: cannot read "{word}". Give NAME: SQL, as in "Young: age < 25".')
        if name in slices:
            raise LiftsqlError(f'--named-slice: "{name}" is given twice. Give each slice a name of its own.')
        slices[name] = condition
    return slices


command = click.Command(
    "report",
    callback=_run,
    params=[
        options.source_argument(),
        *map(options.option_for, _ARGUMENTS),
        click.Option(
            ["--named-slice"],
            metavar="'NAME: SQL'",
            multiple=True,
            help="A subpopulation that the reader can choose. Repeat for several.",
        ),
        click.Option(["--title"], help="The page's heading."),
        click.Option(["--output"], metavar="FILE", required=True, help="The .html file to write."),
        *options.database_options(),
    ],
    short_help="Write an interactive report: one HTML file that works offline.",
    help="""Write an interactive report: one HTML file that works offline.

\b
Examples:
  liftsql report loans.parquet --actual defaulted --predicted score --payoff tp=8,fp=-3 --output report.html
  liftsql report loans.parquet --actual defaulted --predicted old --predicted new --partition split \\
      --named-slice "Young: age < 25" --output report.html
  liftsql report cars.parquet --actual origin --predicted 'pred_{class}' --output report.html""",
)
