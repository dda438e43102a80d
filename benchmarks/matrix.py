"""Every function through every interface, on each size and kind of source, beside the obvious DuckDB query.

python -m benchmarks.matrix [5000] [1000000] [10000000] [scores] [shapes]
"""

from functools import partial

import duckdb
import pyarrow.parquet as pq

import liftsql
from benchmarks import data, obvious
from benchmarks.measure import CLI, best_times, command, heading, row, run_sections, times
from benchmarks.peers import PAYOFF, PAYOFF_SQL, ROWS, ours
from liftsql.catalog import FUNCTIONS

CLASS_SCORES = {1: "score", 0: "rival"}
LAYOUTS = {"20 segments": {"segment": "region"}, "10,000 segments": {"segment": "branch"}, "1,000 bins": {"bins": 1000}}


def python_call(name, source, **options):
    function = FUNCTIONS[name]
    options |= {"payoff": PAYOFF} if function.takes("payoff") else {}
    options |= {"challenger": "rival"} if function.takes("challenger") else {}
    predicted = CLASS_SCORES if function.takes("classes") else "score"
    return partial(getattr(liftsql, name), source, "y", predicted, **options)


def macro_call(con, name, source):
    function = FUNCTIONS[name]
    words = [source, "y", "{'1': score, '0': rival}" if function.takes("classes") else "score"]
    words += ["rival"] * function.takes("challenger") + [PAYOFF_SQL] * function.takes("payoff")
    text = f"FROM {name}({', '.join(words)})"
    # A relation is planned twice, which a console does not do.
    return query(con, text) if name == "assign_bins" else lambda: con.execute(text).fetchall()


def cli_call(name, path):
    function = FUNCTIONS[name]
    scores = ["1=score", "0=rival"] if function.takes("classes") else ["score"]
    words = ["--actual=y", *(f"--predicted={each}" for each in scores)]
    words += ["--challenger=rival"] * function.takes("challenger") + [f"--payoff={PAYOFF}"] * function.takes("payoff")
    return partial(command, CLI, name.replace("_", "-"), path, *words)


def query(con, text):
    return lambda: con.sql(text).to_arrow_table()


def interfaces(rows: int) -> None:
    """Milliseconds. A cell is Python / SQL / CLI, and in brackets Python's time over the obvious query's."""
    con, parquet, csv = liftsql.connect(), data.portfolio(rows), data.portfolio(rows, "csv")
    con.execute("SET enable_progress_bar = false")
    sources = {"Parquet": parquet, "Arrow": pq.read_table(parquet), "CSV": csv}
    sources["pandas"] = sources["Arrow"].to_pandas()
    for kind in ("Arrow", "pandas"):
        con.register(kind, sources[kind])
    heading(f"{rows:,} rows, ms", *sources)
    for name in FUNCTIONS:
        cells = []
        for kind, source in sources.items():
            is_file = kind in ("Parquet", "CSV")
            table = f"'{source}'" if is_file else kind
            race = partial(best_times, budget=1, least=1 + (rows < ROWS))
            # Apart from the slower interfaces, which would use up the budget and leave Python one warm call.
            plain, python = race(query(con, obvious.queries(table)[name]), python_call(name, source), most=15)
            own = [python, *race(macro_call(con, name, table), *[cli_call(name, source)] * is_file)]
            cells.append(f"{' / '.join(f'{each * 1000:.0f}' for each in own)} ({times(python / plain)})")
        row(name, *cells)


def scores() -> None:
    heading(
        "scores, 10 million rows",
        "lift_table (s)",
        "against ordinary",
        "best_threshold (s)",
        "against ordinary",
    )
    for shape in data.SHAPES:
        cells = []
        for function in (liftsql.lift_table, liftsql.best_threshold):
            # Right is +1 and wrong -1, which is what makes a useless model's curve flat.
            options = {"payoff": None} if shape == "flat curve" and function is liftsql.best_threshold else {}
            own, usual = best_times(
                ours(function, data.scored(ROWS, shape), **options),
                ours(function, data.scored(ROWS)),
                budget=1,
            )
            cells += [own, times(own / usual)]
        row(shape, *cells)


def shapes() -> None:
    """Seconds through Python, and in brackets that time over the obvious query's."""
    con, path, classes = duckdb.connect(), data.portfolio(ROWS), data.many_classes(ROWS)
    tied = data.tied(ROWS)
    con.execute("SET enable_progress_bar = false")

    def cell(call, text):
        own, plain = best_times(call, query(con, text), budget=4, least=1)
        return f"{own:.2f} ({times(own / plain)})"

    heading("10 million rows, s", *LAYOUTS, "50 distinct scores")
    for name, function in FUNCTIONS.items():
        row(
            name,
            *(
                cell(python_call(name, path, **layout), obvious.queries(f"'{path}'", **layout)[name])
                if "segment" in layout or function.takes("binning")
                else ""
                for layout in LAYOUTS.values()
            ),
            cell(python_call(name, tied), obvious.queries(f"'{tied}'")[name]),
        )

    per_class = [
        obvious.queries(f"(SELECT (label = '{label}')::INT AS y, {score} AS score FROM '{classes}')")["lift_table"]
        for label, score in data.CLASSES.items()
    ]
    flat = data.scored(ROWS, "flat curve")
    heading("10 million rows", "s")
    row(
        "best_threshold, flat curve",
        cell(partial(liftsql.best_threshold, flat, "y", "score"), obvious.queries(f"'{flat}'")["best_threshold"]),
    )
    row(
        "class_lift_table, 20 classes",
        cell(
            partial(liftsql.class_lift_table, classes, "label", data.CLASSES),
            " UNION ALL ".join(f"({each})" for each in per_class),
        ),
    )


if __name__ == "__main__":
    sizes = {str(rows): partial(interfaces, rows) for rows in (5_000, 1_000_000, ROWS)}
    run_sections({**sizes, "scores": scores, "shapes": shapes})
