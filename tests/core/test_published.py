"""The numbers that other tools have published for public data."""

import json
from itertools import pairwise

import pyarrow as pa
import pytest
from interfaces import call
from pyarrow import csv

from core.comparison import column

COLUMNS = {"actual": "actual", "predicted": "pred"}


@pytest.fixture
def published(public_data):
    def read(name):
        folder = public_data / "published" / name
        return folder / "data.csv", json.loads((folder / "expected.json").read_text())

    return read


def test_rocr(interface, published):
    data, expected = published("rocr")
    (summary,) = call(interface, "roc_summary", data, **COLUMNS)
    curve = call(interface, "roc_curve", data, **COLUMNS)
    assert round(summary["auc"], 7) == expected["auc_7dp"]
    assert len(curve) == expected["roc_points"]
    assert column(curve[:10], "tp") == expected["first_ten_tp"]
    assert column(curve[:10], "fp") == expected["first_ten_fp"]
    assert (curve[-1]["tp"], curve[-1]["fp"]) == (expected["positives"], expected["negatives"])


@pytest.mark.parametrize(("suffix", "weight"), [("", {}), ("_weighted", {"weight": "weight"})])
def test_yardstick_two_class(interface, published, suffix, weight):
    data, expected = published("yardstick_two_class")
    (summary,) = call(interface, "roc_summary", data, **COLUMNS, **weight)
    (matrix,) = call(interface, "confusion_matrix", data, **COLUMNS, **weight)
    ascending = call(interface, "roc_curve", data, **COLUMNS, **weight, points=None)[:0:-1]

    for name in ("auc", "average_precision"):
        assert summary[name] == pytest.approx(expected[name + suffix])
    for ours, theirs in {"precision": "precision", "tpr": "recall", "f1": "f1", "mcc": "mcc"}.items():
        assert matrix[ours] == pytest.approx(expected[f"{theirs}_at_0_5{suffix}"])
    assert column(ascending, "threshold") == pytest.approx(expected["roc_thresholds"])
    assert column(ascending, "tpr") == pytest.approx(expected["roc_sensitivity" + suffix])
    assert column(ascending, "tnr") == pytest.approx(expected["roc_specificity" + suffix])
    if not weight:
        assert round(summary["gini"], 3) == expected["gain_capture_3dp"]
        assert matrix["accuracy"] == pytest.approx(expected["accuracy_at_0_5"])
        assert round(matrix["tnr"], 7) == expected["specificity_at_0_5_7dp"]
        assert round(matrix["tpr"] - matrix["fpr"], 7) == expected["youden_j_at_0_5_7dp"]


def test_yardstick_normalized_gini(interface, published):
    data, expected = published("yardstick_solubility")
    (summary,) = call(interface, "lift_summary", data, **COLUMNS)
    assert round(summary["normalized_gini"], 3) == expected["gini_normalized_3dp"]


def test_dcurves_net_benefit(interface, published):
    data, expected = published("dcurves_binary")
    (marker,) = call(interface, "confusion_matrix", data, **COLUMNS, threshold=0.25)
    assert marker["net_benefit"] == pytest.approx(expected["net_benefit_pred_at_0_25"])

    with_everyone = csv.read_csv(data).append_column("treat_all", pa.repeat(1, 750))
    for policy in ("famhistory", "treat_all"):
        arguments = {"actual": "actual", "predicted": policy, "threshold": expected["thresholds"]}
        rows = call(interface, "confusion_matrix", with_everyone, **arguments)
        assert column(rows, "net_benefit") == pytest.approx(expected[f"net_benefit_{policy}"])


def test_scikit_learn_cost_sensitive_example(interface, published):
    data, expected = published("sklearn_german_credit")
    payoff = {cell: expected[f"payoff_{cell}"] for cell in ("tp", "fp", "fn", "tn")}
    thresholds = [0.5, expected["input_tuned_threshold_unrounded"]]
    rows = call(interface, "confusion_matrix", data, **COLUMNS, payoff=payoff, threshold=thresholds)
    profits = [expected["profit_at_threshold_0_5"], expected["profit_at_tuned_threshold"]]
    assert column(rows, "total_profit") == profits


def test_datarobot_rates_on_rows_rebuilt_from_its_counts(interface, published):
    data, expected = published("datarobot_lendingclub")
    points = csv.read_csv(data).to_pylist()
    rows = [
        {"actual": label, "pred": point["threshold"]}
        for above, point in pairwise(points)
        for label, cell in ((1, "tp"), (0, "fp"))
        for _ in range(point[cell] - above[cell])
    ]
    thresholds = column(points, "threshold")
    result = call(interface, "confusion_matrix", pa.Table.from_pylist(rows), **COLUMNS, threshold=thresholds)
    names = {
        "accuracy": "accuracy",
        "f1": "f1_score",
        "tpr": "true_positive_rate",
        "fpr": "false_positive_rate",
        "tnr": "true_negative_rate",
        "precision": "positive_predictive_value",
        "npv": "negative_predictive_value",
        "mcc": "matthews_correlation_coefficient",
        "share_flagged": "fraction_predicted_as_positive",
        "lift": "lift_positive",
        "lift_negative": "lift_negative",
    }
    for ours, theirs in names.items():
        # DataRobot shows 0 for a division by zero.
        assert [value or 0 for value in column(result, ours)] == pytest.approx(expected[f"roc_{theirs}"]), ours


def test_datarobot_bin_sizes(interface, published):
    _, expected = published("datarobot_lendingclub")
    data = pa.table({"pred": range(expected["rows"]), "actual": [0, 1] * (expected["rows"] // 2)})
    table = call(interface, "lift_table", data, **COLUMNS, bins=60, binning="quantile")
    assert column(table, "row_count") == expected["lift_bin_weights"]
