"""Which charts each result has. Free of Altair, so that asking costs nothing."""

from liftsql.errors import LiftsqlError

# A function's first kind is its default.
KINDS = {
    "lift_table": ("lift", "models"),
    "class_lift_table": ("lift",),
    "dual_lift_table": ("dual_lift",),
    "lift_summary": ("segments",),
    "profit_curve": ("profit",),
    "roc_curve": ("roc", "precision_recall", "gain", "cumulative_lift", "profit"),
    "score_distribution": ("distribution",),
}
# The x and y columns.
CURVES = {
    "roc": ("fpr", "tpr"),
    "precision_recall": ("tpr", "precision"),
    "gain": ("share_flagged", "tpr"),
    "cumulative_lift": ("share_flagged", "lift"),
}
HEADINGS = {
    "lift": "Lift chart",
    "models": "Actuals by model",
    "dual_lift": "Dual lift chart",
    "segments": "Actual against predicted",
    "profit": "Profit curve",
    "roc": "ROC curve",
    "precision_recall": "Precision and recall",
    "gain": "Cumulative gain",
    "cumulative_lift": "Cumulative lift",
    "distribution": "Score distribution",
}


def choose_kind(function: str, kind: str | None) -> str:
    if function not in KINDS:
        raise LiftsqlError(f"A {function} result has no chart. These do: {', '.join(KINDS)}.")
    kinds = KINDS[function]
    if kind is not None and kind not in kinds:
        owners = [name for name, offered in KINDS.items() if kind in offered]
        way_out = f" For {kind!r}, plot the result of {owners[0]}." if owners else ""
        raise LiftsqlError(f"kind: a {function} result draws as {', '.join(kinds)}, not {kind!r}.{way_out}")
    return kind or kinds[0]


def capacity_text(max_share_flagged: float | None, max_rows_flagged: int | None) -> str:
    share = [] if max_share_flagged is None else [f"{max_share_flagged * 100:.4g}%"]
    rows = [] if max_rows_flagged is None else [f"{max_rows_flagged:,} rows"]
    return " and ".join([*share, *rows])
