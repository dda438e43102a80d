"""`liftsql demo`: the main job, on data that ships with the package."""

import shlex

import click

from liftsql import bundle
from liftsql.cli import main

_COLUMNS = ("--actual", "rain_tomorrow", "--predicted", "pred_logistic")
_HOLDOUT = ("--slice", "partition = 'holdout'")
_PAYOFF = ("--payoff", "tp=8,fp=-3,fn=-5,tn=2")


@click.command("demo")
@click.option("--report", metavar="FILE", help="Also write the interactive report to this .html file.")
def command(report: str | None) -> None:
    """Show a lift table and the best threshold for a rain forecast."""
    click.echo("Will it rain in Seattle tomorrow? A model's scores, on days that it was not trained on.")
    _show("Do higher scores mean more rain?", "lift-table", *_COLUMNS, *_HOLDOUT, "--bins", "5")
    _show("From which score does it pay to prepare for rain?", "best-threshold", *_COLUMNS, *_HOLDOUT, *_PAYOFF)
    if report:
        more = ("--predicted", "pred_tree", "--partition", "partition", "--output", report)
        _show("All of it in one page, with a second model:", "report", *_COLUMNS, *_PAYOFF, *more)
    click.secho("\nNow with your own Parquet or CSV file:", bold=True)
    for name, extra in (
        ("lift-table", ""),
        ("best-threshold", " --payoff tp=8,fp=-3"),
        ("report", " --output report.html"),
    ):
        click.echo(f"  liftsql {name} YOUR_FILE --actual OUTCOME --predicted SCORE{extra}")


def _show(question: str, name: str, *words: str) -> None:
    click.secho(f"\n{question}", bold=True)
    typed = " ".join(f'"{word}"' if "'" in word else shlex.quote(word) for word in words)
    click.echo(f"$ liftsql {name} weather.parquet {typed}\n")
    if status := main.main([name, str(bundle.DEMO_DATA / "weather.parquet"), *words], standalone_mode=False):
        raise click.exceptions.Exit(status)
