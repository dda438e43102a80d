"""Which rows count, and what their labels mean."""

import math

EVENT_WORDS = {"yes": 1, "y": 1, "true": 1, "no": 0, "n": 0, "false": 0}


class Refused(Exception):
    """The product must refuse this call too."""


def as_list(value):
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def is_missing(value):
    return value is None or value != value


def divide(top, bottom):
    return None if top is None or not bottom else top / bottom


def value_of(row, column_or_number, default):
    if column_or_number is None:
        return default
    return row[column_or_number] if isinstance(column_or_number, str) else column_or_number


def plain(label):
    return label.strip().lower() if isinstance(label, str) else label


def with_outcome(rows, actual, positive, *, binary):
    """The rows with an `outcome`: 1 or 0, None if it is missing, or for lift any number."""
    labels = {plain(row[actual]) for row in rows if not is_missing(row[actual])}
    if positive is not None:
        if len(labels) > 1 and plain(positive) not in labels:
            raise Refused("no label matches")
        meaning = {label: int(label == plain(positive)) for label in labels}
    elif labels <= set(EVENT_WORDS):
        meaning = EVENT_WORDS
    elif labels <= {0, 1} or (binary and labels <= {-1, 1}):
        meaning = {label: int(label == 1) for label in labels}
    elif binary or any(isinstance(label, str) for label in labels):
        raise Refused("unknown labels")
    else:
        meaning = {label: label for label in labels}
    return [row | {"outcome": meaning.get(plain(row[actual]))} for row in rows]


def split_by_segment(rows, columns):
    """Pairs of a segment's values and its rows, in ascending order with NULL last."""
    groups = {}
    for row in rows:
        groups.setdefault(tuple(row[name] for name in columns), []).append(row)
    ordered = sorted(groups, key=lambda key: [(value is None, value) for value in key])
    return [(dict(zip(columns, key, strict=True)), groups[key]) for key in ordered]


def skipped_actual(skipped, options):
    """The part of the source's weighted actual total that lies in the skipped rows."""
    exposure = options.get("exposure") if options.get("actual_is_rate") else None
    factors = [(row["outcome"], value_of(row, options.get("weight"), 1), value_of(row, exposure, 1)) for row in skipped]
    return math.fsum(math.prod(each) for each in factors if not any(map(is_missing, each)))
