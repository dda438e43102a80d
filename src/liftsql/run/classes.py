"""Which classes a multiclass lift table shows, and the score column of each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from liftsql.errors import LiftsqlError
from liftsql.quoting import Expression, literal
from liftsql.render.query import Option, Query, verbatim
from liftsql.render.templates import finished, steps_of, template
from liftsql.run.arguments import MAX_REPEATS, Arguments
from liftsql.run.engine import Engine
from liftsql.sources import find_column


@dataclass(frozen=True)
class Class:
    key: str  # as labels are matched
    name: str  # as the data spells it
    column: str | Expression


def choose_classes(query: Query, values: Arguments, engine: Engine) -> list[Class]:
    steps = steps_of(query)
    counts = template("statements").scan(query, steps, steps.label_counts(query, "liftsql_inputs"), "inputs")
    engine.scan("liftsql_labels", finished(counts))
    listed = values["classes"] and [_spelled(each) for each in values["classes"]]
    options = {**query.options, "classes": Option(verbatim(literal(listed)), listed)}
    chosen = finished(steps.chosen(replace(query, options=options, dialect="duckdb")))
    rows = engine.rows(f"{chosen} ORDER BY class_id ASC LIMIT {MAX_REPEATS + 1}")
    if not rows:
        raise LiftsqlError("source: no usable row. The source, or its slice, is empty or has no class.")
    classes = [
        Class(row["class_key"], row["class_name"], _score_column(values["predicted"], row["class_name"], engine))
        for row in rows
    ]
    if len(classes) > MAX_REPEATS:
        raise LiftsqlError(f"top_classes: at most {MAX_REPEATS:,} classes fit in one call. Ask for fewer.")
    return classes


def _score_column(scores: str | Mapping[object, str | Expression], name: str, engine: Engine) -> str | Expression:
    lacking = f"predicted: class '{name}' has no score column"
    if isinstance(scores, str):
        return find_column(engine.source.columns, scores.replace("{class}", name), lacking, engine.source.name)
    columns = {column for label, column in scores.items() if _spelled(label).lower() == name.lower()}
    if len(columns) > 1:
        raise LiftsqlError(f"predicted: class '{name}' is mapped to several columns. Give it one.")
    if not columns:
        raise LiftsqlError(f"{lacking}. Give it one, or choose others with classes.")
    return columns.pop()


def _spelled(label: object) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label).strip(" ")
