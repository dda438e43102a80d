"""Copying a call's inputs where its scans could otherwise see different rows."""

from dataclasses import replace

from liftsql.render.query import Query
from liftsql.render.templates import finished, steps_of, template
from liftsql.run.engine import Engine


def held_still(query: Query, engine: Engine, *, may_be_random: bool = False) -> Query:
    """Rows drawn at random are drawn once. So is a live source before a sort, whose ranks no sum would check."""
    sorts_live_rows = engine.source.is_live and hasattr(steps_of(query), "ranks_every_row")
    if sorts_live_rows or (may_be_random and engine.is_volatile(_inputs(query))):
        engine.keep("liftsql_snapshot", _inputs(query))
        return replace(query, snapshot="liftsql_snapshot")
    return query


def _inputs(query: Query) -> str:
    return finished(template("steps/rows").inputs(query))
