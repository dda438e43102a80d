"""The same jobs in Polars, rapidstats and scikit-learn, each written to be as fast as it can."""

from pathlib import Path

import polars as pl

TP, FP, FN, TN = 8, -3, -5, 2


def polars_curve(path: Path, score: str = "score", weight: str | None = None) -> pl.LazyFrame:
    gain = pl.col("y") * ((TP - FN) - (FP - TN)) + (FP - TN)
    return (
        pl.scan_parquet(path)
        .select(pl.col(score).alias("threshold"), gain=gain * pl.col(weight) if weight else gain)
        .sort("threshold", descending=True)
        .with_columns(pl.col("gain").cum_sum())
        .filter(pl.col("threshold").ne_missing(pl.col("threshold").shift(-1)))
    )


def polars_best(path: Path, score: str = "score", weight: str | None = None) -> pl.LazyFrame:
    return polars_curve(path, score, weight).select(pl.all().get(pl.col("gain").arg_max()))


def polars_lift(path: Path, score: str = "score") -> pl.LazyFrame:
    """Equal rows. `bin_ranks` splits ties arbitrarily."""
    return (
        pl.scan_parquet(path)
        .group_by(bin=pl.col(score).bin_ranks(10, labels=False))
        .agg(pl.len(), pl.col("y").mean(), pl.col(score).mean())
    )


def polars_exposure_lift(path: Path) -> pl.LazyFrame:
    share = pl.col("exposure").cum_sum() / pl.col("exposure").sum()
    return (
        pl.scan_parquet(path)
        .select("y", "score", "exposure")
        .sort(pl.col("score") / pl.col("exposure"))
        .group_by(bin=(share * 10).ceil().clip(1, 10))
        .agg(pl.all().sum())
    )


def rapidstats_summary(path: Path) -> tuple[float, float]:
    from rapidstats import metrics

    rows = pl.read_parquet(path, columns=["y", "score"])
    return metrics.roc_auc(rows["y"], rows["score"]), metrics.average_precision(rows["y"], rows["score"])


def scikit_learn_best(path: Path) -> float:
    from sklearn.metrics import confusion_matrix_at_thresholds

    rows = pl.read_parquet(path, columns=["y", "score"])
    tn, fp, fn, tp, thresholds = confusion_matrix_at_thresholds(rows["y"].to_numpy(), rows["score"].to_numpy())
    return thresholds[(TP * tp + FP * fp + FN * fn + TN * tn).argmax()]
