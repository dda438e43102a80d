"""The interactive report: one HTML file that works offline."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from liftsql.api.types import Binning, Column, Columns, Condition, Label, Payoffs, Ties
from liftsql.errors import LiftsqlError
from liftsql.output import Destination, replacing
from liftsql.quoting import Expression
from liftsql.run.connections import Database


def report(
    source: object,
    actual: Column,
    predicted: Columns | Mapping[Any, Column],
    *,
    output: Destination,
    title: str | None = None,
    partition: Column | None = None,
    slices: Mapping[str, Condition] | None = None,
    drill_down: bool = False,
    payoff: Payoffs | None = None,
    max_rows_flagged: int | None = None,
    max_share_flagged: float | None = None,
    bins: int = 10,
    exposure: Column | None = None,
    binning: Binning = "rows",
    ties: Ties = "share",
    predicted_is_rate: bool = False,
    actual_is_rate: bool = False,
    top_classes: int | None = 20,
    classes: Sequence[Label] | None = None,
    weight: Column | None = None,
    slice: Condition | None = None,
    positive: Label | None = None,
    con: Database | None = None,
) -> Path:
    """Write an interactive report to `output`, an .html file that works offline, and return its path.

    `predicted` is one model, a list of them, or for multiclass data what `class_lift_table` takes. The
    reader chooses among the values of `partition` and among the named `slices`; `slice` limits the whole
    report. `drill_down` puts the source's lowest and highest 100 rows in the file, with all their columns.

    >>> import tempfile
    >>> rows = {"y": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6]}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     liftsql.report(rows, "y", "score", output=f"{folder}/report.html").name
    'report.html'
    """
    arguments = dict(locals(), segment=partition)
    # Imported here, so that nothing but a report pays for them.
    from liftsql.reporting.contents import page_data
    from liftsql.reporting.document import render_page
    from liftsql.reporting.outline import BIN_COUNTS, lift_function, make_outline
    from liftsql.reporting.session import open_session

    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise LiftsqlError(f'output: "{output}" must end in .html.')
    if bins not in BIN_COUNTS:
        raise LiftsqlError(f"bins: a report offers {', '.join(map(str, BIN_COUNTS))}, not {bins}.")
    if not isinstance(partition, str | Expression | None):
        raise LiftsqlError(f"partition: must be one column name or liftsql.sql(...), not {partition!r}.")
    if not isinstance(slices, Mapping | None):
        raise LiftsqlError("""slices: must map names to conditions, such as {"Young": "age < 25"}.""")

    with (
        open_session(source, con, lift_function(predicted), arguments) as session,
        replacing(output, session.source.files) as draft,
    ):
        outline = make_outline(session, arguments, slices or {})
        data = page_data(session, outline, drill_down=drill_down)
        draft.write_text(render_page(title or data["title"], data), encoding="utf-8")
    return Path(output)
