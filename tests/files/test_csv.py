import bz2
import csv
import gzip
import io
import lzma
import random
import sys
from datetime import date, datetime
from pathlib import Path

import pytest

from liftsql.errors import LiftsqlError

CLEAN = "region,actual,score\nnorth,1,0.25\nsouth,0,1.5\nnorth,0,0.125\n"
ROWS = {"region": ["north", "south", "north"], "actual": [1, 0, 0], "score": [0.25, 1.5, 0.125]}
SEMICOLONS = CLEAN.replace(",", ";")
SAME_ROWS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "Scores, January\n\n" + CLEAN,
    "padded title": "Scores,,\n,,\n" + CLEAN,
    "title of two lines": '"Scores\nJanuary",,\r\n' + CLEAN.replace("\n", "\r\n"),
    "export details": "# Exported: 2024-01-31\nRows:,3\n" + CLEAN,
    "group names": "Who,What,\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "rows of separators": CLEAN.replace("\nsouth", "\n,,\nsouth") + ",,\n",
    "line of spaces": CLEAN.replace("\nsouth", "\n   \nsouth"),
    "outer spaces": CLEAN.replace(",", " , "),
    "separator at line ends": CLEAN.replace("\n", ",\n"),
    "all quoted": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "exponents": CLEAN.replace("0.25", "2.5E-01"),
}


def saved(content, name="scored.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def with_column(values, separator=",", other="1"):
    return saved("".join(f"{a}{separator}{b}\n" for a, b in [("id", "x"), *((other, v) for v in values)]))


@pytest.mark.parametrize("form", SAME_ROWS)
@pytest.mark.parametrize("wanted", [None, list(ROWS)])
def test_a_file_saved_another_way_gives_the_same_rows(read, form, wanted):
    assert read(saved(SAME_ROWS[form]), wanted, ["actual", "score"]) == ROWS


def test_gzip_and_standard_input(read, monkeypatch):
    assert read(saved(gzip.compress(CLEAN.encode()), "scored.CSV.GZ")) == ROWS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAME_ROWS["decimal commas"].encode())))
    assert read("-") == ROWS


def test_only_wanted_columns_are_kept_unless_one_is_missing(read):
    assert list(read(saved(CLEAN), [" SCORE "])) == ["score"]
    assert list(read(saved(CLEAN), ["actual", "scroe"])) == list(ROWS)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1", "NA", "", "n/a", "-2"], [1, None, None, None, -2]),
        (["0.5", "NA", "#N/A", "inf"], [0.5, None, None, float("inf")]),
        (["NA", "ZA", ""], ["NA", "ZA", None]),
        (["NA", "NA"], ["NA", "NA"]),
        (["Yes", "no", "NA"], ["Yes", "no", None]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["007", "7"], ["007", "7"]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["1" * 25, "2"], ["1" * 25, "2"]),
        (["1_000", "0x10"], ["1_000", "0x10"]),
        (["#1", "# 2"], ["#1", "# 2"]),
        (['"1,234.5"', "2"], [1234.5, 2.0]),
        (["1.234", "2"], [1.234, 2.0]),
        (["2024-01-31", "NA"], [date(2024, 1, 31), None]),
        (["2024-01-31", "2024-02-31"], ["2024-01-31", "2024-02-31"]),
        (["2024-01-31", "2024-01-31 09:30"], [datetime(2024, 1, 31), datetime(2024, 1, 31, 9, 30)]),
        (["01/02/2024", "13/02/2024"], [date(2024, 2, 1), date(2024, 2, 13)]),
        (["01/02/2024", "2/13/2024"], [date(2024, 1, 2), date(2024, 2, 13)]),
        (["01-02-2024", "13-02-2024"], [date(2024, 2, 1), date(2024, 2, 13)]),
        (["15JAN2024", ".", "05AUG2024"], [date(2024, 1, 15), None, date(2024, 8, 5)]),
        (["31-Jan-2024"], [date(2024, 1, 31)]),
        (["1", ".", "0"], [1, None, 0]),
        (["01/02/2024", "02/02/2024"], ["01/02/2024", "02/02/2024"]),
    ],
)
@pytest.mark.parametrize("copies", [1, 300], ids=["in the first rows", "further down"])
def test_a_column_is_typed_by_all_its_values(read, written, expected, copies):
    column = read(with_column([written[0]] * copies + written[1:]))["x"]
    assert repr(column[copies - 1 :]) == repr(expected)


def test_a_first_decimal_after_100_000_whole_numbers(read):
    assert sum(read(with_column(["1"] * 100_000 + ["0.5"]), ["x"], ["x"])["x"]) == 100_000.5


def test_a_column_that_starts_empty(read):
    assert read(with_column([""] * 500 + ["0,5"], ";"))["x"] == [None] * 500 + [0.5]


