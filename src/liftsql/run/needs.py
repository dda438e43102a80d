"""What a call needs of its source, as far as its arguments tell before the source is opened."""

from liftsql.catalog import MISSING, Function
from liftsql.quoting import Expression, literal, names_in
from liftsql.run.arguments import Arguments, column_references
from liftsql.sources import Needs

_NUMBERS = ("predicted", "challenger", "weight", "exposure", "cost", "payoff")


def needs_of(function: Function, values: Arguments, *, keeps_all: bool = False) -> Needs:
    references = list(column_references(function, values))
    columns = [(argument, each) for argument, each in references if isinstance(each, str)]
    texts = [(argument, each.text) for argument, each in references if isinstance(each, Expression)]
    keeps_all = keeps_all or function.returns_source_rows or bool(texts) or isinstance(values["predicted"], str)
    # SQL that spells NA means it as text.
    spellings = [literal(each) for each in MISSING if each]
    targets = [text for argument, text in texts if argument == "actual" and not any(each in text for each in spellings)]
    return Needs(
        wanted=None if keeps_all else [column for _, column in columns],
        numbers=[column for argument, column in columns if argument in _NUMBERS],
        labels=[column for argument, column in columns if argument == "actual"] + names_in(*targets),
        mentioned=[column for _, column in columns] + names_in(*(text for _, text in texts)),
    )
