"""A profit summary in plain words."""

import math
from collections.abc import Mapping
from typing import Any

from liftsql.cli.table import number


def describe_summary(row: Mapping[str, Any], arguments: Mapping[str, Any]) -> str:
    if row["total_profit"] is None:
        return "There are no rows to measure on."
    action = "Flagging nobody" if row["threshold"] == math.inf else f"Flagging scores of {row['threshold']!r} or more"
    where = " on the holdout" if "holdout" in arguments else ""
    today = "today's policy" if "baseline" in arguments else "flagging nobody"
    sentences = [
        f"{action} ({row['rows_flagged']:,} rows) makes a profit of {number(row['total_profit'])}{where}"
        f"{_interval(row, 'profit')}.",
    ]
    if row["rows_flagged"] or "baseline" in arguments:
        sentences.append(f"Its gain over {today} is {number(row['gain'])}{_interval(row, 'gain')}{_verdict(row)}.")
    choosing = "On the other rows, " if "holdout" in arguments else ""
    if row["plateau_low"] < row["plateau_high"] < math.inf:
        sentences.append(
            f"{choosing}{'a' if choosing else 'A'}ny threshold from {row['plateau_low']!r} to {row['plateau_high']!r} "
            f"keeps at least {100 * (1 - arguments.get('tolerance', 0.05)):g}% of the best gain over flagging nobody."
        )
    if row["break_even_threshold"] not in (None, math.inf):
        sentences.append(f"Going down to {row['break_even_threshold']!r} is no better than flagging nobody.")
    if "holdout" not in arguments and "threshold" not in arguments:
        sentences.append("The threshold was chosen on these same rows, which flatters it: check it with --holdout.")
    return "\n".join(sentences)


def _interval(row: Mapping[str, Any], name: str) -> str:
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    return "" if low is None else f" (95% interval {number(low)} to {number(high)})"


def _verdict(row: Mapping[str, Any]) -> str:
    if row["gain_low"] is None or row["gain_low"] == row["gain_high"] == 0:
        return ""
    return ", which could be chance" if row["gain_low"] <= 0 <= row["gain_high"] else ", which is beyond chance"
