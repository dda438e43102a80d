"""Two variations on a function's plan, which keep a report from costing dozens of calls."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from liftsql.render.query import Option, Query
from liftsql.render.templates import template
from liftsql.run.engine import Engine
from liftsql.run.plan import Plan


class BinsPlan(Plan):
    """Opens the spans across the edges of every number of bins at once, so that all of them share the scans."""

    def __init__(self, query: Query, engine: Engine, bin_counts: Sequence[int]) -> None:
        super().__init__(_with_bins(query, max(bin_counts)), engine)
        self.steps = _EveryEdge(self.steps, bin_counts)
        self._spans = ""

    def statement_for(self, bins: int) -> str:
        """After `prepare`."""
        self.query = _with_bins(self.query, bins)
        return self._last_statement(self._spans, False)

    def _last_statement(self, spans: str, raises_problems: bool) -> str:
        self._spans = spans
        return super()._last_statement(spans, raises_problems)


class _EveryEdge:
    """A lift function's steps, examining the edges of several numbers of bins."""

    may_sort = False  # a sort's spans suit only one number of bins

    def __init__(self, steps: Any, bin_counts: Sequence[int]) -> None:
        self._steps = steps
        self._bin_counts = bin_counts

    def examine(self, query: Query, spans: str) -> str:
        queries = [_with_bins(query, bins) for bins in self._bin_counts]
        return str(template("report/edges").examine(queries, self._steps, spans))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._steps, name)


def _with_bins(query: Query, bins: int) -> Query:
    return replace(query, options={**query.options, "bins": Option(str(bins), bins)})


class PointsPlan(Plan):
    """Finds the ROC hull. At first nearly every span may hide a vertex, so each round merges those that cannot."""

    def __init__(self, query: Query, engine: Engine) -> None:
        super().__init__(query, engine)
        self.steps = template("report/points")

    def _examine(self, spans: str) -> tuple[str, str]:
        self.keep("liftsql_spans", self.steps.merged(self.query, spans))
        return "liftsql_spans", self.steps.still_open("liftsql_spans")
