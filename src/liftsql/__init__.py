"""Exact profit curves and lift charts for scored data, computed as DuckDB SQL."""

from liftsql.api.console import connect, install, register, to_sql
from liftsql.api.lift import class_lift_table, dual_lift_table, lift_summary, lift_table
from liftsql.api.profit import best_threshold, compare_models, confusion_matrix, profit_curve, profit_summary
from liftsql.api.roc import roc_curve, roc_summary, score_distribution
from liftsql.api.rows import assign_bins, drill_down
from liftsql.api.saved import delete_payoff, list_payoffs, save_payoff
from liftsql.charts import plot
from liftsql.errors import LiftsqlError, LiftsqlWarning
from liftsql.exporting import export
from liftsql.payoff import Payoff
from liftsql.quoting import sql
from liftsql.reporting import report

__all__ = [
    "LiftsqlError",
    "LiftsqlWarning",
    "Payoff",
    "assign_bins",
    "best_threshold",
    "class_lift_table",
    "compare_models",
    "confusion_matrix",
    "connect",
    "delete_payoff",
    "drill_down",
    "dual_lift_table",
    "export",
    "install",
    "lift_summary",
    "lift_table",
    "list_payoffs",
    "plot",
    "profit_curve",
    "profit_summary",
    "register",
    "report",
    "roc_curve",
    "roc_summary",
    "save_payoff",
    "score_distribution",
    "sql",
    "to_sql",
]
