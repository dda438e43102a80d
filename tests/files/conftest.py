import pytest

from liftsql.sources import Needs, open_source


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def read(con):
    """The columns of a source as lists. A second scan, and the pasteable SQL, must give the same."""

    def read(source, wanted=None, numbers=(), labels=()):
        with open_source(con, source, Needs(wanted, numbers, labels)) as opened:
            rows = con.sql(f"FROM {opened.sql}").fetchall()
            assert repr(con.sql(f"FROM {opened.pasteable or opened.sql}").fetchall()) == repr(rows)
        return {name: [row[index] for row in rows] for index, name in enumerate(opened.columns)}

    return read
