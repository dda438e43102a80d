"""Fixtures that send one test through each interface, or down each of the planner's roads."""

import pytest
from interfaces import INTERFACES

ROADS = {
    "small": {},
    "spans": {"SMALL_ROWS": 0, "SORT_ROAD_ROWS_PER_BIN": 0},
    "refined": {
        "SMALL_ROWS": 0,
        "COARSE_BITS": 1,
        "SORT_ROAD_ROWS_PER_BIN": 0,
        "OPEN_BY_SCORE_ROWS": 5,
        "SORTED_PIECES_ROWS": 5,
        "MANY_SPANS": 0,
        "MERGE_SPANS": 0,
        "SHARED_SCAN_ROWS": 0,
    },
    "even": {
        "SMALL_ROWS": 0,
        "SORT_ROAD_ROWS_PER_BIN": 0,
        "EVEN_GRID_ROWS": 0,
        "EVEN_GRID_BITS": 0,
        "MOST_AT_ENDS": 0.5,
        "OPEN_BY_SCORE_ROWS": 5,
    },
}


@pytest.fixture(params=INTERFACES)
def interface(request) -> str:
    return request.param


@pytest.fixture
def take_road(monkeypatch):
    """Make a small table take the road of a large one. Gives the interface to call; macros have one road."""

    def take(road: str) -> str:
        for name, value in ROADS.get(road, {}).items():
            monkeypatch.setattr(f"liftsql.run.tuning.{name}", value)
        return "python" if road in ROADS else road

    return take


@pytest.fixture(params=[*ROADS, "sql"])
def road(request, take_road) -> str:
    return take_road(request.param)
