"""Turn whatever a user has into rows that DuckDB can scan many times."""

from liftsql.sources.columns import find_column
from liftsql.sources.opening import open_source, register
from liftsql.sources.size import seems_within
from liftsql.sources.source import Source

__all__ = ["Source", "find_column", "open_source", "register", "seems_within"]
