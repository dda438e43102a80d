"""The data that the page reads: what there is to choose from, and the results for each choice."""

from pathlib import PurePath
from typing import Any

from liftsql.charts.kinds import capacity_text
from liftsql.charts.results import caption
from liftsql.reporting.gathering import PER_SIDE, Gathering
from liftsql.reporting.outline import BIN_COUNTS, Outline, column_name
from liftsql.reporting.session import Session

_DESCRIBED = ("positive", "weight", "exposure", "slice")


def page_data(session: Session, outline: Outline, *, drill_down: bool) -> dict[str, Any]:
    gathering = Gathering(session, outline)
    gathering.gather(drill_down=drill_down)
    arguments = outline.arguments
    # The file gets passed around, so it names the source and the database without their folders.
    files = session.source.files
    source = files[0].name if len(files) == 1 else PurePath(session.source.name).name
    database = session.database_file()
    about = [
        source,
        *(f"{name}: {_described(arguments[name])}" for name in _DESCRIBED if arguments[name] is not None),
    ]
    subject = "Profit and lift" if outline.kind == "binary" else "Lift"
    return {
        "title": f"{subject}: {column_name(arguments['actual'])}",
        "about": caption(about),
        "kind": outline.kind,
        "exposure": arguments["exposure"] is not None,
        "weighted": arguments["weight"] is not None,
        "models": [{"name": model.name, "condition": model.condition} for model in outline.models],
        "partition": arguments["partition"] and column_name(arguments["partition"]),
        "selections": gathering.selections,
        "slices": list(outline.slices),
        "payoffs": [{"name": name, "cells": payoff.cells} for name, payoff in outline.payoffs.items()],
        "database": PurePath(database).name if database else "payoffs.duckdb",
        "capacity": capacity_text(arguments["max_share_flagged"], arguments["max_rows_flagged"]) or None,
        "bins": int(arguments["bins"]),
        "binCounts": BIN_COUNTS,
        "perSide": PER_SIDE if drill_down else None,
        "results": gathering.results,
    }


def _described(value: Any) -> str:
    return str(getattr(value, "text", value))
