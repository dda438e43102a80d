"""Inputs that look ordinary and would be misread without care."""

import warnings

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from interfaces import Refusal, call, run_cli

import liftsql
from core.comparison import assert_matches_reference, assert_rows, column
from core.samples import CLASS_SCORES, LOAN, scored_table

pytestmark = pytest.mark.filterwarnings("ignore::liftsql.LiftsqlWarning")

NAN = float("nan")
ROWS = {"y": [1, 0, 1, 1, 0], "s": [0.9, 0.1, 0.5, 0.7, 0.3], "w": [1.0, 2.0, 1.0, 1.0, 2.0]}


def written(folder, **columns):
    pq.write_table(pa.table(ROWS | columns), folder / "rows.parquet")
    return folder / "rows.parquet"


@pytest.mark.parametrize("name", ["y", "s", "w"])
@pytest.mark.parametrize("function", ["lift_table", "best_threshold", "roc_summary", "score_distribution"])
def test_a_nan_that_parquet_statistics_leave_out_is_skipped(tmp_path, road, function, name):
    path = written(tmp_path, **{name: [*ROWS[name][:2], NAN, *ROWS[name][3:]]})
    clean = pa.table(ROWS).take([0, 1, 3, 4])
    got, expected = (call(road, function, each, actual="y", predicted="s", weight="w") for each in (path, clean))
    counts = {"rows_skipped": None, "actual_skipped": None}
    assert set(column(got, "rows_skipped")) == {1}
    assert_rows([row | counts for row in got], [row | counts for row in expected])


def test_such_a_nan_is_named_in_the_warning_and_is_no_class(tmp_path, interface):
    path = written(tmp_path, y=[1, 0, NAN, 1, 0])
    with pytest.warns(liftsql.LiftsqlWarning, match='column "y" is NULL or NaN in 1'):
        liftsql.roc_summary(path, "y", "s")
    table = call(interface, "class_lift_table", path, actual="y", predicted={"1": "s", "0": "w"}, bins=1)
    assert [(row["row_count"], row["mean_actual"], row["rows_skipped"]) for row in table] == [(4, 0.5, 1)] * 2


def test_a_slice_sees_such_a_nan(tmp_path):
    path = written(tmp_path, w=[1, 2, NAN, 1, 2])
    assert liftsql.lift_summary(path, "y", "s", slice="NOT isnan(w)")["row_count"].to_pylist() == [4]


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_a_late_decimal_is_not_rounded(tmp_path, interface, ending):
    path = tmp_path / f"late.{ending}"
    line = "{},{},{}" if ending == "csv" else '{{"y": {}, "s": {}, "w": {}}}'
    lines = [line.format(row % 2, row, 1 if row < 30_000 else 0.25) for row in range(30_004)]
    path.write_text("\n".join(["y,s,w"] * (ending == "csv") + lines))
    (row,) = call(interface, "confusion_matrix", path, actual="y", predicted="s", weight="w", threshold=0)
    assert row["tp"] + row["fp"] == 30_001


def test_apostrophes_in_a_csv_file_quote_nothing(tmp_path, interface):
    names = {5: "'t Zand", 9: "Jones'"}
    path = tmp_path / "towns.csv"
    path.write_text("name,y,s\n" + "".join(f"{names.get(row, 'a')},{row % 2},{row}\n" for row in range(200)))
    (row,) = call(interface, "confusion_matrix", path, actual="y", predicted="s", threshold=0)
    assert row["rows_flagged"] == 200


@pytest.mark.parametrize("function", ["lift_table", "assign_bins"])
def test_stray_quotes_in_a_tsv_file_swallow_no_rows(tmp_path, interface, function):
    path = tmp_path / "parts.tsv"

    def rows_with(names):
        lines = (f"{row % 2}\t{names.get(row, '')}\t{row}\n" for row in range(20))
        path.write_text("y\tname\ts\n" + "".join(lines))
        return call(interface, function, path, actual="y", predicted="s", bins=20)

    assert len(rows_with({5: '"two\nlines"', 9: 'pipe 12"'})) == 20
    with pytest.raises(Refusal, match="whole rows"):
        rows_with({5: '"Big Al', 9: 'pipe 12"'})


