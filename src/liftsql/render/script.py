"""Generating macros/liftsql.sql. Run this module to print it."""

from liftsql.catalog import CELLS, DEFAULT_PAYOFF, FUNCTIONS, Argument, Function
from liftsql.quoting import literal
from liftsql.render.query import Cells, Input, Model, Option, Query
from liftsql.render.templates import finished, planned, steps_of, template


def macro_script() -> str:
    script = template("script")
    parts = [script.header(), script.payoff(), script.saved_payoff()]
    for function in FUNCTIONS.values():
        query = macro_query(function)
        defaults = {each.name: _default(each) for each in function.arguments if not each.required}
        parts.append(script.table_macro(query, steps_of(query), defaults))
    return "\n\n".join(map(finished, parts)) + "\n"


def macro_query(function: Function) -> Query:
    """The query of a macro, which knows its arguments by name alone."""
    inputs = {each.id: each for argument in function.arguments for each in _inputs(argument)}
    cells = [inputs[f"{cell}_1"].value for cell in CELLS if function.takes("payoff")]
    return planned(
        Query(
            function,
            source=template("script").source(function),
            slice="slice",
            inputs=tuple(inputs.values()),
            options={each.name: _option(each) for each in function.options if each.kind != "payoff"},
            models=(Model(inputs["predicted_1"], inputs.get("challenger_1")),),
            payoffs=(Cells(1, cells[0], cells[1], cells[2], cells[3], is_constant=False),) if cells else (),
            class_keys=("class_key",) if function.takes("classes") else (),
            is_macro=True,
            is_chained=True,
            raises_problems=True,
        )
    )


def _inputs(argument: Argument) -> list[Input]:
    name = argument.name
    if argument.kind == "payoff":
        return [Input(f"{cell}_1", name, f"struct_extract(payoff, '{cell}')", f"payoff: {cell}") for cell in CELLS]
    if name == "classes":
        return [Input("all_scores", name, "NULL", "predicted: the map")]
    if argument.kind not in ("column", "condition") or name == "slice":
        return []
    key = f"{name}_1" if argument.repeats else name
    return [Input(key, name, name, f"{name}: the column", may_be_absent=not argument.required)]


def _option(argument: Argument) -> Option:
    name = argument.name
    # Through text, since a long DECIMAL literal does not always convert to the nearest double.
    exact = f"TRY_CAST(CAST({name} AS VARCHAR) AS DOUBLE%s)"
    if argument.kind == "numbers":
        sql = f"coalesce({exact % '[]'}, [{exact % ''}])"
    elif name == "threshold" or argument.takes_all:
        sql = exact % ""
    else:
        sql = name
    return Option(sql, is_known=False, nullable=argument.nullable)


def _default(argument: Argument) -> str:
    if argument.name == "slice":
        return "TRUE"
    if isinstance(argument.default, float):
        return str(argument.default)
    return literal(DEFAULT_PAYOFF if argument.kind == "payoff" else argument.default)


if __name__ == "__main__":
    print(macro_script(), end="")
