"""What Python and the CLI say about a result that is right but needs a second look."""

import warnings

import numpy as np
import pyarrow as pa
import pytest
from interfaces import as_file, call, cli_options, run_cli

import liftsql
from core.comparison import assert_rows, column
from core.samples import DISTINCT, with_value

COLUMNS = {"actual": "actual", "predicted": "score"}


@pytest.fixture(params=["python", "cli"])
def warned(request, tmp_path):
    """Gives the text of a call's warnings."""

    def from_python(function, data, **arguments):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            getattr(liftsql, function)(data, **COLUMNS | arguments)
        assert all(each.category is liftsql.LiftsqlWarning and each.filename == __file__ for each in caught)
        return "\n".join(str(each.message) for each in caught)

    def from_cli(function, data, **arguments):
        options = cli_options(COLUMNS | arguments)
        outcome = run_cli(function.replace("_", "-"), as_file(data, tmp_path), *options, "--format=csv")
        assert outcome.exit_code == 0
        return outcome.stderr

    return from_python if request.param == "python" else from_cli


def portfolio(size: int, scale: float = 1) -> pa.Table:
    """Policies whose `score` is `scale` times their true expected claims."""
    rng = np.random.default_rng(0)
    rate, years = rng.uniform(0.1, 0.9, size), rng.uniform(0.1, 1, size)
    return pa.table({"actual": rng.poisson(rate * years), "score": scale * rate * years, "rate": rate, "years": years})


def test_clean_data_gives_no_warning(warned):
    assert warned("best_threshold", DISTINCT) == ""
    assert warned("lift_summary", portfolio(5000), exposure="years") == ""


@pytest.mark.parametrize("function", ["lift_table", "best_threshold", "assign_bins"])
def test_skipped_rows_name_the_column(warned, function):
    message = warned(function, with_value(DISTINCT, "third", None), weight="third")
    assert "third" in message
    assert '"score"' not in message


def test_zero_exposure_names_the_column(warned):
    assert "years" in warned("lift_table", with_value(portfolio(500), "years", 0), exposure="years")


def test_a_constant_score(warned):
    assert "score" in warned("profit_curve", pa.table({"actual": [0, 1, 1], "score": [0.5] * 3}))


def test_a_run_that_leaves_a_limit_unused_is_given_with_its_size(warned):
    data = pa.table({"actual": [1] * 39 + [0], "score": [0.9] * 2 + [0.5] * 37 + [0.1]})
    assert "37" in warned("best_threshold", data, max_rows_flagged=10)
    assert warned("best_threshold", data, max_rows_flagged=39) == ""
    assert warned("best_threshold", data, max_rows_flagged=2) == ""


def test_a_rate_passed_as_a_total_is_recognised(warned):
    assert "is_rate" in warned("lift_summary", portfolio(5000), predicted="rate", exposure="years").replace("-", "_")


def test_other_bias_gets_other_advice(warned):
    message = warned("lift_summary", portfolio(5000, scale=3), exposure="years")
    assert "class weights" in message


@pytest.mark.parametrize(
    ("size", "scale", "is_biased"),
    [(100_000, 1.04, False), (100_000, 1.08, True), (100_000, 0.9, True), (30, 1.2, False)],
)
@pytest.mark.parametrize("interface", ["python", "sql"])
def test_bias_must_exceed_both_five_percent_and_sampling_error(interface, size, scale, is_biased):
    summary = call(interface, "lift_summary", portfolio(size, scale), **COLUMNS, exposure="years")
    assert column(summary, "is_biased") == [is_biased]


@pytest.mark.parametrize(("events", "is_biased"), [(41, False), (40, True), (59, False), (60, True)])
def test_a_binary_target_is_judged_by_the_models_own_variance(events, is_biased):
    """With 100 scores of a half, the standard error is 5 events."""
    data = pa.table({"actual": [1] * events + [0] * (100 - events), "score": [0.5] * 100})
    assert column(call("python", "lift_summary", data, **COLUMNS), "is_biased") == [is_biased]


def test_a_segment_of_skipped_rows_still_shows(road):
    data = pa.table({"actual": [0, 1, 1, 1], "score": [0.2, 0.8, None, None], "shop": ["a", "a", "b", "b"]})
    usable, skipped = {"shop": "a", "rows_skipped": 0}, {"shop": "b", "rows_skipped": 2}
    assert_rows(call(road, "best_threshold", data, **COLUMNS, segment="shop"), [usable, skipped])
    table = call(road, "lift_table", data, **COLUMNS, segment="shop", bins=2)
    assert_rows(table, [usable, usable, skipped | {"actual_skipped": 2, "mean_actual": None}])


def test_a_lift_table_warns_once_of_a_rate_passed_as_a_total(warned):
    said = warned("lift_table", portfolio(5000), predicted="rate", exposure="years")
    assert said.count("look like a rate") == 1
