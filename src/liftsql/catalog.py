"""Every function's arguments and result columns, declared once.

Macro headers and guards, Python's checks, the CLI's options and the reference page are made from this.
"""

from dataclasses import dataclass, replace
from typing import Literal

type Kind = Literal[
    "column",  # a column name or an expression
    "condition",  # a SQL condition
    "label",  # a value of the target
    "labels",
    "payoff",
    "whole",
    "number",
    "numbers",
    "choice",
    "flag",
]


@dataclass(frozen=True)
class Argument:
    name: str
    kind: Kind
    help: str
    default: object = None
    required: bool = False
    repeats: bool = False  # Python and the CLI take several
    takes_all: bool = False  # NULL, None and "all" lift the limit
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()

    @property
    def nullable(self) -> bool:
        return self.default is None or self.takes_all

    @property
    def rule(self) -> str:
        """What a valid value is, in the words of an error message."""
        if self.kind == "choice":
            return "one of " + ", ".join(self.choices)
        if self.kind == "flag":
            return "true or false"
        if self.kind == "numbers":
            return f"a number, or a list of 1 to {MAX_THRESHOLDS:,} numbers"
        rule = "a whole number" if self.kind == "whole" else "a number"
        if self.high is not None:
            rule += f" from {self.low:,} to {self.high:,}"
        elif self.low is not None:
            rule += f" of at least {self.low:,}"
        return rule + (", or all" if self.takes_all else "")


@dataclass(frozen=True)
class Function:
    name: str
    summary: str
    family: Literal["threshold", "lift"]
    options: tuple[Argument, ...]  # macros also bind these by position, so only append
    columns: tuple[str, ...]
    optional_columns: tuple[str, ...] = ()  # present only when the argument `optional_with` is given
    optional_with: str = "intervals"
    returns_source_rows: bool = False

    @property
    def arguments(self) -> tuple[Argument, ...]:
        """Everything after `source`."""
        return (ACTUAL, CLASS_SCORES if self.takes("top_classes") else PREDICTED, *self.options)

    def takes(self, name: str) -> bool:
        return any(option.name == name for option in self.options)


MAX_THRESHOLDS = 10_000
# Up to this many rows for each point asked for, a curve chooses among all of a segment's candidates.
SHORT_CURVE_ROWS_PER_POINT = 10
# How CSV files spell a missing number or label.
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "\\N", ".")
CELLS = ("tp", "fp", "fn", "tn")
DEFAULT_PAYOFF = {"tp": 1, "fp": -1, "fn": -1, "tn": 1}

# What to say when two arguments do not go together.
CLASHES = {
    "budget": "budget: give budget and cost together. To charge for flagging, put the cost in the payoff.",
    "only_bin": "only_bin: must not be more than bins.",
}

ACTUAL = Argument("actual", "column", "What happened.", required=True)
PREDICTED = Argument("predicted", "column", "The model's score; higher means more likely.", required=True, repeats=True)
CLASS_SCORES = replace(PREDICTED, help="Each class's score column.")
CHALLENGER = replace(PREDICTED, name="challenger", help="The score of the model to compare with.")
PAYOFF = Argument(
    "payoff", "payoff", "What each outcome is worth. Without one, right is +1 and wrong is -1.", repeats=True
)
POINTS = Argument("points", "whole", "The most rows in a curve.", 500, takes_all=True, low=3)
THRESHOLD = Argument("threshold", "number", "Flag the rows that score this or more.")
INTERVALS = Argument("intervals", "flag", "Add 95% intervals.", False)
HOLDOUT = Argument("holdout", "condition", "Measure on these rows; choose thresholds on the others.")
BINS = Argument("bins", "whole", "How many bins.", 10, low=1, high=10_000)

