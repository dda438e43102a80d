"""Parquet files as a source: scanned where they lie."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

from liftsql.errors import LiftsqlError
from liftsql.render.query import verbatim
from liftsql.render.templates import finished, template
from liftsql.sources.columns import Needs, describe, is_result, refuse_results
from liftsql.sources.locate import Files, exact_argument, path_argument
from liftsql.sources.scratch import READ_ERRORS, unreadable
from liftsql.sources.source import Source
from liftsql.sources.watch import unchanged


@contextmanager
def open_parquet(con: DuckDBPyConnection, files: Files, needs: Needs) -> Iterator[Source]:
    with unchanged(files.paths):
        try:
            source = _describe(con, files, needs)
        except READ_ERRORS as error:
            raise unreadable(files.name, error, "Check that it is a complete Parquet file.") from error
        yield source


def _describe(con: DuckDBPyConnection, files: Files, needs: Needs) -> Source:
    # Each scan would expand a pattern anew, and meet files that the first did not.
    listed = exact_argument(files.paths) if files.paths else path_argument(files.patterns)
    options = "" if len(files.paths) == 1 else ", union_by_name = true"
    if needs.wanted is None:
        # The user's own SQL may test for NaN, which many writers keep out of a file's statistics.
        options += ", can_have_nan = true"
    if any("=" in str(path.parent) for path in files.paths):
        stored = describe(con, f"read_parquet({listed}{options}, hive_partitioning = false)")
        options += f", hive_partitioning = {str(_reads_partitions(files, stored)).lower()}"
    item = f"read_parquet({listed}{options})"
    columns = describe(con, item)
    if len(files.paths) > 1 and is_result(columns):
        headers = f"SELECT file_name, list(name) FROM parquet_schema({listed}) GROUP BY ALL ORDER BY file_name"
        refuse_results(dict(con.sql(headers).fetchall()))
    if len(files.paths) != 1:
        used = {name: type for name, type in columns.items() if needs.returns_rows or needs.names(name)}
        _refuse_rounding(con, listed, used)
    needs.refuse_twins(_stored_names(con, listed, list(columns), needs), files.name)
    pasteable = f"read_parquet({path_argument(files.patterns)}{options})"
    return Source(item, files.name, columns, pasteable, files.paths, parquet=listed if files.paths else None)


def _refuse_rounding(con: DuckDBPyConnection, listed: str, columns: dict[str, str]) -> None:
    if any(type.startswith("DECIMAL(38") for type in columns.values()):
        for name, problem in con.sql(finished(template("steps/files").rounded_decimals(verbatim(listed)))).fetchall():
            if name in columns:
                raise LiftsqlError(problem)


def _reads_partitions(files: Files, stored: dict[str, str]) -> bool:
    """Whether to let DuckDB make a column of each key=value folder, which overrides a stored one."""
    if not files.is_collection:
        return False
    folders = [
        dict(part.lower().split("=") for part in path.parent.parts if part.count("=") == 1) for path in files.paths
    ]
    first = folders[0]
    for path, keys in zip(files.paths, folders, strict=True):
        if keys.keys() != first.keys():
            raise LiftsqlError(
                f"source: {files.paths[0]} and {path} are not partitioned by the same keys. Give files of one layout."
            )
    added = first.keys() - {name.lower() for name in stored}
    constant = {key for key, value in first.items() if all(keys[key] == value for keys in folders)}
    # A key that varies is a partition, and a stored column of its name holds the same values.
    overriding = constant - added
    if overriding and added - constant:
        raise LiftsqlError(
            f'source: {files.name} lies under a folder named "{min(overriding)}=...", which would override '
            "the column of that name. Rename the folder, or give a path that starts inside it."
        )
    return bool(added) and not overriding


def _stored_names(con: DuckDBPyConnection, listed: str, columns: list[str], needs: Needs) -> list[str]:
    """The columns before DuckDB renamed a second "score" to "score_1"."""
    bases = {column: re.sub(r"_\d+$", "", column) for column in columns}
    suspects = {column for column, base in bases.items() if base != column and needs.names(base)}
    if suspects:
        suspects -= {name for (name,) in con.sql(f"SELECT name FROM parquet_schema({listed})").fetchall()}
    return [bases[column] if column in suspects else column for column in columns]
