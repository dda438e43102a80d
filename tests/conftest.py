"""Fixtures that any test may use, and the rule that nothing is skipped in CI."""

import os
from collections.abc import Iterator
from pathlib import Path

import duckdb
import pytest
from spark.session import session_builder

pytest.register_assert_rewrite("interfaces", "core.comparison")

PROJECT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def public_data() -> Path:
    """The folder of public data beside the project. Parts are GPL, so the project holds no copy."""
    folder = PROJECT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"needs the public data in {folder}")
    return folder


@pytest.fixture
def con() -> Iterator[duckdb.DuckDBPyConnection]:
    """A new in-memory database, without the macros."""
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    session = session_builder(tmp_path_factory.mktemp("spark")).master("local[2]").getOrCreate()
    yield session
    session.stop()


def fail_if_skipped_in_ci(report: pytest.TestReport | pytest.CollectReport) -> None:
    if os.environ.get("CI", "").lower() == "true" and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI. {report.longrepr[-1]}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    fail_if_skipped_in_ci(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    fail_if_skipped_in_ci(report)
    return report
