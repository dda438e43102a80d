"""Seeded fuzzing of the text that the CLI parses: payoffs and class mappings."""

import json
from random import Random

import pyarrow as pa
import pytest
from interfaces import Refusal, as_file, call, run_cli

from core.samples import seeds

# One row in each cell at a threshold of 0.5, weighted so that the profit reveals every cell.
MATRIX = pa.table({"actual": [1, 0, 1, 0], "score": [0.9, 0.8, 0.2, 0.1], "weight": [1, 10, 100, 1000]})
CLASSES = pa.table({"actual": ["a", "b"], "pred_a": [0.75, 0.25], "pred_b": [0.125, 0.375]})
NUMBERS = ["8", "-3", "+2", "0.5", "-.25", "1e3", "2E-2", "0"]
NOISE = [
    *"=,;:'\"(){}[]\\%$ \t\n-.é",
    "",
    "sql:",
    "{{",
    "--",
    "nan",
    "inf",
    "1e999",
    "1_0",
    "tp",
    "{0}",
    "{class}",
]


def mutated(rng: Random, text: str) -> str:
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(text))
        text = text[:start] + rng.choice(NOISE) + text[start + rng.choice([0, 0, 1, 3]) :]
    return text


def assert_answer_or_message(outcome, text):
    if outcome.exit_code == 0:
        assert json.loads(outcome.stdout), text
    else:
        assert (outcome.stdout, outcome.stderr.count("Error:")) == ("", 1), text


def profit(payoff: str) -> float:
    (row,) = call("cli", "confusion_matrix", MATRIX, actual="actual", predicted="score", weight="weight", payoff=payoff)
    return row["total_profit"]


@pytest.mark.parametrize("seed", seeds(8))
def test_a_well_formed_payoff_means_what_it_says(seed):
    rng = Random(seed)
    weights = {"tp": 1, "fp": 10, "fn": 100, "tn": 1000}
    cells = {cell: rng.choice(NUMBERS) for cell in rng.sample(list(weights), rng.randint(1, 4))}
    text = rng.choice([",", ", "]).join(cell + rng.choice(["=", " = "]) + cells[cell] for cell in cells)
    assert profit(text) == pytest.approx(sum(weights[cell] * float(cells[cell]) for cell in cells))


@pytest.mark.parametrize("text", ["tp=", "=1", "tp=1,tp=2", "tq=1", "tp=1,5", "tp=1;fp=2", "tp=nan", "tp=1e999", ""])
def test_a_malformed_payoff_is_refused(text):
    with pytest.raises(Refusal, match=r"(?i)payoff"):
        profit(text)


@pytest.mark.parametrize("seed", seeds(2))
def test_a_mangled_payoff_never_gives_a_traceback(tmp_path, seed):
    rng = Random(seed)
    command = [
        "confusion-matrix",
        as_file(MATRIX, tmp_path),
        "--actual=actual",
        "--predicted=score",
        "--format=json",
    ]
    for _ in range(30):
        text = mutated(rng, rng.choice(["tp=8,fp=-3,fn=-5,tn=2", "tp=weight,fp=sql:-least(weight, 2)"]))
        assert_answer_or_message(run_cli(*command, f"--payoff={text}"), text)


@pytest.mark.parametrize("seed", seeds(2))
def test_a_mangled_class_mapping_never_gives_a_traceback(tmp_path, seed):
    rng = Random(seed)
    command = ["class-lift-table", as_file(CLASSES, tmp_path), "--actual=actual", "--format=json"]
    for _ in range(30):
        texts = rng.choice([[mutated(rng, "pred_{class}")], [mutated(rng, "a=pred_a"), "b=pred_b"]])
        assert_answer_or_message(run_cli(*command, *(f"--predicted={text}" for text in texts)), texts)


@pytest.mark.parametrize("texts", [["a=pred_a", "a=pred_b", "b=pred_b"], ["pred_a"], ["a=", "b=pred_b"]], ids=str)
def test_a_malformed_class_mapping_is_refused(texts):
    with pytest.raises(Refusal, match="predicted"):
        call("cli", "class_lift_table", CLASSES, actual="actual", predicted=texts)
