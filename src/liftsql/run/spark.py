"""Running the steps that touch rows on Spark. Only spans and other small tables come back, as Arrow."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any
from uuid import uuid4

import pyarrow
from duckdb import DuckDBPyConnection
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from liftsql.catalog import Function
from liftsql.errors import LiftsqlError
from liftsql.quoting import Dialect
from liftsql.render.templates import template
from liftsql.run import tuning
from liftsql.run.arguments import Arguments
from liftsql.run.engine import Engine
from liftsql.sources import Source

_INSTEAD = {
    "lift_summary": "lift_table gives the bias, and its cumulative_gain the Lorenz curve.",
    "roc_summary": "roc_curve gives exact points of the curve.",
    "compare_models": "best_threshold and profit_summary take several models in one call.",
    "assign_bins": "lift_table gives each bin's score_min and score_max, to apply in Spark.",
    "drill_down": "Filter the DataFrame by the bin's score_min and score_max from lift_table.",
}


@contextmanager
def open_spark(con: DuckDBPyConnection, frame: object, function: Function, values: Arguments) -> Iterator[Engine]:
    if not isinstance(frame, DataFrame) or frame.isStreaming:
        raise LiftsqlError(f"source: must be a batch Spark DataFrame, not this {type(frame).__name__}.")
    if hasattr(template(f"functions/{function.name}"), "ranks_every_row") or values.get("only_bin"):
        raise LiftsqlError(
            f"source: {function.name}{' with only_bin' * bool(values.get('only_bin'))} needs every row, so it "
            f"does not run on Spark. {_INSTEAD[function.name]} Or write the columns to Parquet and pass the folder."
        )
    with _view(frame) as name:
        columns = {field.name: field.dataType.simpleString() for field in frame.schema}
        source = Source(name, "the Spark DataFrame", columns, pasteable=None, files=(), is_query=True)
        with closing(SparkEngine(con, source, frame)) as engine:
            yield engine


class SparkEngine(Engine):
    dialect: Dialect = "spark"

    def __init__(self, con: DuckDBPyConnection, source: Source, frame: DataFrame) -> None:
        super().__init__(con, source)
        self._session = frame.sparkSession

    def scan(self, name: str, query: str, needs: Iterable[str] = ()) -> int:
        self.con.register("liftsql_returned", self._fetch(query, needs))
        try:
            return self.keep(name, "FROM liftsql_returned")
        finally:
            self.con.unregister("liftsql_returned")

    def scan_row(self, query: str, needs: Iterable[str] = ()) -> dict[str, Any]:
        row: dict[str, Any] = self._fetch(query, needs).to_pylist()[0]
        return row

    def type_of(self, argument: str, expression: str) -> str:
        with _translated(argument):
            # selectExpr refuses anything but one expression.
            rows = self._session.table(self.source.sql).alias("liftsql_source")
            return str(rows.selectExpr(expression).schema[0].dataType.simpleString())

    def is_volatile(self, query: str) -> bool:
        """No: Spark fixes a random function's seed when it makes the DataFrame, and no copy fits the driver."""
        return False

    def _fetch(self, query: str, needs: Iterable[str]) -> pyarrow.Table:
        """Run `query`, which starts with WITH, with the kept tables in `needs` sent along."""
        limit = tuning.SPARK_MAX_ROWS
        with ExitStack() as stack, _translated("source", query):
            sent = ""
            for name in needs:
                frame = self._session.createDataFrame(self.table(f"FROM {name}"))
                sent += f" {name} AS (SELECT * FROM {stack.enter_context(_view(frame))}),"
            table = self._session.sql(query.replace("WITH", f"WITH{sent}", 1)).limit(limit + 1).toArrow()
        if table.num_rows > limit:
            raise LiftsqlError(
                f"source: this call would bring over {limit:,} rows to the driver. "
                "Ask for fewer segments, models, bins or points at a time."
            )
        return table


@contextmanager
def _view(frame: DataFrame) -> Iterator[str]:
    """A name for `frame` in SQL. It is a view of a copy, since dropping a view also uncaches its DataFrame."""
    name = f"liftsql_{uuid4().hex}"
    with _translated("source"):
        frame.where("true").createTempView(name)
    try:
        yield name
    finally:
        frame.sparkSession.catalog.dropTempView(name)


@contextmanager
def _translated(subject: str, sql: str | None = None) -> Iterator[None]:
    try:
        yield
    except PySparkException as error:
        raise LiftsqlError(f"{subject}: {str(error).strip().splitlines()[0]}", sql=sql) from error
