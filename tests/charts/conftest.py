import pytest

import liftsql
from liftsql.bundle import DEMO_DATA

WEATHER = (DEMO_DATA / "weather.parquet", "rain_tomorrow")
MODELS = ["pred_logistic", "pred_tree"]
MOTOR = (DEMO_DATA / "motor_synthetic.parquet", "claims")
PAYOFF = {"tp": 8, "fp": -5}


@pytest.fixture(scope="session")
def results():
    """One result of each shape that has a chart."""
    payoff = liftsql.Payoff(**PAYOFF)
    rates = {"exposure": "exposure", "predicted_is_rate": True, "intervals": True}
    classes = {name: f"pred_{name}" for name in ("USA", "Japan", "Europe")}
    with pytest.warns(liftsql.LiftsqlWarning, match="biased"):
        biased = liftsql.lift_table(*MOTOR, "rate_glm", exposure="exposure")
    return {
        "lift": liftsql.lift_table(*WEATHER, MODELS[0]),
        "models": liftsql.lift_table(*WEATHER, MODELS),
        "exposure": liftsql.lift_table(*MOTOR, "rate_glm", **rates),
        "areas": liftsql.lift_table(*MOTOR, "rate_glm", segment="area", **rates),
        "biased": biased,
        "factor": liftsql.lift_summary(*MOTOR, "rate_glm", segment="age_band", **rates),
        "dual": liftsql.dual_lift_table(*MOTOR, "rate_flat", challenger="rate_glm", **rates),
        "classes": liftsql.class_lift_table(DEMO_DATA / "cars.parquet", "origin", classes),
        "profit": liftsql.profit_curve(*WEATHER, MODELS[0], payoff=payoff),
        "profits": liftsql.profit_curve(*WEATHER, MODELS, payoff=[payoff, liftsql.Payoff(tp=1, fp=-1)]),
        "seasons": liftsql.profit_curve(*WEATHER, MODELS, payoff=payoff, segment="season"),
        "summary": liftsql.profit_summary(*WEATHER, MODELS[0], payoff=payoff),
        "roc": liftsql.roc_curve(*WEATHER, MODELS),
        "distribution": liftsql.score_distribution(*WEATHER, MODELS),
    }