def test_scores_and_targets_are_read_as_such(read):
    assert read(with_column(["good", "NA", "bad"]), labels=["x"])["x"] == ["good", None, "bad"]
    assert read(with_column(["01", "NA"]), labels=["x"])["x"] == ["01", None]
    assert read(with_column(["007", "+1"]), numbers=["x"])["x"] == [7, 1]
    assert read(with_column(["0.5", "high"]), numbers=["x"])["x"] == ["0.5", "high"]


def test_a_row_without_the_wanted_values_is_still_a_row(read):
    assert read(saved(CLEAN + "east,,\n,,\n"), ["actual", "score"])["actual"] == [1, 0, 0, None]


@pytest.mark.parametrize(
    ("separator", "other", "written", "expected"),
    [
        (";", "0,5", ["1.234", "12"], [1234, 12]),
        (";", "0,5", ["1,234", "12"], [1.234, 12]),
        (";", "0.5", ["1.234", "12"], [1.234, 12]),
        (",", "0.5", ['"1,234"', "12"], [1234, 12]),
        (";", "1", ["1.234,5", "1\u00a0234,5"], [1234.5, 1234.5]),
        (";", "1", ["1,234"] * 300 + ["0,5"], [1.234] * 300 + [0.5]),
        (";", "1", ["1.234"] * 300 + ["0,5"], [1234] * 300 + [0.5]),
        (";", "0,5", ["1.234"] * 300 + ["0.5"], [1.234] * 300 + [0.5]),
    ],
)
def test_other_numbers_show_what_a_mark_means(read, separator, other, written, expected):
    assert read(with_column(written, separator, other), ["x"], ["x"])["x"] == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "scored.csv is empty"),
        ("1,0.5\n0,0.25\n", "has no header"),
        ("id;x\n1;1.234\n2;12\n", "'1.234', which could be a decimal or have a thousands separator"),
        ('id,x\n1,"1,234"\n', "'1,234', which could be"),
        ("id;x\n1;0,5\n2;0.5\n", "'0,5' and '0.5', which are not numbers written the same way"),
        ("id;x\n" + "1;0,5\n" * 300 + "2;about 3\n", "'0,5' and 'about 3'"),
        ("id,x\n1,2\n3,4,5\n6,7,8\n9,1,2\n", "line 3 of scored.csv has too many values"),
        ("id,x\n" + "1,2\n" * 30_000 + "3", "line 30002 of scored.csv has too few values"),
        ("id,x\n1,2\n  \n3\n", "too few values"),
        ('id,x\n1,"2\n3,4\n', "line 2 of scored.csv has a quoted value that does not end"),
        ("id,x\r\n1,2\n3,4\r\n", "mixes Windows and Unix line ends"),
        ("id,x\na,2\nb,3\nTotal,5\n", "looks like a row of totals"),
        ("id,x\n" + "a,2\n" * 30_000 + "Grand total,5\n,\n", "looks like a row of totals"),
        ('\ufeff"a\nb",x\r\n1,2\r\n', "has a stray quote or line break"),
        ("x,id\n2,a\n3,b\n5,Total\n", "looks like a row of totals"),
        ('x\tnote\n1\t"big claim\n2\ta\n3\twheel 17"\n4\tb\n', "runs on over whole rows"),
        ('note|x\r\n"big claim|1\r\nwheel 17"|2\r\n', "runs on over whole rows"),
        ('"Best" scores\nid,x\n1,2\n', "has a stray quote or line break"),
        ("Title\nid,x\r\n1,2\r\n", "has a stray quote or line break"),
        ('"id" "x"\n"1" 1 2\n"2" 3 4\n', "has spaces between its values"),
        ('"id"\t"x"\n"1"\t1\t2\n"2"\t3\t4\n', "one more than the header has names"),
        ("id,x\nA,1\nB,2\nB Total,2\n", 'says "B Total"'),
        ("id;x\nA;1\nB;2\nGesamt;3\n", 'says "Gesamt"'),
        ("x,x\n1,2\n", 'columns "x" and "x"'),
        ("id,x\n1,2\n".encode("utf-16"), "is not UTF-8 text"),
        ("id,x\nZürich,2\n".encode("latin-1"), "line 2 of scored.csv is not UTF-8 text"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_refusal_names_the_cause_and_spares_the_transaction(con, read, content, message):
    con.execute("BEGIN; CREATE TABLE mine AS SELECT 1")
    with pytest.raises(LiftsqlError, match=message):
        read(saved(content), None, ["x"])
    assert con.sql("SHOW TABLES").fetchall() == [("mine",)]


@pytest.mark.parametrize(("pack", "name"), [(bz2.compress, "scored.csv.bz2"), (lzma.compress, "scored.CSV.XZ")])
def test_another_compression_is_named_as_the_cause(read, pack, name):
    with pytest.raises(LiftsqlError, match="is compressed, and not with gzip"):
        read(saved(pack(CLEAN.encode()), name))


def test_a_gzip_file_that_was_cut_short(read):
    whole = gzip.compress("".join(["id,x\n", *(f"{n},1\n" for n in range(100_000))]).encode())
    with pytest.raises(LiftsqlError, match=r"cannot read cut\.csv\.gz"):
        read(saved(whole[: len(whole) // 2], "cut.csv.gz"))


def test_a_row_of_sums_needs_no_label_to_be_refused(read):
    rows = "y,x\n" + "1,0.5\n0,0.25\n" * 10
    with pytest.raises(LiftsqlError, match=r'"y", "x", one row of scored\.csv equals all others together'):
        read(saved(rows + "10,7.5\n"), numbers=["x"], labels=["y"])
    with pytest.raises(LiftsqlError, match="equals all others together"):
        read(saved("y,x\n" + "1,3\n0,-3.125\n" * 12 + "12,-1.5\n"), numbers=["x"], labels=["y"])
    with pytest.raises(LiftsqlError, match="equals all others together"):
        read(saved("y,x\n" + "-1,-3\n" * 12 + "-12,-36\n"), numbers=["x"], labels=["y"])
    assert read(saved(rows + "10,0\n0,7.5\n"), numbers=["x"], labels=["y"])["x"][-1] == 7.5
    assert read(saved(rows + "10,0.5\n"), numbers=["x"], labels=["y"])["y"][-1] == 10
    assert read(saved("y,x\n0,1\n1,2\n1,3\n"), numbers=["x"], labels=["y"])["x"] == [1, 2, 3]


def test_a_quoted_value_between_tabs_may_have_several_lines(read):
    assert read(saved('x\ty\tnote\n1\t2\t"a\tb\nc"\n'))["note"] == ["a\tb\nc"]


def test_a_row_of_totals_may_hold_an_average(read):
    rows = "claims,rate,years\n" + "1,0.5,2\n0,0.25,1\n" * 10 + "10,0.375,30\n"
    with pytest.raises(LiftsqlError, match="equals all others together"):
        read(saved(rows), numbers=["rate", "years"], labels=["claims"])


def test_a_few_claims_of_which_one_is_half_are_data(read):
    rows = "claims,paid,rate\n1,500,0.5\n1,500,0.5\n2,1000,0.5\n" + "0,0,0.25\n" * 20
    assert sum(read(saved(rows), numbers=["paid", "rate"], labels=["claims"])["claims"]) == 4


def test_a_first_row_with_na_is_not_the_header(read):
    assert read(saved(",y,x\nP1,Yes,NA\nP2,No,0.5\n"))["x"] == [None, 0.5]
    assert list(read(saved("Source,N/A,\ny,x,NA\n1,2,3\n"))) == ["y", "x", "NA"]


def test_total_can_be_a_label(read):
    assert read(saved("loss,x\nTotal,9\nPartial,1\nTotal,8\n"))["x"] == [9, 1, 8]
    assert read(saved("brand,x\nPlain,9\nFresh,1\nCare Total,8\n"))["x"] == [9, 1, 8]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("label,0,1", ["label", "0", "1"]),
        ("Scores\nlabel,0,1", ["label", "0", "1"]),
        (",a,b", ["column0", "a", "b"]),
        ("a,A,a_1", ["a", "A_2", "a_1"]),
        ('"it\'s, {x}",a@b,"say ""hi"""', ["it's, {x}", "a@b", 'say "hi"']),
    ],
)
def test_awkward_headers(read, header, names):
    assert read(saved(f"{header}\ncat,0.5,2\n")) == dict(zip(names, [["cat"], [0.5], [2]], strict=True))


def test_several_files_are_read_by_name(read):
    saved("actual,score\n1,2\n", "a.csv")
    saved("Title\nSCORE;Actual\n0,5;0\n", "b.csv")
    saved("actual,other\n1,2\n", "c.csv")
    assert read("[ab].csv", ["actual", "score"], ["score"]) == {"actual": [1, 0], "score": [2, 0.5]}
    with pytest.raises(LiftsqlError, match=r'c\.csv has no column "score"'):
        read("*.csv", ["actual", "score"])


@pytest.mark.parametrize("seed", range(60))
def test_whatever_a_csv_writer_wrote_comes_back(read, seed):
    chance = random.Random(seed)
    # No bare number: between a tab and a line end, it would spell rows that stray quotes have swallowed.
    pieces = ["a", "b c", ",", ";", "\t", "|", '"', "'", "\n", "\r\n", "#", "\\", "é", "1st"]
    labels = ["x" + "".join(chance.choices(pieces, k=3)) + "x" for _ in range(chance.choice([1, 3, 200]))]
    scores = [chance.random() for _ in labels]
    name = chance.choice(["label", "the\nlabel", "label, long"])
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=chance.choice(",;\t|"),
        lineterminator=chance.choice(["\n", "\r\n"]),
        quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    writer.writerows(chance.choices([[], ["Title"], ["", ""], ["Two\nlines", ""], ['5" disk']], k=seed % 4))
    writer.writerow([name, "score"])
    for row in zip(labels, scores, strict=True):
        writer.writerows([[]] * (chance.random() < 0.2) + [row])
    assert read(saved(text.getvalue())) == {name: labels, "score": scores}
