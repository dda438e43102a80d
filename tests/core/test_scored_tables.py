"""Realistic public tables, with the planner left to choose its own road."""

import pyarrow.parquet as pq
import pytest
import reference
from interfaces import call

import liftsql
from core.comparison import assert_rows

pytestmark = pytest.mark.filterwarnings("ignore::liftsql.LiftsqlWarning")

TABLES = {
    "bank_marketing": {"predicted": "pred_glm"},
    "german_credit": {"predicted": "pred_tree", "weight": "credit_amount"},
    "lending_club": {"predicted": "pred_glm", "weight": "funded_amnt", "binning": "weight"},
    "datacar": {"predicted": "pred_tree", "exposure": "exposure"},
    "swmotorcycle": {"predicted": "pred_glm", "exposure": "exposure", "binning": "exposure"},
    "fremtpl2": {"predicted": "rate_glm", "exposure": "exposure", "predicted_is_rate": True},
}


def test_lift_of_678_000_policies(public_data):
    path = public_data / "scored" / "fremtpl2.parquet"
    arguments = {"actual": "actual", "binning": "exposure"} | TABLES["fremtpl2"]
    rows = pq.read_table(path, columns=["actual", "rate_glm", "exposure"]).to_pylist()
    expected = reference.compute("lift_table", rows, **arguments)
    for interface in ("cli", "sql"):
        assert_rows(call(interface, "lift_table", path, **arguments), expected, interface)


def test_best_threshold_of_weighted_loans(public_data, take_road):
    path = public_data / "scored" / "lending_club.parquet"
    arguments = {"actual": "actual", "predicted": "pred_glm", "weight": "funded_amnt"}
    arguments["payoff"] = {"fn": -0.6, "tn": 0.08}
    expected = reference.compute("best_threshold", pq.read_table(path).to_pylist(), **arguments)
    for road in ("cli", "sql", "spans"):
        assert_rows(call(take_road(road), "best_threshold", path, **arguments), expected, road)


def test_policies_without_exposure_are_accounted_for(interface, public_data):
    path = public_data / "scored" / "swmotorcycle.parquet"
    (summary,) = call(interface, "lift_summary", path, actual="actual", predicted="pred_glm", exposure="exposure")
    claims = sum(pq.read_table(path)["actual"].to_pylist())
    assert (summary["rows_skipped"], summary["actual_skipped"], summary["total_actual"]) == (
        2074,
        4,
        claims - 4,
    )


@pytest.mark.parametrize("name", TABLES)
def test_assigned_bins_add_up_to_the_lift_table(con, public_data, name):
    path, arguments = public_data / "scored" / f"{name}.parquet", TABLES[name] | {"ties": "keep"}
    con.register("assigned", liftsql.assign_bins(path, "actual", **arguments))
    weight, exposure = arguments.get("weight", 1), arguments.get("exposure", 1)
    grouped = con.sql(
        f"""
        SELECT bin, count(*) AS row_count, sum({weight} * {exposure})::DOUBLE AS total_weight,
            sum({weight} * actual)::DOUBLE AS total_actual
        FROM assigned WHERE bin IS NOT NULL GROUP BY bin ORDER BY bin
        """
    )
    table = liftsql.lift_table(path, "actual", **arguments)
    assert_rows(table.to_pylist(), grouped.to_arrow_table().to_pylist())