SELECTION = (
    Argument("weight", "column", "Each row's weight."),
    Argument("slice", "condition", "Use only these rows."),
    Argument("segment", "column", "Give one result for each value.", repeats=True),
)
ROWS = (*SELECTION, Argument("positive", "label", "The label that counts as the event."))
BINNING = (
    BINS,
    Argument("exposure", "column", "Each row's exposure, such as policy years."),
    Argument(
        "binning",
        "choice",
        "What the bins hold equal amounts of.",
        "rows",
        choices=("rows", "quantile", "exposure", "weight"),
    ),
    Argument(
        "ties",
        "choice",
        "Share equal scores across a bin edge pro rata, or keep them in one bin.",
        "share",
        choices=("share", "keep"),
    ),
    Argument("descending", "flag", "Number the bins from the highest scores.", False),
    Argument("predicted_is_rate", "flag", "The scores are already per unit of exposure.", False),
    Argument("actual_is_rate", "flag", "The outcome is already per unit of exposure.", False),
)
CONSTRAINTS = (
    Argument("max_rows_flagged", "whole", "Flag at most this many rows.", low=0),
    Argument("max_share_flagged", "number", "Flag at most this share of the weight.", low=0, high=1),
    Argument("min_precision", "number", "Keep precision at or above this.", low=0, high=1),
    Argument("min_recall", "number", "Catch at least this share of the events.", low=0, high=1),
    Argument("budget", "number", "Spend at most this on the flagged rows; needs cost.", low=0),
)

THRESHOLD_COLUMNS = ("threshold", "rows_flagged", "share_flagged", *CELLS, "total_profit", "average_profit")
RATE_COLUMNS = (
    *("tpr", "fpr", "tnr", "precision", "npv", "accuracy"),
    *("f1", "mcc", "lift", "lift_negative", "net_benefit"),
)
BIN_COLUMNS = ("bin", "row_count", "total_weight", "weight_share", "score_min", "score_max")
MEAN_COLUMNS = ("mean_predicted", "mean_actual", "total_predicted", "total_actual")
LIFT_COLUMNS = (*BIN_COLUMNS, *MEAN_COLUMNS, "lift", "cumulative_lift", "cumulative_gain", "total_exposure")
BIAS_COLUMNS = ("bias", "is_biased", "looks_like_rate")
ACTUAL_INTERVAL = ("actual_low", "actual_high")
COMPARED_COLUMNS = ("threshold", "total_profit", "average_profit", "auc")

