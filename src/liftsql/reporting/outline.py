"""What a report will hold: its kind, models, slices and payoffs. Settled before any result is computed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from liftsql.api.types import Column, Condition
from liftsql.catalog import FUNCTIONS
from liftsql.errors import LiftsqlError
from liftsql.payoff import DEFAULT, Payoff
from liftsql.quoting import Expression
from liftsql.render.query import Input
from liftsql.render.templates import finished
from liftsql.reporting.session import Session
from liftsql.run.arguments import checked
from liftsql.run.saved import load_payoff, saved_payoffs

BIN_COUNTS = (10, 12, 15, 20, 30, 60)
MAX_RESULTS = 100  # models x selections x slices
ALL_ROWS = "All rows"
_ABOUT_PROFIT = ("payoff", "max_rows_flagged", "max_share_flagged")


@dataclass(frozen=True)
class Model:
    """A score column: a model's or, for multiclass data, a class's."""

    name: str
    score: Expression
    is_float: bool
    condition: tuple[str, str]  # the SQL that flags rows, before and after the threshold


@dataclass(frozen=True)
class Outline:
    kind: Literal["binary", "regression", "multiclass"]
    arguments: dict[str, Any]  # that all calls share
    models: list[Model]
    slices: dict[str, Expression | None]
    payoffs: dict[str, Payoff]


def lift_function(predicted: object) -> str:
    by_class = isinstance(predicted, Mapping) or (isinstance(predicted, str) and "{class}" in predicted)
    return "class_lift_table" if by_class else "lift_table"


def make_outline(session: Session, given: Mapping[str, Any], slices: Mapping[str, Condition]) -> Outline:
    arguments = dict(given)
    function = lift_function(arguments["predicted"])
    try:
        query = session.query(function, arguments)
    except LiftsqlError as error:  # the functions know the partition as their segment
        raise LiftsqlError(re.sub("^segment:", "partition:", str(error)), sql=error.sql) from error.__cause__
    session.check_repeatable(query)
    survey = session.survey(query)
    names = _constants(session, query.class_names or query.labels[0][2])
    if len(set(names)) < len(names):
        raise LiftsqlError("predicted: a model is given twice. Give each once.")
    _check_size(len(names), "classes" if query.by_class else "models", survey["selection_count"], len(slices) + 1)
    models = [_model(*each) for each in zip(names, query.predictions, survey["has_nan"], strict=True)]

    if query.segment_inputs:
        # A result names an expression's column by its text, which no other column there can share.
        arguments["segment"] = Expression(finished(query.segment_inputs[0].sql))

    kind: Literal["binary", "regression", "multiclass"] = "regression"
    if query.by_class:
        kind = "multiclass"
        arguments["classes"] = names  # the same ones in every slice
        _refuse(arguments, ["positive"], "each class is the event in turn")
    elif not query.e and (survey["is_zero_one"] is not False or survey["is_signed"]):
        kind = "binary"
        if survey["is_zero_one"] is False:
            arguments["positive"] = 1  # or the lift functions would take -1 as an amount
    if not query.by_class:
        _refuse(arguments, ["classes"], "predicted names no classes")
    if kind != "binary":
        _refuse(arguments, _ABOUT_PROFIT, "profit needs a binary target, without exposure")
    payoffs = _payoffs(session, arguments) if kind == "binary" else {}

    conditions = {ALL_ROWS: all_of(query.slice and finished(query.slice))}
    for name, condition in slices.items():
        if not isinstance(name, str) or not name.strip() or name in conditions:
            raise LiftsqlError(f'slices: {name!r} cannot name a slice. Give some text other than "{ALL_ROWS}".')
        try:
            narrowed = session.query(function, {**arguments, "slice": condition})
        except LiftsqlError as error:
            raise about_slice(name, error) from error
        session.check_repeatable(narrowed)
        conditions[name] = all_of(conditions[ALL_ROWS], narrowed.slice and finished(narrowed.slice))
    return Outline(kind, arguments, models, conditions, payoffs)


def all_of(*conditions: Expression | str | None) -> Expression | None:
    texts = [each.text if isinstance(each, Expression) else each for each in conditions if each]
    return Expression(" AND ".join(f"({text})" for text in texts)) if texts else None


def about_slice(name: str, error: LiftsqlError) -> LiftsqlError:
    return error if name == ALL_ROWS else LiftsqlError(f'In the slice "{name}": {error}', sql=error.sql)


def column_name(column: Column) -> str:
    return column.text if isinstance(column, Expression) else column


def _constants(session: Session, literals: tuple[str, ...]) -> list[str]:
    """A query holds its labels as SQL."""
    return list(session.con.execute(finished(f"SELECT [{', '.join(literals)}]")).fetchall()[0][0])


def _model(name: str, score: Input, has_nan: bool | None) -> Model:
    bound = finished(score.sql)
    pasteable = bound.removeprefix("liftsql_source.")
    if score.kind in ("text", "boolean"):
        pasteable = f"CAST({pasteable} AS DOUBLE)"
    # SQL puts NaN above every threshold, whereas those rows were skipped.
    guard = f" AND NOT isnan({pasteable})" if has_nan else ""
    return Model(name, Expression(bound), score.kind == "float", (f"{pasteable} >= ", guard))


def _check_size(models: int, noun: str, selections: int, slices: int) -> None:
    if models * selections * slices > MAX_RESULTS:
        raise LiftsqlError(
            f"A report holds at most {MAX_RESULTS} of {noun} x data selections x slices, and this one needs "
            f"{models:,} x {selections:,} x {slices:,} = {models * selections * slices:,}. "
            f"Give fewer {noun} or slices, or a partition column with fewer values."
        )


def _refuse(arguments: Mapping[str, Any], names: list[str] | tuple[str, ...], reason: str) -> None:
    for name in names:
        if arguments[name] is not None:
            raise LiftsqlError(f"{name}: does not apply here, because {reason}. Leave it out.")


def _payoffs(session: Session, arguments: Mapping[str, Any]) -> dict[str, Payoff]:
    """Those given first, then +1/-1, then whatever else the database has saved."""
    given = checked(
        FUNCTIONS["profit_curve"],
        {name: arguments[name] for name in ("actual", "payoff")} | {"predicted": ""},
    )
    saved = [row[0] for row in saved_payoffs(session.con).fetchall()]
    payoffs: dict[str, Payoff] = {}
    for each in [*given["payoff"], DEFAULT, *saved]:
        payoff = load_payoff(session.con, each) if isinstance(each, str) else each
        if not payoff.is_constant:
            raise LiftsqlError(
                f"payoff: the report's page edits four numbers, so it cannot take {payoff}. "
                "For a payoff that varies by row, export the result of profit_curve."
            )
        payoffs["Right +1, wrong -1" if each == DEFAULT else str(each)] = payoff
    return payoffs
