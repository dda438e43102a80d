"""Turn whatever a user has into rows that DuckDB can scan many times."""

from liftsql.sources.columns import Needs, find_column
from liftsql.sources.opening import open_source, register
from liftsql.sources.scratch import drop_scratch
from liftsql.sources.size import seems_within
from liftsql.sources.source import Source
from liftsql.sources.watch import one_transaction

__all__ = [
    "Needs",
    "Source",
    "drop_scratch",
    "find_column",
    "one_transaction",
    "open_source",
    "register",
    "seems_within",
]
