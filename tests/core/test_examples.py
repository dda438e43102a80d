"""The worked examples in fixtures/examples."""

import json

import pyarrow as pa
import pytest
import reference
from interfaces import PROJECT, call
from pyarrow import csv

from core.comparison import assert_rows, column

EXAMPLES = sorted((PROJECT / "fixtures" / "examples").iterdir())
each_example = pytest.mark.parametrize("folder", EXAMPLES, ids=lambda folder: folder.name)


def read_example(folder):
    arguments = {"actual": "actual", "predicted": "score"} | json.loads((folder / "call.json").read_text())
    return arguments.pop("function"), arguments, csv.read_csv(folder / "expected.csv").to_pylist()


@each_example
def test_example(interface, folder):
    function, arguments, expected = read_example(folder)
    assert_rows(call(interface, function, folder / "input.csv", **arguments), expected)


@each_example
def test_the_reference_gets_the_example_right(folder):
    function, arguments, expected = read_example(folder)
    rows = csv.read_csv(folder / "input.csv").to_pylist()
    assert_rows(reference.compute(function, rows, **arguments), expected)


@pytest.mark.parametrize(("bins", "low", "high"), [(10, {1}, {10}), (60, {1, 2}, {59, 60})])
def test_drill_down_of_5000_rows(interface, bins, low, high):
    data = pa.table({"actual": [0, 1] * 2500, "score": [row * 7 % 5000 / 5000 for row in range(5000)]})
    rows = call(interface, "drill_down", data, actual="actual", predicted="score", bins=bins)
    assert column(rows, "side") == ["low"] * 100 + ["high"] * 100
    assert (set(column(rows[:100], "bin")), set(column(rows[100:], "bin"))) == (low, high)
