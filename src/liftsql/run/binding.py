"""Turning checked arguments into a query: names become the source's columns, and values become literals."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import product

from liftsql.catalog import Function
from liftsql.errors import LiftsqlError
from liftsql.payoff import Payoff
from liftsql.quoting import Expression, identifier, literal, plain, sql
from liftsql.render.query import LINE_BREAK, Cells, Input, Model, Option, Query, verbatim
from liftsql.render.templates import planned
from liftsql.run.arguments import Arguments
from liftsql.run.classes import choose_classes
from liftsql.run.dates import refuse_text_dates
from liftsql.run.engine import Engine, check_syntax, kind_of
from liftsql.run.saved import load_payoff
from liftsql.sources import find_column

_COLLECTIONS = (list, tuple, set, frozenset, range)


def bind(function: Function, values: Arguments, engine: Engine) -> Query:
    binder = _Binder(engine)
    binder.column("actual", "actual", values["actual"])
    query = Query(
        function,
        source=verbatim(engine.source.sql),
        slice=binder.condition("slice", values["slice"]),
        inputs=tuple(binder.inputs),
        options={
            each.name: Option(binder.literal(values[each.name]), values[each.name])
            for each in function.options
            if each.kind not in ("column", "condition", "payoff", "labels")
        },
        models=(),
        dialect=engine.dialect,
    )
    if function.takes("classes"):
        classes = choose_classes(query, values, engine)
        values = {**values, "predicted": [each.column for each in classes]}
        query = replace(
            query,
            class_keys=tuple(binder.literal(each.key) for each in classes),
            class_names=tuple(verbatim(literal(each.name)) for each in classes),
        )

    scores = [binder.columns(name, values[name]) for name in ("predicted", "challenger") if name in values]
    pairs = list(product(*scores))
    labels = [
        (name, "model_id", tuple(verbatim(literal(binder.names[pair[place].id])) for pair in pairs))
        for place, name in enumerate(("model", "challenger")[: len(scores)])
    ]
    for name in ("weight", "exposure", "cost"):
        if values.get(name) is not None:
            binder.column(name, name, values[name])
    for name in ("holdout", "baseline"):
        if condition := binder.condition(name, values.get(name)):
            binder.inputs.append(Input(name, name, condition, kind="boolean"))
    payoffs = values.get("payoff", [])
    cells = tuple(binder.cells(place, each) for place, each in enumerate(payoffs, 1))
    if payoffs:
        labels.append(("payoff", "payoff_id", tuple(verbatim(literal(str(each))) for each in payoffs)))

    segments = binder.columns("segment", values["segment"] or [])
    taken = frozenset(map(str.lower, engine.source.columns if function.returns_source_rows else ()))
    return planned(
        replace(
            query,
            inputs=tuple(binder.inputs),
            models=tuple(Model(*pair) for pair in pairs),
            payoffs=cells,
            labels=tuple(labels),
            named_segments=_named(function, {each.id: binder.names[each.id] for each in segments}, labels, taken),
            taken_names=taken,
        )
    )


def _named(
    function: Function,
    segments: dict[str, str],
    labels: list[tuple[str, str, tuple[str, ...]]],
    taken: frozenset[str],
) -> tuple[tuple[str, str], ...]:
    """Each segment's key with its name in the result, unless it shows anyway among the source's columns."""
    used = {*function.columns, *function.optional_columns, *(label[0] for label in labels)}
    used |= {"rows_skipped", "actual_skipped"}
    named = []
    for key, name in segments.items():
        if name.lower() not in taken:
            while name.lower() in used:
                name = f"segment_{name}"
            used.add(name.lower())
            named.append((key, verbatim(identifier(name))))
    return tuple(named)


class _Binder:
    """Collects the inputs of a call."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.inputs: list[Input] = []
        self.names: dict[str, str] = {}

    def literal(self, value: object) -> str:
        return verbatim(literal(value, self.engine.dialect))

    def column(self, key: str, argument: str, value: str | Expression | float) -> Input:
        if isinstance(value, Expression):
            name, subject = value.text, f'"{value.text}"'
            text, sql_type = self._expression(argument, value.text)
        elif isinstance(value, str):
            name, text, sql_type = self._source_column(argument, value)
            subject = f'column "{name}"'
        else:
            name, subject, text, sql_type = str(value), "the number", self.literal(value), "DOUBLE"
        self.names[key] = name
        kind, column = kind_of(sql_type) if sql_type else None, name if isinstance(value, str) else None
        self.inputs.append(Input(key, argument, text, f"{argument}: {subject}", kind, column=column))
        return self.inputs[-1]

    def columns(self, argument: str, values: list[str | Expression]) -> list[Input]:
        return [self.column(f"{argument}_{place}", argument, each) for place, each in enumerate(values, 1)]

    def condition(self, argument: str, value: Expression | Mapping[str, object] | None) -> str | None:
        if isinstance(value, Mapping):
            tests = [self._membership(argument, name, wanted) for name, wanted in value.items()]
            return " AND ".join(tests) or None
        if value is None:
            return None
        text, sql_type = self._expression(argument, value.text)
        if sql_type and kind_of(sql_type) not in ("boolean", "integer"):
            raise LiftsqlError(
                f"{argument}: \"{value.text}\" is {sql_type}, not a condition. Write one like: split = 'holdout'."
            )
        return f"CAST({text} AS BOOLEAN)" if sql_type and kind_of(sql_type) == "integer" else text

    def cells(self, place: int, given: Payoff | str) -> Cells:
        payoff = load_payoff(self.engine.con, given) if isinstance(given, str) else given
        texts = {
            name: literal(cell) if isinstance(cell, float) else self.column(f"{name}_{place}", "payoff", cell).value
            for name, cell in payoff.cells.items()
        }
        return Cells(place, **texts, is_constant=payoff.is_constant)

    def _source_column(self, argument: str, wanted: str) -> tuple[str, str, str | None]:
        source = self.engine.source
        # A statement may be written for a table that is not at hand, whose columns are unknown.
        try:
            name = find_column(source.columns, wanted, argument, source.name) if source.columns else wanted
        except LiftsqlError as error:
            if not re.search(r"[-+*/<>=(]", wanted):
                raise
            hint = f"An expression is marked: liftsql.sql({wanted!r}), or sql:{wanted} on the command line."
            raise LiftsqlError(f"{error} {hint}") from None
        return (
            name,
            verbatim(f"liftsql_source.{identifier(name, self.engine.dialect)}"),
            source.columns.get(name),
        )

    def _expression(self, argument: str, given: str) -> tuple[str, str | None]:
        text = sql(given).text
        sql_type = None
        if self.engine.source.columns:
            refuse_text_dates(argument, text, self.engine)
            sql_type = self.engine.type_of(argument, text)
        else:
            check_syntax(argument, text)
        return verbatim(f"({text}\n)" if "--" in text else f"({text})"), sql_type

    def _membership(self, argument: str, name: object, wanted: object) -> str:
        if not isinstance(name, str):
            raise LiftsqlError(f"{argument}: the keys of the dict must be column names, not {name!r}.")
        _, column, sql_type = self._source_column(argument, name)
        wanted = plain(wanted)
        items = [plain(each) for each in wanted] if isinstance(wanted, _COLLECTIONS) else [wanted]
        present = [each for each in items if not _is_missing(each)]
        if (sql_type or "").upper().startswith(("DATE", "TIMESTAMP")):
            for each in (each for each in present if isinstance(each, str) and not re.match(r"\s*\d{4}\D", each)):
                raise LiftsqlError(f'{argument}: column "{name}" holds dates. Write {each!r} like 2024-01-31.')
        listed = ", ".join(sorted(self._comparable(each, sql_type) for each in present))
        tests = [f"{column} IN ({listed})"] * bool(present) + [f"{column} IS NULL"] * (len(present) < len(items))
        numbers = [str(each) for each in present if type(each) is int and 0 <= each < 2**63]
        if numbers and _is_text(sql_type):
            # Month 1 may be stored as 01.
            code = f"CAST({column} AS STRING)"
            is_digits = f"translate({code}, '0123456789', '') = ''"
            tests.append(f"({is_digits} AND TRY_CAST({code} AS BIGINT) IN ({', '.join(sorted(numbers))}))")
        text = f"({' OR '.join(tests) or 'FALSE'})"
        if sql_type:
            dates = (f"{column} = {self.literal(each)}" for each in present)
            refuse_text_dates(argument, " OR ".join(dates), self.engine)
            self.engine.type_of(argument, text.replace(LINE_BREAK, "\n"))
        return text

    def _comparable(self, value: object, sql_type: str | None) -> str:
        """`value` in the column's own terms, so that comparing them cannot fail halfway through a scan."""
        text, kind = self.literal(value), (sql_type or "").upper()
        if _is_text(sql_type):
            return text if isinstance(value, str) else f"CAST({text} AS STRING)"
        if kind == "FLOAT" or (isinstance(value, str) and re.fullmatch(r"[\w ]+", kind)):
            return f"TRY_CAST({text} AS {kind})"
        return text


def _is_text(sql_type: str | None) -> bool:
    return (sql_type or "").upper().partition("(")[0] in ("VARCHAR", "STRING", "ENUM")


def _is_missing(value: object) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or value != value
