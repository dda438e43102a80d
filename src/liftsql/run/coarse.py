"""Picking a road for the size and shape of the rows, and making its first spans."""

import math
from dataclasses import replace
from typing import Any, Literal

from liftsql.catalog import SHORT_CURVE_ROWS_PER_POINT
from liftsql.quoting import literal
from liftsql.render.query import Query, verbatim
from liftsql.render.templates import template
from liftsql.run import tuning
from liftsql.run.connections import read_directly
from liftsql.run.runner import Runner, refuse_problems

# By bucket, some spans may have to be opened. The other roads give final spans at once.
type Road = Literal["by bucket", "by score", "by sort", "by the function's own buckets"]


type Looks = list[dict[str, Any]]


def make_coarse_spans(run: Runner) -> tuple[Road, Looks]:
    """Keep the table liftsql_coarse. Returns the road taken, and the step `first_look` at each model's spans.

    The first try takes two short cuts that hold only if no row is skipped: it believes the columns' statistics,
    and reads each model without the others.
    """
    query = run.query
    road, looks = _try(run, is_hopeful=True)
    if any(look["is_misled"] or (run.scans_models_apart and look["has_unusable"]) for look in looks):
        run.query = query
        road, looks = _try(run, is_hopeful=False)
    refuse_problems(looks)
    return road, looks


def _try(run: Runner, *, is_hopeful: bool) -> tuple[Road, Looks]:
    survey = _survey(run, is_hopeful)
    is_plain, row_count = bool(survey.get("is_plain")), survey.get("row_count", 0)
    run.learn(is_plain=is_plain, is_clean=is_plain, is_binary=bool(survey.get("is_binary")))
    run.is_small = _is_small(run.query, survey)
    if run.engine.source.files and not run.is_small:
        read_directly(run.engine.con)
    if run.query.has_prelude:
        run.scan("liftsql_prelude", run.steps.prelude(run.query), reads="checked")
    run.learn(has_few_scores=_has_few_scores(run, row_count))
    road = _pick_road(run, row_count)
    # Cells also pick a curve's points, and lead single rows to their bins.
    leads_rows = run.query.function.returns_source_rows and not run.query.sorts_rows
    if not (road == "by bucket" or run.query.grid == "exact" or leads_rows):
        run.learn(grid="")
    if run.query.grid:
        _fit_grid(run, survey, road)

    def coarse(query: Query, model_id: int = 0) -> str:
        if query.has_few_scores and query.grid:
            return str(template("steps/spans").of_few_scores(query, run.steps))
        relation = template("steps/bins").sorted_rows(query) if road == "by sort" else "liftsql_rows"
        return str(template("steps/spans").coarse(query, run.steps, road == "by score", relation))

    is_large = row_count > tuning.SHARED_SCAN_ROWS
    run.scans_models_apart = is_hopeful and is_large and bool(run.query.model_keys) and not run.query.on_spark
    if run.scans_models_apart:
        run.scan_apart("liftsql_coarse", coarse)
    else:
        run.scan("liftsql_coarse", coarse(run.query))
    return road, run.rows(template("steps/audit").first_look(run.local, run.steps, run.engine.source.is_live))


def _survey(run: Runner, is_hopeful: bool) -> dict[str, Any]:
    """What is cheap to learn of the rows. A few are quicker tested one by one than vouched for by their extremes."""
    query, bounds = run.query, template("steps/bounds")
    if run.engine.seems_small and _is_small(query, size := run.row(bounds.size(query))):
        return size
    return run.scan_row(bounds.survey(query, is_hopeful), "checked") if query.grid or query.may_be_plain else {}


def _is_small(query: Query, survey: dict[str, Any]) -> bool:
    return bool(survey and survey["row_count"] * len(query.scores) <= tuning.SMALL_ROWS)


def _has_few_scores(run: Runner, row_count: int) -> bool:
    query, files = run.query, run.engine.source.parquet
    columns = [each.column.lower() for each in query.predictions if each.column]
    is_bare = len(columns) == len(query.predictions) and query.are_scores_stored
    may_use = query.grid or (hasattr(run.steps, "may_rank_spans") and run.steps.may_rank_spans(query))
    is_simple = query.is_plain and is_bare and not (query.segments or query.function.takes("compare"))
    # Footers can be long, so the first rows are asked first.
    if not (files and may_use and is_simple and row_count >= tuning.FEW_SCORES_ROWS and run.glimpse()):
        return False
    step = template("steps/files").has_few_values(verbatim(files), verbatim(literal(columns)), *tuning.FEW_SCORES_BYTES)
    return bool(run.row(step)["has_few_values"])


