"""JSON Lines files, and JSON arrays of objects, as a source: parsed into a temporary table."""

from collections.abc import Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

from liftsql.errors import LiftsqlError
from liftsql.quoting import identifier, literal
from liftsql.sources.columns import Needs, describe, is_result, refuse_results
from liftsql.sources.locate import Files, exact_argument, is_gzip
from liftsql.sources.scratch import READ_ERRORS, safe_to_fail, scratch_table, unreadable
from liftsql.sources.source import Source
from liftsql.sources.unknown_labels import refuse_unclear_target, with_na_missing
from liftsql.sources.watch import unchanged

_RECORDS = "records = true, case_insensitive_keys = true, hive_partitioning = false"
# Types come from every row, since past a sample 1.5 is rounded to fit the whole numbers before it.
_EVERY_ROW = "sample_size = -1, maximum_sample_files = -1, map_inference_threshold = -1, field_appearance_threshold = 0"


@contextmanager
def open_json(con: DuckDBPyConnection, files: Files, needs: Needs) -> Iterator[Source]:
    with scratch_table(con) as table:
        with unchanged(files.paths), safe_to_fail(con) as trial:
            try:
                query = _query(trial, files, needs)
                for each in dict.fromkeys([trial, con]):
                    each.execute(f"CREATE OR REPLACE TEMP TABLE {table} AS {query}")
            except READ_ERRORS as error:
                raise unreadable(files.name, error, "Each line must be one JSON object.") from error
        columns = describe(con, table)
        refuse_unclear_target(con, table, columns, needs.target_sql)
        yield Source(table, files.name, columns, f"({query})", files.paths, is_text=True)


def _query(con: DuckDBPyConnection, files: Files, needs: Needs) -> str:
    if not any(path.stat().st_size for path in files.paths):
        raise LiftsqlError(f"source: {files.name} is empty. Check the step that wrote it.")
    options = _RECORDS + ", compression = 'gzip'" * all(map(is_gzip, files.paths))
    reader = f"{exact_argument(files.paths)}, {options}"
    found = describe(con, f"read_json({reader}, {_EVERY_ROW})")
    if len(files.paths) > 1 and is_result(found):
        refuse_results(
            {str(path): describe(con, f"read_json({exact_argument([path])}, {options})") for path in files.paths}
        )
    # A column of mixed values, such as numbers and "NA", is found to be JSON.
    types = {name: "VARCHAR" if found[name] == "JSON" else found[name] for name in needs.pick(found)}
    types |= dict.fromkeys(_other_dates(con, reader, types), "VARCHAR")
    return "SELECT * FROM " + with_na_missing(f"read_json({reader}, columns = {literal(types)})", types, needs)


def _other_dates(con: DuckDBPyConnection, reader: str, types: dict[str, str]) -> list[str]:
    """DuckDB guesses at 04-05-06. Only a date that starts with its whole year has one reading."""
    dates = [name for name, type in types.items() if type.startswith(("DATE", "TIMESTAMP")) and "[" not in type]
    if not dates:
        return []
    tests = ", ".join(rf"bool_and(regexp_matches({identifier(name)}, '^\d{{4}}-'))" for name in dates)
    as_text = literal(dict.fromkeys(dates, "VARCHAR"))
    (are_iso,) = con.sql(f"SELECT {tests} FROM read_json({reader}, columns = {as_text})").fetchall()
    return [name for name, is_iso in zip(dates, are_iso, strict=True) if not is_iso]
