"""Running statements on DuckDB, and keeping their results as TEMP tables until the call ends."""

import re
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import duckdb
from duckdb import DuckDBPyConnection

from liftsql.errors import LiftsqlError
from liftsql.ownership import execute
from liftsql.quoting import Dialect, sql
from liftsql.render.query import ColumnKind, verbatim
from liftsql.render.templates import finished, template
from liftsql.run.failures import translated
from liftsql.sources import Source, drop_scratch

if TYPE_CHECKING:
    import pyarrow

# Functions that DuckDB marks volatile, and sampling, as a query plan shows them.
_VOLATILE = ("random(", "uuid(", "uuidv4(", "uuidv7(", "nextval(", "_SAMPLE", "Sample Method", "_LIMIT")


class Engine:
    """Runs every step. A subclass may take over `scan` and its kin, the steps that touch the source's rows."""

    dialect: Dialect = "duckdb"

    def __init__(self, con: DuckDBPyConnection, source: Source, seems_small: bool = False) -> None:
        self.con = con
        self.source = source
        self.seems_small = seems_small
        self._tables: set[str] = set()

    def keep(self, name: str, query: str) -> int:
        """Store the result of `query` as the table `name`, and return how many rows it has."""
        self._tables.add(name)
        with translated(sql=query):
            return int(execute(self.con, f"CREATE OR REPLACE TEMP TABLE {name} AS {query}").fetchall()[0][0])

    def rows(self, query: str) -> list[dict[str, Any]]:
        with translated(sql=query):
            result = execute(self.con, query)
            names = [column[0] for column in result.description]
            return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def table(self, query: str, *, is_large: bool = False) -> pyarrow.Table:
        with translated(sql=query):
            if is_large:
                return self.con.sql(query).to_arrow_table()
            # A relation spares a copy of the rows, but is bound twice, which for a few rows costs far more.
            warnings.filterwarnings("ignore", "Arrow output on a DB-API result", module=re.escape(__name__))
            return execute(self.con, query).to_arrow_table()

    def result(self, statement: str, *, is_large: bool = False) -> pyarrow.Table:
        """The table that a plan's last statement gives, unless it holds a reason to refuse the call."""
        result = self.table(statement, is_large=is_large)
        if result.column_names[-1] != "liftsql_problem":
            return result
        problems = result.column(result.num_columns - 1)
        if problems.null_count < len(problems):
            raise LiftsqlError(next(each.as_py() for each in problems if each.is_valid))
        return result.remove_column(result.num_columns - 1)

    def scan(self, name: str, query: str, needs: Iterable[str] = ()) -> int:
        """`keep`, for a query over the source's rows and the kept tables in `needs`."""
        return self.keep(name, query)

    def scan_row(self, query: str, needs: Iterable[str] = ()) -> dict[str, Any]:
        """The one row of a query over the source's rows."""
        return self.rows(query)[0]

    def type_of(self, argument: str, expression: str) -> str:
        """The type of the user's `expression`, found in ways that cannot abort their transaction."""
        check_syntax(argument, expression)
        value = f"({expression}\n)"
        # Beside a column, or in WHERE, just as it will stand: that refuses an aggregate, or a window in a slice.
        where = f" WHERE {value} IS NULL" if argument == "slice" else ""
        with translated(argument):
            return str(self.con.sql(f"SELECT {value}, #1 FROM {self.source.sql} AS liftsql_source{where}").types[0])

    def is_volatile(self, query: str) -> bool:
        """Whether two runs of `query` may give different rows."""
        plan = self.rows(f"EXPLAIN (FORMAT JSON) {query}")[0]["explain_value"]
        if any(sign in plan for sign in _VOLATILE):
            return True
        # A plan hides a call behind its alias, and knows nothing of what a user's function does. So try it.
        return bool(self.rows(finished(template("steps/bounds").differs(verbatim(query))))[0]["differs"])

    def close(self) -> None:
        drop_scratch(self.con, self._tables)


def check_syntax(argument: str, expression: str) -> None:
    """Refuse anything but a single expression."""
    with translated(argument):
        try:
            duckdb.SQLExpression(sql(expression).text)
        except duckdb.InvalidInputException:
            raise LiftsqlError(f'{argument}: "{expression}" must be one SQL expression.') from None


def kind_of(sql_type: str) -> ColumnKind:
    """How to read a column of this type as a number. Whatever is not numeric is read through its text."""
    name = sql_type.upper().partition("(")[0]
    if name.endswith(("INT", "INTEGER")):
        return "integer"
    kinds: dict[str, ColumnKind] = {
        "BOOLEAN": "boolean",
        "FLOAT": "float",
        "DOUBLE": "double",
        "DECIMAL": "double",
    }
    return "text" if sql_type.endswith("]") else kinds.get(name, "text")