def test_a_last_line_of_comment_does_not_drop_the_rows_that_start_like_it(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text("id,y,s\n" + "".join(f"{'#' * (row % 20 == 3)}a,{row % 2},{row}\n" for row in range(200)))
    (row,) = call("sql", "confusion_matrix", path, actual="y", predicted="s", threshold=0)
    assert row["rows_flagged"] == 200
    path.write_text(path.read_text() + "# end\n")
    with pytest.raises(duckdb.Error):
        liftsql.connect().execute(f"FROM confusion_matrix('{path}', y, s)")


@pytest.mark.parametrize(
    ("event", "other", "positive"), [("bad", "good", "bad"), ("1", "0", None), ("Yes", "No", None)]
)
def test_na_in_a_csv_file_is_missing_except_as_a_segment(tmp_path, interface, event, other, positive):
    path = tmp_path / "loans.csv"
    lines = [f"{event},0.9,1", f"{other},0.8,2", "NA,0.7,4", f"{other},#N/A,8", f"{event},0.6, NA "]
    path.write_text("y,s,w,country\n" + "".join(f"{line},NA\n" for line in lines))
    arguments = {"actual": "y", "predicted": "s", "weight": "w"} | ({"positive": positive} if positive else {})
    (row,) = call(interface, "confusion_matrix", path, **arguments, slice="country = 'NA'")
    assert (row["tp"], row["fp"], row["rows_skipped"]) == (1, 2, 3)


def test_na_is_no_class_in_a_csv_file_but_is_one_in_a_table(tmp_path, interface):
    data, scores = pa.table(ROWS | {"y": ["EU", "NA", "EU", "NA", "EU"]}), {"EU": "s", "NA": "w"}
    pd.DataFrame(data.to_pydict()).to_csv(tmp_path / "rows.csv", index=False)
    for source, expected in ((tmp_path / "rows.csv", [("EU", 2)]), (data, [("EU", 0), ("NA", 0)])):
        table = call(interface, "class_lift_table", source, actual="y", predicted=scores, bins=1)
        assert [(row["class"], row["rows_skipped"]) for row in table] == expected


@pytest.mark.parametrize("ending", ["parquet", "csv", "json"])
def test_the_first_file_of_a_glob_does_not_round_the_others(con, tmp_path, interface, ending):
    con.execute(f"COPY (FROM (VALUES (1, 0.9e0, 1), (0, 0.2e0, 1)) t(y, s, w)) TO '{tmp_path}/1.{ending}'")
    con.execute(f"COPY (FROM (VALUES (0.25e0, 1, 0.7e0)) t(w, y, s)) TO '{tmp_path}/2.{ending}'")
    (row,) = call(interface, "confusion_matrix", tmp_path / f"*.{ending}", actual="y", predicted="s", weight="w")
    assert (row["tp"], row["tn"]) == (1.25, 1)


def test_a_macro_takes_a_bare_table_name():
    con = liftsql.connect()
    con.execute("CREATE TABLE loans AS FROM (VALUES ('bad', 0.9), ('good', 0.2)) t(status, s)")
    assert con.sql("SELECT tp, tn FROM confusion_matrix(loans, status, s, positive := 'bad')").fetchall() == [(1, 1)]


@pytest.mark.parametrize("arguments", [{}, {"positive": "yes"}])
def test_a_blank_label_is_missing(interface, arguments):
    data = pa.table(ROWS | {"y": ["yes", "", "no", " ", "no"]})
    (row,) = call(interface, "confusion_matrix", data, actual="y", predicted="s", threshold=0, **arguments)
    assert (row["tp"], row["fp"], row["rows_skipped"]) == (1, 2, 2)


@pytest.mark.parametrize("target", ["rows.parquet", ""])
def test_nothing_is_saved_to_what_is_no_database(tmp_path, target):
    target = target and written(tmp_path)
    for words in (["payoff", "set", "a", "tp=1", "--db"], ["payoff", "list", "--db"], ["install"]):
        assert "is not a DuckDB database" in run_cli(*words, target).stderr
    with pytest.raises(liftsql.LiftsqlError, match=r"^con: "):
        liftsql.save_payoff(None, "a", liftsql.Payoff(tp=1))


@pytest.mark.parametrize("rows", ["('a', 1, 0, 0, 0), ('a', 2, 0, 0, 0)", "('a', 1, NULL, 0, 0)"])
def test_a_faulty_hand_made_payoff_is_refused(rows):
    con = liftsql.connect()
    con.execute(f"CREATE TABLE payoff_matrices AS FROM (VALUES {rows}) AS saved (name, tp, fp, fn, tn)")
    with pytest.raises(duckdb.InvalidInputException, match="payoff: "):
        con.sql("SELECT saved_payoff('a')").fetchall()
    with pytest.raises(liftsql.LiftsqlError, match=r"^payoff: "):
        liftsql.best_threshold(ROWS, "y", "s", payoff="a", con=con)


@pytest.mark.parametrize(
    ("values", "wanted", "count"),
    [
        ([1, None, 2, None, 1], [1.0, NAN], 4),
        ([1, None, 2, None, 1], [pd.NA], 2),
        ([1, 2, 2, 3, 1], ["2", "holdout"], 2),
        (["1", "a", "1", "b", "c"], 1, 2),
        (pa.array([0.1, 0.1, 0.1, 0.2, 0.3], pa.float32()), 0.1, 3),
    ],
)
def test_a_slice_of_values_is_read_in_its_columns_terms(values, wanted, count):
    assert liftsql.lift_summary(ROWS | {"g": values}, "y", "s", slice={"g": wanted})["row_count"].to_pylist() == [count]


@pytest.mark.parametrize(
    "arguments", [{"slice": "row_number() OVER () < 3"}, {"weight": liftsql.sql("sum(w)")}, {"weight": "w * 2"}]
)
def test_a_misplaced_expression_is_named_and_spares_the_transaction(con, arguments):
    con.begin()
    with pytest.raises(liftsql.LiftsqlError, match=f"^{next(iter(arguments))}: "):
        liftsql.lift_table(ROWS, "y", "s", con=con, **arguments)
    assert con.sql("SELECT 1").fetchall() == [(1,)]


def test_a_closed_connection_is_our_error(con):
    con.close()
    with pytest.raises(liftsql.LiftsqlError, match="closed"):
        liftsql.lift_table(ROWS, "y", "s", con=con)


def test_a_named_index_comes_back_with_its_rows():
    frame = pd.DataFrame(ROWS, index=pd.Index(list("abcde"), name="policy"))
    assert liftsql.assign_bins(frame, "y", "s")["policy"].to_pylist() == list("becda")


def test_random_numbers_behind_an_alias_are_drawn_once(con):
    con.execute("CREATE VIEW drawn AS SELECT random() < 0.5 AS y, random() AS s FROM range(60000)")
    assert liftsql.lift_table("drawn", "y", "s", con=con)["row_count"].to_pylist() == [6000] * 10


def test_a_plain_call_warns_of_nothing():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert liftsql.best_threshold(ROWS, "y", "s").num_rows == 1


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        ("lift_table", {"predicted": ["score", "rival"], "segment": "region"}),
        ("best_threshold", {"predicted": ["score", "rival", "third"], "payoff": LOAN, "weight": "weight"}),
        ("profit_summary", {"predicted": ["score", "rival"], "holdout": "held_out"}),
        ("dual_lift_table", {"challenger": ["rival", "third"], "rebase": True}),
        ("compare_models", {"challenger": ["rival", "third"]}),
        ("drill_down", {"predicted": ["score", "rival"], "per_side": 5, "ties": "keep"}),
        ("class_lift_table", {"actual": "kind", "predicted": CLASS_SCORES}),
    ],
)
def test_models_scanned_apart_are_still_measured_on_the_same_rows(take_road, monkeypatch, function, arguments, gaps):
    monkeypatch.setattr("liftsql.run.tuning.SHARED_SCAN_ROWS", 0)
    arguments = {"actual": "actual", "predicted": "score"} | arguments
    assert_matches_reference(take_road("refined"), function, scored_table(5, 400, gaps=gaps), **arguments)


def test_outliers_on_both_sides_keep_their_order(take_road, monkeypatch):
    monkeypatch.setattr("liftsql.run.tuning.SHARED_SCAN_ROWS", 0)
    scores = [row * 7919 % 5003 / 5003 for row in range(5000)] + [-1e3, 1e3, -2e3, 2e3]
    data = pa.table({"actual": [row % 3 == 0 for row in range(5004)], "score": scores})
    assert_matches_reference(take_road("spans"), "lift_table", data, actual="actual", predicted="score")
