"""Command-line options, made from the catalog, and their words turned into Python arguments."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import click

from liftsql.catalog import CLASS_SCORES, Argument
from liftsql.errors import LiftsqlError
from liftsql.quoting import Expression, column_or_expression

_METAVARS = {
    "column": "COLUMN",
    "condition": "SQL",
    "label": "LABEL",
    "labels": "LABEL",
    "payoff": "CELLS|NAME",
}


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def source_argument() -> click.Argument:
    return click.Argument(["source"], nargs=-1, required=True)


def source_of(words: tuple[str, ...]) -> str | list[str]:
    return words[0] if len(words) == 1 else list(words)


def database_options() -> list[click.Option]:
    return [
        click.Option(["--db"], metavar="FILE", help="A DuckDB database with tables or saved payoffs. It is only read."),
        click.Option(
            ["--memory-limit"],
            metavar="SIZE",
            help="Such as 1GB. Beyond it, work spills to a temporary folder.",
        ),
    ]


def format_option() -> click.Option:
    return click.Option(
        ["--format"],
        type=click.Choice(["table", "csv", "json"]),
        default="table",
        help="How to print the result.",
    )


def option_for(argument: Argument) -> click.Option:
    names = [flag_of(argument.name)]
    if argument.kind == "flag":
        return click.Option(names, is_flag=True, help=argument.help)
    notes = ["Repeat for several."] * argument.repeats + ['"all" lifts the limit.'] * argument.takes_all
    metavar = f"[{'|'.join(argument.choices)}]" if argument.choices else _METAVARS.get(argument.kind, "N")
    if argument is CLASS_SCORES:
        metavar, notes = (
            "PATTERN|CLASS=COLUMN",
            ["Give a pattern such as 'pred_{class}', or repeat CLASS=COLUMN."],
        )
    if argument.default is not None:
        notes.append(f"[default: {argument.default}]")
    # Every option may be repeated, so that a repeat of one that takes a single value is refused, not lost.
    return click.Option(
        names,
        metavar=metavar,
        multiple=True,
        required=argument.required,
        help=" ".join([argument.help, *notes]),
    )


def arguments_of(arguments: Iterable[Argument], words: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, as Python takes them. The library checks the values."""
    values: dict[str, Any] = {}
    for argument in arguments:
        given = words[argument.name]
        if not given:
            continue
        if argument.kind == "flag":
            values[argument.name] = True
        elif argument is CLASS_SCORES:
            values[argument.name] = parse_class_scores(given)
        elif argument.repeats:
            values[argument.name] = [_value(argument, word) for word in given]
        elif len(given) > 1:
            raise LiftsqlError(f"{argument.name}: takes one value, but was given {len(given)} times.")
        else:
            values[argument.name] = _value(argument, given[0])
    return values


def parse_class_scores(words: tuple[str, ...]) -> str | dict[str, str | Expression]:
    """Read one pattern, or several of CLASS=COLUMN."""
    if len(words) == 1 and "{class}" in words[0]:
        return words[0]
    scores: dict[str, str | Expression] = {}
    for word in words:
        # A class may hold "=", as "<=50K" does, and so may an expression.
        label, equals, column = word.partition("=sql:") if "=sql:" in word else word.rpartition("=")
        if not (label and column):
            raise LiftsqlError(
                f"predicted: cannot read \"{word}\". Give CLASS=COLUMN, or one pattern: 'pred_{{class}}'."
            )
        if label in scores:
            raise LiftsqlError(f"predicted: class '{label}' is mapped twice. Give it one column.")
        scores[label] = column_or_expression(equals[1:] + column)
    return scores


def _value(argument: Argument, word: str) -> object:
    if argument.kind in ("whole", "number", "numbers") or argument.name == "cost":
        for number in (int, float):
            with suppress(ValueError):
                return number(word)
    return column_or_expression(word) if argument.kind == "column" else word
