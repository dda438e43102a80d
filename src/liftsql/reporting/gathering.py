"""Computing what the page shows. Each call covers all models and data selections of one slice."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from liftsql.advice import bias_advice
from liftsql.catalog import ACTUAL_INTERVAL, FUNCTIONS, LIFT_COLUMNS
from liftsql.charts.results import Row, as_text
from liftsql.errors import LiftsqlError
from liftsql.reporting.outline import BIN_COUNTS, Outline, about_slice, all_of, lift_function
from liftsql.reporting.packing import pack_row, pack_source_value, pack_table
from liftsql.reporting.session import POINT_COLUMNS, Session
from liftsql.reporting.thresholds import shown_range, shown_threshold

if TYPE_CHECKING:
    import pyarrow

PER_SIDE = 100
DRAWN_POINTS = 400
# Scores on real data give a few hundred. Only weights that trace a smooth curve, row by row, give more.
MAX_POINTS = 20_000

_OVERALL = ("row_count", "mean_actual", "mean_predicted", "bias", *ACTUAL_INTERVAL, "normalized_gini")
_SUMMARY = ("threshold", "profit_low", "profit_high", "plateau_low", "plateau_high")

type Block = tuple[int, Row, list[Row]]  # a model's number, its entry in the results, and its rows of a table


class Gathering:
    """`results` has an entry "model/selection/slice" for each combination that has rows."""

    def __init__(self, session: Session, outline: Outline) -> None:
        self.session = session
        self.outline = outline
        self.results: dict[str, Row] = {}
        self.selections: list[str] = []
        self._selection_numbers: dict[str, int] = {}
        self._model_numbers = {model.name: number for number, model in enumerate(outline.models)}
        self._arguments: dict[str, Any] = {}
        self._slice_number = 0

    def gather(self, *, drill_down: bool) -> None:
        for number, (name, condition) in enumerate(self.outline.slices.items()):
            self._slice_number = number
            self._arguments = {**self.outline.arguments, "slice": condition, "intervals": True}
            try:
                self._lift()
                if self.outline.kind == "binary":
                    self._points()
                    self._decisions()
                if self.outline.kind == "regression":
                    self._gini()
                if self.outline.kind != "multiclass" and len(self.outline.models) > 1:
                    self._dual_lift()
                if drill_down:
                    self._ends()
            except LiftsqlError as error:
                raise about_slice(name, error) from error.__cause__

    def _blocks(self, table: pyarrow.Table, by: str = "model") -> Iterator[Block]:
        """For each model and data selection. `by` is the column that names the model."""
        segment = self._arguments["segment"]
        blocks: dict[tuple[int, int], list[Row]] = {}
        for row in table.to_pylist():
            selection = self._number_of(row[segment.text] if segment else "all")
            blocks.setdefault((self._model_numbers[row[by]], selection), []).append(row)
        for (model, selection), rows in blocks.items():
            yield model, self._entry(model, selection), rows

    def _usable(self, table: pyarrow.Table, by: str = "model") -> Iterator[Block]:
        """`_blocks`, without the selections whose rows were all skipped."""
        return (block for block in self._blocks(table, by) if "overall" in block[1])

    def _entry(self, model: int, selection: int) -> Row:
        return self.results.setdefault(f"{model}/{selection}/{self._slice_number}", {})

    def _number_of(self, selection: object) -> int:
        # By repr, since values may be unhashable, or NaN.
        if repr(selection) not in self._selection_numbers:
            self._selection_numbers[repr(selection)] = len(self.selections)
            self.selections.append(as_text(selection))
        return self._selection_numbers[repr(selection)]

    def _compute(self, function: str, **more: object) -> pyarrow.Table:
        return self.session.compute(function, self._arguments | more)

    def _lift(self) -> None:
        function = lift_function(self._arguments["predicted"])
        by = "class" if self.outline.kind == "multiclass" else "model"
        tables = self.session.binned(function, self._arguments, (1, *BIN_COUNTS))
        for _, entry, (whole,) in self._blocks(tables[1], by):
            entry["skipped"] = whole["rows_skipped"]
            if whole["bin"] is not None:
                entry["overall"] = pack_row(whole, _OVERALL)
                entry["isConstant"] = whole["score_min"] == whole["score_max"]
                entry["lift"] = {}
            if whole.get("is_biased"):
                entry["advice"] = bias_advice(whole["bias"], whole["looks_like_rate"])
        for bins in BIN_COUNTS:
            for _, entry, rows in self._usable(tables[bins], by):
                entry["lift"][bins] = pack_table(rows, (*LIFT_COLUMNS, *ACTUAL_INTERVAL))

    def _points(self) -> None:
        table = self.session.points(self._arguments | {"points": DRAWN_POINTS})
        for number, entry, rows in self._usable(table):
            model = self.outline.models[number]
            if len(rows) > MAX_POINTS:
                raise LiftsqlError(
                    f'predicted: the ROC hull of "{model.name}" has over {MAX_POINTS:,} corners, too many '
                    'for a page. Round the scores, as in liftsql.sql("round(score, 4)").'
                )
            for row in rows:
                row["shown"] = shown_threshold(row["threshold"], row["next_score"], is_float=model.is_float)
            entry["points"] = pack_table(rows, (*POINT_COLUMNS, "shown"))

    def _decisions(self) -> None:
        for _, entry, (row,) in self._usable(self._compute("roc_summary")):
            entry["ranking"] = pack_row(row, ("auc", "auc_low", "auc_high"))
            # For a binary target the two are the same, which saves ranking every row again.
            entry["overall"] |= pack_row({"normalized_gini": row["gini"]}, ["normalized_gini"])
        for _, entry, rows in self._usable(self._compute("score_distribution", bins=40)):
            entry["distribution"] = pack_table(rows, FUNCTIONS["score_distribution"].columns)
        summaries = self._compute("profit_summary", payoff=list(self.outline.payoffs.values()))
        for _, entry, rows in self._usable(summaries):
            entry["summaries"] = [pack_row(row, _SUMMARY) | {"plateau": _plateau(row)} for row in rows]

    def _gini(self) -> None:
        for _, entry, (row,) in self._usable(self._compute("lift_summary", intervals=False)):
            entry["overall"] |= pack_row(row, ["normalized_gini"])

    def _dual_lift(self) -> None:
        model, *challengers = self._arguments["predicted"]
        columns = (*FUNCTIONS["dual_lift_table"].columns, *ACTUAL_INTERVAL)
        arguments = self._arguments | {"predicted": model, "challenger": challengers}
        for bins, table in self.session.binned("dual_lift_table", arguments, BIN_COUNTS).items():
            for _, entry, rows in self._usable(table, "challenger"):
                entry.setdefault("dual", {})[bins] = pack_table(rows, columns)

    def _ends(self) -> None:
        """The rows are the same for any number of bins, so each is kept once, and the bins point to them."""
        places: dict[tuple[int, int, str], int] = {}
        for bins in BIN_COUNTS:
            for model, table in self._drilled(bins):
                first = 1 if self._arguments["segment"] is None else 2
                # Source columns may have any name, so go by position: labels, source, then the five added.
                names = table.column_names
                kept = [*range(first, len(names) - 5), *([-3, -2] if self._arguments["exposure"] else [])]
                for values in zip(*(column.to_pylist() for column in table.columns), strict=True):
                    number = self._model_numbers[values[0]] if model is None else model
                    selection = self._number_of(values[1] if first == 2 else "all")
                    empty = {"columns": [names[place] for place in kept], "rows": [], "bins": {}}
                    ends = self._entry(number, selection).setdefault("ends", empty)
                    row = [pack_source_value(values[place]) for place in kept]
                    if (key := (number, selection, repr(row))) not in places:
                        places[key] = len(ends["rows"])
                        ends["rows"].append(row)
                    binned = ends["bins"].setdefault(bins, {"bin": [], "row": []})
                    binned["bin"].append(values[-5])
                    binned["row"].append(places[key])

    def _drilled(self, bins: int) -> Iterator[tuple[int | None, pyarrow.Table]]:
        """Tables of source rows, each with the number of its class, or None if it has every model."""
        options: dict[str, object] = {"bins": bins, "per_side": PER_SIDE}
        if self.outline.kind != "multiclass":
            yield None, self._compute("drill_down", **options)
            return
        # The lift tables use the rows that have a score for every class.
        scored = [f"isfinite(TRY_CAST({model.score.text} AS DOUBLE))" for model in self.outline.models]
        options["slice"] = all_of(self._arguments["slice"], *scored)
        for number, model in enumerate(self.outline.models):
            entries = [self._entry(number, selection) for selection in range(len(self.selections))]
            if any(entry.get("overall", {}).get("mean_actual") for entry in entries):
                yield (
                    number,
                    self._compute("drill_down", predicted=model.score, positive=model.name, **options),
                )


def _plateau(summary: Row) -> tuple[str, str] | None:
    low, high = summary["plateau_low"], summary["plateau_high"]
    return shown_range(low, high) if low is not None and low < high < math.inf else None
