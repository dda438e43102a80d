"""A call from start to end: check, open the source, bind, plan, and hand over the result."""

import glob
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from liftsql.catalog import FUNCTIONS, Function
from liftsql.errors import LiftsqlError, LiftsqlWarning, suggestion
from liftsql.output import stamp_sources
from liftsql.ownership import is_owned
from liftsql.quoting import Expression, identifier, literal
from liftsql.render.query import Query, verbatim
from liftsql.render.templates import finished, steps_of, template
from liftsql.run import notices, tuning
from liftsql.run.arguments import Arguments, checked, column_references
from liftsql.run.binding import bind
from liftsql.run.connections import Database, connection
from liftsql.run.engine import Engine
from liftsql.run.failures import translated
from liftsql.run.needs import needs_of
from liftsql.run.plan import Plan
from liftsql.run.snapshots import held_still
from liftsql.sources import Source, one_transaction, open_source, seems_within

if TYPE_CHECKING:
    import pyarrow


_PACKAGE = str(Path(__file__).parent.parent)


def compute(name: str, /, source: object, con: Database | None = None, **given: object) -> pyarrow.Table:
    """The result of the function `name`."""
    with _bound(name, source, con, given) as (query, engine, said):
        plan = Plan(query, engine)
        by_row = query.function.returns_source_rows
        # A column of problems is one more to sort, but an error would abort the user's transaction.
        statement = plan.prepare(raises_problems=by_row and is_owned(engine.con))
        result = engine.result(statement, is_large=by_row and not plan.is_small)
        said += plan.notices + notices.about_result(query, result)
        return stamp_sources(result, engine.source.files)


def stream[Written](
    name: str,
    write: Callable[[DuckDBPyConnection, str, tuple[Path, ...]], Written],
    /,
    source: object,
    con: Database | None = None,
    **given: object,
) -> Written:
    """Hand `write` the result as a statement to run, and the files that it must not overwrite."""
    with _bound(name, source, con, given) as (query, engine, said):
        plan = Plan(query, engine)
        statement = plan.prepare(raises_problems=True)
        said += plan.notices
        with translated(sql=statement):
            return write(engine.con, statement, engine.source.files)


def single_statement(name: str, /, source: object, con: Database | None = None, **given: object) -> str:
    """The call as one statement that needs neither Python nor the macros."""
    function = _function(name)
    values = checked(function, given)
    with ExitStack() as stack:
        try:
            engine = stack.enter_context(_engine(function, values, source, con))
        except LiftsqlError:
            if con is not None or not isinstance(source, str) or _exists(source) or function.takes("classes"):
                raise
            # The console may have what is not here.
            table = f"query_table({literal(source)})" if "." in source else identifier(source)
            engine = Engine(stack.enter_context(connection(None)), Source(table, source, {}, table, (), False))
        if engine.source.pasteable is None:
            raise LiftsqlError(f"source: a console cannot see {engine.source.name}. Give a file or a table name.")
        query = bind(function, values, engine)
    query = replace(query, source=verbatim(engine.source.pasteable), is_chained=True, raises_problems=True)
    return f"-- liftsql: {name}\n{finished(template('statements').chain(query, steps_of(query)))};"


def _exists(path: str) -> bool:
    return path == "-" or os.path.lexists(path) or any(glob.iglob(os.path.expanduser(path), recursive=True))  # noqa: PTH111, PTH207


def _function(name: str) -> Function:
    if name not in FUNCTIONS:
        raise LiftsqlError(f'function: liftsql has no "{name}". {suggestion(name, FUNCTIONS, "functions")}')
    return FUNCTIONS[name]


@contextmanager
def _bound(
    name: str, source: object, con: Database | None, given: Mapping[str, object]
) -> Iterator[tuple[Query, Engine, list[str]]]:
    """The call's query and engine, and a list of notices that become warnings if all goes well."""
    function = _function(name)
    values = checked(function, given)
    said: list[str] = []
    with _engine(function, values, source, con) as engine:
        is_query = engine.source.is_query or _has_sql(function, values)
        with one_transaction(engine.con) if is_query or engine.source.is_table else nullcontext():
            yield held_still(bind(function, values, engine), engine, may_be_random=is_query), engine, said
    for notice in dict.fromkeys(said):
        warnings.warn(notice, LiftsqlWarning, stacklevel=_levels_to_user())


def _has_sql(function: Function, values: Arguments) -> bool:
    return any(isinstance(each, Expression) for _, each in column_references(function, values))


@contextmanager
def _engine(function: Function, values: Arguments, source: object, con: Database | None) -> Iterator[Engine]:
    seems_small = seems_within(source, tuning.SMALL_ROWS)
    # A user's SQL may read any other table, however small the source.
    with connection(con, for_few_rows=seems_small and not _has_sql(function, values)) as database:
        if type(source).__module__.startswith("pyspark."):
            from liftsql.run.spark import open_spark

            with open_spark(database, source, function, values) as engine:
                yield engine
            return
        with (
            open_source(database, source, needs_of(function, values)) as opened,
            closing(Engine(database, opened, seems_small)) as engine,
        ):
            yield engine


def _levels_to_user() -> int:
    """The `stacklevel` at which a warning points to the user's line."""
    frame, levels = sys._getframe(1), 1
    while frame.f_back and (
        frame.f_code.co_filename.startswith(_PACKAGE) or frame.f_globals.get("__name__") == "contextlib"
    ):
        frame, levels = frame.f_back, levels + 1
    return levels
