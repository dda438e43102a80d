"""The examples in the README, the docs and the docstrings run, and print what they say."""

import doctest
import os
import pkgutil
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from interfaces import PROJECT, run_console

import liftsql
from liftsql import bundle

pytestmark = pytest.mark.filterwarnings("ignore::liftsql.LiftsqlWarning")

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
MODULES = [
    each.name
    for each in pkgutil.walk_packages(liftsql.__path__, "liftsql.")
    if not each.name.endswith(("main__", "spark"))
]


def examples(page):
    """Blocks marked bash install or measure the project, which CI and the benchmarks do."""
    return re.findall(r"^```(python|pycon|sh|sql)\n(.*?)^```", page.read_text(), flags=re.MULTILINE | re.DOTALL)


@pytest.fixture
def demo_folder(tmp_path, monkeypatch):
    for file in bundle.DEMO_DATA.glob("*.parquet"):
        shutil.copy(file, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(each, id=each.name, marks=[pytest.mark.spark] * (each.stem == "spark"))
        for each in PAGES
        if examples(each)
    ],
)
def test_a_pages_examples(page, demo_folder, request):
    if page.stem == "spark":
        request.getfixturevalue("spark")
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(session, clear_globs=False).failed == 0
            names = session.globs
        else:
            done = (
                subprocess.run(["bash", "-e", "-o", "pipefail", "-c", code], capture_output=True, text=True)
                if language == "sh"
                else run_console(f".cd '{demo_folder}'\n{code}")
            )
            assert done.returncode == 0, done.stderr


def test_docstrings(demo_folder):
    results = [doctest.testmod(import_module(name), extraglobs={"liftsql": liftsql}) for name in MODULES]
    assert sum(each.attempted for each in results) > 30
    assert sum(each.failed for each in results) == 0


def test_the_reference_is_current():
    made = subprocess.run([sys.executable, PROJECT / "docs" / "make_reference.py"], capture_output=True, text=True)
    assert made.stdout == (PROJECT / "docs" / "reference.md").read_text(), "run make macros"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
