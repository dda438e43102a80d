"""The Python functions, macros and commands take what the catalog declares."""

from inspect import Parameter, signature

import pytest
from interfaces import macro_connection, run_cli

import liftsql
from liftsql.catalog import FUNCTIONS

each_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=list(FUNCTIONS))


@each_function
def test_python_signature(function):
    parameters = signature(getattr(liftsql, function.name)).parameters
    expected = {"source": Parameter.empty, "con": None}
    expected |= {each.name: Parameter.empty if each.required else each.default for each in function.arguments}
    if function.name == "assign_bins":
        expected["output"] = None
    assert {name: each.default for name, each in parameters.items()} == expected
    positional = [name for name, each in parameters.items() if each.kind is not Parameter.KEYWORD_ONLY]
    assert positional == ["source", "actual", "predicted"]
    assert all(each.annotation is not Parameter.empty for each in parameters.values())


@each_function
def test_command_options(function):
    shown = run_cli(function.name.replace("_", "-"), "--help").stdout
    assert [each.name for each in function.arguments if "--" + each.name.replace("_", "-") not in shown] == []


def test_macro_parameters():
    listing = "SELECT function_name, parameters FROM duckdb_functions() WHERE function_type = 'table_macro'"
    parameters = dict(macro_connection().sql(listing).fetchall())
    for name, function in FUNCTIONS.items():
        assert parameters[name] == ["source", *(each.name for each in function.arguments)]
