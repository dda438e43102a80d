"""Counts, profit and the optimum at every candidate threshold, in exact fractions."""

import math
from fractions import Fraction
from itertools import groupby, takewhile

from reference.rows import Refused, as_list, divide, value_of

RIGHT_OR_WRONG = {"tp": 1, "fp": -1, "fn": -1, "tn": 1}
EQUAL_WITHIN = Fraction(1, 10**12)


def exact(number):
    """The decimal as it was typed, so that 0.1 is a tenth."""
    return Fraction(str(number))


def weight_of(row, weight):
    return exact(value_of(row, weight, 1))


def cell_of(row, flagged):
    if row["outcome"]:
        return "tp" if flagged else "fn"
    return "fp" if flagged else "tn"


def profit_of(row, flagged, payoff, weight):
    cells = RIGHT_OR_WRONG if payoff is None else payoff
    return weight_of(row, weight) * exact(value_of(row, cells.get(cell_of(row, flagged)), 0))


def with_shares(point):
    total = point["tp"] + point["fp"] + point["fn"] + point["tn"]
    return point | {
        "share_flagged": divide(point["tp"] + point["fp"], total),
        "average_profit": divide(point["total_profit"], total),
    }


def at_threshold(rows, predicted, threshold, payoff=None, weight=None):
    point = {"threshold": threshold, "rows_flagged": 0, "tp": 0, "fp": 0, "fn": 0, "tn": 0, "total_profit": 0}
    for row in rows:
        flagged = row[predicted] >= threshold
        point["rows_flagged"] += flagged
        point[cell_of(row, flagged)] += weight_of(row, weight)
        point["total_profit"] += profit_of(row, flagged, payoff, weight)
    return with_shares(point)


def candidates(rows, predicted, payoff=None, weight=None):
    """The point at infinity, then one for each distinct score going down."""
    points = [at_threshold(rows, predicted, math.inf, payoff, weight)]
    ranked = sorted(rows, key=lambda row: -row[predicted])
    for score, run in groupby(ranked, key=lambda row: row[predicted]):
        point = points[-1] | {"threshold": score}
        for row in run:
            point["rows_flagged"] += 1
            point[cell_of(row, False)] -= weight_of(row, weight)
            point[cell_of(row, True)] += weight_of(row, weight)
            point["total_profit"] -= profit_of(row, False, payoff, weight)
            point["total_profit"] += profit_of(row, True, payoff, weight)
        points.append(with_shares(point))
    return points


