"""Python objects as sources: Arrow, pandas, Polars, DuckDB relations and dicts of arrays."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from liftsql.errors import LiftsqlError
from liftsql.quoting import identifier
from liftsql.sources.columns import Needs, column_types
from liftsql.sources.scratch import READ_ERRORS, scratch_view, unreadable
from liftsql.sources.source import Source
from liftsql.sources.watch import unchanged


@contextmanager
def open_memory(con: DuckDBPyConnection, data: Any, needs: Needs) -> Iterator[Source]:
    rows = scannable(con, data, needs)
    files = tuple(map(Path, data.files)) if _is(data, "pyarrow.dataset", "FileSystemDataset") else ()
    columns = columns_of(con, rows, _name(data))
    with unchanged(files), scratch_view(con, rows) as view:
        yield Source(view, _name(data), columns, None, files, isinstance(rows, DuckDBPyRelation))


def columns_of(con: DuckDBPyConnection, rows: Any, name: str) -> dict[str, str]:
    """Ask this before registering `rows`: there, a type that DuckDB lacks would abort a transaction."""
    try:
        if not isinstance(rows, DuckDBPyRelation):
            rows = con.from_df(rows) if _is(rows, "pandas", "DataFrame") else con.from_arrow(rows)
        return column_types(rows)
    except READ_ERRORS as error:
        raise unreadable(name, error, "Convert that column, or leave it out.") from error


def scannable(con: DuckDBPyConnection, data: Any, needs: Needs) -> object:
    """The needed columns of `data`, in a form that `con` can register and scan many times."""
    name = _name(data)

    def positions(columns: Sequence[str]) -> list[int]:
        needs.refuse_twins(columns, name)
        if not columns:
            raise LiftsqlError(f"source: {name} has no columns. Check the step that made it.")
        picked = set(needs.pick(columns))
        return [index for index, column in enumerate(columns) if column in picked]

    if _is(data, "pandas", "DataFrame"):
        # A named index often holds the rows' keys, without which they could not be joined back.
        if keys := [key for key in data.index.names if key is not None and key not in data.columns]:
            data = data.reset_index(keys)
        return _pandas(data, positions([str(column) for column in data.columns]))
    if isinstance(data, DuckDBPyRelation):
        kept = positions(data.columns)
        # On any other connection, even to the same database, its SQL could name different tables.
        if getattr(data, "_con", None) is con:
            return data
        try:
            return data.select(", ".join(identifier(data.columns[index]) for index in kept)).to_arrow_table()
        except READ_ERRORS as error:
            raise unreadable(name, error) from error
    if _is(data, "polars", "DataFrame") or _is(data, "polars", "LazyFrame"):
        polars = sys.modules["polars"]
        try:
            kept = positions(data.collect_schema().names())
            # Arrow has no integers this wide.
            frame = data.select(polars.nth(kept)).cast(
                dict.fromkeys((polars.Int128, polars.UInt128), polars.Decimal(38, 0))
            )
            frame = frame.collect() if isinstance(frame, polars.LazyFrame) else frame
        except (polars.exceptions.PolarsError, OSError) as error:
            raise unreadable(name, error) from error
        if objects := [column for column, type in frame.schema.items() if type == polars.Object]:
            raise LiftsqlError(f'source: column "{objects[0]}" of {name} holds Python objects. Cast or drop it.')
        return _without_halves(frame.to_arrow())
    if _is(data, "pyarrow.dataset", "Dataset"):
        positions(data.schema.names)
        return data

    import pyarrow

    if isinstance(data, Mapping):
        columns = [(str(key), values) for key, values in data.items()]
        data = _from_columns([columns[index] for index in positions([key for key, _ in columns])])
    if isinstance(data, pyarrow.Table | pyarrow.RecordBatch):
        return _without_halves(data.select(positions(data.schema.names)))
    try:
        reader = _reader(data)
        kept = positions(reader.schema.names)
        schema = pyarrow.schema([reader.schema.field(index) for index in kept])
        return _without_halves(pyarrow.Table.from_batches((batch.select(kept) for batch in reader), schema))
    except (pyarrow.ArrowException, OSError) as error:
        raise unreadable(name, error, "Give a table of named columns.") from error


def _is(data: object, module: str, name: str) -> bool:
    """`isinstance` without the import: an object of a library that is not loaded cannot exist."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def _name(data: object) -> str:
    if isinstance(data, DuckDBPyRelation):
        return "the relation"
    kind = type(data).__name__
    return f"the {kind}" if kind in ("DataFrame", "LazyFrame", "dict") else "the Arrow data"


