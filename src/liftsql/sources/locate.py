"""Find the files behind names, globs and folders, and tell their format."""

import glob
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from liftsql.errors import LiftsqlError
from liftsql.quoting import literal
from liftsql.sources.scratch import unreadable

type Format = Literal["parquet", "csv", "json"]

_PARQUET = (".parquet", ".parq", ".pq")
_JSON = (".jsonl", ".ndjson", ".json")
_CSV = (".csv", ".tsv")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+]+://")


@dataclass(frozen=True)
class Files:
    name: str  # for messages
    format: Format
    paths: tuple[Path, ...]  # empty for remote files
    patterns: tuple[str, ...]  # what tells DuckDB to read just these
    is_collection: bool = False  # a folder, glob or list, even if it holds one file

    def name_of(self, path: Path) -> str:
        return str(path) if self.is_collection else self.name


def locate(names: Sequence[str]) -> Files | str:
    """The files that `names` stand for, or the first name that matches none."""
    name = names[0] if len(names) == 1 else f"the list of {len(names)} files"
    if any(_URL.match(each) for each in names):
        if not all(each.lower().endswith(_PARQUET) for each in names):
            raise LiftsqlError(
                f"source: only Parquet is read from a URL, and {name} does not end in .parquet. "
                "Download it, or pass a DuckDB view or relation that reads it."
            )
        return Files(name, "parquet", (), tuple(names))
    paths: list[Path] = []
    patterns: list[str] = []
    try:
        for each in names:
            found, pattern = _expand(os.path.expanduser(each))  # noqa: PTH111
            if not found:
                return each
            paths += found
            patterns += [pattern] if pattern else map(_exact, found)
        formats = {_format(path): path for path in paths}
    except OSError as error:
        raise unreadable(error.filename or name, error) from error
    if len(names) > 1:
        _refuse_repeats(paths)
    if len(formats) > 1:
        listed = " and ".join(map(str, formats.values()))
        raise LiftsqlError(f"source: {name} mixes formats ({listed}). Give files of one format.")
    is_collection = paths != [Path(os.path.expanduser(names[0]))]  # noqa: PTH111
    return Files(name, next(iter(formats)), tuple(paths), tuple(patterns), is_collection)


def is_stream(name: str) -> bool:
    """Whether `name` is standard input or a pipe, which can be read only once."""
    try:
        return name == "-" or stat.S_ISFIFO(Path(name).stat().st_mode)
    except OSError:
        return False


@contextmanager
def spooled(name: str) -> Iterator[Files]:
    """A temporary copy of a stream."""
    label = "standard input" if name == "-" else name
    with tempfile.TemporaryDirectory(prefix="liftsql-") as folder:
        path = Path(folder, "stream")
        try:
            with (
                nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as stream,
                path.open("wb") as copy,
            ):
                shutil.copyfileobj(stream, copy)
        except OSError as error:
            raise unreadable(label, error) from error
        yield Files(label, _format(path), (path,), (_exact(path),))


def path_argument(patterns: Sequence[str]) -> str:
    """The first argument of a DuckDB reader."""
    return literal(patterns[0] if len(patterns) == 1 else patterns)


def exact_argument(paths: Sequence[Path]) -> str:
    return path_argument([_exact(path) for path in paths])


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _exact(path: Path) -> str:
    # DuckDB expands every name, so "a[1].csv" would read a1.csv, and "~x.csv" a file in the home folder.
    text = glob.escape(os.fspath(path))
    return f"./{text}" if text.startswith("~") else text


def _expand(name: str) -> tuple[list[Path], str | None]:
    """The files for one name, and a pattern that matches no others, if there is a short one."""
    if os.path.isdir(name):  # noqa: PTH112
        return _parquet_under(Path(name))
    if os.path.exists(name):  # noqa: PTH110
        return [Path(name)], None
    matches = sorted(map(Path, glob.glob(name, recursive=True, include_hidden=True)))  # noqa: PTH207
    visible = set(map(Path, glob.glob(name, recursive=True)))  # noqa: PTH207
    files: list[Path] = []

    def is_asked_for(folder: str) -> bool:
        return any(_is_private(part) and fnmatchcase(folder, part) for part in Path(name).parts)

    for match in matches:
        folders = match.parts if match.is_dir() else match.parts[:-1]
        if match not in visible or any(_is_private(each) and not is_asked_for(each) for each in folders):
            continue
        if match.is_dir() and "**" not in name:
            files += _parquet_under(match)[0]
        elif match.is_file() and match.name != "_SUCCESS":
            files.append(match)
    _refuse_lake_tables(path.parent for path in files if path.name.lower().endswith(_PARQUET))
    return files, name if files == matches and name.count("**") < 2 else None


def _refuse_lake_tables(folders: Iterable[Path]) -> None:
    """Refuse `folders` if one is, or lies in, a table whose log says which of its files count."""
    for folder in sorted({each for given in set(folders) for each in (given.resolve(), *given.resolve().parents)}):
        if os.path.isdir(folder / "_delta_log") or any(folder.glob("metadata/[v0-9]*[0-9]*.metadata.json")):  # noqa: PTH112
            raise LiftsqlError(
                f"source: {folder} is a Delta or Iceberg table, whose files also hold deleted rows. "
                "Pass a DuckDB view or relation over delta_scan or iceberg_scan."
            )


def _parquet_under(folder: Path) -> tuple[list[Path], str | None]:
    def fail(error: OSError) -> None:
        raise error

    # Unlike a glob, a walk can report a folder that it may not enter.
    everything = sorted(
        Path(parent, name)
        for parent, _, names in os.walk(folder, onerror=fail, followlinks=True)
        for name in names
        if name.lower().endswith(_PARQUET) or _is_bare_parquet(Path(parent, name))
    )
    files = [path for path in everything if not any(map(_is_private, path.relative_to(folder).parts))]
    _refuse_lake_tables([folder, *(path.parent for path in files)])
    if not files:
        raise LiftsqlError(
            f'source: the folder {folder} holds no Parquet file. For other files give a glob: "{folder}/**/*.csv".'
        )
    is_plain = files == everything and all(path.suffix == ".parquet" for path in files)
    return files, f"{_exact(folder)}/**/*.parquet" if is_plain else None


def _is_bare_parquet(path: Path) -> bool:
    """Hive gives its files no ending."""
    return not (path.suffix or _is_private(path.name)) and path.is_file() and _format(path) == "parquet"


def _is_private(part: str) -> bool:
    """Spark and Hive keep unfinished and bookkeeping files under such names."""
    return part.startswith((".", "_")) and "=" not in part


def _format(path: Path) -> Format:
    name = path.name.lower().removesuffix(".gz")
    if name.endswith(_PARQUET):
        return "parquet"
    if name.endswith(_JSON):
        return "json"
    if name.endswith(_CSV):
        return "csv"
    with path.open("rb") as file:
        start = file.read(4)
    return "parquet" if start == b"PAR1" else "json" if start.startswith(b'{"') else "csv"


def _refuse_repeats(paths: Sequence[Path]) -> None:
    seen: set[Path] = set()
    for path in paths:
        if (real := path.resolve()) in seen:
            raise LiftsqlError(f"source: {path} is given twice, so its rows would count twice. Give it once.")
        seen.add(real)
