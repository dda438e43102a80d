"""Compare results with each other, and with the reference."""

import math
from fractions import Fraction

import pyarrow as pa
import pytest
import reference
from interfaces import Refusal, call

from liftsql.catalog import FUNCTIONS

# These are scores of the source, so even the last bit matters.
EXACT_COLUMNS = {
    *("threshold", "challenger_threshold", "next_score"),
    *("plateau_low", "plateau_high", "break_even_threshold"),
}


def agrees(column: str, got, expected) -> bool:
    if got is None or not isinstance(expected, float | Fraction) or column in EXACT_COLUMNS:
        if isinstance(got, float) and type(expected) is int and column not in EXACT_COLUMNS:
            return math.isclose(got, expected, rel_tol=1e-9, abs_tol=1e-9)
        return got == expected
    both_nan = math.isnan(got) and math.isnan(expected)
    return both_nan or math.isclose(got, expected, rel_tol=1e-9, abs_tol=1e-9)


def assert_rows(got: list[dict], expected: list[dict], context: object = "") -> None:
    """The same rows in the same order, in every column that the expected row has."""
    assert len(got) == len(expected), context
    for index, (row, wanted) in enumerate(zip(got, expected, strict=True)):
        wrong = {
            column: (row[column], float(value) if isinstance(value, Fraction) else value)
            for column, value in wanted.items()
            if not agrees(column, row[column], value)
        }
        if wrong:
            pytest.fail(f"row {index} has (got, expected) {wrong} {context}")


def in_comparable_order(function: str, rows: list[dict]) -> list[dict]:
    """Sort where the definitions leave the order to the product: source rows by `id`, and labels."""
    labels = ["model", "challenger", "payoff", "class"] + ["id"] * FUNCTIONS[function].returns_source_rows
    return sorted(rows, key=lambda row: [row.get(label, 0) for label in labels])


def assert_matches_reference(interface: str, function: str, data: pa.Table, **arguments) -> None:
    """The interface gives the reference's result, or refuses what the reference refuses."""
    try:
        expected = reference.compute(function, data.to_pylist(), **arguments)
    except reference.Refused:
        with pytest.raises(Refusal):
            call(interface, function, data, **arguments)
        return
    got = call(interface, function, data, **arguments)
    assert_rows(in_comparable_order(function, got), in_comparable_order(function, expected), arguments)


def column(rows: list[dict], name: str) -> list:
    return [row[name] for row in rows]
