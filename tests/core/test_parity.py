"""Every function gives the reference's numbers, and the same ones, however it is called."""

import pytest
import reference
from interfaces import call

from core.comparison import assert_rows, in_comparable_order
from core.samples import PARITY_CASES, shuffled
from liftsql.catalog import FUNCTIONS


def test_every_function_has_a_case():
    assert {case.function for case in PARITY_CASES} == set(FUNCTIONS)


@pytest.mark.parametrize("case", PARITY_CASES, ids=lambda case: case.name)
def test_interfaces_and_roads_agree_in_any_row_order(case, take_road):
    def result(interface, data):
        return in_comparable_order(case.function, call(interface, case.function, data, **case.arguments))

    expected = reference.compute(case.function, case.data.to_pylist(), **case.arguments)
    first = result("python", case.data)
    assert_rows(first, in_comparable_order(case.function, expected), "against the reference")
    for seed, road in enumerate(["sql", "cli", "refined"]):
        assert_rows(result(take_road(road), shuffled(case.data, seed)), first, road)
