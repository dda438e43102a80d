"""A result as a table for people to read."""

import re
from collections.abc import Sequence
from typing import Any

type Rows = Sequence[dict[str, Any]]

# A cut-off must give the same decisions when it is typed back, so these are printed in full.
_IN_FULL = re.compile(r"(.*_)?threshold|next_score|plateau_(low|high)")
# What a narrow terminal does without, first to last.
_SPARE = (
    *("net_benefit", "lift_negative", "tnr", "npv", "accuracy", "weight_share", "total_exposure"),
    *("total_predicted", "total_challenger", "total_actual", "cumulative_lift", "mcc", "f1", "total_weight"),
    *("cumulative_gain", "tn", "fn", "score_min", "fp", "tp", "share_flagged", "average_profit", "score_max"),
)
_ONCE_IF_CONSTANT = ("model", "challenger", "payoff", "bias")
_SHOWN_IF_SET = (
    "rows_skipped",
    "actual_skipped",
    "total_exposure",
    "is_biased",
    "looks_like_rate",
    "tied_rows_left_out",
)
_SIDEWAYS_ROWS = 4


def render(names: Sequence[str], rows: Rows, width: int | None) -> str:
    """A few rows of many columns are turned on their side. `width` is the terminal's, if there is one."""
    shown = [name for name in names if name not in _SHOWN_IF_SET or any(row[name] for row in rows)]
    cells = {name: _column(name, [row[name] for row in rows]) for name in shown}
    if 0 < len(rows) <= _SIDEWAYS_ROWS and len(shown) > 8 and "bin" not in shown:
        return _grid([[name, *values] for name, values in cells.items()], left=[True] + [False] * len(rows))
    constant = [name for name in _ONCE_IF_CONSTANT if len(set(cells.get(name, ()))) == 1]
    heading = ", ".join(f"{name}: {cells.pop(name)[0]}" for name in constant)
    dropped = _fit(cells, width) if width else []
    widths = [max(map(len, [name, *values])) for name, values in cells.items()]
    lines = [list(cells), ["-" * each for each in widths], *map(list, zip(*cells.values(), strict=True))]
    table = _grid(lines, left=[any(isinstance(row[name], str) for row in rows) for name in cells])
    note = f"({len(dropped)} more columns fit a wider terminal, or --format csv)" if dropped else ""
    return "\n".join(filter(None, [heading, table, note]))


def printable(text: str) -> str:
    """Users' text must not move the cursor or recolour the terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def number(value: float) -> str:
    """About four significant digits, and every digit before the point."""
    if value != 0 and not 1e-4 <= abs(value) < 1e15:
        return f"{value:.4g}"
    if value == int(value):
        return f"{int(value):,}"
    return f"{value:,.2f}" if abs(value) >= 100 else f"{value:#.4g}"


def _column(name: str, values: list[Any]) -> list[str]:
    def cell(value: Any) -> str:
        if isinstance(value, bool) or value is None:
            return {True: "true", False: "false", None: "NULL"}[value]
        if isinstance(value, float):
            return repr(value) if _IN_FULL.fullmatch(name) else number(value)
        return printable(str(value))

    return [cell(value) for value in values]


def _fit(cells: dict[str, list[str]], width: int) -> list[str]:
    dropped = []
    for name in _SPARE:
        if name in cells and sum(max(map(len, [key, *values])) + 2 for key, values in cells.items()) > width + 2:
            dropped.append(name)
            del cells[name]
    return dropped


def _grid(lines: list[list[str]], left: list[bool]) -> str:
    lines = [[printable(cell) for cell in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if is_left else cell.rjust(width)
            for cell, width, is_left in zip(line, widths, left, strict=True)
        ).rstrip()
        for line in lines
    )
