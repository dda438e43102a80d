"""Checking a call's arguments against the catalog, before any data is read."""

import math
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from liftsql.catalog import CELLS, CLASHES, MAX_THRESHOLDS, Argument, Function
from liftsql.errors import LiftsqlError, suggestion
from liftsql.payoff import DEFAULT, Payoff, parse_payoff
from liftsql.quoting import Expression, plain

MAX_REPEATS = 1_000

type Arguments = dict[str, Any]


def checked(function: Function, given: Mapping[str, object]) -> Arguments:
    """Every argument of `function`, with defaults filled in, and a list for each that repeats."""
    known = {argument.name: argument for argument in function.arguments}
    for name in given.keys() - known.keys():
        raise LiftsqlError(f'{function.name} has no argument "{name}". {suggestion(name, known, "arguments")}')
    values = {name: _checked(function, each, given.get(name, each.default)) for name, each in known.items()}
    if (values.get("budget") is None) != (values.get("cost") is None):
        raise LiftsqlError(CLASHES["budget"])
    if values.get("only_bin") and values["only_bin"] > values["bins"]:
        raise LiftsqlError(CLASHES["only_bin"])
    return values


def column_references(function: Function, values: Arguments) -> Iterator[tuple[str, str | Expression]]:
    """Each argument's name with each column or piece of SQL that it refers to."""
    for argument in function.arguments:
        value = values[argument.name]
        found: Iterable[object]
        if argument.kind == "payoff":
            found = [cell for each in value if isinstance(each, Payoff) for cell in each.cells.values()]
        elif argument.kind not in ("column", "condition"):
            continue
        elif isinstance(value, Mapping):
            found = value.keys() if argument.kind == "condition" else value.values()
        else:
            found = value if isinstance(value, list) else [value]
        yield from ((argument.name, each) for each in found if isinstance(each, str | Expression))


def _checked(function: Function, argument: Argument, given: object) -> Any:
    value = given if argument.kind == "column" and argument.name != "segment" else plain(given)
    if argument.kind == "payoff":
        return [_payoff(each) for each in _several(argument, DEFAULT if value is None else value)]
    if value is None and argument.required:
        raise LiftsqlError(f"{argument.name}: is required. Give a column name.")
    if (value is None and argument.nullable) or (argument.takes_all and value == "all"):
        return None
    if argument.name == "predicted" and function.takes("classes"):
        return _class_scores(value)
    if argument.name == "segment" and value in ([], ()):
        return None
    if argument.repeats:
        return [_single(argument, each) for each in _several(argument, value)]
    return _single(argument, value)


def _several(argument: Argument, value: object) -> list[object]:
    is_many = isinstance(value, list | tuple | range) or type(value).__name__.endswith("Index")
    items = list(value) if is_many and isinstance(value, Iterable) else [value]
    most = MAX_THRESHOLDS if argument.kind == "numbers" else MAX_REPEATS
    if not 1 <= len(items) <= most:
        raise LiftsqlError(f"{argument.name}: takes 1 to {most:,} values, not {len(items):,}.")
    return items


def _single(argument: Argument, given: object) -> object:
    value = plain(given)
    if argument.name == "cost" and isinstance(value, int | float | Decimal):
        if not (_is_number(value) and 0 <= value < math.inf):
            raise _refusal("cost", "a column, or a finite number of at least 0", value)
        return value
    match argument.kind:
        case "column":
            return _column(argument.name, given)
        case "condition" if isinstance(value, str) and value.strip():
            return Expression(value)
        case "condition" if isinstance(value, Expression | Mapping):
            return value
        case "condition":
            raise _refusal(argument.name, "a SQL condition or a dict of columns and values", value)
        case "label" | "labels" if isinstance(value, str | bool) or _is_number(value):
            return value
        case "label" | "labels":
            raise _refusal(argument.name, "text, a number or a boolean", value)
        case "choice" if value in argument.choices:
            return value
        case "flag" if isinstance(value, bool):
            return value
        case "whole" | "number" | "numbers" if isinstance(value, int | float | Decimal) and _is_number(value):
            low = -math.inf if argument.low is None else argument.low
            is_within = low <= value <= (math.inf if argument.high is None else argument.high)
            if is_within and argument.kind != "whole":
                return float(Decimal(value))
            if is_within and value < 2**63 and value == int(value):
                return int(value)
    raise _refusal(argument.name, argument.rule, value)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool) and value == value


def _column(name: str, value: object) -> str | Expression:
    if isinstance(value, str | Expression):
        return value
    raise LiftsqlError(
        f"{name}: must be a column name or liftsql.sql(...), not {type(value).__name__}. "
        'For arrays, pass a dict as the source: {"actual": y, "score": p}.'
    )


def _class_scores(value: object) -> object:
    if isinstance(value, str) and "{class}" in value:
        return value
    if isinstance(value, Mapping) and value:
        return {plain(label): _column("predicted", column) for label, column in value.items()}
    raise _refusal("predicted", 'a mapping of classes to columns, or a pattern such as "pred_{class}"', value)


def _payoff(value: object) -> Payoff | str:
    if isinstance(value, str) and "=" in value:
        return parse_payoff(value)
    if isinstance(value, Payoff | str):
        return value
    if isinstance(value, Mapping) and set(value) <= set(CELLS):
        return Payoff(**value)
    raise _refusal("payoff", "a Payoff(tp=..., fp=..., fn=..., tn=...) or the name of a saved one", value)


def _refusal(name: str, rule: str, value: object) -> LiftsqlError:
    return LiftsqlError(f"{name}: must be {rule}, not {str(value)[:80] or repr(value)}.")
