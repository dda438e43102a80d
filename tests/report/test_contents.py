"""What a report holds and refuses, checked without a browser."""

import shutil

import duckdb
import pytest
from click.testing import CliRunner

import liftsql
from liftsql import LiftsqlError
from liftsql.bundle import DEMO_DATA
from liftsql.cli import main
from liftsql.reporting import report
from liftsql.reporting.session import Session
from report.pages import data_of, rows_of

WEATHER = DEMO_DATA / "weather.parquet"
RAIN = (WEATHER, "rain_tomorrow", "pred_logistic")
SCORES = [0.9, 0.8, 0.7, 0.6]


@pytest.fixture
def output(tmp_path):
    return tmp_path / "report.html"


@pytest.mark.parametrize(
    ("labels", "options", "kind", "mean"),
    [
        ([1, 0, 1, 0], {}, "binary", 0.5),
        ([1, -1, 1, -1], {}, "binary", 0.5),
        (["yes", "no", "YES", "n"], {}, "binary", 0.5),
        (["bad", "good", "ugly", "good"], {"positive": "bad"}, "binary", 0.25),
        ([1, -1, 0, 0], {}, "regression", 0),
        ([2.5, 0, 1, 0.5], {}, "regression", 1),
        ([1, 0, 1, 0], {"exposure": liftsql.sql("2")}, "regression", 0.25),
    ],
)
def test_the_target_decides_the_kind(output, labels, options, kind, mean):
    data = data_of(report({"y": labels, "p": SCORES}, "y", "p", output=output, **options))
    assert (data["kind"], data["results"]["0/0/0"]["overall"]["mean_actual"]) == (kind, mean)


def test_source_rows_and_folders_stay_out_unless_asked_for(output):
    text = report(*RAIN, output=output).read_text("utf-8")
    assert "winter" not in text
    assert str(WEATHER.parent) not in text
    assert "winter" in report(*RAIN, output=output, drill_down=True).read_text("utf-8")


def test_a_named_slice_lies_within_the_slice(output):
    report(
        *RAIN,
        output=output,
        slice={"partition": "holdout"},
        slices={"Cold": "season = 'winter' OR season = 'x' -- y"},
    )
    both = "partition = 'holdout' AND season = 'winter'"
    assert data_of(output)["results"]["0/0/1"]["overall"]["row_count"] == len(
        duckdb.read_parquet(str(WEATHER)).filter(both)
    )


def test_drill_down_marks_the_bins_of_the_ends(output):
    rows = {"y": [n % 2 for n in range(5000)], "p": list(range(5000))}
    ends = data_of(report(rows, "y", "p", output=output, drill_down=True))["results"]["0/0/0"]["ends"]
    assert len(ends["rows"]) == 200
    assert [sorted(set(ends["bins"][bins]["bin"])) for bins in ("10", "60")] == [[1, 10], [1, 2, 59, 60]]


def test_a_stream_is_read_once(output):
    reader = duckdb.connect().read_parquet(str(WEATHER)).to_arrow_reader()
    assert data_of(report(reader, *RAIN[1:], output=output))["results"]["0/0/0"]["overall"]["row_count"] == 1460


def test_a_random_view_is_drawn_once_and_nothing_is_left(output, con):
    con.execute("CREATE VIEW drawn AS SELECT range % 3 = 0 AS y, range AS p FROM range(5000) WHERE random() < 0.5")
    results = data_of(report("drawn", "y", "p", output=output, con=con))["results"]["0/0/0"]
    assert rows_of(results["points"])[-1]["rows_flagged"] == results["overall"]["row_count"]
    assert con.sql("FROM duckdb_tables()").fetchall() == []


def test_size_does_not_grow_with_rows(output, con):
    con.execute(
        "CREATE TABLE scored AS SELECT hash(range) / 2e19 AS p, p + hash(-range) / 4e19 AS q,"
        " hash(range + 0.5) / 2e19 < p AS y, range % 3 AS part FROM range(300000)"
    )
    assert report("scored", "y", ["p", "q"], output=output, partition="part", con=con).stat().st_size < 2e6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"partition": "date"}, "at most 100 of models x data selections x slices.*1 x 1,460 x 1"),
        ({"partition": ["season"]}, "partition: must be one column"),
        ({"partition": "seasn"}, '^partition: .*Did you mean "season"'),
        ({"bins": 7}, "bins: a report offers 10, 12"),
        ({"slices": {"None": "FALSE"}}, 'In the slice "None": .*no usable row'),
        ({"slices": {"Typo": "seasn = 1"}}, 'In the slice "Typo"'),
        ({"slices": {"Some": "random() < 0.5"}}, "draws random numbers"),
        ({"slices": ["season = 'winter'"]}, "must map names to conditions"),
        ({"payoff": liftsql.Payoff(tp="pred_tree")}, "varies by row"),
        ({"payoff": "hopeful"}, 'none is saved as "hopeful"'),
        ({"max_share_flagged": 30}, "max_share_flagged: must be"),
        ({"exposure": liftsql.sql("1"), "max_rows_flagged": 5}, "profit needs a binary target"),
        ({"classes": ["a"]}, "names no classes"),
    ],
)
def test_a_refusal_leaves_no_file(output, options, message):
    with pytest.raises(LiftsqlError, match=message):
        report(*RAIN, output=output, **options)
    assert not list(output.parent.iterdir())


