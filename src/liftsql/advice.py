"""What to check when predictions are biased. Python, the CLI and the charts all say it in these words."""


def bias_advice(bias: float | None, looks_like_rate: bool | None) -> str:
    if bias is None:
        finding = "Predictions are biased: the actuals sum to zero, and the predictions do not."
    else:
        finding = f"Predictions are biased: {abs(bias):.1%} {'above' if bias > 0 else 'below'} the actuals in total."
    return f"{finding} {what_to_check(looks_like_rate)}"


def what_to_check(looks_like_rate: bool | None) -> str:
    if looks_like_rate:
        return (
            "Multiplying them by exposure would remove the bias, so they look like a rate "
            "passed as a total: set predicted_is_rate."
        )
    return (
        "Check for a rate passed as a total, class weights or downsampling in training, "
        "or a loss that does not fit the mean."
    )