def _reader(data: Any) -> Any:
    import pyarrow

    if _is(data, "pyarrow.dataset", "Scanner"):
        return data.to_reader()
    if type(data).__name__ == "PyCapsule":
        capsule = data
        data = SimpleNamespace(__arrow_c_stream__=lambda requested_schema=None: capsule)
    if hasattr(data, "__arrow_c_stream__"):
        return pyarrow.RecordBatchReader.from_stream(data)
    if hasattr(data, "__arrow_c_array__"):
        return pyarrow.table(data).to_reader()
    raise LiftsqlError(
        f"source: cannot read a value of type {type(data).__name__}. Give a file, a table name, a DataFrame, "
        'Arrow data, or a dict of arrays such as {"actual": y, "score": p}.'
    )


def _from_columns(columns: Sequence[tuple[str, Any]]) -> Any:
    import pyarrow

    indexes = [values.index for _, values in columns if _is(values, "pandas", "Series")]
    # pandas would pair these by label, and scikit-learn by position.
    if any(not each.equals(indexes[0]) and each.symmetric_difference(indexes[0], sort=False).empty for each in indexes):
        raise LiftsqlError(
            "source: the Series of the dict have the same index in different orders. "
            "To pair them by index, pass a DataFrame of them; by position, their .to_numpy()."
        )
    arrays = {}
    for name, values in columns:
        try:
            if isinstance(values, str | bytes | Mapping | set):
                raise TypeError(f"it is a {type(values).__name__}")
            is_arrow = isinstance(values, pyarrow.Array | pyarrow.ChunkedArray)
            arrays[name] = values if is_arrow else pyarrow.array(values, from_pandas=True)
        except (pyarrow.ArrowException, TypeError, OverflowError) as error:
            advice = "Give a one-dimensional array or a list, with values of one type."
            raise unreadable(f'"{name}" of the dict', error, advice) from error
    if len(set(map(len, arrays.values()))) > 1:
        lengths = ", ".join(f'"{name}" has {len(array):,}' for name, array in arrays.items())
        raise LiftsqlError(f"source: the arrays of the dict must be of one length, but {lengths}.")
    return pyarrow.table(arrays)


def _without_halves(table: Any) -> Any:
    """DuckDB has no 16-bit float, which neural networks often give."""
    import pyarrow

    for index, field in enumerate(table.schema):
        if pyarrow.types.is_float16(field.type):
            table = table.set_column(index, field.name, table.column(index).cast("float32"))
    return table


def _pandas(frame: Any, positions: Sequence[int]) -> Any:
    pandas = sys.modules["pandas"]
    columns = {index: _pandas_column(pandas, frame.iloc[:, index]) for index in positions}
    # Column by column, which copies nothing in any version of pandas.
    narrow = pandas.DataFrame(columns, copy=False)
    narrow.index = pandas.RangeIndex(len(narrow))
    narrow.columns = [str(frame.columns[index]) for index in positions]
    return narrow


def _pandas_column(pandas: Any, column: Any) -> Any:
    """`column` in a type that DuckDB reads faithfully."""
    dtype = column.dtype
    if isinstance(dtype, pandas.SparseDtype):
        return column.sparse.to_dense()
    if isinstance(dtype, pandas.CategoricalDtype):
        labels = dtype.categories
        is_plain = labels.dtype.kind in "biufM" or labels.inferred_type == "string"
        return column if is_plain else column.cat.rename_categories(str)
    if isinstance(dtype, pandas.IntervalDtype | pandas.PeriodDtype):
        return column.astype("string")
    if pandas.api.types.is_object_dtype(dtype) and pandas.api.types.infer_dtype(column) != "string":
        import pyarrow

        # DuckDB would take the type from a sample, and round a 1.5 that the sample missed.
        try:
            values = pyarrow.array(column, from_pandas=True)
        except pyarrow.ArrowException, OverflowError:
            return column.astype("string")
        return pandas.Series(pandas.arrays.ArrowExtensionArray(values), index=column.index)
    return column