_FUNCTIONS = (
    Function(
        "lift_table",
        "Actual against predicted, in bins of ascending score.",
        "lift",
        (*BINNING, *ROWS, INTERVALS),
        (*LIFT_COLUMNS, *BIAS_COLUMNS),
        ACTUAL_INTERVAL,
    ),
    Function(
        "lift_summary",
        "Overall actual against predicted, the bias, and the Gini index.",
        "lift",
        (BINNING[1], *BINNING[-2:], *ROWS, INTERVALS),
        (
            *("mean_actual", "mean_predicted", *BIAS_COLUMNS, "lorenz_gini", "normalized_gini"),
            *("row_count", "total_weight", "total_actual", "total_predicted", "total_exposure"),
        ),
        ACTUAL_INTERVAL,
    ),
    Function(
        "dual_lift_table",
        "Two models against the actuals, in bins of how far they disagree.",
        "lift",
        (
            CHALLENGER,
            Argument(
                "compare",
                "choice",
                "Rank by the challenger's score minus, or over, the other.",
                "difference",
                choices=("difference", "ratio"),
            ),
            Argument("rebase", "flag", "First scale each model to the actual total.", False),
            *BINNING,
            *ROWS,
            INTERVALS,
        ),
        (
            *(*BIN_COLUMNS, "mean_actual", "mean_predicted", "mean_challenger"),
            *("total_actual", "total_predicted", "total_challenger", "total_exposure"),
        ),
        ACTUAL_INTERVAL,
    ),
    Function(
        "class_lift_table",
        "A one-against-the-rest lift table for each class.",
        "lift",
        (
            Argument("top_classes", "whole", "How many of the most common classes.", 20, takes_all=True, low=1),
            Argument("classes", "labels", "These classes instead.", repeats=True),
            *BINNING,
            *SELECTION,
            INTERVALS,
        ),
        ("class", *LIFT_COLUMNS),
        ACTUAL_INTERVAL,
    ),
    Function(
        "drill_down",
        "The source rows with the lowest and the highest scores, or those of one bin.",
        "lift",
        (
            Argument("per_side", "whole", "How many rows from each end.", 100, low=1, high=100_000),
            Argument("only_bin", "whole", "Every row of this bin instead.", low=1, high=10_000),
            *BINNING,
            *ROWS,
        ),
        ("bin", "side", "predicted_per_exposure", "actual_per_exposure", "is_tied"),
        returns_source_rows=True,
    ),
    Function(
        "assign_bins",
        "Every source row with its bin and, given a threshold, the decision.",
        "lift",
        (THRESHOLD, *BINNING, *ROWS),
        ("bin", "is_tied"),
        ("flagged",),
        optional_with="threshold",
        returns_source_rows=True,
    ),
    Function(
        "confusion_matrix",
        "Counts, profit and rates at a threshold, or at each of several.",
        "threshold",
        (replace(THRESHOLD, kind="numbers", default=0.5, repeats=True), PAYOFF, *ROWS),
        (*THRESHOLD_COLUMNS, *RATE_COLUMNS),
    ),
    Function(
        "profit_curve",
        "Profit at each threshold, highest threshold first.",
        "threshold",
        (PAYOFF, POINTS, *ROWS),
        (*THRESHOLD_COLUMNS, "is_best"),
    ),
    Function(
        "best_threshold",
        "The exact best threshold, free or under constraints.",
        "threshold",
        (
            PAYOFF,
            Argument("maximize", "choice", "What to maximize.", "profit", choices=("profit", "f1", "mcc", "youden")),
            *ROWS,
            *CONSTRAINTS,
            Argument("cost", "column", "What flagging a row spends of the budget: a number or a column."),
        ),
        (
            *(*THRESHOLD_COLUMNS, *RATE_COLUMNS),
            *("next_score", "profit_flag_none", "profit_flag_all", "tied_rows_left_out"),
        ),
    ),
    Function(
        "profit_summary",
        "How sure the profit is, its gain over today's policy, and how much the threshold matters.",
        "threshold",
        (
            PAYOFF,
            replace(THRESHOLD, help="Measure at this threshold instead of the best one."),
            Argument("baseline", "condition", "The rows that today's policy flags. By default, none."),
            Argument(
                "tolerance",
                "number",
                "The share of the gain that the plateau may give up.",
                0.05,
                low=0,
                high=1,
            ),
            HOLDOUT,
            *ROWS,
        ),
        (
            *(*THRESHOLD_COLUMNS, "profit_low", "profit_high", "gain", "gain_low", "gain_high"),
            *("plateau_low", "plateau_high", "break_even_threshold", "calibrated_threshold"),
        ),
    ),
    Function(
        "roc_curve",
        "The data of the ROC, precision-recall, gain and cumulative lift charts.",
        "threshold",
        (PAYOFF, POINTS, *ROWS),
        (*THRESHOLD_COLUMNS, *RATE_COLUMNS, "is_best"),
    ),
    Function(
        "roc_summary",
        "AUC, Gini, KS, average precision, log loss and Brier score.",
        "threshold",
        (*ROWS, INTERVALS),
        ("auc", "gini", "ks", "average_precision", "log_loss", "brier"),
        ("auc_low", "auc_high"),
    ),
    Function(
        "score_distribution",
        "The weight of each class in equal-width bands of score.",
        "threshold",
        (replace(BINS, default=50, help="How many bands."), *ROWS),
        ("bin", "score_low", "score_high", "row_count", "positive_weight", "negative_weight"),
    ),
    Function(
        "compare_models",
        "Best profit and AUC of a model beside those of each challenger.",
        "threshold",
        (CHALLENGER, PAYOFF, HOLDOUT, *ROWS, INTERVALS),
        (*COMPARED_COLUMNS, *(f"challenger_{name}" for name in COMPARED_COLUMNS), "profit_difference"),
        ("difference_low", "difference_high", "auc_p_value"),
    ),
)
FUNCTIONS = {function.name: function for function in _FUNCTIONS}
