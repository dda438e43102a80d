"""CSV files as a source: parsed into a temporary table.

DuckDB reads the cells as text. Each column's form is guessed from the first rows and checked on every row as
it is converted, so an ordinary file is parsed once. When a guess fails, the cells that break it correct it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from liftsql.errors import LiftsqlError
from liftsql.ownership import execute
from liftsql.quoting import identifier, literal
from liftsql.sources.columns import Needs, describe, refuse_results
from liftsql.sources.csv_layout import Layout, not_utf8, read_layout
from liftsql.sources.csv_values import Column, Form, decimal_marks, is_open
from liftsql.sources.locate import Files, exact_argument
from liftsql.sources.scratch import READ_ERRORS, safe_to_fail, scratch_table, unreadable
from liftsql.sources.source import Source
from liftsql.sources.sums import FILE, refuse_sums
from liftsql.sources.unknown_labels import refuse_unclear_target
from liftsql.sources.watch import unchanged

type Layouts = Mapping[Layout, Sequence[Path]]
type Forms = Sequence[tuple[Column, Form | None]]

_SWALLOWED = "a quoted value holds whole rows"


@contextmanager
def open_csv(con: DuckDBPyConnection, files: Files, needs: Needs) -> Iterator[Source]:
    with scratch_table(con) as table:
        with unchanged(files.paths), safe_to_fail(con) as trial:
            try:
                query, checked = _load(trial, table, files, needs)
                if trial is not con:
                    con.execute(f"CREATE OR REPLACE TEMP TABLE {table} AS {checked}")
            except READ_ERRORS as error:
                raise _explain(error, files) from error
        columns = describe(con, table)
        refuse_sums(con, table, columns, files, needs)
        refuse_unclear_target(con, table, columns, needs.target_sql)
        if len(files.paths) > 1:
            con.execute(f"ALTER TABLE {table} DROP {FILE}")
            del columns[FILE]
        yield Source(table, files.name, columns, f"({query})", files.paths, is_text=True)


def _load(con: DuckDBPyConnection, table: str, files: Files, needs: Needs) -> tuple[str, str]:
    """Fill `table`. Returns the query that gives its rows, without and with the checks."""
    layouts: dict[Layout, list[Path]] = {}
    for path in files.paths:
        layouts.setdefault(read_layout(path, files.name_of(path)), []).append(path)
    refuse_results({str(paths[0]): layout.header for layout, paths in layouts.items()})
    columns = _columns(layouts, files, needs)
    separators = {layout.separator for layout in layouts}
    separator = ";" if ";" in separators else min(separators)

    def marks() -> set[str]:
        sampled = (values for layout in layouts for values in _samples(layout).values())
        return decimal_marks([*sampled, *(column.values for column in columns)])

    def guess() -> Forms:
        return [(column, column.form(separator, marks)) for column in columns]

    def create(forms: Forms, cells: str, is_filled: str = "true") -> tuple[str, str]:
        for column, form in forms:
            if needs.names(column.name):
                column.refuse_if_unclear(form, files.name)
        values, checks = [], []
        for place, (column, form) in enumerate(forms):
            cell = identifier(column.name)
            values.append(f"{column.read(form, cell)} AS {cell}")
            # An empty row is blank in the first column too, so only that one asks.
            checks.append(f"{column.read_checked(form, cell, 'true' if place else is_filled)} AS {cell}")
        checks += [f"hash({FILE}) AS {FILE}"] * (len(files.paths) > 1)
        query, checked = (f"SELECT {', '.join(each)} FROM {cells}" for each in (values, checks))
        execute(con, f"CREATE OR REPLACE TEMP TABLE {table} AS {checked}").fetchall()
        for column, form in forms:
            if form and len(form.marks) == 1 and needs.is_key(column.name) and not column.is_number:
                _refuse_merged_codes(con, column, form, cells, files)
        return query, checked

    forms = guess()
    if not any(is_open(form) for _, form in forms):
        # Telling an empty row from one that only lacks these columns takes reading all the others.
        is_filled = _any_filled([column.name for column in columns])
        with suppress(duckdb.InvalidInputException):
            return create(forms, _cells(layouts), is_filled)

    cells = _cells(layouts, drop_empty=True)
    try:
        has_learned = _learn(con, forms, cells)
    except duckdb.InvalidInputException as error:
        if not re.search(r"Original Line: \s*\nExpected Number", str(error)):
            raise
        cells = _cells(layouts, drop_empty=True, pad=True)
        has_learned = True
    while has_learned:
        has_learned = _learn(con, forms := guess(), cells)
    return create(forms, cells)


def _refuse_merged_codes(con: DuckDBPyConnection, column: Column, form: Form, cells: str, files: Files) -> None:
    """1.1 and 1.10 are one number, but two versions or diagnoses. 1 beside 1.0, or -0.0 beside 0.0, is not."""
    cell = identifier(column.name)
    spellings = f"SELECT DISTINCT trim({cell}) AS code FROM {cells} WHERE contains({cell}, {literal(form.marks)})"
    number = form.read("code")
    differ = f"{number} IS NOT NULL AND count(DISTINCT ltrim(code, '-')) > 1"
    twins = f"SELECT min(code), max(code) FROM ({spellings}) GROUP BY {number} HAVING {differ}"
    for one, other in con.sql(f"{twins} ORDER BY ALL LIMIT 1").fetchall():
        raise LiftsqlError(
            f'source: column "{column.name}" of {files.name} holds {one!r} and {other!r}, which may be one number or '
            "two codes. Spell a number one way. Put a letter before codes, or save them as text in Parquet."
        )


def _learn(con: DuckDBPyConnection, forms: Forms, cells: str) -> bool:
    """Scan for a cell of each column that is not in its form. Returns whether there was any."""
    guessed = [(column, form, identifier(column.name)) for column, form in forms if form]
    misfits = [
        f"min(trim({cell})) FILTER (if({form.read_quickly(cell)} IS NULL, NOT {form.fits(cell)}, false))"
        for _, form, cell in guessed
    ]
    [(_, *found)] = con.sql(f"SELECT {', '.join(['count(*)', *misfits])} FROM {cells}").fetchall()
    for (column, form, _), value in zip(guessed, found, strict=True):
        if value is not None:
            column.learn([value])
            column.ruled_out.add(form)
    return any(value is not None for value in found)


def _names(layout: Layout) -> list[str]:
    """The header, with a name of its own for each column."""
    taken = {name.lower() for name in layout.header}
    names: dict[str, str] = {}
    for index, given in enumerate(layout.header):
        name, copy = given or f"column{index}", 0
        while name.lower() in names or (name != given and name.lower() in taken):
            copy += 1
            name = f"{given or 'column'}_{copy}"
        names[name.lower()] = name
    return list(names.values())


def _samples(layout: Layout) -> dict[str, list[str]]:
    rows = [row for row in layout.sample if len(row) >= len(layout.header)]
    return {name: [row[index] for row in rows] for index, name in enumerate(_names(layout))}


def _columns(layouts: Layouts, files: Files, needs: Needs) -> list[Column]:
    columns: dict[str, Column] = {}
    for layout, paths in layouts.items():
        needs.refuse_twins(layout.header, files.name_of(paths[0]))
        for name, values in _samples(layout).items():
            column = Column(name, needs.is_number(name), needs.na_is_missing(name))
            columns.setdefault(name.lower(), column).learn(values)
    for layout, paths in layouts.items():
        # Every row of such a file would be skipped; more likely it has no header, or is not one of the set.
        for key in columns.keys() - {name.lower() for name in _names(layout)}:
            if needs.names(key):
                raise LiftsqlError(
                    f'source: {paths[0]} has no column "{columns[key].name}", though other files do. '
                    "Check its header, or leave it out."
                )
    return [columns[name.lower()] for name in needs.pick(column.name for column in columns.values())]


def _cells(layouts: Layouts, drop_empty: bool = False, pad: bool = False) -> str:
    """A FROM item with the cells of all the files, as text."""
    parts = []
    naming = f", filename = '{FILE}'" * (sum(map(len, layouts.values())) > 1)
    for layout, paths in layouts.items():
        names = _names(layout)
        part = f"read_csv({exact_argument(paths)}, {_options(layout, pad)}{naming})"
        if layout.separator in "\t|":
            part = f"(FROM {part} WHERE if({_holds_rows(layout)}, error({literal(_SWALLOWED)}), true))"
        if drop_empty:
            # Padding lets a line of spaces through, and must not hide a row that was cut short.
            is_whole = f"if({identifier(names[-1])} IS NULL, error('a row has too few values'), true)"
            keep = f"if({_any_filled(names)}, {is_whole}, false)" if pad else _any_filled(names)
            part = f"(FROM {part} WHERE {keep})"
        parts.append(part)
    return parts[0] if len(parts) == 1 else f"({' UNION ALL BY NAME '.join(f'FROM {part}' for part in parts)})"


def _holds_rows(layout: Layout) -> str:
    """Databases write tabs and bars with no quoting, so two stray quotes would make one value of all between them."""
    line_end, separator = f"chr({ord(layout.line_end[-1])})", literal(layout.separator)
    number = literal(rf"[{layout.separator}\r\n] *[-+]?[.,]?\d[-+.,\deE]* *[{layout.separator}\r\n]")
    tests = [
        f"if(contains({cell}, {line_end}), regexp_matches({cell}, {number}) AND len(split({cell}, {separator})) - 1 "
        f"= (len(split({cell}, {line_end})) - 1) * {len(layout.header) - 1}, false)"
        for cell in map(identifier, _names(layout))
    ]
    return " OR ".join(tests)


def _options(layout: Layout, pad: bool) -> str:
    line_end = layout.line_end.replace("\r", "\\r").replace("\n", "\\n")
    options = [
        "auto_detect = false, header = true, quote = '\"', escape = '\"', hive_partitioning = false",
        f"delim = {literal(layout.separator)}, new_line = {literal(line_end)}",
        f"columns = {literal(dict.fromkeys(_names(layout), 'VARCHAR'))}",
    ]
    if layout.skip:
        options.append(f"skip = {layout.skip}")
    if layout.is_gzip:
        options.append("compression = 'gzip'")
    if pad:
        # No unquoted cell is a line break, so only padding is NULL.
        options.append("null_padding = true, parallel = false, nullstr = chr(10), allow_quoted_nulls = false")
    return ", ".join(options)


def _any_filled(names: Sequence[str]) -> str:
    cases = " ".join(f"WHEN ltrim({identifier(name)}) <> '' THEN true" for name in names)
    return f"CASE {cases} ELSE false END"


def _explain(error: Exception, files: Files) -> LiftsqlError:
    """DuckDB's advice is about options that the user cannot reach from here."""
    text = str(error)
    file = re.search(r"^ *file = (.+)$", text, re.MULTILINE)
    name = files.name_of(Path(file[1])) if file else files.name
    line = re.search(r"CSV Error on Line: (\d+)", text)
    where = f"line {line[1]} of {name}" if line else name
    if widths := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", text):
        amount = "many" if int(widths[2]) > int(widths[1]) else "few"
        return LiftsqlError(
            f"source: {where} has too {amount} values for the {widths[1]} columns of the header. "
            "Correct or remove it; a value that holds the separator needs double quotes."
        )
    if _SWALLOWED in text.partition("\n")[0]:
        return LiftsqlError(
            f'source: in {name} a value starts with " and runs on over whole rows. '
            'If that quote is part of the text, quote the value and write it as "". If not, save the file with commas.'
        )
    if "Invalid unicode" in text:
        return not_utf8(where)
    if "unterminated quote" in text:
        return LiftsqlError(
            f'source: {where} has a quoted value that does not end. Close it, and write " inside it as "".'
        )
    if "invalid state" in text:
        return LiftsqlError(
            f"source: {name} mixes Windows and Unix line ends, or has a stray quote. "
            "Save it again with one kind of line end."
        )
    if "Maximum line size" in text:
        return LiftsqlError(f"source: {where} is over 2 MB long. Look for a quote that is not closed.")
    return unreadable(name, error, "Check that it is complete.")
