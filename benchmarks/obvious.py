"""What one would write in DuckDB without liftsql. These check nothing, and NTILE splits ties arbitrarily."""


def queries(source: str, segment: str = "", bins: int = 10) -> dict[str, str]:
    key = f"{segment}, " if segment else ""
    part = f"PARTITION BY {segment}" if segment else ""

    def ntile(order: str) -> str:
        return f"ntile({bins}) OVER ({part} ORDER BY {order})"

    def curve(score: str = "score") -> str:
        return f"""
            SELECT *, 13 * tp - 5 * fp AS gain FROM (
                SELECT {key} {score} AS threshold, events, others,
                    sum(events) OVER down AS tp, sum(others) OVER down AS fp
                FROM (
                    SELECT {key} {score}, sum(y)::DOUBLE AS events, sum(1 - y)::DOUBLE AS others
                    FROM {source} GROUP BY ALL
                )
                WINDOW down AS ({part} ORDER BY {score} DESC ROWS UNBOUNDED PRECEDING)
            )"""

    def summary(score: str) -> str:
        return f"""
            SELECT {key} arg_max(threshold, gain), max(gain), sum(others * (tp - events / 2)) / max(tp) / max(fp),
                sum(events * tp / (tp + fp)) / max(tp)
            FROM ({curve(score)}) GROUP BY ALL"""

    def gini(order: str) -> str:
        return f"""
            SELECT {key} 2 * sum(y * place) / sum(y) / count(*) - 1, avg(y), avg(score)
            FROM (SELECT *, rank() OVER ({part} ORDER BY {order}) AS place FROM {source}) GROUP BY ALL"""

    means = f"SELECT {key} bin, count(*), min(score), max(score), avg(y), avg(score)"
    points = f"""
        FROM ({curve()})
        QUALIFY row_number() OVER ({part} ORDER BY threshold DESC) % ceil(count(*) OVER ({part}) / 500) = 0
        ORDER BY {key} threshold DESC"""
    best = f"SELECT {key} arg_max(threshold, gain), max(gain) FROM ({curve()}) GROUP BY ALL"
    return {
        "lift_table": f"{means} FROM (SELECT *, {ntile('score')} AS bin FROM {source}) GROUP BY ALL",
        "lift_summary": f"({gini('score')}) UNION ALL ({gini('y')})",
        "dual_lift_table": f"""
            {means}, avg(rival) FROM (SELECT *, {ntile("rival - score")} AS bin FROM {source}) GROUP BY ALL""",
        "class_lift_table": " UNION ALL ".join(
            f"({means} FROM (SELECT *, {ntile(score)} AS bin FROM {source}) GROUP BY ALL)"
            for score in ("score", "rival")
        ),
        "drill_down": f"""
            SELECT *, {ntile("score")} AS bin FROM {source}
            QUALIFY row_number() OVER ({part} ORDER BY score) NOT BETWEEN 101 AND count(*) OVER ({part}) - 100""",
        "assign_bins": f"SELECT *, {ntile('score')} AS bin FROM {source} ORDER BY {key} score",
        "confusion_matrix": f"SELECT {key} score >= 0.5, y, count(*) FROM {source} GROUP BY ALL",
        "profit_curve": points,
        "best_threshold": best,
        "profit_summary": f"""
            WITH curve AS ({curve()})
            SELECT {key} arg_max(threshold, gain), max(gain), min(threshold), max(threshold)
            FROM (FROM curve QUALIFY gain >= 0.95 * max(gain) OVER ({part})) GROUP BY ALL""",
        "roc_curve": points,
        "roc_summary": summary("score"),
        "score_distribution": f"""
            SELECT {key} floor((score - low) / (high - low) * 50), sum(y), count(*)
            FROM {source} {"JOIN" if segment else "CROSS JOIN"}
                (SELECT {key} min(score) AS low, max(score) AS high FROM {source} GROUP BY ALL)
                {f"USING ({segment})" if segment else ""}
            GROUP BY ALL""",
        "compare_models": f"({summary('score')}) UNION ALL ({summary('rival')})",
    }
