import io
import json
import shutil
from zipfile import ZipFile

import pyarrow.csv
import pyarrow.parquet
import pytest

import liftsql
from liftsql import LiftsqlError
from liftsql.bundle import DEMO_DATA
from liftsql.exporting import entry_names, export

PNG = b"\x89PNG"


@pytest.mark.parametrize(("ending", "start"), [("png", PNG), ("PNG", PNG), ("svg", b"<svg"), ("html", b"<!doctype")])
def test_pictures(results, tmp_path, ending, start):
    assert export(results["lift"], tmp_path / f"lift.{ending}").read_bytes().startswith(start)


def test_tables(results, tmp_path):
    lift = results["lift"]
    assert pyarrow.parquet.read_table(export(lift, tmp_path / "a.parquet")).to_pylist() == lift.to_pylist()
    assert pyarrow.csv.read_csv(export(lift, tmp_path / "a.csv"))["mean_actual"] == lift["mean_actual"]
    assert json.loads(export(lift, tmp_path / "a.json").read_text()) == lift.to_pylist()


def test_chart_options_are_passed_on(results, tmp_path):
    assert "Our gain" in export(results["roc"], tmp_path / "a.svg", "gain", title="Our gain").read_text()


def test_zip_holds_the_picture_and_the_table(results, tmp_path):
    with ZipFile(export(results["profit"], tmp_path / "a.zip")) as archive:
        assert archive.namelist() == ["profit_curve.png", "profit_curve.csv"]
        assert archive.read("profit_curve.png").startswith(PNG)


def test_zip_holds_every_class_under_a_harmless_name(tmp_path):
    labels = ["../../up", "</script><b>", "=1+1"]
    data = {"label": labels * 2, **{f"p{n}": [0.1, 0.5, 0.3, 0.2, 0.9, 0.4] for n in range(3)}}
    table = liftsql.class_lift_table(data, "label", {label: f"p{n}" for n, label in enumerate(labels)}, bins=2)
    with ZipFile(export(table, tmp_path / "a.zip")) as archive:
        stems = ["class__up", "class__script_b_", "class__1_1"]
        assert set(archive.namelist()) == {f"{stem}.{ending}" for stem in stems for ending in ("png", "csv")}
        assert pyarrow.csv.read_csv(io.BytesIO(archive.read("class__up.csv")))["class"].to_pylist() == ["../../up"] * 2


def test_entry_names_stay_apart():
    names = entry_names(["a/b", "a\\b", "A:B", "a_b_2", "", "é" * 500])
    assert names[:5] == ["class_a_b", "class_a_b_2", "class_A_B_3", "class_a_b_2_2", "class_"]
    assert len(names[5].encode()) < 250


def test_text_cannot_end_a_pages_script(results, tmp_path):
    page = export(results["lift"], tmp_path / "a.html", title="</script><b>").read_text()
    assert "</script><b>" not in page


def test_never_over_the_source(tmp_path):
    source = shutil.copy(DEMO_DATA / "weather.parquet", tmp_path)
    with pytest.raises(LiftsqlError, match="is a source"):
        export(liftsql.lift_table(source, "rain_tomorrow", "pred_tree"), source)


@pytest.mark.parametrize(
    ("name", "file", "options", "message"),
    [
        ("lift", "a.pdf", {}, "must end in one of .png"),
        ("lift", "missing/a.png", {}, "cannot write"),
        ("lift", "a.csv", {"title": "x"}, "holds no chart"),
        ("summary", "a.zip", {}, "has no chart"),
    ],
)
def test_a_refusal_leaves_no_file(results, tmp_path, name, file, options, message):
    with pytest.raises(LiftsqlError, match=message):
        export(results[name], tmp_path / file, **options)
    assert not list(tmp_path.iterdir())
