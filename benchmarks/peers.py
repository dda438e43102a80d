"""The headline jobs beside their fastest peers, on 10 million rows of Parquet.

python -m benchmarks.peers [peers] [relative] [report] [macros] [memory] [start]
"""

import compileall
import sys
import tempfile
from functools import partial

import duckdb
import polars as pl

import liftsql
from benchmarks import data, obvious, rivals
from benchmarks.measure import CLI, best_times, command, heading, in_new_process, row, run_sections, times

ROWS = 10_000_000
PAYOFF = liftsql.Payoff(tp=rivals.TP, fp=rivals.FP, fn=rivals.FN, tn=rivals.TN)
PAYOFF_SQL = f"payoff := payoff(tp := {rivals.TP}, fp := {rivals.FP}, fn := {rivals.FN}, tn := {rivals.TN})"


def ours(function, path=None, predicted="score", **options):
    if function.__name__ in ("best_threshold", "profit_curve", "roc_curve", "profit_summary"):
        options.setdefault("payoff", PAYOFF)
    return partial(function, path or data.portfolio(ROWS), "y", predicted, **options)


def peers() -> None:
    path, models = data.portfolio(ROWS), data.many_models(ROWS)
    lift, best = ours(liftsql.lift_table), ours(liftsql.best_threshold)
    # A race is only worth timing if both sides reach the same answer.
    assert best()["threshold"][0].as_py() == rivals.polars_best(path).collect()["threshold"][0]
    assert abs(ours(liftsql.roc_summary)()["auc"][0].as_py() - rivals.rapidstats_summary(path)[0]) < 1e-9
    ntile = obvious.queries(f"'{path}'")["lift_table"]
    races = [
        ("best_threshold", best, "Polars sort, cum_sum", rivals.polars_best(path).collect),
        ("best_threshold", best, "scikit-learn", partial(rivals.scikit_learn_best, path)),
        (
            "best_threshold, weight",
            ours(liftsql.best_threshold, weight="weight"),
            "Polars sort, cum_sum",
            rivals.polars_best(path, weight="weight").collect,
        ),
        (
            "profit_curve",
            ours(liftsql.profit_curve),
            "Polars sort, cum_sum",
            rivals.polars_curve(path).collect,
        ),
        (
            "profit_curve, weight",
            ours(liftsql.profit_curve, weight="weight"),
            "Polars sort, cum_sum",
            rivals.polars_curve(path, weight="weight").collect,
        ),
        ("lift_table", lift, "Polars bin_ranks", rivals.polars_lift(path).collect),
        ("lift_table", lift, "DuckDB NTILE", lambda: duckdb.sql(ntile).fetchall()),
        (
            "lift_table, equal exposure",
            ours(liftsql.lift_table, exposure="exposure", binning="exposure"),
            "Polars sort",
            rivals.polars_exposure_lift(path).collect,
        ),
        (
            "roc_summary",
            ours(liftsql.roc_summary),
            "rapidstats AUC and AP",
            partial(rivals.rapidstats_summary, path),
        ),
        (
            "best_threshold, 10 models",
            ours(liftsql.best_threshold, models, data.MODELS),
            "Polars sort, cum_sum",
            lambda: pl.collect_all([rivals.polars_best(models, each) for each in data.MODELS]),
        ),
        (
            "lift_table, 10 models",
            ours(liftsql.lift_table, models, data.MODELS),
            "Polars bin_ranks",
            lambda: pl.collect_all([rivals.polars_lift(models, each) for each in data.MODELS]),
        ),
    ]
    heading("job", "liftsql (s)", "peer", "peer (s)", "speed-up")
    for job, mine, peer, theirs in races:
        own, other = best_times(mine, theirs, budget=15, least=4, most=20)
        row(job, own, peer, other, times(other / own))


def relative() -> None:
    lift, best = ours(liftsql.lift_table), ours(liftsql.best_threshold)
    six = [liftsql.Payoff(tp=gain, fp=-3, fn=-5, tn=2) for gain in (2, 4, 8, 12, 20, 40)]
    pairs = [
        ("roc_curve", ours(liftsql.roc_curve), "profit_curve", ours(liftsql.profit_curve)),
        ("dual_lift_table", ours(liftsql.dual_lift_table, challenger="rival"), "lift_table", lift),
        ("drill_down", ours(liftsql.drill_down), "lift_table", lift),
        ("lift_table, intervals", ours(liftsql.lift_table, intervals=True), "lift_table", lift),
        ("best_threshold, six payoffs", ours(liftsql.best_threshold, payoff=six), "one payoff", best),
        (
            "best_threshold, constrained",
            ours(liftsql.best_threshold, max_share_flagged=0.1, min_precision=0.5),
            "unconstrained",
            best,
        ),
        ("profit_summary", ours(liftsql.profit_summary), "best_threshold", best),
    ]
    heading("job", "seconds", "against", "seconds", "cost")
    for job, one, name, other in pairs:
        first, second = best_times(one, other, budget=6, most=20)
        row(job, first, name, second, times(first / second))


def report() -> None:
    with tempfile.TemporaryDirectory() as folder:
        page = partial(
            ours(liftsql.report, predicted=["score", "rival"]),
            partition=liftsql.sql("region % 3"),
            output=f"{folder}/report.html",
        )
        built, summary = best_times(page, ours(liftsql.roc_summary))
        heading("job", "seconds", "roc_summary (s)", "cost", "MB")
        size = f"{page().stat().st_size / 1e6:.1f}"
        row("report, two models and three partitions", built, summary, times(built / summary), size)


def macros() -> None:
    con, path = liftsql.connect(), data.portfolio(ROWS)
    heading("macro", "seconds", "Python (s)", "cost")
    for function, text, options in [
        (liftsql.lift_table, "bins := 10", {}),
        (
            liftsql.lift_table,
            "exposure := exposure, binning := 'exposure'",
            {"exposure": "exposure", "binning": "exposure"},
        ),
        (liftsql.best_threshold, PAYOFF_SQL, {}),
        (liftsql.best_threshold, f"{PAYOFF_SQL}, weight := weight", {"weight": "weight"}),
        (liftsql.profit_curve, PAYOFF_SQL, {}),
    ]:
        call = f"FROM {function.__name__}('{path}', y, score, {text})"
        macro, python = best_times(
            lambda call=call: con.execute(call).fetchall(), ours(function, **options), budget=15, most=20
        )
        row(", ".join([function.__name__, *list(options)[:1]]), macro, python, times(macro / python))


def memory() -> None:
    path = data.portfolio(ROWS)
    heading("job", "peak memory (MB)")
    for name in ("lift_table", "best_threshold", "profit_curve"):
        row(name, round(in_new_process("import liftsql", f"liftsql.{name}('{path}', 'y', 'score')")[1]))
    polars = f"rivals.polars_best('{path}').collect()"
    row("Polars best threshold", round(in_new_process("from benchmarks import rivals", polars)[1]))


def start() -> None:
    compileall.compile_dir(liftsql.__path__[0], quiet=1)  # as an installer does
    heading("command, 5,000 rows", "seconds", "import duckdb, pyarrow (s)", "cost")
    for name in ("lift-table", "best-threshold"):
        own, imports = best_times(
            partial(command, CLI, name, data.portfolio(5_000), "--actual", "y", "--predicted", "score"),
            partial(command, sys.executable, "-c", "import duckdb, pyarrow"),
        )
        row(name, own, imports, times(own / imports))


if __name__ == "__main__":
    run_sections({each.__name__: each for each in (peers, relative, report, macros, memory, start)})
