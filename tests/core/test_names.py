"""Any name or label works, and text stays text."""

import pyarrow as pa
import pytest
from interfaces import as_file, call, identifier, macro_call, macro_connection, run_cli

import liftsql
from core.comparison import assert_rows, column
from core.samples import DISTINCT, minimal_arguments
from liftsql.catalog import FUNCTIONS

pytestmark = pytest.mark.filterwarnings("ignore::liftsql.LiftsqlWarning")

DATA = DISTINCT.slice(0, 60)
AWKWARD = [
    'say "when"',
    "it's; DROP TABLE t; --",
    "{{ 7 * 7 }} {% raw %} {#",
    "a.b $1 ? %s {0} \\",
    "../größe\n/* 予測",
]
INTERNAL = sorted(
    {argument.name for function in FUNCTIONS.values() for argument in function.arguments}
    | {name for function in FUNCTIONS.values() for name in function.columns}
    | {"source", "spans", "rows", "ranked", "score", "event", "bucket", "model", "edges", "totals", "result"}
)


def without_labels(rows):
    return [{name: row[name] for name in row if name not in ("model", "challenger", "region")} for row in rows]


def rename(value, names):
    if isinstance(value, dict):
        return {key: rename(each, names) for key, each in value.items()}
    return names.get(value, value)


@pytest.mark.parametrize("function", ["lift_table", "best_threshold"])
@pytest.mark.parametrize("road", ["refined", "sql", "cli", "to_sql"], indirect=True)
def test_columns_with_awkward_names(road, function):
    names = dict(zip(["actual", "score", "weight", "region", "exposure"], AWKWARD, strict=True))
    arguments = minimal_arguments(function) | {"weight": "weight", "segment": "region"}
    arguments |= {"exposure": "exposure"} if function == "lift_table" else {"cost": "exposure", "budget": 20}
    expected = without_labels(call("python", function, DATA, **arguments))
    assert_rows(call(road, function, DATA.rename_columns(names), **rename(arguments, names)), expected)


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("road", ["spans", "sql"], indirect=True)
def test_columns_named_like_arguments_and_internals(road, function):
    """The columns in use swap names, and every other name that we use is on a column of nonsense."""
    names = {"actual": "predicted", "score": "weight", "weight": "bins", "rival": "score", "kind": "class"}
    data = DATA.rename_columns(names)
    for name in INTERNAL:
        if name not in data.column_names:
            data = data.append_column(name, pa.repeat("nonsense", data.num_rows))
    arguments = minimal_arguments(function) | {"weight": "weight", "slice": "id > 3"}
    got = call(road, function, data, **rename(arguments, names))
    expected = without_labels(call("python", function, DATA, **arguments))
    if FUNCTIONS[function].returns_source_rows:
        expected = [{"id": row["id"], "bin": "nonsense", "bin_1": row["bin"]} for row in expected]
    assert_rows(got, expected)


@pytest.mark.parametrize("name", ["spans", "rows", "source", "ranked", "weight", "bins", "my table", AWKWARD[1]])
def test_tables_named_like_internals(con, take_road, name):
    expected = without_labels(call("python", "lift_table", DATA, actual="actual", predicted="score"))
    con.from_arrow(DATA).to_table(identifier(name))
    take_road("spans")
    assert_rows(liftsql.lift_table(name, "actual", "score", con=con).to_pylist(), expected)
    liftsql.install(con)
    statement = macro_call("lift_table", identifier(name), minimal_arguments("lift_table"))
    assert_rows(con.sql(statement).to_arrow_table().to_pylist(), expected)


def test_a_macro_reads_a_cte_and_takes_expressions():
    con = macro_connection().register("scored", DATA)
    result = con.sql(
        """
        WITH spans AS (SELECT kind, score AS bins, weight FROM scored)
        FROM lift_table('spans', kind = 'a', bins * 2, weight := weight + 1, bins := 3)
        """
    )
    expected = liftsql.lift_table(
        DATA, liftsql.sql("kind = 'a'"), liftsql.sql("score * 2"), weight=liftsql.sql("weight + 1"), bins=3
    )
    assert_rows(result.to_arrow_table().to_pylist(), without_labels(expected.to_pylist()))


