"""Running one step at a time, rendered for all that the earlier ones have found."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from liftsql.errors import LiftsqlError
from liftsql.render.query import Query
from liftsql.render.templates import finished, steps_of, template
from liftsql.run.engine import Engine


def refuse_problems(rows: Iterable[dict[str, Any]]) -> None:
    for row in rows:
        if row.get("problem"):
            raise LiftsqlError(row["problem"])


class Runner:
    def __init__(self, query: Query, engine: Engine) -> None:
        self.query = query
        self.engine = engine
        self.steps = steps_of(query)
        self.is_small = False
        self.scans_models_apart = False

    @property
    def local(self) -> Query:
        """The query as the steps on spans need it: those always run on DuckDB."""
        return replace(self.query, dialect="duckdb") if self.query.on_spark else self.query

    @property
    def may_sort(self) -> bool:
        """Whether rows may be sorted and cut at the bins' edges, where that is quicker than splitting spans."""
        return getattr(self.steps, "may_sort", False) and not self.query.on_spark

    def learn(self, **facts: Any) -> None:
        self.query = replace(self.query, **facts)

    def keep(self, name: str, step: str) -> int:
        """Store the result of a step on kept tables, and return how many rows it has."""
        return self.engine.keep(name, finished(step))

    def rows(self, step: str) -> list[dict[str, Any]]:
        return self.engine.rows(finished(step))

    def row(self, step: str) -> dict[str, Any]:
        """The one row of a step on kept tables, unless it holds a reason to refuse the call."""
        rows = self.rows(step)
        refuse_problems(rows)
        return rows[0]

    def scan(self, name: str, step: str, *needs: str, reads: str = "rows", query: Query | None = None) -> None:
        """Store the result of a step on the source's rows and the kept tables in `needs`."""
        statement, prelude = self._over_rows(query or self.query, step, reads)
        self.engine.scan(name, statement, [*needs, *prelude])

    def scan_row(self, step: str, reads: str = "prepared") -> dict[str, Any]:
        return self.engine.scan_row(*self._over_rows(self.query, step, reads))

    def glimpse(self) -> bool:
        """Learn whether the first rows repeat their scores."""
        if self.query.is_tied is None:
            self.learn(is_tied=bool(self.scan_row(template("steps/bounds").glimpse(self.query))["is_tied"]))
        return bool(self.query.is_tied)

    def scan_apart(self, name: str, step_for: Callable[[Query, int], str], model_ids: Iterable[int] = ()) -> None:
        """`scan`, reading each model's own column. `step_for` gives the step for a query of that model alone."""
        statements, scans = template("statements"), {}
        for model_id in model_ids or range(1, len(self.query.scores) + 1):
            alone = self.query.for_score(model_id)
            scans[model_id] = statements.scan(alone, self.steps, step_for(alone, model_id), "rows")
        self.engine.scan(name, finished(statements.stacked(scans)))

    def _over_rows(self, query: Query, step: str, reads: str) -> tuple[str, list[str]]:
        needs = ["liftsql_prelude"] if query.has_prelude and reads not in ("inputs", "checked") else []
        return finished(template("statements").scan(query, self.steps, step, reads)), needs