def test_refuses_a_bad_output(tmp_path):
    with pytest.raises(LiftsqlError, match=r"must end in \.html"):
        report(*RAIN, output=tmp_path / "report.pdf")
    source = shutil.copy(WEATHER, tmp_path)
    (tmp_path / "link.html").hardlink_to(source)
    with pytest.raises(LiftsqlError, match="is a source"):
        report(source, *RAIN[1:], output=tmp_path / "link.html")


def test_the_command_gives_the_same_file(output, tmp_path):
    database = tmp_path / "team.duckdb"
    liftsql.save_payoff(database, "hopeful", liftsql.Payoff(tp=9, fp=-1))
    words = ["--actual", "rain_tomorrow", "--predicted", "pred_logistic", "--partition", "partition"]
    words += [
        "--named-slice",
        "Cold: season::TEXT = 'winter'",
        "--db",
        str(database),
        "--output",
        str(output),
    ]
    result = CliRunner().invoke(main, ["report", str(WEATHER), *words])
    assert result.exit_code == 0, result.output
    slices = {"Cold": "season = 'winter'"}
    data = data_of(report(*RAIN, output=tmp_path / "b.html", partition="partition", slices=slices, con=database))
    assert data_of(output) == data
    assert [payoff["name"] for payoff in data["payoffs"]] == ["Right +1, wrong -1", "hopeful"]
    assert data["database"] == "team.duckdb"


def test_the_command_takes_classes_and_words_its_errors(output):
    words = ["report", str(DEMO_DATA / "cars.parquet"), "--actual", "origin", "--output", str(output)]
    assert CliRunner().invoke(main, [*words, "--predicted", "pred_{class}", "--top-classes", "2"]).exit_code == 0
    assert [model["name"] for model in data_of(output)["models"]] == ["USA", "Japan"]
    result = CliRunner().invoke(main, [*words, "--predicted", "pred_{class}", "--named-slice", "x > 1"])
    assert (result.exit_code, "Give NAME: SQL" in result.output) == (1, True)


@pytest.mark.parametrize("options", [{}, {"ties": "keep", "binning": "quantile"}, {"binning": "exposure"}])
def test_bins_that_share_their_scans_equal_separate_calls(output, con, options):
    con.execute(
        "CREATE TABLE scored AS SELECT hash(range) / 2e19 AS p, round(p + hash(-range) / 4e19, 3) AS q,"
        " range % 7 * p AS y, 1 + range % 5 AS years FROM range(60001)"
    )
    options = {**options, "exposure": "years", "con": con}
    results = data_of(report("scored", "y", ["p", "q"], output=output, **options))["results"]["1/0/0"]
    for bins in (10, 12, 15, 20, 30, 60):
        lift = liftsql.lift_table("scored", "y", "q", bins=bins, intervals=True, **options)
        dual = liftsql.dual_lift_table("scored", "y", "p", challenger="q", bins=bins, intervals=True, **options)
        for name, expected in (("lift", lift), ("dual", dual)):
            for column, values in results[name][str(bins)].items():
                assert values == pytest.approx(expected[column].to_pylist(), rel=1e-7), (name, column)


@pytest.mark.parametrize("source", ["scored", "all_scored"], ids=["table", "view"])
def test_every_chart_shows_the_rows_of_the_start(con, output, monkeypatch, source):
    con.execute("CREATE TABLE scored AS SELECT range % 2 AS y, range / 10 AS p FROM range(9)")
    con.execute("CREATE VIEW all_scored AS FROM scored")
    expected = data_of(report(source, "y", "p", output=output, con=con))["results"]
    compute = Session.compute

    def write_then_compute(*arguments):
        con.cursor().execute("INSERT INTO scored VALUES (0, 0.95)")
        return compute(*arguments)

    monkeypatch.setattr(Session, "compute", write_then_compute)
    assert data_of(report(source, "y", "p", output=output, con=con))["results"] == expected


def test_a_slice_of_a_view_is_not_copied_whole(con, output):
    con.execute("SET memory_limit = '100MB'; SET max_temp_directory_size = '1MB'")
    wide = "range % 2 AS y, range % 101 AS p, range % 1001 AS part, repeat('x', 500) || range AS note"
    con.execute(f"CREATE VIEW scored AS SELECT {wide} FROM range(400000)")
    data = data_of(report("scored", "y", "p", slice="part = 1", output=output, con=con))
    assert data["results"]["0/0/0"]["overall"]["row_count"] == 400
