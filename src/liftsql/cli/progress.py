"""A progress bar on a terminal's standard error. DuckDB's own can land in standard output, among the results."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_WIDTH = 30
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress_bar(con: DuckDBPyConnection) -> Iterator[None]:
    is_shown = sys.stderr.isatty()
    con.execute(f"SET enable_progress_bar_print = false; SET enable_progress_bar = {is_shown}")
    if not is_shown:
        yield
        return
    done = threading.Event()
    drawer = threading.Thread(target=_draw, args=(con, done), daemon=True)
    drawer.start()
    try:
        yield
    finally:
        done.set()
        drawer.join()


def _draw(con: DuckDBPyConnection, done: threading.Event) -> None:
    """A call is several scans, and how many is not known ahead, so the bar shows the one under way."""
    started = time.monotonic()
    if done.wait(_QUIET_SECONDS):
        return
    while not done.wait(_REDRAW_SECONDS):
        percent = min(max(con.query_progress(), 0), 100)
        bar = ("#" * round(percent * _WIDTH / 100)).ljust(_WIDTH, "-")
        sys.stderr.write(f"{_CLEAR_LINE}[{bar}] {percent:3.0f}% of this step, {time.monotonic() - started:.0f} s")
        sys.stderr.flush()
    sys.stderr.write(_CLEAR_LINE)
    sys.stderr.flush()
