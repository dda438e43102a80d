"""Write results to files and streams: whole or not at all, never over a source, and text as text."""

import io
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

import duckdb
from duckdb import DuckDBPyConnection
from duckdb.sqltypes import DuckDBPyType

from liftsql.errors import LiftsqlError
from liftsql.quoting import identifier, literal
from liftsql.sources.scratch import cause
from liftsql.sources.watch import unchanged

if TYPE_CHECKING:
    import pyarrow

type Destination = str | os.PathLike[str]

_SOURCES_KEY = b"liftsql.sources"
_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"
_TEXT_TYPES = ("varchar", "enum", "blob", "union", "variant", "interval")
# In JSON text: a string, or outside one a word that DuckDB writes and JSON does not have.
_STRING_OR_NOT_FINITE = r'"((?:[^"\\]|\\.)*)"|(-?Infinity|NaN)'


def stamp_sources(table: pyarrow.Table, files: Iterable[Path]) -> pyarrow.Table:
    """`table`, remembering which files it came from, so that an export refuses to overwrite them."""
    if not (identities := _identities(files)):
        return table
    stamp = {_SOURCES_KEY: " ".join(sorted(identities))}
    return table.replace_schema_metadata({**(table.schema.metadata or {}), **stamp})


def replacing(path: Destination, protect: Iterable[Path] = ()) -> AbstractContextManager[Path]:
    """A temporary path that takes the place of `path` if the block succeeds."""
    return _replacing(path, _identities(protect))


def replacing_for(table: pyarrow.Table, path: Destination) -> AbstractContextManager[Path]:
    """As `replacing`, protecting the files that `table` was computed from."""
    stamp = (table.schema.metadata or {}).get(_SOURCES_KEY, b"")
    return _replacing(path, set(stamp.decode().split()))


def write_query(con: DuckDBPyConnection, query: str, path: Destination, protect: Iterable[Path] = ()) -> None:
    """Stream the rows of `query` to a .parquet, .csv or .json file."""
    format = _format_of(path)
    protect = tuple(protect)
    with replacing(path, protect) as draft, unchanged(protect):
        _copy(con, query, format, draft)


def write_table(table: pyarrow.Table, path: Destination) -> None:
    """Write a result to a .parquet, .csv or .json file."""
    format = _format_of(path)
    with replacing_for(table, path) as draft, duckdb.connect() as con:
        con.register("result", table)
        _copy(con, "FROM result", format, draft)


def write_stream(con: DuckDBPyConnection, query: str, format: Literal["csv", "json"], out: BinaryIO) -> None:
    """Stream the rows of `query` to `out`."""
    # Through a file, so that a query that fails halfway prints nothing.
    with _draft(Path(tempfile.gettempdir(), "rows"), "the result") as draft:
        _copy(con, query, format, draft)
        with draft.open("rb") as rows:
            shutil.copyfileobj(rows, out)
        out.flush()


def csv_bytes(table: pyarrow.Table) -> bytes:
    """A result as the content of a CSV file."""
    out = io.BytesIO()
    with duckdb.connect() as con:
        con.register("result", table)
        write_stream(con, "FROM result", "csv", out)
    return out.getvalue()


def _format_of(path: Destination) -> str:
    format = Path(path).suffix.lower()[1:]
    if format not in ("parquet", "csv", "json"):
        raise LiftsqlError(f'output: "{path}" must end in .parquet, .csv or .json.')
    return format


def _copy(con: DuckDBPyConnection, query: str, format: str, draft: Path) -> None:
    if format != "parquet":
        column = _csv_column if format == "csv" else _json_column
        relation = con.sql(query)
        described = enumerate(zip(relation.columns, relation.types, strict=True), start=1)
        values = [column(f"#{position}", name, type) for position, (name, type) in described]
        query = f"SELECT {', '.join(values)} FROM ({query}\n)"
    options = {"parquet": "", "csv": ", HEADER true", "json": ", ARRAY true"}[format]
    con.execute(f"COPY ({query}\n) TO {literal(str(draft))} (FORMAT {format}{options})")


def _csv_column(value: str, name: str, type: DuckDBPyType) -> str:
    """A spreadsheet shows text that starts with an apostrophe, and does not run it."""
    if type.id in _TEXT_TYPES:
        text = f"CAST({value} AS VARCHAR)"
        value = f"if(regexp_matches({text}, {literal(_FORMULA)}), chr(39) || {text}, {text})"
    header = f"'{name}" if re.match(_FORMULA, name) else name
    return f"{value} AS {identifier(header)}"


def _json_column(value: str, name: str, type: DuckDBPyType) -> str:
    if re.search(r"\b(?:DOUBLE|FLOAT)\b", str(type)):
        quoted = rf"""regexp_replace(to_json({value}), {literal(_STRING_OR_NOT_FINITE)}, '"\1\2"', 'g')"""
        is_finite = f"isfinite({value})" if type.id in ("double", "float") else "false"
        value = f"if({is_finite}, to_json({value}), CAST({quoted} AS JSON))"
    return f"{value} AS {identifier(name)}"


def _identities(files: Iterable[Path]) -> set[str]:
    """Marks of which one survives a link, a rename or an edit, and none gives a path away."""
    found = set()
    for file in files:
        with suppress(OSError):
            status = Path(file).stat()
            # An inode alone is handed to the next new file once its own is deleted.
            name = zlib.crc32(os.fsencode(Path(file).resolve().name))
            found |= {f"{status.st_dev}:{status.st_ino}:{mark}" for mark in (status.st_mtime_ns, name)}
    return found


@contextmanager
def _replacing(path: Destination, protected: set[str]) -> Iterator[Path]:
    # Through a symbolic link, as a plain write would go.
    target = Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111
    if _identities([target]) & protected:
        raise LiftsqlError(f'output: "{path}" is a source of this result. Choose another name.')
    with _draft(target, f'"{path}"') as draft:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            problem = "is read-only" if target.is_file() else "is not an ordinary file"
            raise LiftsqlError(f'output: "{path}" {problem}. Choose another name.')
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def _draft(beside: Path, name: str) -> Iterator[Path]:
    """A path in a folder of its own, which goes with all that a failed writer left in it."""
    try:
        with tempfile.TemporaryDirectory(prefix=".liftsql-", dir=beside.parent) as folder:
            try:
                yield Path(folder, f"draft{beside.suffix}")
            except duckdb.IOException as error:
                if Path(folder).name not in str(error):
                    raise
                code = re.search(r'"errno":"(\d+)"', str(error))
                reason = os.strerror(int(code[1])) if code else cause(error).rpartition(": ")[2]
                raise OSError(reason) from error
    except BrokenPipeError:
        # The reader has seen enough, as `head` has; that is no failure of ours.
        raise
    except OSError as error:
        reason = str(error.strerror or error).rstrip(".")
        advice = "Check that the folder exists, may be written to and has room."
        raise LiftsqlError(f"output: cannot write {name}: {reason}. {advice}") from error
