"""Replacing the opened spans by finer ones, from another scan of their rows."""

from dataclasses import replace
from typing import Any

from liftsql.render.query import Query
from liftsql.render.templates import template
from liftsql.run import tuning
from liftsql.run.runner import Runner

type Extent = dict[str, Any]


class Splitter:
    def __init__(self, run: Runner) -> None:
        self._run = run
        self._fine = template("steps/fine")
        self._round = 0
        self._has_copy = False

    def split(self, spans: str) -> tuple[int, bool]:
        """Make liftsql_spans of `spans` and liftsql_opened. Returns its size, and whether the split was by score."""
        run, opened = self._run, "liftsql_opened"
        extents = run.rows(self._fine.reach(opened, spans, ["model_id"] * run.scans_models_apart))
        extent = max(extents, key=lambda each: each["rows_opened"])
        parts = tuning.parts_for(extent["span_count"], extent["rows_opened"], extent["all_rows"], self._round)
        if run.query.sorts_pieces and extent["rows_opened"] <= tuning.SORTED_PIECES_ROWS:
            parts = None
        if run.scans_models_apart:
            self._scan_apart({each["model_id"]: each for each in extents}, parts)
            run.row(self._add_up(opened))
        else:
            if parts and not self._has_copy:
                self._copy_rows(extent)
            # Later, equal parts of the whole reach could be coarser than the spans that they replace.
            if self._are_neighbours(extent) and (parts is None or self._round == 0):
                opened = self._fine.spans_in_reach(run.local, spans, extent)
                self._scan(opened, self._fine.fine_in_reach(run.query, run.steps, extent, parts))
            else:
                self._scan(opened, self._joined(run.query, opened, extent, parts), opened)
        self._round += 1
        refined = template("steps/spans").refined(run.local, run.steps, spans, opened, "liftsql_fine")
        return run.keep("liftsql_spans", refined), parts is None

    def _are_neighbours(self, extent: Extent) -> bool:
        query = self._run.query
        is_simple = not (query.keys or query.merges_spans or query.sorts_pieces)
        return is_simple and bool(extent["rows_in_reach"] <= 2 * extent["rows_opened"])

    def _joined(self, query: Query, opened: str, extent: Extent, parts: int | None) -> str:
        fine, steps = self._fine, self._run.steps
        are_cells = self._round == 0 and query.even_cells
        matched = fine.by_cell(query, opened) if are_cells else fine.by_slot(query, opened, extent)
        if parts is None and query.sorts_pieces:
            return str(fine.fine_by_sort(query, steps, matched))
        return str(fine.fine(query, steps, matched, parts, are_cells))

    def _scan_apart(self, extents: dict[int, Extent], parts: int | None) -> None:
        def fine(alone: Query, model_id: int) -> str:
            opened = template("statements").of_model("liftsql_opened", model_id)
            return self._joined(alone, opened, extents[model_id], parts)

        self._run.scan_apart("liftsql_fine", fine, extents)

    def _copy_rows(self, extent: Extent) -> None:
        """Keep the rows around the opened spans at hand, if they are few."""
        query, most = self._run.query, min(tuning.NEAR_ROWS, extent["all_rows"] / 4)
        if extent["rows_in_reach"] <= most and not (query.model_keys or query.on_spark):
            self._run.scan("liftsql_near", self._fine.near(query, extent), reads="modelled")
            self._has_copy = True

    def _scan(self, opened: str, step: str, *needs: str) -> None:
        run = self._run
        if self._has_copy:
            run.scan("liftsql_fine", step, query=replace(run.query, snapshot="liftsql_near"))
            # A round may open a span that the copy lacks.
            self._has_copy = not run.rows(self._add_up(opened))[0]["problem"]
        if not self._has_copy:
            run.scan("liftsql_fine", step, *needs)
            run.row(self._add_up(opened))

    def _add_up(self, opened: str) -> str:
        return str(template("steps/spans").add_up(self._run.local, opened, "liftsql_fine"))
