"""Sources that change while they are read: a file is noticed, and a table is held still."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from duckdb import DuckDBPyConnection

from liftsql.errors import LiftsqlError
from liftsql.sources.scratch import in_transaction


@contextmanager
def one_transaction(con: DuckDBPyConnection) -> Iterator[None]:
    """Let every statement of the block see the same tables, whatever other connections commit meanwhile."""
    if in_transaction(con):
        yield
        return
    con.begin()
    try:
        yield
    finally:
        con.rollback()


@contextmanager
def unchanged(files: Iterable[Path]) -> Iterator[None]:
    """Refuse what the block computed if one of `files` was written, replaced or removed meanwhile."""
    before = {file: _version(file) for file in files}

    def check() -> None:
        for file, version in before.items():
            if _version(file) != version:
                raise LiftsqlError(f"source: {file} changed while it was being read. Try again once it is complete.")

    try:
        yield
    except Exception:
        # The change is the likelier cause of whatever went wrong.
        check()
        raise
    check()


def _version(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
