import warnings
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import liftsql
from liftsql.output import write_table

PAYOFF = liftsql.Payoff(tp=10, fp=-1)
SHEET = "\ufeffScores;\r\n;\r\n ACTUAL ;Score\r\nYes;0,9\r\nNo;0,8\r\n;\r\nYes;0,7\r\nNo;0,6\r\nNA;0,5\r\n"


def test_a_spreadsheet_export_gives_the_worked_example(con):
    Path("sheet.csv").write_bytes(SHEET.encode())
    with pytest.warns(liftsql.LiftsqlWarning):
        result = liftsql.best_threshold("sheet.csv", "actual", "score", payoff=PAYOFF)
    pasted = con.sql(liftsql.to_sql("best_threshold", "sheet.csv", "actual", "score", payoff=PAYOFF))
    for table in (result, pasted.to_arrow_table()):
        [row] = table.to_pylist()
        assert (row["threshold"], row["total_profit"], row["rows_skipped"]) == (0.7, 19, 1)
    with pytest.raises(liftsql.LiftsqlError, match="is a source"):
        write_table(result, "sheet.csv")


@pytest.mark.parametrize(
    "score",
    [
        pa.array([9, 8, 7, 6], pa.uint8()),
        pa.array([9, 8, 7, 6], pa.float32()),
        pa.array(map(Decimal, "9876"), pa.decimal128(20, 4)),
        pa.array([9.0, 8.0, 7.0, 6.0]).dictionary_encode(),
        pa.array(list("9876")),
    ],
    ids=lambda array: str(array.type),
)
@pytest.mark.parametrize("actual", [pa.array([True, False] * 2), pa.array(["y", "n"] * 2).dictionary_encode()])
def test_column_types(actual, score):
    [row] = liftsql.best_threshold({"a": actual, "s": score}, "a", "s", payoff=PAYOFF).to_pylist()
    assert (row["threshold"], row["total_profit"]) == (7, 19)


@pytest.mark.parametrize("ending", ["parquet", "csv", "json"])
@pytest.mark.parametrize("function", [liftsql.assign_bins, liftsql.lift_table])
def test_a_result_saved_among_its_sources_is_not_read_as_data(function, ending):
    rows = pa.table({"actual": [0, 1, 1], "score": [0.2, 0.9, 0.8]})
    write_table(rows, f"part.{ending}")
    liftsql.export(function(f"*.{ending}", "actual", "score"), f"saved.{ending}")
    with pytest.raises(liftsql.LiftsqlError, match=rf"saved\.{ending} is a result of liftsql"):
        function(f"*.{ending}", "actual", "score")


def test_results_alone_are_a_source_like_any_other():
    binned = liftsql.assign_bins({"actual": [0, 1, 1], "score": [0.2, 0.9, 0.8]}, "actual", "score")
    for name in ("a.parquet", "b.parquet"):
        liftsql.export(binned, name)
    assert liftsql.lift_table("*.parquet", "actual", "score", bins=1)["row_count"].to_pylist() == [6]


def test_a_row_of_totals_in_one_file_of_several_is_refused():
    rows = "".join(f"{row},{row + 0.5}\n" for row in range(20))
    Path("a.csv").write_text(f"loss,premium\n{rows}")
    Path("b.csv").write_text(f"loss,premium\n{rows}")
    assert liftsql.assign_bins("*.csv", "loss", "premium").column_names[1:-2] == ["loss", "premium"]
    Path("b.csv").write_text(f"loss,premium\n{rows}190,200\n")
    with pytest.raises(liftsql.LiftsqlError, match=r"one row of \S*b\.csv equals all others together"):
        liftsql.lift_table("*.csv", "loss", "premium")
    Path("b.csv").write_text(f"loss,premium\n{rows}380,400\n")
    for function in (liftsql.lift_table, partial(liftsql.to_sql, "lift_table")):
        with pytest.raises(liftsql.LiftsqlError, match=r"one row of \*\.csv equals all others together"):
            function("*.csv", "loss", "premium")


