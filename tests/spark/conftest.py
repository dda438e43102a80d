"""Watching what Spark sends to the driver."""

import pytest


@pytest.fixture
def returned(monkeypatch):
    """The number of rows of each table that Spark hands to the driver, and the SQL that made it."""
    from liftsql.run.spark import SparkEngine

    log, fetch = [], SparkEngine._fetch

    def logged(self, query, needs):
        table = fetch(self, query, needs)
        log.append((table.num_rows, query))
        return table

    monkeypatch.setattr(SparkEngine, "_fetch", logged)
    return log
