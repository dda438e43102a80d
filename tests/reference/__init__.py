"""Every function again, in slow and obvious Python that shares no code with the product.

`compute` takes the arguments of the Python API, but for two things: a payoff is a dict, and a condition is
the name of a boolean column. Where the definitions leave a value open, its column is left out of that row.
"""

from itertools import product

from reference import lift, roc, thresholds
from reference.rows import Refused, as_list, is_missing, skipped_actual, split_by_segment, with_outcome

__all__ = ["Refused", "compute"]

THRESHOLD_FUNCTIONS = {
    "confusion_matrix": thresholds.confusion_matrix,
    "profit_curve": thresholds.profit_curve,
    "best_threshold": thresholds.best_threshold,
    "profit_summary": thresholds.profit_summary,
    "roc_curve": roc.roc_curve,
    "roc_summary": roc.roc_summary,
    "score_distribution": roc.score_distribution,
    "compare_models": roc.compare_models,
}
LIFT_FUNCTIONS = {
    "lift_table": lift.lift_table,
    "lift_summary": lift.lift_summary,
    "dual_lift_table": lift.dual_lift_table,
}
ROW_FUNCTIONS = {"assign_bins": lift.assign_bins, "drill_down": lift.drill_down}


def compute(function, rows, *, actual, predicted, slice=None, segment=None, positive=None, **options):
    """The result of `function` on `rows`; both are lists of dicts."""
    if slice is not None:
        rows = [row for row in rows if row[slice]]
    if function == "class_lift_table":
        return class_lift_table(rows, actual, predicted, segment, **options)

    outcomes = with_outcome(rows, actual, positive, binary=function in THRESHOLD_FUNCTIONS)
    needed = ["outcome", *as_list(predicted), *columns_named_in(options)]

    def can_score(row):
        has_exposure = options.get("exposure") is None or row[options["exposure"]] != 0
        return has_exposure and not any(is_missing(row[name]) for name in needed)

    if not any(can_score(row) for row in outcomes):
        raise Refused("no usable row")

    result = []
    for labels, choice in variants(predicted, options):
        for key, members in split_by_segment(outcomes, as_list(segment)):
            scored = [row for row in members if can_score(row)]
            skipped = [row for row in members if not can_score(row)]
            if function in ROW_FUNCTIONS:
                answer = ROW_FUNCTIONS[function](scored, skipped, **options | choice)
                result += [labels | {name: row[name] for name in row if name != "outcome"} for row in answer]
                continue
            counts = {"rows_skipped": len(skipped)}
            if function in LIFT_FUNCTIONS:
                counts["actual_skipped"] = skipped_actual(skipped, options)
            measure = (THRESHOLD_FUNCTIONS | LIFT_FUNCTIONS)[function]
            answer = measure(scored, **options | choice) if scored else [{}]
            result += [labels | key | row | counts for row in answer]
    return result


def columns_named_in(options):
    cells = [cell for payoff in as_list(options.get("payoff")) for cell in payoff.values()]
    others = [options.get(name) for name in ("weight", "exposure", "cost")]
    return [name for name in (*as_list(options.get("challenger")), *cells, *others) if isinstance(name, str)]


def variants(predicted, options):
    """Each combination of model, challenger and payoff: its labels, and its arguments."""
    challengers = as_list(options.get("challenger")) or [None]
    payoffs = list(enumerate(as_list(options.get("payoff")))) or [(None, None)]
    for model, challenger, (number, payoff) in product(as_list(predicted), challengers, payoffs):
        labels, choice = {"model": model}, {"predicted": model}
        if challenger is not None:
            labels["challenger"] = choice["challenger"] = challenger
        if payoff is not None:
            labels["payoff"], choice["payoff"] = number, payoff
        yield labels, choice


def class_lift_table(rows, actual, scores, segment, top_classes=20, classes=None, **options):
    """Like several models, the classes are measured on the rows that all of them scored."""
    labels = [row[actual] for row in rows if row[actual] is not None]
    if classes is None:
        classes = sorted(set(labels), key=lambda label: (-labels.count(label), label))[:top_classes]
    rows = [
        row | dict.fromkeys(scores.values()) if any(is_missing(row[scores[each]]) for each in classes) else row
        for row in rows
    ]
    result = []
    for label in classes:
        one_against_rest = [row | {actual: None if row[actual] is None else row[actual] == label} for row in rows]
        table = compute(
            "lift_table", one_against_rest, actual=actual, predicted=scores[label], segment=segment, **options
        )
        for row in table:
            row.pop("bias", None)
        result += [{"class": label} | row for row in table]
    return result