def test_one_of_two_events_is_not_a_total():
    Path("a.csv").write_text("y,p\n1,0.9\n1,0.8\n" + "0,0.01\n" * 10)
    assert rows_in("a.csv") == 12


def rows_in(source, **arguments):
    with warnings.catch_warnings(action="ignore"):
        return liftsql.lift_summary(source, "y", "p", **arguments)["row_count"][0].as_py()


@pytest.mark.parametrize(
    "condition",
    [
        "d >= '2024-07-01'",
        "'2024-07-01' < \"D\"",
        "d BETWEEN DATE '2024-07-01' AND DATE '2024-12-31'",
        {"d": date(2024, 8, 1)},
    ],
    ids=str,
)
def test_dates_that_stayed_text_are_not_compared_with_a_date(condition):
    Path("a.csv").write_text("y,p,d\n0,0.1,01/02/2024\n1,0.9,01/08/2024\n")
    with pytest.raises(liftsql.LiftsqlError, match=r"holds text such as '01/02/2024'.*strptime"):
        rows_in("a.csv", slice=condition)
    assert rows_in("a.csv", slice="strptime(d, '%d/%m/%Y') >= '2024-07-01'") == 1


def test_text_that_is_spelled_like_the_date_compares_with_it():
    assert rows_in({"y": [0, 1, 1], "p": [1, 2, 3], "d": ["2024-02", "2024-08", ""]}, slice="d >= '2024-07'") == 1


def test_a_file_that_lacks_a_column_of_the_slice_is_not_dropped():
    Path("a.csv").write_text("y,p,part\n0,0.1,h\n")
    Path("b.csv").write_text("y,p,split\n1,0.9,h\n")
    with pytest.raises(liftsql.LiftsqlError, match=r'b\.csv has no column "part"'):
        rows_in("*.csv", slice="part = 'h'")
    with pytest.raises(liftsql.LiftsqlError, match=r'b\.csv has no column "part"'):
        liftsql.report("*.csv", "y", "p", slices={"held": "part = 'h'"}, output="report.html")
    assert rows_in("*.csv", slice="'part' <> 'split'") == 2


def test_a_slice_by_values_finds_them_however_they_are_stored():
    rows = {"y": [0, 1, 1], "p": [1, 2, 3], "month": ["01", "2", "11"], "day": np.arange(3).astype("datetime64[D]")}
    assert rows_in(rows, slice={"month": [1, 2]}) == 2
    assert rows_in(rows, slice={"day": np.datetime64("1970-01-02", "ns")}) == 1


def test_an_expression_for_the_target_must_say_what_na_is():
    Path("a.csv").write_text("status,p\nbad,0.9\ngood,0.2\nNA,0.95\n")

    def auc(target):
        with warnings.catch_warnings(action="ignore"):
            return liftsql.roc_summary("a.csv", liftsql.sql(target), "p")["auc"][0].as_py()

    with pytest.raises(liftsql.LiftsqlError, match="holds 'NA', which may be a missing value or a label"):
        auc("status = 'bad'")
    assert auc("nullif(status, 'NA') = 'bad'") == 1
    assert auc("status = 'bad' AND status <> 'NA'") == 0.5


@pytest.mark.parametrize(
    ("values", "condition"),
    [
        (["2024-01", "pre-2020"], "date = '2024-01'"),
        (["2024/01/15", "2024/02/15"], "date = DATE '2024-01-15'"),
        (["01/02/2024", "01/08/2024"], "strptime(date, '%d/%m/%Y')::date > '2024-07-01'"),
        (["3.1", "3.10"], {"date": 3.1}),
        (["01", "1.0"], {"date": 1}),
    ],
    ids=str,
)
def test_conditions_on_text_that_are_clear(values, condition):
    assert rows_in({"y": [0, 1], "p": [1, 2], "date": values}, slice=condition) == 1