def _pick_road(run: Runner, row_count: int) -> Road:
    query = run.query
    is_curve = query.function.takes("points")
    if query.has_few_scores:
        return "by score"
    if not query.grid:
        return "by score" if is_curve else "by the function's own buckets"
    is_small, sizes = run.is_small, {"segments": 1, "most_rows": row_count}
    if query.segments and not is_small:
        sizes = run.scan_row(template("steps/bounds").segments(query), "checked")
    rows_each = row_count / max(sizes["segments"], 1)
    if is_curve:
        short = SHORT_CURVE_ROWS_PER_POINT * int(query.options["points"].sql)
        if (sizes["most_rows"] or 0) <= short:
            run.learn(has_only_short_curves=True, grid="")
        # A curve's grid is fixed, since it decides which points are kept.
        return "by score" if is_small or rows_each <= short else "by bucket"
    edges = _edges(query)
    should_sort = run.may_sort and (is_small or rows_each < edges * tuning.SORT_ROAD_ROWS_PER_BIN)
    if should_sort and query.function.returns_source_rows:
        run.learn(sorts_rows=True)
        return "by the function's own buckets"
    if is_small:
        return "by score"
    run.learn(bits=tuning.bucket_bits(rows_each, edges))
    return "by sort" if should_sort else "by bucket"


def _edges(query: Query) -> int:
    """In about how many places the spans will be opened."""
    return int(query.options["bins"].sql) if query.function.takes("bins") else 10


def _suit_cells(run: Runner, ranges: dict[str, float]) -> None:
    """Choose even cells if the first rows spread over them, or else as few bits as their odds need."""
    query, spread = replace(run.query, ranges=ranges), template("steps/bounds").spread
    even = run.scan_row(spread(query, "even"))
    if (even["bits"] or 0) >= tuning.EVEN_GRID_BITS:
        lacks_ends = (even["share_at_ends"] or 0) <= tuning.MOST_AT_ENDS and _may_lack_ends(run, query)
        run.learn(even_cells=tuning.even_cells(query.bits, _edges(query)), lacks_ends=lacks_ends)
    else:
        run.learn(bits=tuning.bits_for_spread(query.bits, run.scan_row(spread(query, "odds"))["bits"] or 0))


def _may_lack_ends(run: Runner, query: Query) -> bool:
    """Whether bins end just at their edges, which whole rows make exact, and cells are far wider than rounding."""
    ends = [(query.ranges[f"low_{n}"], query.ranges[f"high_{n}"]) for n in range(1, len(query.scores) + 1)]
    is_table = run.may_sort and not (query.function.returns_source_rows or query.segments)
    is_cut = is_table and query.options["ties"].is_in("share") and not template("steps/bins").row_size(query)
    return bool(is_cut) and all(high - low > 1e-6 * max(-low, high, 1e-280) for low, high in ends)


def _fit_grid(run: Runner, survey: dict[str, Any], road: Road) -> None:
    """Find the range of the scores. That of a stored column is in the survey, and often cost nothing."""
    query, bounds = run.query, template("steps/bounds").bounds
    ranges = {name: value for name, value in survey.items() if name.startswith(("low_", "high_", "margin_"))}
    is_exact = bool(ranges) and all(map(math.isfinite, ranges.values()))
    needs_all = query.grid == "exact" or query.on_spark
    if not is_exact:
        ranges = run.scan_row(bounds(query, "all" if needs_all else "head"))
    elif not needs_all and road == "by bucket":
        if query.is_plain and survey["row_count"] * len(query.scores) >= tuning.EVEN_GRID_ROWS:
            _suit_cells(run, ranges)
        # The grid is fine near its ends, so outliers on both sides would leave all else in one bucket.
        low, high = ranges["low_1"], ranges["high_1"]
        may_hide = survey["row_count"] > tuning.SHARED_SCAN_ROWS and not 0 <= low <= high <= 1
        if may_hide and not (run.query.even_cells or query.model_keys):
            head = run.scan_row(bounds(query, "head"))
            if min(head["low_1"] - low, high - head["high_1"]) > 4 * (head["high_1"] - head["low_1"]) > 0:
                ranges, is_exact = head, False
    run.learn(ranges=ranges, is_range_exact=is_exact and query.is_plain)
