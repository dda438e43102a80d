"""Many calls on one source, which is opened, and so parsed, only once."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection

from liftsql.catalog import CONSTRAINTS, FUNCTIONS, Function
from liftsql.errors import LiftsqlError
from liftsql.quoting import Expression, names_in
from liftsql.render.query import Query
from liftsql.render.templates import finished, steps_of, template
from liftsql.reporting.plans import BinsPlan, PointsPlan
from liftsql.run.arguments import checked
from liftsql.run.binding import bind
from liftsql.run.connections import Database, connection
from liftsql.run.engine import Engine
from liftsql.run.needs import needs_of
from liftsql.run.plan import Plan
from liftsql.run.snapshots import held_still
from liftsql.sources import Source, one_transaction, open_source

if TYPE_CHECKING:
    import pyarrow

POINT_COLUMNS = (
    *("threshold", "rows_flagged", "share_flagged", "tp", "fp", "fn", "tn"),
    *("tpr", "fpr", "precision", "npv", "accuracy", "f1", "mcc", "lift", "within_capacity"),
)
# The page's points are a ROC curve that knows the capacity, and chooses its candidates by steps of its own.
_POINTS = replace(
    FUNCTIONS["roc_curve"],
    options=(*FUNCTIONS["roc_curve"].options, *CONSTRAINTS[:2]),
    columns=(*POINT_COLUMNS, "next_score"),
)


@dataclass(frozen=True)
class Session:
    """Each call takes those of the arguments given that its function has. None warns: the page does that."""

    con: DuckDBPyConnection
    source: Source

    def query(self, name: str, arguments: Mapping[str, Any]) -> Query:
        """The call with its columns found, but not run."""
        with self._bound(FUNCTIONS[name], arguments) as (query, _):
            return query

    def survey(self, query: Query) -> dict[str, Any]:
        step = template("report/survey").survey(query)
        statement = template("statements").scan(query, steps_of(query), step, "checked")
        return Engine(self.con, self.source).scan_row(finished(statement))

    def compute(self, name: str, arguments: Mapping[str, Any]) -> pyarrow.Table:
        with self._bound(FUNCTIONS[name], arguments) as (query, engine):
            return engine.result(Plan(held_still(query, engine), engine).prepare())

    def binned(self, name: str, arguments: Mapping[str, Any], bin_counts: Sequence[int]) -> dict[int, pyarrow.Table]:
        """A lift function's result for each number of bins."""
        with self._bound(FUNCTIONS[name], arguments) as (query, engine):
            plan = BinsPlan(query, engine, bin_counts)
            plan.prepare()
            return {bins: engine.result(plan.statement_for(bins)) for bins in bin_counts}

    def points(self, arguments: Mapping[str, Any]) -> pyarrow.Table:
        with self._bound(_POINTS, {**arguments, "payoff": None}) as (query, engine):
            return engine.result(PointsPlan(query, engine).prepare())

    def database_file(self) -> str | None:
        return self.con.execute(template("saved").database_file()).fetchall()[0][0] or None

    @contextmanager
    def _bound(self, function: Function, arguments: Mapping[str, Any]) -> Iterator[tuple[Query, Engine]]:
        with closing(Engine(self.con, self.source)) as engine:
            query = bind(function, checked(function, _taken_by(function, arguments)), engine)
            yield query, engine

    def check_repeatable(self, query: Query) -> None:
        if Engine(self.con, self.source).is_volatile(finished(template("steps/rows").inputs(query))):
            raise LiftsqlError(
                "A slice or expression draws random numbers, so each chart would show other rows. "
                "Store it as a column first, or use hash()."
            )


@contextmanager
def open_session(
    source: object, con: Database | None, function: str, arguments: Mapping[str, Any]
) -> Iterator[Session]:
    """`arguments` are checked as those of `function` before any data is read."""
    if type(source).__module__.startswith("pyspark."):
        raise LiftsqlError("source: a report cannot run on Spark. Write the scored columns to Parquet first.")
    needs = needs_of(FUNCTIONS[function], checked(FUNCTIONS[function], _taken_by(FUNCTIONS[function], arguments)))
    slices, shows_rows = arguments.get("slices") or {}, bool(arguments.get("drill_down"))
    if slices or shows_rows:
        mentioned = [*needs.mentioned, *(name for each in slices.values() for name in _names_of(each))]
        keys = [*needs.keys, *(str(name) for each in slices.values() if isinstance(each, Mapping) for name in each)]
        needs = replace(needs, wanted=None, keys=keys, mentioned=mentioned, returns_rows=shows_rows)
    with (
        connection(con) as database,
        open_source(database, source, needs) as opened,
        closing(Engine(database, opened)) as engine,
        one_transaction(database),
    ):
        if opened.is_query and engine.is_volatile(f"FROM {opened.sql}"):
            engine.keep("liftsql_report_rows", f"FROM {opened.sql}")
            opened = replace(opened, sql="liftsql_report_rows", is_query=False, is_table=True)
        yield Session(database, opened)


def _taken_by(function: Function, arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {each.name: arguments[each.name] for each in function.arguments if each.name in arguments}


def _names_of(condition: object) -> list[str]:
    if isinstance(condition, Mapping):
        return list(map(str, condition))
    return names_in(condition.text if isinstance(condition, Expression) else str(condition))