def test_a_date_in_a_slice_by_values_starts_with_its_year():
    Path("a.csv").write_text("y,p,d\n0,0.1,13-Jan-2024\n1,0.9,14-Jan-2024\n")
    with pytest.raises(liftsql.LiftsqlError, match="Write '13-Jan-2024' like 2024-01-31"):
        rows_in("a.csv", slice={"d": "13-Jan-2024"})
    assert rows_in("a.csv", slice={"d": "2024-01-13"}) == 1


@pytest.mark.parametrize("name", ["loans", "LOANS"])
def test_na_in_the_target_of_a_registered_file_is_missing(name):
    Path("a.csv").write_text("status,p,land\nbad,0.9,NA\ngood,0.2,NA\nNA,0.95,NA\n")
    con = liftsql.connect()

    def answers():
        call = {"positive": "bad", "slice": "land = 'NA'", "con": con}
        with warnings.catch_warnings(action="ignore"):
            python = liftsql.roc_summary(name, "status", "p", **call).to_pylist()[0]
        statements = [liftsql.to_sql("roc_summary", name, "status", "p", **call)] + [
            f"FROM roc_summary({source}, status, p, positive := 'bad', slice := land = 'NA')"
            for source in (name, f"'{name}'")
        ]
        rows = [python, *(con.sql(each).to_arrow_table().to_pylist()[0] for each in statements)]
        return {(row["auc"], row["rows_skipped"]) for row in rows}

    liftsql.register(con, "loans", "a.csv")
    assert answers() == {(1, 1)}
    with pytest.raises(liftsql.LiftsqlError, match="a missing value or a label"):
        liftsql.roc_summary(name, liftsql.sql("status = 'bad'"), "p", con=con)
    liftsql.register(con, "loans", {"status": ["bad", "good", "NA"], "p": [0.9, 0.2, 0.95], "land": ["NA"] * 3})
    assert answers() == {(0.5, 0)}


@pytest.mark.parametrize("blank", ["", " NA "])
def test_an_expression_for_the_target_must_say_what_blank_json_text_is(blank):
    Path("a.jsonl").write_text("".join(f'{{"s": "{s}", "p": {p}}}\n' for p, s in enumerate(["good", "bad", blank])))
    with pytest.raises(liftsql.LiftsqlError, match=f"holds '{blank}', which may be a missing value"):
        liftsql.roc_summary("a.jsonl", liftsql.sql("s IN ('bad', 'won''t pay')"), "p")
    for label in (f"nullif(s, '{blank}')", f"nullif(trim(s), '{blank.strip()}')"):
        with pytest.warns(liftsql.LiftsqlWarning, match="Skipped 1 row"):
            result = liftsql.roc_summary("a.jsonl", liftsql.sql(f"{label} = 'bad'"), "p")
        assert result["auc"].to_pylist() == [1]


@pytest.mark.parametrize(
    "call",
    [
        partial(liftsql.lift_table, actual="y", predicted="p", segment="code"),
        partial(liftsql.lift_table, actual="y", predicted="p", slice={"code": "1.1"}),
        partial(liftsql.roc_summary, actual="code", predicted="p", positive="1.1"),
        partial(liftsql.class_lift_table, actual="code", predicted={"1.1": "p", "1.10": "p"}),
        partial(liftsql.report, actual="y", predicted="p", slices={"new": {"code": "1.10"}}, output="a.html"),
    ],
)
def test_codes_that_are_one_number_are_not_merged(call):
    Path("a.csv").write_text("y,p,code\n" + "0,0.25,1.1\n" * 150 + "1,0.75,1.10\n")
    with pytest.raises(liftsql.LiftsqlError, match=r"holds '1\.1' and '1\.10', which may be one number or two codes"):
        call("a.csv")


def test_one_number_spelled_two_ways_is_read_where_it_is_no_code():
    Path("a.csv").write_text("y;p;size;band\n0;0,5;1,1;0\n1;0,50;1,10;0,0\n1;0,7;2,5;2,50\n0;0,1;2;-0,0\n")
    result = liftsql.confusion_matrix("a.csv", "y", "p", slice="size > 1", segment="band").to_pydict()
    assert (result["band"], result["rows_flagged"]) == ([0, 2.5], [2, 1])
