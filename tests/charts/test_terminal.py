import re

import pytest

import liftsql
from liftsql.charts.terminal import terminal_chart


def plain(chart):
    return re.sub(r"\x1b\[[0-9;]*m", "", chart)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("lift", "+ predicted"),
        ("models", "actual by pred_tree"),
        ("dual", "x challenger"),
        ("profit", "o best"),
        ("profits", "pred_tree"),
    ],
)
@pytest.mark.parametrize("width", [40, 80])
def test_fits_the_width(results, name, key, width):
    chart = plain(terminal_chart(results[name], width))
    assert key in chart
    assert max(map(len, chart.splitlines())) <= width


@pytest.mark.parametrize("name", ["summary", "areas", "classes"])
def test_none_where_it_would_not_help(results, name):
    assert terminal_chart(results[name], 80) is None


def test_a_flat_line_draws():
    assert terminal_chart(liftsql.lift_table({"y": [0, 0, 0], "p": [-2, -1, 0]}, "y", "p"), 60)
    assert terminal_chart(liftsql.profit_curve({"y": [0, 0], "p": [1, 2]}, "y", "p", payoff=liftsql.Payoff(tp=1)), 60)
