"""Measures of a whole ranking, and the comparison of two models."""

import math
import sys
from itertools import pairwise

from reference.rows import divide, value_of
from reference.thresholds import (
    at_threshold,
    candidates,
    choosing_and_measuring,
    exact,
    optimum,
    profit_curve,
    rates,
)


def roc_curve(rows, predicted, **options):
    return [point | rates(point) for point in profit_curve(rows, predicted, **options)]


def auc(curve):
    area = sum((low["fp"] - high["fp"]) * (low["tp"] + high["tp"]) / 2 for high, low in pairwise(curve))
    return divide(area, curve[-1]["tp"] * curve[-1]["fp"])


def roc_summary(rows, predicted, weight=None):
    curve = candidates(rows, predicted, weight=weight)
    events, others = curve[-1]["tp"], curve[-1]["fp"]
    area = auc(curve)
    precision_sum = math.fsum(
        (low["tp"] - high["tp"]) * low["tp"] / (low["tp"] + low["fp"])
        for high, low in pairwise(curve)
        if low["tp"] > high["tp"]
    )
    widest_gap = max(abs(point["tp"] * others - point["fp"] * events) for point in curve)

    def mean_loss(loss):
        if not all(0 <= row[predicted] <= 1 for row in rows):
            return None
        total = math.fsum(value_of(row, weight, 1) * loss(row[predicted], row["outcome"]) for row in rows)
        return divide(total, events + others)

    def log_loss(probability, outcome):
        given_to_the_truth = probability if outcome else 1 - probability
        return -math.log(max(given_to_the_truth, sys.float_info.epsilon))

    return [
        {
            "auc": area,
            "gini": None if area is None else 2 * area - 1,
            "ks": divide(widest_gap, events * others),
            "average_precision": divide(precision_sum, events),
            "log_loss": mean_loss(log_loss),
            "brier": mean_loss(lambda probability, outcome: (probability - outcome) ** 2),
        }
    ]


def delong_placements(rows, actual, predicted):
    """For each event, the share of other rows that it outranks; then the same seen from each other row."""
    events = [row[predicted] for row in rows if row[actual]]
    others = [row[predicted] for row in rows if not row[actual]]
    wins = [[(event > other) + (event == other) / 2 for other in others] for event in events]
    return [sum(row) / len(others) for row in wins], [sum(row) / len(events) for row in zip(*wins, strict=True)]


def score_distribution(rows, predicted, bins=50, weight=None):
    low, high = (exact(end(row[predicted] for row in rows)) for end in (min, max))
    bins = bins if high > low else 1
    width = (high - low) / bins
    bands = [
        {"bin": index + 1, "score_low": low + index * width, "score_high": low + (index + 1) * width}
        | {"row_count": 0, "positive_weight": 0, "negative_weight": 0}
        for index in range(bins)
    ]
    for row in rows:
        score = exact(row[predicted])
        band = bands[-1 if score == high else (score - low) // width]
        band["row_count"] += 1
        band["positive_weight" if row["outcome"] else "negative_weight"] += value_of(row, weight, 1)
    return bands


def compare_models(rows, predicted, challenger, payoff=None, weight=None, holdout=None):
    choosing, measuring = choosing_and_measuring(rows, holdout)
    result = {}
    for prefix, model in (("", predicted), ("challenger_", challenger)):
        best = optimum(candidates(choosing, model, payoff, weight), choosing, payoff, weight)
        measured = at_threshold(measuring, model, best["threshold"], payoff, weight)
        result |= {prefix + name: measured[name] for name in ("threshold", "total_profit", "average_profit")}
        result[prefix + "auc"] = auc(candidates(measuring, model, weight=weight))
    return [result | {"profit_difference": result["challenger_total_profit"] - result["total_profit"]}]
