"""One way to call any function through each interface, with results in one form.

Arguments are those of the Python API, except that a payoff is a dict. A result is a list of dicts labelled
as in Python, except that `payoff` holds the payoff's position in the call. Every refusal is a `Refusal`.
The calls that all interfaces and engines must answer alike are `core.samples.PARITY_CASES`.
"""

import json
import shutil
import subprocess
import sys
import warnings
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from click.testing import CliRunner
from reference.rows import as_list

import liftsql
from liftsql.catalog import FUNCTIONS
from liftsql.quoting import Expression

PROJECT = Path(__file__).resolve().parents[1]
INTERFACES = ("python", "sql", "cli")


class Refusal(Exception):
    """An interface turned the call down in its own proper way."""


def call(interface: str, function: str, source: pa.Table | Path, **arguments) -> list[dict]:
    through = {"python": call_python, "sql": call_macro, "cli": call_cli, "to_sql": call_rendered}[interface]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", liftsql.LiftsqlWarning)
        return through(function, source, arguments)


def python_arguments(arguments: dict) -> dict:
    def convert(payoff):
        if isinstance(payoff, list):
            return [convert(each) for each in payoff]
        return liftsql.Payoff(**payoff) if isinstance(payoff, dict) else payoff

    return {name: convert(value) if name == "payoff" else value for name, value in arguments.items()}


def normalised(function: str, result: pa.Table) -> list[dict]:
    """A result of Python or the CLI, with its payoffs numbered."""
    rows = result.to_pylist()
    if FUNCTIONS[function].takes("payoff"):
        labels = list(dict.fromkeys(row["payoff"] for row in rows))
        rows = [row | {"payoff": labels.index(row["payoff"])} for row in rows]
    return rows


def call_python(function, source, arguments):
    try:
        return normalised(function, getattr(liftsql, function)(source, **python_arguments(arguments)))
    except liftsql.LiftsqlError as error:
        raise Refusal(str(error)) from error


def as_file(source, folder) -> str:
    if isinstance(source, pa.Table):
        pq.write_table(source, Path(folder) / "source.parquet")
        source = Path(folder) / "source.parquet"
    return str(source)


def call_rendered(function, source, arguments):
    """Run the text of `to_sql` on a connection that has no macros."""
    with TemporaryDirectory() as folder, duckdb.connect() as con:
        try:
            statement = liftsql.to_sql(function, as_file(source, folder), **python_arguments(arguments))
            return normalised(function, con.sql(statement).to_arrow_table())
        except (liftsql.LiftsqlError, duckdb.InvalidInputException) as error:
            raise Refusal(str(error)) from error


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, float) and repr(value).lstrip("-") in ("inf", "nan"):
        return f"'{value}'::DOUBLE"
    return "NULL" if value is None else repr(value)


def sql_value(kind: str, value) -> str:
    if isinstance(value, Expression):
        return value.text
    if kind == "payoff" and isinstance(value, dict):
        return "payoff(" + ", ".join(f"{cell} := {sql_value('column', value[cell])}" for cell in value) + ")"
    if kind == "payoff":
        return f"saved_payoff({literal(value)})"
    if kind == "column" and isinstance(value, dict):
        return "MAP {" + ", ".join(f"{literal(label)}: {identifier(value[label])}" for label in value) + "}"
    if kind == "column" and isinstance(value, list):
        return "{" + ", ".join(f"{literal(name)}: {identifier(name)}" for name in value) + "}"
    if kind == "column" and isinstance(value, str):
        return identifier(value)
    return value if kind == "condition" else literal(value)


def macro_call(function: str, source: str, arguments: dict) -> str:
    kinds = {argument.name: argument.kind for argument in FUNCTIONS[function].arguments}
    texts = {name: sql_value(kinds[name], value) for name, value in arguments.items()}
    first = [literal(source), texts.pop("actual"), texts.pop("predicted")]
    return f"FROM {function}({', '.join(first + [f'{name} := {text}' for name, text in texts.items()])})"


