"""What a user should know about a result that is nevertheless right."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from liftsql.advice import bias_advice
from liftsql.render.query import Query

if TYPE_CHECKING:
    import pyarrow

_MOST_OF_A_KIND = 3
# A lift table is also used on points and log-odds, which are off by nature, so it warns only of the plain mistake.
_FLAGS = {"lift_summary": "is_biased", "lift_table": "looks_like_rate", "best_threshold": "tied_rows_left_out"}


def skipped_rows(query: Query, verdict: Mapping[str, Any]) -> list[str]:
    if not verdict["rows_skipped"]:
        return []
    inputs = [each for each in query.inputs if verdict.get(f"{each.id}_missing")]
    causes = "; ".join(
        f"{each.subject} is NULL{', NaN or zero' if each.id == 'exposure' else ' or NaN'} "
        f"in {verdict[f'{each.id}_missing']:,}"
        for each in inputs
    )
    rows = "1 row" if verdict["rows_skipped"] == 1 else f"{verdict['rows_skipped']:,} rows"
    return [f"Skipped {rows} that cannot be scored ({causes})."]


def constant_scores(query: Query, model_ids: list[int]) -> list[str]:
    if query.function.takes("compare"):
        return []
    subjects = [query.predictions[model_id - 1].subject for model_id in sorted(model_ids)]
    return [f"{subject} is constant: every row has the same score, so it ranks nothing." for subject in subjects]


def about_result(query: Query, result: pyarrow.Table) -> list[str]:
    flag = _FLAGS.get(query.function.name)
    if flag is None or not any(result[flag].to_pylist()):
        return []
    labels = result.column_names[: len(query.labels) + len(query.named_segments)]
    details = ["bias", "looks_like_rate"] if "bias" in result.column_names else []
    # A lift table repeats its segment's flags on every bin.
    flagged = {
        ", ".join(str(row[name]) for name in labels): row
        for row in result.select(list(dict.fromkeys([*labels, flag, *details]))).to_pylist()
        if row[flag]
    }
    notices = [f"{label}: {_advice(row)}" for label, row in list(flagged.items())[:_MOST_OF_A_KIND]]
    if len(flagged) > _MOST_OF_A_KIND:
        notices.append(f"The same holds for {len(flagged) - _MOST_OF_A_KIND:,} more: see the column {flag}.")
    return notices


def _advice(row: Mapping[str, Any]) -> str:
    if "bias" in row:
        return bias_advice(row["bias"], row["looks_like_rate"])
    return (
        f"a limit is left partly unused, because the next {row['tied_rows_left_out']:,} rows have equal scores "
        "and do not all fit. Break their ties with a second score to use the rest."
    )
