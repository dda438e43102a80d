"""What a call needs of its source, as far as its arguments tell before the source is opened."""

from liftsql.catalog import Function
from liftsql.quoting import Expression, names_in
from liftsql.run.arguments import Arguments, column_references
from liftsql.sources import Needs

_NUMBERS = ("predicted", "challenger", "weight", "exposure", "cost", "payoff")


def needs_of(function: Function, values: Arguments) -> Needs:
    references = list(column_references(function, values))
    columns = [(argument, each) for argument, each in references if isinstance(each, str)]
    texts = [each.text for _, each in references if isinstance(each, Expression)]
    keeps_all = function.returns_source_rows or bool(texts) or isinstance(values["predicted"], str)
    has_named_labels = function.takes("classes") or values.get("positive") is not None
    keys = ("segment", "slice", "holdout", "baseline", *["actual"] * has_named_labels)
    return Needs(
        wanted=None if keeps_all else [column for _, column in columns],
        numbers=[column for argument, column in columns if argument in _NUMBERS],
        labels=[column for argument, column in columns if argument == "actual"],
        keys=[column for argument, column in columns if argument in keys],
        mentioned=[column for _, column in columns] + names_in(*texts),
        target_sql=values["actual"].text if isinstance(values["actual"], Expression) else "",
        returns_rows=function.returns_source_rows,
    )
