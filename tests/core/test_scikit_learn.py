"""Our measures beside scikit-learn's, on seeded and on public data."""

import numpy as np
import pytest
from interfaces import call
from pyarrow import csv
from sklearn import metrics
from sklearn.calibration import calibration_curve

from core.comparison import assert_rows, column
from core.samples import scored_table


def assert_agrees_with_scikit_learn(interface, data, predicted, weight=None):
    actual, score = data["actual"].to_numpy(), data[predicted].to_numpy()
    weights = {"sample_weight": data[weight].to_numpy() if weight else None}
    arguments = {"actual": "actual", "predicted": predicted} | ({"weight": weight} if weight else {})
    fpr, tpr, thresholds = metrics.roc_curve(actual, score, drop_intermediate=False, **weights)
    are_probabilities = score.min() >= 0 and score.max() <= 1

    summary = {
        "auc": metrics.roc_auc_score(actual, score, **weights),
        "average_precision": metrics.average_precision_score(actual, score, **weights),
        "ks": np.abs(tpr - fpr).max(),
        "log_loss": metrics.log_loss(actual, score, **weights) if are_probabilities else None,
        "brier": metrics.brier_score_loss(actual, score, **weights) if are_probabilities else None,
    }
    assert_rows(call(interface, "roc_summary", data, **arguments), [summary])

    # scikit-learn has no point for a score whose rows all weigh nothing.
    curve = {row["threshold"]: row for row in call(interface, "roc_curve", data, points=None, **arguments)}
    assert [curve[threshold]["tpr"] for threshold in thresholds] == pytest.approx(tpr)
    assert [curve[threshold]["fpr"] for threshold in thresholds] == pytest.approx(fpr)

    (best,) = call(interface, "best_threshold", data, maximize="youden", **arguments)
    flagged = score >= best["threshold"]
    assert best["tpr"] - best["fpr"] == pytest.approx((tpr - fpr).max())
    counts = metrics.confusion_matrix(actual, flagged, **weights).ravel().astype(float)
    expected = dict(zip(["tn", "fp", "fn", "tp"], counts, strict=True)) | {
        "precision": metrics.precision_score(actual, flagged, **weights),
        "accuracy": metrics.accuracy_score(actual, flagged, **weights),
        "f1": metrics.f1_score(actual, flagged, **weights),
        "mcc": metrics.matthews_corrcoef(actual, flagged, **weights),
    }
    assert_rows([best], [expected])


@pytest.mark.parametrize(("shape", "weight"), [("ties", "weight"), ("log_odds", None), ("saturated", "weight")])
@pytest.mark.parametrize("road", ["spans", "sql"], indirect=True)
def test_seeded_data(road, shape, weight):
    assert_agrees_with_scikit_learn(road, scored_table(11, 400, shape), "score", weight)


@pytest.mark.parametrize(
    ("name", "predicted"), [("empulse_max_profit", "pred"), ("proc_asah", "s100b"), ("proc_asah", "wfns")]
)
@pytest.mark.parametrize("interface", ["python", "sql"])
def test_public_binary_data(interface, public_data, name, predicted):
    data = csv.read_csv(public_data / "unanswered" / name / "data.csv")
    assert_agrees_with_scikit_learn(interface, data, predicted)


def test_one_class_against_the_rest_by_fold(interface, public_data):
    path = public_data / "unanswered" / "yardstick_hpc_cv" / "data.csv"
    arguments = {"actual": "actual", "predicted": "pred_M", "positive": "M", "weight": "weight"}
    expected = [
        {
            "fold": fold,
            "auc": metrics.roc_auc_score(rows.actual == "M", rows.pred_M, sample_weight=rows.weight),
        }
        for fold, rows in csv.read_csv(path).to_pandas().groupby("fold")
    ]
    assert_rows(call(interface, "roc_summary", path, segment="fold", **arguments), expected)


def test_class_lift_is_a_quantile_calibration_curve(interface, public_data):
    data = csv.read_csv(public_data / "unanswered" / "yardstick_hpc_cv" / "data.csv")
    scores = {label: f"pred_{label}" for label in ("VF", "F", "M", "L")}
    table = call(interface, "class_lift_table", data, actual="actual", predicted=scores, binning="quantile")
    for label, name in scores.items():
        is_label = np.array(data["actual"].to_pylist()) == label
        actual, predicted = calibration_curve(is_label, data[name].to_numpy(), n_bins=10, strategy="quantile")
        rows = [row for row in table if row["class"] == label]
        assert column(rows, "mean_actual") == pytest.approx(actual)
        assert column(rows, "mean_predicted") == pytest.approx(predicted)
