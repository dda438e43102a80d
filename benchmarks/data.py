"""Seeded synthetic scored tables, written once to LIFTSQL_BENCHMARK_DATA or benchmarks/data."""

import os
from pathlib import Path

import duckdb

FOLDER = Path(os.environ.get("LIFTSQL_BENCHMARK_DATA", Path(__file__).parent / "data"))
MODELS = [f"model_{number}" for number in range(10)]
CLASSES = {f"c{number}": f"p_c{number}" for number in range(20)}


def uniform(stream: int) -> str:
    """A draw that depends on the row number alone, so any number of threads writes the same file."""
    return f"(((hash(hash(range) // 2 + {stream}) >> 11) + 0.5e0) / 9007199254740992)"


def normal(stream: int) -> str:
    return f"(sqrt(-2 * ln({uniform(stream)})) * cos(2 * pi() * {uniform(stream + 1000)}))"


def logistic(log_odds: str) -> str:
    return f"(1 / (1 + exp(-({log_odds}))))"


RISK = logistic("1.2 * z - 1.5")
# Each shape is its true risk and its score.
SHAPES = {
    "ordinary": (RISK, RISK),
    "rare events": (logistic("1.5 * z - 8"), logistic("1.5 * z - 8")),
    "saturated": (logistic("9 * z"), logistic("9 * z")),
    "narrow": (RISK, "0.5 + z * 1e-7"),
    "heavy tail": (RISK, "exp(2 * z) * CASE WHEN range % 1000003 = 77 THEN 1e9 ELSE 1 END"),
    "outliers both ways": (RISK, "z + CASE range % 1000003 WHEN 77 THEN 1e9 WHEN 78 THEN -1e9 ELSE 0 END"),
    "log-odds": (RISK, "1.2 * z - 1.5"),
    "50 values": (RISK, f"floor({RISK} * 50) / 50"),
    "sorted": (RISK, RISK),
    "flat curve": ("0.5", uniform(9)),
}


def scored(rows: int, shape: str = "ordinary") -> Path:
    """Two columns: y and score."""
    risk, score = SHAPES[shape]
    order = "ORDER BY score" if shape == "sorted" else ""
    return _written(f"{shape}-{rows}.parquet", f"{_event(risk)}, {score} AS score", rows, order)


def portfolio(rows: int, ending: str = "parquet") -> Path:
    """What every function needs."""
    columns = f"""
        {_event(RISK)}, {RISK} AS score, {logistic(f"z + 0.6 * {normal(3)} - 1.5")} AS rival,
        0.5 + 1.5 * {uniform(4)} AS weight, round(0.05 + 0.95 * {uniform(5)}, 3) AS exposure,
        CAST(floor(20 * {uniform(6)}) AS INT) AS region, CAST(floor(10000 * {uniform(7)}) AS INT) AS branch
    """
    return _written(f"portfolio-{rows}.{ending}", columns, rows)


def tied(rows: int) -> Path:
    """Two models with 50 distinct scores each, as a scorecard has."""
    rival = logistic(f"z + 0.6 * {normal(3)} - 1.5")
    columns = f"{_event(RISK)}, floor({RISK} * 50) / 50 AS score, floor({rival} * 50) / 50 AS rival"
    return _written(f"tied-{rows}.parquet", columns, rows)


def many_models(rows: int) -> Path:
    scores = [f"{logistic(f'z + 0.5 * {normal(10 + n)} - 1.5')} AS {name}" for n, name in enumerate(MODELS)]
    return _written(f"models-{rows}.parquet", ", ".join([_event(RISK), *scores]), rows)


def many_classes(rows: int) -> Path:
    label = f"CAST(floor(20 * {uniform(2)}) AS INT)"
    scores = [
        f"{logistic(f'{normal(30 + n)} - 3.5 + 2 * CAST({label} = {n} AS INT)')} AS {column}"
        for n, column in enumerate(CLASSES.values())
    ]
    return _written(f"classes-{rows}.parquet", ", ".join([f"'c' || {label} AS label", *scores]), rows)


def _event(risk: str) -> str:
    return f"CAST({uniform(2)} < {risk} AS INT) AS y"


def _written(name: str, columns: str, rows: int, order: str = "") -> Path:
    path = FOLDER / name.replace(" ", "-")
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"draft-{path.name}")
        query = f"SELECT {columns} FROM (SELECT range, {normal(1)} AS z FROM range({rows})) {order}"
        with duckdb.connect() as con:
            con.execute(f"SET enable_progress_bar = false; COPY ({query}) TO '{draft}'")
        draft.rename(path)
    return path
