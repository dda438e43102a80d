"""DuckDB's errors, as ours."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from liftsql.errors import LiftsqlError


@contextmanager
def translated(subject: str = "source", sql: str | None = None) -> Iterator[None]:
    """Raise any DuckDB error as a `LiftsqlError` about `subject`, and an interruption as one."""
    try:
        yield
    except duckdb.InterruptException as error:
        raise KeyboardInterrupt from error
    except RuntimeError as error:
        if str(error) != "Query interrupted":
            raise
        raise KeyboardInterrupt from error
    except duckdb.OutOfMemoryException as error:
        raise LiftsqlError(
            f"Out of memory or of room for temporary files: {_reason(error)} Raise the memory limit, or free the disk.",
            sql=sql,
        ) from error
    except duckdb.Error as error:
        reason = _reason(error)
        raise LiftsqlError(reason if reason.startswith(f"{subject}:") else f"{subject}: {reason}", sql=sql) from error


def _reason(error: duckdb.Error) -> str:
    """The message without its class, and without the excerpt of a statement that the user did not write."""
    text = re.sub(r"^[\w ]+ Error: ", "", str(error)).split("\n\n")[0].strip()
    return re.sub(r"\s*\n\s*", " ", text).rstrip(".!") + "."
