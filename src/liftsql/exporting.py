"""Write a result as a picture, a page, a table or an archive, chosen by the file's ending."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from liftsql.charts import plot
from liftsql.charts.html import chart_page
from liftsql.charts.results import as_text, function_of
from liftsql.errors import LiftsqlError
from liftsql.output import Destination, csv_bytes, replacing_for, write_table

if TYPE_CHECKING:
    import pyarrow

TABLE_ENDINGS = (".csv", ".parquet", ".json")
CHART_ENDINGS = (".png", ".svg", ".html", ".zip")
_PIXEL_DENSITY = 2  # sharp on a slide
_MAX_ENTRY_NAME = 60


def export(result: Any, path: Destination, kind: str | None = None, **options: Any) -> Path:
    """Write `result` to `path`, whole or not at all, and never over a file that it was computed from.

    .png, .svg and .html hold its chart; `kind` and `options` are those of `plot`. .csv, .parquet and
    .json hold the table. .zip holds the PNG and the CSV; for a class lift table, those of every class.
    """
    ending = ending_of(path)
    table = _as_table(result)
    if ending in TABLE_ENDINGS:
        if given := [*(["kind"] if kind else []), *options]:
            raise LiftsqlError(f"{given[0]}: a {ending} file holds no chart. Leave it out, or write a .png.")
        write_table(table, path)
    else:
        options["kind"] = kind
        content = _archive(table, options) if ending == ".zip" else _chart(table, ending, options)
        with replacing_for(table, path) as draft:
            draft.write_bytes(content)
    return Path(path)


def ending_of(path: Destination) -> str:
    """Refuses an ending that `export` cannot write, so that a caller can ask before it computes."""
    ending = Path(path).suffix.lower()
    if ending not in CHART_ENDINGS + TABLE_ENDINGS:
        raise LiftsqlError(f'output: "{path}" must end in one of {", ".join(CHART_ENDINGS + TABLE_ENDINGS)}.')
    return ending


def _as_table(result: Any) -> pyarrow.Table:
    import pyarrow

    if isinstance(result, pyarrow.Table):
        return result
    try:
        return pyarrow.table(result)
    except (TypeError, ValueError, pyarrow.ArrowException) as error:
        raise LiftsqlError(
            f"result: expected a table that a liftsql function returned, not {type(result).__name__}. "
            "An Altair chart has its own save method."
        ) from error


def _chart(table: pyarrow.Table, ending: str, options: dict[str, Any]) -> bytes:
    import vl_convert

    spec = plot(table, **options).properties(padding=16).to_dict(validate=False)
    if ending == ".png":
        return vl_convert.vegalite_to_png(spec, scale=_PIXEL_DENSITY)
    return (vl_convert.vegalite_to_svg(spec) if ending == ".svg" else chart_page(spec)).encode()


def _archive(table: pyarrow.Table, options: dict[str, Any]) -> bytes:
    from zipfile import ZIP_DEFLATED, ZipFile

    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, part in _parts(table):
            archive.writestr(f"{name}.png", _chart(part, ".png", options))
            archive.writestr(f"{name}.csv", csv_bytes(part))
    return content.getvalue()


def _parts(table: pyarrow.Table) -> Iterator[tuple[str, pyarrow.Table]]:
    function = function_of(table.column_names)
    if function is None or function.name != "class_lift_table":
        yield function.name if function else "result", table
        return
    drawable = zip(table["class"].to_pylist(), table["bin"].to_pylist(), strict=True)
    classes = list(dict.fromkeys(label for label, bin in drawable if bin is not None))
    labels = table["class"].to_pylist()
    for name, label in zip(entry_names(map(as_text, classes)), classes, strict=True):
        yield name, table.filter([each == label for each in labels])


def entry_names(classes: Iterable[str]) -> list[str]:
    """Names that stay in the folder that they are unpacked to, and apart where letter case is ignored."""
    names: dict[str, str] = {}
    for label in classes:
        # The prefix also keeps clear of the names that Windows reserves.
        stem = name = "class_" + re.sub(r"[^\w-]+", "_", label)[:_MAX_ENTRY_NAME]
        copy = 1
        while name.casefold() in names:
            copy += 1
            name = f"{stem}_{copy}"
        names[name.casefold()] = name
    return list(names.values())
