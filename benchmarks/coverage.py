"""How often each 95% interval holds the true value, by seeded simulation.

Run `python benchmarks/coverage.py [REPLICATIONS]` for a Markdown table. Each replication is a segment, so one
call measures them all. The truth is the same measure on the population, worked out here without liftsql.
"""

import sys
import warnings
from typing import NamedTuple

import numpy as np
import pyarrow as pa

import liftsql

THRESHOLD = 0.7
TODAY = "rival >= 0.6"
BINS = 5
GRID = (np.arange(2000) + 0.5) / 2000


class Scenario(NamedTuple):
    name: str
    rows: int
    event_rate: float
    weighted: bool

    @property
    def payoff(self) -> liftsql.Payoff:
        """Flagging pays from the average risk up, so the best threshold is in mid-range."""
        return liftsql.Payoff(tp=1 / self.event_rate - 2, fp=-1, fn=-1)


SCENARIOS = (
    Scenario("200 events", 1000, 0.2, weighted=False),
    Scenario("200 events, weighted", 1000, 0.2, weighted=True),
    Scenario("20 events", 1000, 0.02, weighted=False),
    Scenario("20 events, weighted", 1000, 0.02, weighted=True),
)


def risk(score: np.ndarray, scenario: Scenario) -> np.ndarray:
    return scenario.event_rate * (0.25 + 2.25 * score**2)


def simulate(scenario: Scenario, replications: int, seed: int) -> pa.Table:
    """Uniform scores. The rival agrees on half of the rows and guesses on the others."""
    rng = np.random.default_rng(seed)
    size = scenario.rows * replications
    score, exposure = rng.random(size), rng.uniform(0.5, 1.5, size)
    claims = rng.poisson(risk(score, scenario) * exposure)
    return pa.table(
        {
            "replication": np.repeat(np.arange(replications), scenario.rows),
            "score": score,
            "rival": np.where(rng.random(size) < 0.5, score, rng.random(size)),
            "twin": rng.normal(score, 0.3),
            "other_twin": rng.normal(score, 0.3),
            "event": rng.random(size) < risk(score, scenario),
            "claims": claims,
            "cost": rng.gamma(2 * claims, 500),
            "exposure": exposure,
            "weight": rng.lognormal(-0.32, 0.8, size) if scenario.weighted else np.ones(size),
            "held_out": np.arange(size) % 2 == 1,
        }
    )


def true_profit(scenario: Scenario, threshold: np.ndarray | float, *, rival: bool = False) -> np.ndarray:
    """The expected profit of one unit of weight."""
    cut = np.clip(threshold, 0, 1)
    caught = scenario.event_rate * (0.25 * (1 - cut) + 0.75 * (1 - cut**3))
    if rival:
        caught = (caught + scenario.event_rate * (1 - cut)) / 2
    payoff = scenario.payoff
    return payoff.tp * caught + payoff.fp * (1 - cut - caught) + payoff.fn * (scenario.event_rate - caught)


def true_auc(scenario: Scenario) -> float:
    events = risk(GRID, scenario)
    others_below = np.cumsum(1 - events) - (1 - events) / 2
    return (events * others_below).sum() / (events.sum() * (1 - events).sum())


def share_covered(result: pa.Table, interval: str, truth: np.ndarray | float) -> float:
    """A missing interval counts as a miss."""
    low, high = (result[f"{interval}_{end}"].to_numpy() for end in ("low", "high"))
    return float(np.mean((low <= truth) & (truth <= high)))


def coverage(scenario: Scenario, replications: int, seed: int = 0) -> dict[str, float]:
    data = simulate(scenario, replications, seed)
    by_replication = {"segment": "replication", "weight": "weight" if scenario.weighted else None}
    with_intervals = by_replication | {"intervals": True}
    weights = data["weight"].to_numpy().reshape(replications, -1)
    total_weight, held_out_weight = weights.sum(axis=1), weights[:, 1::2].sum(axis=1)
    shares = {}

    summary = liftsql.profit_summary(
        data, "event", "score", payoff=scenario.payoff, threshold=THRESHOLD, baseline=TODAY, **by_replication
    )
    profit = true_profit(scenario, THRESHOLD) * total_weight
    shares["profit at a given threshold"] = share_covered(summary, "profit", profit)
    gain = profit - true_profit(scenario, 0.6, rival=True) * total_weight
    shares["gain over a baseline"] = share_covered(summary, "gain", gain)

    for name, holdout, weight in (
        ("holdout", "held_out", held_out_weight),
        ("same rows", None, total_weight),
    ):
        summary = liftsql.profit_summary(
            data, "event", "score", payoff=scenario.payoff, holdout=holdout, **by_replication
        )
        profit = true_profit(scenario, summary["threshold"].to_numpy()) * weight
        shares[f"profit at the best threshold, {name}"] = share_covered(summary, "profit", profit)

    compared = liftsql.compare_models(
        data,
        "event",
        "score",
        challenger="rival",
        payoff=scenario.payoff,
        holdout="held_out",
        **with_intervals,
    )
    difference = true_profit(scenario, compared["challenger_threshold"].to_numpy(), rival=True)
    difference -= true_profit(scenario, compared["threshold"].to_numpy())
    shares["profit difference, holdout"] = share_covered(compared, "difference", difference * held_out_weight)

    summary = liftsql.roc_summary(data, "event", "score", **with_intervals)
    shares["AUC"] = share_covered(summary, "auc", true_auc(scenario))
    twins = liftsql.compare_models(data, "event", "twin", challenger="other_twin", **with_intervals)
    shares["equal AUCs, p-value over 0.05"] = float(np.mean(twins["auc_p_value"].to_numpy() > 0.05))

    with_exposure = {"exposure": "exposure", "predicted_is_rate": True}
    targets = {
        "binary": ("event", 1, {}),
        "count": ("claims", 1, with_exposure),
        "amount": ("cost", 1000, with_exposure),
    }
    for name, (actual, unit, options) in targets.items():
        table = liftsql.lift_table(data, actual, "score", bins=BINS, **options, **with_intervals)
        low, high = table["score_min"].to_numpy(), table["score_max"].to_numpy()
        mean_risk = (risk(low, scenario) + 4 * risk((low + high) / 2, scenario) + risk(high, scenario)) / 6
        shares[f"lift bin, {name}"] = share_covered(table, "actual", unit * mean_risk)
        summary = liftsql.lift_summary(data, actual, "score", **options, **with_intervals)
        shares[f"overall mean, {name}"] = share_covered(summary, "actual", unit * scenario.event_rate)
    return shares


def markdown_table(replications: int) -> str:
    columns = [coverage(scenario, replications) for scenario in SCENARIOS]
    rows = [["interval", *(scenario.name for scenario in SCENARIOS)], ["---"] * (len(SCENARIOS) + 1)]
    rows += [[name, *(f"{shares[name]:.1%}" for shares in columns)] for name in columns[0]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", liftsql.LiftsqlWarning)
    print(markdown_table(int(sys.argv[1]) if len(sys.argv) > 1 else 2000))
