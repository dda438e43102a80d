"""Bad data and bad arguments get one message that names the cause."""

import math

import duckdb
import pyarrow as pa
import pytest
from interfaces import Refusal, call

import liftsql
from core.samples import CLASS_SCORES, DISTINCT, minimal_arguments, with_value
from liftsql.catalog import FUNCTIONS


def refusal(interface, function, data=DISTINCT, **arguments) -> str:
    with pytest.raises(Refusal) as raised:
        call(interface, function, data, **minimal_arguments(function) | arguments)
    return str(raised.value).replace("-", "_").lower()


def assert_mentions(message: str, *words: str) -> None:
    assert all(word.replace("-", "_") in message for word in words), message


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("interface", ["python", "sql"])
def test_every_function_refuses_a_negative_weight(interface, function):
    data = with_value(DISTINCT, "exposure", -2.5)
    assert_mentions(refusal(interface, function, data, weight="exposure"), "weight", "-2.5")


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("interface", ["python", "sql"])
def test_every_function_refuses_an_empty_slice(interface, function):
    assert_mentions(refusal(interface, function, slice="id < 0"), "no ", "row")


@pytest.mark.parametrize(
    ("function", "argument", "value", "others"),
    [
        ("lift_table", "exposure", -0.25, {}),
        ("lift_table", "exposure", math.inf, {}),
        ("lift_table", "actual", -math.inf, {}),
        ("lift_table", "predicted", "n/a?", {}),
        ("best_threshold", "predicted", math.inf, {}),
        ("best_threshold", "weight", math.inf, {}),
        ("best_threshold", "weight", "heavy", {}),
        ("best_threshold", "cost", -7.5, {"budget": 10}),
        ("compare_models", "challenger", -math.inf, {}),
    ],
)
@pytest.mark.parametrize("road", ["small", "spans", "sql"], indirect=True)
def test_a_bad_value_is_named_with_its_argument(road, function, argument, value, others):
    data = with_value(DISTINCT, "third", value)
    assert_mentions(refusal(road, function, data, **{argument: "third"}, **others), argument, str(value))


def test_an_infinite_payoff_is_refused(interface):
    data = with_value(DISTINCT, "amount", math.inf)
    assert_mentions(refusal(interface, "best_threshold", data, payoff={"tp": "amount"}), "payoff", "inf")


def test_a_bad_value_outside_the_slice_does_no_harm(road):
    data = with_value(with_value(DISTINCT, "weight", -1), "score", "oops")
    (best,) = call(road, "best_threshold", data, actual="actual", predicted="score", weight="weight", slice="id <> 17")
    assert best["rows_skipped"] == 0


@pytest.mark.parametrize("function", ["lift_table", "best_threshold"])
def test_a_source_with_no_usable_row_is_refused(interface, function):
    unscored = pa.table({"actual": [0, 1], "score": [math.nan, None]})
    assert_mentions(refusal(interface, function, unscored), "no ", "row")
    assert_mentions(refusal(interface, function, DISTINCT.slice(0, 0)), "no ", "row")


@pytest.mark.parametrize(
    ("function", "argument", "value"),
    [
        ("lift_table", "bins", 0),
        ("lift_table", "bins", 10_001),
        ("lift_table", "bins", 2.5),
        ("lift_table", "bins", None),
        ("lift_table", "binning", "decile"),
        ("lift_table", "ties", "split"),
        ("score_distribution", "bins", -1),
        ("dual_lift_table", "compare", "sum"),
        ("class_lift_table", "top_classes", 0),
        ("drill_down", "per_side", 0),
        ("drill_down", "only_bin", 11),
        ("profit_curve", "points", 2),
        ("confusion_matrix", "threshold", math.nan),
        ("best_threshold", "maximize", "luck"),
        ("best_threshold", "max_rows_flagged", -1),
        ("best_threshold", "min_precision", 80),
        ("best_threshold", "budget", 100),
        ("profit_summary", "tolerance", 5),
    ],
)
def test_a_bad_argument_is_named(interface, function, argument, value):
    assert_mentions(refusal(interface, function, **{argument: value}), argument)


def test_constraints_that_nothing_meets_are_named(road):
    message = refusal(road, "best_threshold", min_recall=0.9, max_rows_flagged=3)
    assert_mentions(message, "min_recall", "max_rows_flagged")


@pytest.mark.parametrize("holdout", ["id >= 0", "id < 0"])
@pytest.mark.parametrize("function", ["profit_summary", "compare_models"])
def test_a_holdout_needs_rows_on_both_sides(interface, function, holdout):
    assert_mentions(refusal(interface, function, holdout=holdout), "holdout")


@pytest.mark.parametrize("column", ["score", "rival"])
def test_a_ratio_needs_positive_scores(interface, column):
    data = with_value(DISTINCT, column, 0.0)
    assert_mentions(refusal(interface, "dual_lift_table", data, compare="ratio"), "ratio")


def test_a_class_without_a_score_column_is_named(interface):
    data = with_value(DISTINCT, "kind", "zebra")
    assert_mentions(refusal(interface, "class_lift_table", data, predicted=CLASS_SCORES), "zebra")


@pytest.mark.parametrize("interface", ["python", "cli"])
class TestNames:
    @pytest.mark.parametrize("argument", ["predicted", "weight", "segment"])
    def test_a_misspelt_column_gets_a_suggestion(self, interface, argument):
        assert_mentions(refusal(interface, "lift_table", **{argument: "scroe"}), argument, 'did you mean "score"')

    def test_a_column_name_is_never_parsed_as_sql(self, interface):
        assert_mentions(refusal(interface, "lift_table", predicted="score * 2"), "score * 2")

    @pytest.mark.parametrize("condition", ["region = ", "regoin = 'north'", "region > 5"])
    def test_a_bad_slice_is_named(self, interface, condition):
        assert_mentions(refusal(interface, "lift_table", slice=condition), "slice")


def test_a_bad_value_is_found_when_only_one_column_of_a_macro_is_read(con):
    liftsql.install(con)
    con.register("scored", with_value(DISTINCT, "weight", -1))
    with pytest.raises(duckdb.InvalidInputException, match="weight"):
        con.sql("SELECT count(*) FROM lift_table('scored', actual, score, weight := weight)").fetchall()
