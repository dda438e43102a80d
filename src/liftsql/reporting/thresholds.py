"""Thresholds as people read them: short, yet giving the same decisions when typed back."""

import math
import struct
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal


def shown_threshold(threshold: float, next_score: float | None, *, is_float: bool) -> str:
    """The shortest decimal above `next_score` that is not above `threshold`."""
    if threshold == math.inf:
        return "flag nobody"
    for digits in range(1, 18):
        short = _rounded(threshold, digits, ROUND_FLOOR)
        # SQL widens a FLOAT column to meet the pasted number, while liftsql narrows the number. Suit both.
        lowest = min(float(short), _narrowed(float(short))) if is_float else float(short)
        if math.isfinite(lowest) and (next_score is None or lowest > next_score):
            return _spelled(short)
    return repr(threshold)


def shown_range(low: float, high: float) -> tuple[str, str]:
    """Both ends rounded inward, by at most a twentieth of the width, so that the range stays true."""
    for digits in range(2, 18):
        start, end = _rounded(low, digits, ROUND_CEILING), _rounded(high, digits, ROUND_FLOOR)
        if max(float(start) - low, high - float(end)) <= (high - low) / 20:
            return _spelled(start), _spelled(end)
    return repr(low), repr(high)


def _rounded(number: float, digits: int, rounding: str) -> Decimal:
    return Context(prec=digits, rounding=rounding).normalize(Decimal(repr(number)))


def _spelled(number: Decimal) -> str:
    return f"{number:f}" if -7 < number.adjusted() < 16 else f"{number:e}"


def _narrowed(number: float) -> float:
    try:
        return float(struct.unpack("f", struct.pack("f", number))[0])
    except OverflowError:
        return number
