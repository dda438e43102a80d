"""Which labels count as the event."""

import pyarrow as pa
import pytest
from interfaces import Refusal, call

import liftsql

SCORES = [0.9, 0.8, 0.7, 0.2]


def measure(interface, labels, function="confusion_matrix", **arguments):
    data = pa.table({"outcome": labels, "score": SCORES})
    (row,) = call(interface, function, data, actual="outcome", predicted="score", **arguments)
    return row


def cells(row):
    return row["tp"], row["fp"], row["fn"], row["tn"]


@pytest.mark.parametrize(
    "labels",
    [
        [True, False, True, False],
        [1.0, 0.0, 1.0, 0.0],
        [1, -1, 1, -1],
        ["Yes", " no", "YES ", "No"],
        ["y", "N", "Y", "n"],
        ["TRUE", "false", "True", "False"],
        ["1", "0", "1", "0"],
    ],
    ids=str,
)
@pytest.mark.parametrize("interface", ["python", "sql"])
def test_usual_labels_need_no_positive(interface, labels):
    assert cells(measure(interface, labels)) == (2, 1, 0, 1)


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (["bad", "good", " BAD ", "unknown"], "Bad"),
        ([2, 1, 2, 3], 2),
        ([2.0, 1.0, 2.0, 1.0], 2),
        ([0, 1, 0, 1], 0),
        ([False, True, False, True], False),
        (["no", "yes", "no", "yes"], "no"),
        (["1.0", "0", "TRUE", "FALSE"], 1),
        (["EU", "NA", "EU", "NA"], "EU"),
        (["250.10", "250.1", "250.10", "V45"], "250.10"),
    ],
    ids=str,
)
def test_positive_names_the_event(interface, labels, positive):
    assert cells(measure(interface, labels, positive=positive)) == (2, 1, 0, 1)


@pytest.mark.parametrize(
    ("labels", "shown"),
    [
        (["bad", "good", "bad", "good"], "bad|good"),
        ([0, 1, 2, 1], "2"),
        ([0, 1, 0.5, 1], r"0\.5"),
        ([-1, 0, 1, 1], "-1"),
    ],
    ids=str,
)
def test_other_labels_are_shown_with_the_way_out(interface, labels, shown):
    with pytest.raises(Refusal, match=shown) as refusal:
        measure(interface, labels, "best_threshold")
    assert "positive" in str(refusal.value)


@pytest.mark.parametrize("function", ["best_threshold", "lift_summary"])
def test_a_positive_that_matches_nothing_is_refused(interface, function):
    with pytest.raises(Refusal, match="defaulted"):
        measure(interface, ["bad", "good", "bad", "good"], function, positive="defaulted")


def test_one_label_that_is_not_the_event_is_accepted(interface):
    assert cells(measure(interface, ["good", "Good ", "good", "good"], positive="bad")) == (0, 3, 0, 1)


@pytest.mark.parametrize("missing", [None, " "])
def test_a_missing_label_is_skipped_rather_than_negative(interface, missing):
    row = measure(interface, ["bad", missing, "bad", "good"], positive="bad")
    assert (cells(row), row["rows_skipped"]) == ((2, 0, 0, 1), 1)


@pytest.mark.parametrize(
    ("labels", "arguments", "mean"),
    [
        ([1, -1, -1, -1], {}, -0.5),
        (["yes", "no", "no", "no"], {}, 0.25),
        ([7, 2, 7, 7], {"positive": 7}, 0.75),
    ],
    ids=str,
)
def test_lift_takes_numbers_as_they_stand_and_labels_as_events(interface, labels, arguments, mean):
    assert measure(interface, labels, "lift_summary", **arguments)["mean_actual"] == mean


@pytest.mark.parametrize(
    "scores",
    [
        "{'unused': 0.5, 'B': b, 'a': a}",
        "CASE WHEN a > 0.5 THEN MAP {'a': a, 'B': b} ELSE MAP {'B': b, 'a': a} END",
    ],
)
def test_a_macro_finds_each_class_score_by_its_key(scores):
    con = liftsql.connect()
    con.execute(
        "CREATE TABLE t AS FROM (VALUES ('a', 0.9, 0.1), ('a', 0.4, 0.3), ('b', 0.2, 0.7), ('b', 0.1, NULL)) v(y, a, b)"
    )
    result = con.sql(f"SELECT class, total_predicted, rows_skipped FROM class_lift_table(t, y, {scores}, bins := 1)")
    assert result.fetchall() == [("a", pytest.approx(1.5), 1), ("b", pytest.approx(1.1), 1)]