def rates(point):
    tp, fp, fn, tn, threshold = (float(point[name]) for name in ("tp", "fp", "fn", "tn", "threshold"))
    total = tp + fp + fn + tn
    precision, npv = divide(tp, tp + fp), divide(tn, tn + fn)
    result = {
        "tpr": divide(tp, tp + fn),
        "fpr": divide(fp, fp + tn),
        "tnr": divide(tn, fp + tn),
        "precision": precision,
        "npv": npv,
        "accuracy": divide(tp + tn, total),
        "f1": divide(2 * tp, 2 * tp + fp + fn),
        "mcc": divide(tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        "lift": divide(precision, divide(tp + fn, total)),
        "lift_negative": divide(npv, divide(tn + fp, total)),
    }
    if 0 <= threshold < 1:
        result["net_benefit"] = divide(tp - fp * threshold / (1 - threshold), total)
    return result


def objective(point, maximize):
    if maximize == "profit":
        return point["total_profit"]
    measured = rates(point)
    if maximize == "youden":
        return None if None in (measured["tpr"], measured["fpr"]) else measured["tpr"] - measured["fpr"]
    return measured[maximize]


def profit_margin(rows, payoff, weight):
    """Profits that differ by less than this are equal."""
    stakes = (abs(profit_of(row, flagged, payoff, weight)) for row in rows for flagged in (True, False))
    return EQUAL_WITHIN * sum(stakes)


def optimum(points, rows, payoff=None, weight=None, maximize="profit"):
    """The highest threshold among the equally good. An undefined measure wins only if all are undefined."""
    margin = profit_margin(rows, payoff, weight) if maximize == "profit" else EQUAL_WITHIN
    values = [objective(point, maximize) for point in points]
    defined = [(value, point) for value, point in zip(values, points, strict=True) if value is not None]
    if not defined:
        return points[0]
    top = max(value for value, _ in defined)
    return next(point for value, point in defined if top - value <= margin)


def meets(point, spent, limits):
    flagged, events = point["tp"] + point["fp"], point["tp"] + point["fn"]
    total = flagged + point["fn"] + point["tn"]
    rules = {
        "max_rows_flagged": lambda limit: point["rows_flagged"] <= limit,
        "max_share_flagged": lambda limit: flagged <= limit * total,
        "min_precision": lambda limit: point["tp"] >= limit * flagged,
        "min_recall": lambda limit: (divide(point["tp"], events) or 0) >= limit,
        "budget": lambda limit: spent <= limit,
    }
    return all(rules[name](exact(limit)) for name, limit in limits.items())


def confusion_matrix(rows, predicted, threshold=0.5, payoff=None, weight=None):
    points = [at_threshold(rows, predicted, each, payoff, weight) for each in as_list(threshold)]
    return [point | rates(point) for point in points]


def profit_curve(rows, predicted, payoff=None, weight=None, points=None):
    """Always every candidate: which of them a shorter curve keeps is the product's choice."""
    curve = candidates(rows, predicted, payoff, weight)
    best = optimum(curve, rows, payoff, weight)
    return [point | {"is_best": point is best} for point in curve]


def best_threshold(rows, predicted, payoff=None, weight=None, maximize="profit", cost=None, **limits):
    curve = candidates(rows, predicted, payoff, weight)
    spending = candidates(rows, predicted, {"tp": cost, "fp": cost}, weight) if limits else curve
    allowed = [
        point for point, spent in zip(curve, spending, strict=True) if meets(point, spent["total_profit"], limits)
    ]
    if not allowed:
        raise Refused("no candidate meets the constraints")
    best = optimum(allowed, rows, payoff, weight, maximize)
    left_out = [row[predicted] for row in rows if row[predicted] < best["threshold"]]
    context = {
        "next_score": max(left_out, default=None),
        "profit_flag_none": curve[0]["total_profit"],
        "profit_flag_all": curve[-1]["total_profit"],
    }
    return [best | rates(best) | context]


def choosing_and_measuring(rows, holdout):
    if holdout is None:
        return rows, rows
    sides = [row for row in rows if not row[holdout]], [row for row in rows if row[holdout]]
    if not all(sides):
        raise Refused("one side of the holdout is empty")
    return sides


def profit_summary(
    rows, predicted, payoff=None, weight=None, threshold=None, baseline=None, tolerance=0.05, holdout=None
):
    choosing, measuring = choosing_and_measuring(rows, holdout)
    curve = candidates(choosing, predicted, payoff, weight)
    best = optimum(curve, choosing, payoff, weight)
    margin = profit_margin(choosing, payoff, weight)

    def gain(point):
        return point["total_profit"] - curve[0]["total_profit"]

    def keeps_enough(point):
        return gain(point) >= (1 - exact(tolerance)) * gain(best) - margin

    downwards, upwards = curve[curve.index(best) :], curve[curve.index(best) :: -1]
    chosen = best["threshold"] if threshold is None else threshold
    measured = at_threshold(measuring, predicted, chosen, payoff, weight)
    today = sum(profit_of(row, value_of(row, baseline, False), payoff, weight) for row in measuring)
    summary = {
        "gain": measured["total_profit"] - today,
        "plateau_low": list(takewhile(keeps_enough, downwards))[-1]["threshold"],
        "plateau_high": list(takewhile(keeps_enough, upwards))[-1]["threshold"],
        "break_even_threshold": next((each["threshold"] for each in downwards if gain(each) <= margin), None),
    }
    return [measured | summary | calibrated_threshold(payoff or RIGHT_OR_WRONG)]


def calibrated_threshold(payoff):
    """The probability at which flagging and not flagging are worth the same."""
    if any(isinstance(cell, str) for cell in payoff.values()):
        return {}
    worth_of_a_catch = payoff.get("tp", 0) - payoff.get("fn", 0)
    cost_of_a_false_alarm = payoff.get("tn", 0) - payoff.get("fp", 0)
    if min(worth_of_a_catch, cost_of_a_false_alarm) <= 0:
        return {}
    return {"calibrated_threshold": cost_of_a_false_alarm / (cost_of_a_false_alarm + worth_of_a_catch)}
