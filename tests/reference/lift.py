"""Lift bins: lay the runs of equal scores end to end, and cut that line at the bin edges."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from reference.rows import Refused, divide, value_of


class Item(NamedTuple):
    """A row: what ranks it, and its part of each total."""

    score: float
    exposure: float
    weight: float
    actual: float
    predicted: float
    actual_rate: float
    row: dict
    challenger: float = 0


def to_40_bits(number):
    fraction, exponent = math.frexp(number)
    return math.ldexp(round(fraction * 2**40), exponent - 40)


def items_of(rows, predicted, weight=None, exposure=None, predicted_is_rate=False, actual_is_rate=False):
    items = []
    for row in rows:
        w, e = value_of(row, weight, 1), value_of(row, exposure, 1)
        actual, prediction = row["outcome"], row[predicted]
        items.append(
            Item(
                score=prediction if exposure is None or predicted_is_rate else to_40_bits(prediction / e),
                exposure=e,
                weight=w * e,
                actual=w * actual * (e if actual_is_rate else 1),
                predicted=w * prediction * (e if predicted_is_rate else 1),
                actual_rate=actual if actual_is_rate else actual / e,
                row=row,
            )
        )
    return items


def total(items, field):
    return math.fsum(getattr(item, field) for item in items)


def runs_of(items, field="score"):
    def key(item):
        return getattr(item, field)

    return [list(run) for _, run in groupby(sorted(items, key=key), key=key)]


def bin_edges(length, bins, binning):
    """Where each bin ends, with 0 in front."""
    if binning == "rows":
        size, larger = divmod(length, bins)
        return [k * size + min(k, larger) for k in range(bins + 1)]
    if binning == "quantile":
        return [0] + [k * (length - 1) // bins + 1 for k in range(1, bins + 1)]
    return [k * length / bins for k in range(bins + 1)]


def placed_runs(items, bins, binning, ties):
    """Each run of equal scores, with the fraction of it that each ascending bin gets."""
    runs = runs_of(items)
    lengths = [len(run) if binning in ("rows", "quantile") else total(run, binning) for run in runs]
    ends = list(accumulate(lengths, initial=0))
    edges = bin_edges(ends[-1], bins, binning)
    rounding = 1e-12 * ends[-1]
    for run, (start, end) in zip(runs, pairwise(ends), strict=True):
        if ties == "keep" or start == end:
            yield run, {max(1, bisect_left(edges, (start + end) / 2 - rounding)): 1}
            continue
        touched = range(bisect_right(edges, start + rounding), bisect_left(edges, end - rounding) + 1)
        overlaps = {k: min(end, edges[k]) - max(start, edges[k - 1]) for k in touched}
        yield run, {k: overlap / sum(overlaps.values()) for k, overlap in overlaps.items() if overlap > 0}


def binned(items, fields, bins, binning, ties, descending):
    """The bins that hold anything, lowest scores first, with the total and mean of each field."""
    parts = defaultdict(list)
    for run, fractions in placed_runs(items, bins, binning, ties):
        for k, fraction in fractions.items():
            parts[k] += [(item, fraction) for item in run]
    all_weight = total(items, "weight")
    table = []
    for k, members in sorted(parts.items()):
        sums = {
            field: math.fsum(getattr(item, field) * fraction for item, fraction in members)
            for field in ("weight", *fields)
        }
        table.append(
            {
                "bin": bins + 1 - k if descending else k,
                "row_count": math.fsum(fraction for _, fraction in members),
                "weight_share": divide(sums["weight"], all_weight),
                "score_min": members[0][0].score,
                "score_max": members[-1][0].score,
            }
            | {f"total_{field}": sums[field] for field in sums}
            | {f"mean_{field}": divide(sums[field], sums["weight"]) for field in fields}
        )
    return table


def overall(items):
    weight, actual, predicted = (total(items, field) for field in ("weight", "actual", "predicted"))
    return {
        "row_count": len(items),
        "total_weight": weight,
        "total_actual": actual,
        "total_predicted": predicted,
        "mean_actual": divide(actual, weight),
        "mean_predicted": divide(predicted, weight),
        "bias": predicted / actual - 1 if actual else None,
    }


def lift_table(rows, bins=10, binning="rows", ties="share", descending=False, **columns):
    items = items_of(rows, **columns)
    whole = overall(items)
    table = binned(items, ("actual", "predicted"), bins, binning, ties, descending)
    weight_above = actual_above = 0
    for row in reversed(table):
        weight_above += row["total_weight"]
        actual_above += row["total_actual"]
        row["lift"] = divide(row["mean_actual"], whole["mean_actual"])
        row["cumulative_lift"] = divide(divide(actual_above, weight_above), whole["mean_actual"])
        row["cumulative_gain"] = divide(actual_above, whole["total_actual"])
        row["bias"] = whole["bias"]
    return sorted(table, key=lambda row: row["bin"])


def lorenz_gini(items, ranked_by):
    area = actual_below = 0
    for run in runs_of(items, ranked_by):
        area += total(run, "weight") * (actual_below + total(run, "actual") / 2)
        actual_below += total(run, "actual")
    share = divide(area, total(items, "weight") * total(items, "actual"))
    return None if share is None else 1 - 2 * share


def lift_summary(rows, **columns):
    items = items_of(rows, **columns)
    gini = lorenz_gini(items, "score")
    outcome_varies = len({to_40_bits(item.actual_rate) for item in items if item.weight}) > 1
    perfect = lorenz_gini(items, "actual_rate") if outcome_varies else 0
    return [overall(items) | {"lorenz_gini": gini, "normalized_gini": divide(gini, perfect)}]


def rebased(items):
    factor = total(items, "actual") / total(items, "predicted")
    return [item._replace(score=item.score * factor, predicted=item.predicted * factor) for item in items]


def dual_lift_table(
    rows,
    predicted,
    challenger,
    compare="difference",
    rebase=False,
    bins=10,
    binning="rows",
    ties="share",
    descending=False,
    **columns,
):
    models = [items_of(rows, model, **columns) for model in (predicted, challenger)]
    if compare == "ratio" and any(item.score <= 0 for model in models for item in model):
        raise Refused("a ratio needs positive scores")
    if rebase:
        models = [rebased(model) for model in models]
    items = [
        old._replace(
            score=to_40_bits(new.score / old.score) if compare == "ratio" else new.score - old.score,
            challenger=new.predicted,
        )
        for old, new in zip(*models, strict=True)
    ]
    table = binned(items, ("actual", "predicted", "challenger"), bins, binning, ties, descending)
    return sorted(table, key=lambda row: row["bin"])


def rows_with_bins(rows, bins=10, binning="rows", ties="share", descending=False, **columns):
    """Each row's item and added columns, by ascending score. A row of a shared run has no `bin` here."""
    for run, fractions in placed_runs(items_of(rows, **columns), bins, binning, ties):
        added = {"is_tied": len(fractions) > 1}
        if len(fractions) == 1:
            (k,) = fractions
            added["bin"] = bins + 1 - k if descending else k
        yield from ((item, added) for item in run)


def assign_bins(rows, skipped, threshold=None, **options):
    def decision(item):
        return {} if threshold is None else {"flagged": item.score >= threshold}

    scored = [item.row | added | decision(item) for item, added in rows_with_bins(rows, **options)]
    return scored + [row | {"bin": None} for row in skipped]


def drill_down(rows, skipped, per_side=100, only_bin=None, **options):
    """Which rows of a run make the cut is the product's choice, so this needs distinct scores there."""
    ranked = [
        item.row | added | {"predicted_per_exposure": item.score, "actual_per_exposure": item.actual_rate}
        for item, added in rows_with_bins(rows, **options)
    ]
    if only_bin is not None:
        return [row for row in ranked if row["bin"] == only_bin]
    lowest, highest = ranked[:per_side], ranked[per_side:][-per_side:]
    return [row | {"side": "low"} for row in lowest] + [row | {"side": "high"} for row in highest]