def test_the_cli_marks_an_expression_with_a_prefix():
    (best,) = call("cli", "best_threshold", DATA, actual="sql:actual = 0", predicted="sql:-score")
    (plain,) = call("python", "best_threshold", DATA, actual="actual", predicted="score")
    assert best["total_profit"] == plain["total_profit"]


@pytest.mark.parametrize("interface", ["python", "cli"])
def test_column_names_match_in_any_letter_case(interface):
    rows = call(interface, "roc_summary", DATA, actual="ACTUAL", predicted="Score", segment="BAND")
    assert_rows(rows, call(interface, "roc_summary", DATA, actual="actual", predicted="score", segment="band"))


@pytest.mark.parametrize("interface", ["python", "cli"])
def test_a_segment_named_like_a_result_column_gets_a_prefix(interface):
    data = DATA.rename_columns({"band": "auc", "region": "model"})
    rows = call(interface, "roc_summary", data, actual="actual", predicted="score", segment=["auc", "model"])
    assert list(rows[0].items())[:3] == [("model", "score"), ("segment_auc", 1), ("segment_model", "north")]


@pytest.mark.parametrize("label", AWKWARD)
@pytest.mark.parametrize("interface", ["python", "sql", "cli", "to_sql"])
def test_an_awkward_label(interface, label):
    data = pa.table({"actual": [label, "other", label], "score": [0.9, 0.6, 0.1]})
    matrix = call(interface, "confusion_matrix", data, actual="actual", predicted="score", positive=label)
    assert_rows(matrix, [{"tp": 1, "fp": 1, "fn": 1, "tn": 0}])


@pytest.mark.parametrize("interface", ["python", "sql", "cli", "to_sql"])
def test_awkward_classes(interface):
    scores = {label: f"pred_{label}" for label in AWKWARD}
    data = pa.table({"actual": AWKWARD} | {name: [index / 8] * 5 for index, name in enumerate(scores.values())})
    table = call(interface, "class_lift_table", data, actual="actual", predicted=scores, bins=1)
    means = {row["class"]: (row["total_actual"], row["mean_predicted"]) for row in table}
    assert means == {label: (1, index / 8) for index, label in enumerate(AWKWARD)}


@pytest.mark.parametrize("interface", ["python", "to_sql"])
def test_the_values_of_a_slice_are_never_sql(interface):
    data = pa.table({"actual": [1] * 7, "score": range(7), AWKWARD[0]: [*AWKWARD, "' OR true --", None]})
    for wanted, scores in [(AWKWARD[1:4], [1, 2, 3]), ("' OR true --", [5]), ([AWKWARD[0], None], [0, 6])]:
        curve = call(interface, "profit_curve", data, actual="actual", predicted="score", slice={AWKWARD[0]: wanted})
        assert sorted(column(curve[1:], "threshold")) == scores


def test_show_sql_prints_a_statement_that_runs(con, tmp_path):
    folder = tmp_path / "it's {{ here }}"
    folder.mkdir()
    shown = run_cli("lift-table", as_file(DATA, folder), "--actual=actual", "--predicted=score", "--show-sql")
    expected = without_labels(call("python", "lift_table", DATA, actual="actual", predicted="score"))
    assert_rows(con.sql(shown.stdout).to_arrow_table().to_pylist(), expected)


@pytest.mark.parametrize("name", ["probed", "low_1", "argument_problem", "problem"])
def test_a_bare_table_name_may_be_one_that_a_macro_uses_inside(name):
    con = liftsql.connect()
    con.execute(f"CREATE TABLE {name} AS FROM (VALUES (0, 0.2), (1, 0.9)) AS v (y, s)")
    assert con.execute(f"SELECT auc FROM roc_summary({name}, y, s)").fetchall() == [(1,)]