@cache
def macro_connection() -> duckdb.DuckDBPyConnection:
    return liftsql.connect()


def where_all_scored(chosen: dict, arguments: dict) -> dict:
    """Several models are measured on the rows that all of them scored."""
    models = as_list(arguments["predicted"]) + as_list(arguments.get("challenger"))
    if len(models) <= 1 + ("challenger" in arguments):
        return chosen
    scored = " AND ".join(f"(isfinite({identifier(model)}) OR isinf({identifier(model)}))" for model in models)
    return chosen | {"predicted": liftsql.sql(f"if({scored}, {identifier(chosen['predicted'])}, NULL)")}


def call_macro(function, source, arguments):
    """A macro takes one model, challenger and payoff, so lists of them become several calls."""
    con = macro_connection()
    if isinstance(source, pa.Table):
        con.register("scored", source)
    name = "scored" if isinstance(source, pa.Table) else str(source)
    listed = [each for each in ("predicted", "challenger", "payoff") if each in arguments]
    segments = as_list(arguments.get("segment"))
    result = []
    for choice in product(*(enumerate(as_list(arguments[each])) for each in listed)):
        chosen = {each: value for each, (_, value) in zip(listed, choice, strict=True)}
        statement = macro_call(function, name, arguments | where_all_scored(chosen, arguments))
        try:
            rows = con.sql(statement).to_arrow_table().to_pylist()
        except duckdb.InvalidInputException as error:  # what error() raises
            raise Refusal(str(error)) from error
        labels = {"model": chosen["predicted"]}
        if "challenger" in chosen:
            labels["challenger"] = chosen["challenger"]
        if FUNCTIONS[function].takes("payoff"):
            labels["payoff"] = choice[-1][0] if "payoff" in chosen else 0
        for row in rows:
            if "class" in row and isinstance(chosen["predicted"], dict):
                labels["model"] = chosen["predicted"].get(row["class"])
            segment = row.pop("segment", None)
            if not isinstance(arguments.get("segment"), list):
                segment = dict.fromkeys(segments, segment)
            result.append(labels | (segment or {}) | row)
    return result


def cli_options(arguments: dict) -> list[str]:
    options = []
    for name, value in arguments.items():
        flag = "--" + name.replace("_", "-")
        if name == "predicted" and isinstance(value, dict):
            value = [f"{label}={column}" for label, column in value.items()]
        if isinstance(value, bool) and name != "positive":
            options += [flag] * value
            continue
        for each in ["all"] if value is None else as_list(value):
            text = ",".join(f"{cell}={each[cell]}" for cell in each) if isinstance(each, dict) else each
            options.append(f"{flag}={text}")
    return options


def run_cli(*words):
    """Run a command in this process. An exception that would show a traceback is raised."""
    from liftsql.cli import main

    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def call_cli(function, source, arguments):
    with TemporaryDirectory() as folder:
        output = Path(folder) / "result.parquet"
        command = function.replace("_", "-")
        outcome = run_cli(command, as_file(source, folder), *cli_options(arguments), "--output", output)
        if outcome.exit_code != 0:
            assert not output.exists()
            raise Refusal(outcome.stderr)
        return normalised(function, pq.read_table(output))


def run_console(script: str, *options, macros: bool = True) -> subprocess.CompletedProcess:
    """Run a script in the real `duckdb` console, from the project's folder, with JSON output."""
    program = shutil.which("duckdb", path=Path(sys.executable).parent) or "duckdb"
    return subprocess.run(
        [program, "-json", "-bail", *map(str, options)],
        input=".read macros/liftsql.sql\n" * macros + script,
        cwd=PROJECT,
        capture_output=True,
        text=True,
        check=False,
    )


def console_rows(script: str, *options, macros: bool = True) -> list[dict]:
    outcome = run_console(script, *options, macros=macros)
    assert (outcome.returncode, outcome.stderr) == (0, "")
    return json.loads(outcome.stdout)
