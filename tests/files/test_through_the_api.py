from decimal import Decimal
from pathlib import Path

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
