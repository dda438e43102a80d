"""A small chart in text, for under a table in a terminal."""

import math
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from liftsql.charts.results import Result, Row, caption, function_of, grouped, read_result

HEIGHT = 14
MIN_WIDTH, MAX_WIDTH = 40, 100
MAX_LINES = 6
# Numbers in the terminal's palette of 256, near the colors of the other charts.
ORANGE, BLUE, TEAL, GREY = 208, 33, 36, 244
SERIES = (BLUE, TEAL, 135, 167, 136, 74)


@dataclass(frozen=True)
class Line:
    name: str
    color: int
    points: list[tuple[float, float]]
    marked: list[tuple[float, float]]
    symbol: str


def terminal_chart(result: Any, width: int) -> str | None:
    """A lift, dual lift or profit chart with ANSI colors, at most `width` characters wide.

    None for other results, and for those with more lines than a few rows of text can tell apart.
    """
    function = function_of(result.column_names)
    if function is None or function.name not in _CHARTS or width < MIN_WIDTH:
        return None
    table = read_result(result)
    if len({table.segment_of(row) for row in table.rows}) > 1:
        return None
    make_lines, x_title = _CHARTS[function.name]
    lines = [line for line in make_lines(table) if line.points]
    if not 0 < len(lines) <= MAX_LINES or max(len(line.points) for line in lines) < 2:
        return None
    return _draw(lines, x_title, min(width, MAX_WIDTH))


def _lift_lines(result: Result) -> list[Line]:
    labels = result.varying("model", "challenger")
    models = grouped(result.rows, lambda row: caption(row[name] for name in labels))
    if labels:
        series = [(f"actual by {name}", "mean_actual", bins) for name, bins in models.items()]
    else:
        names = ["actual", "predicted", *(["challenger"] if result.function == "dual_lift_table" else [])]
        series = [(name, f"mean_{name}", result.rows) for name in names]
    lines = []
    for (name, column, bins), color, symbol in zip(
        series, cycle(SERIES if labels else (ORANGE, BLUE, TEAL)), cycle("o+x*#@")
    ):
        points = _points(bins, "bin", column)
        lines.append(Line(name, color, points, points if len(points) <= 30 else [], symbol))
    return lines


def _profit_lines(result: Result) -> list[Line]:
    labels = result.varying("model", "payoff")
    curves = grouped(result.rows, lambda row: caption(row[name] for name in labels))
    lines = []
    for (name, curve), color, symbol in zip(curves.items(), cycle(SERIES), cycle("o+x*#@")):
        points = [{**row, "percent": 100 * row["share_flagged"]} for row in curve if row["share_flagged"] is not None]
        best = _points([row for row in points if row["is_best"]], "percent", "average_profit")
        lines.append(Line(name or "best", color, _points(points, "percent", "average_profit"), best, symbol))
    return lines


_BIN, _SHARE = "mean by bin", "average profit by % flagged"
_CHARTS = {
    "lift_table": (_lift_lines, _BIN),
    "dual_lift_table": (_lift_lines, _BIN),
    "profit_curve": (_profit_lines, _SHARE),
}


def _points(rows: list[Row], x: str, y: str) -> list[tuple[float, float]]:
    return sorted((row[x], row[y]) for row in rows if row[x] is not None and row[y] is not None)


def _draw(lines: list[Line], title: str, width: int) -> str:
    import plotext

    figure = plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.plot_size(width, HEIGHT)
    figure.theme("colorless")
    xs = [x for line in lines for x, _ in line.points]
    ys = [0, *(y for line in lines for _, y in line.points)]
    for name, values in (("x", xs), ("y", ys)):
        ticks = _round_ticks(min(values), max(values), whole=name == "x")
        figure.ruler(name).ticks(ticks, [f"{tick:,.10g}" for tick in ticks])
        if min(values) < max(values):
            figure.ruler(name).lim(min(values), max(values))
    if min(ys) < 0:
        figure.line(0, pixel=GREY)
    for line in lines:
        figure.draw(
            figure.signal(*zip(*line.points, strict=True), marker=plotext.marker("braille", line.color)).lines()
        )
    for line in reversed(lines):
        if line.marked:
            figure.draw(figure.signal(*zip(*line.marked, strict=True), marker=plotext.marker(line.symbol, line.color)))
    return "\n".join([figure.build().string().rstrip(), *_key(lines, title, width)])


def _key(lines: list[Line], title: str, width: int) -> list[str]:
    """plotext's own legend would cover part of so small a chart."""
    names = [_printable(line.name)[: width - 4] for line in lines]
    entries = [f"  \x1b[38;5;{line.color}m{line.symbol}\x1b[0m {name}" for line, name in zip(lines, names, strict=True)]
    key = [f"  {title}:", *entries]
    return ["".join(key)] if len(key[0]) + sum(len(name) + 4 for name in names) <= width else key


def _round_ticks(low: float, high: float, *, whole: bool) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten; plotext would divide the range evenly instead."""
    if low == high:
        return [low]
    rough = (high - low) / (10 if whole else 5)
    power = 10 ** math.floor(math.log10(rough))
    step = max(next(power * size for size in (1, 2, 5, 10) if power * size >= rough), 1 if whole else 0)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _printable(name: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in name)
