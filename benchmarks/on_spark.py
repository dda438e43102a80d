"""liftsql on Spark beside a global window in the same session, on 50 million rows of Parquet.

python -m benchmarks.on_spark
"""

import os

from pyspark.sql import SparkSession

import liftsql
from benchmarks import data
from benchmarks.measure import best_times, heading, row, times
from benchmarks.peers import PAYOFF

NTILE = """
    SELECT bin, count(*), avg(y), avg(score)
    FROM (SELECT *, ntile(10) OVER (ORDER BY score) AS bin FROM scored) GROUP BY bin"""
RUNNING_SUM = """
    SELECT max_by(score, gain), max(gain)
    FROM (SELECT score, sum(18 * y - 5) OVER (ORDER BY score DESC) AS gain FROM scored)"""

if __name__ == "__main__":
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.driver.memory": "8g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    frame = spark.read.parquet(str(data.scored(50_000_000)))
    frame.createTempView("scored")
    heading("job", "liftsql (s)", "global window (s)", "speed-up")
    for name, call, window in [
        ("lift_table", lambda: liftsql.lift_table(frame, "y", "score"), NTILE),
        ("best_threshold", lambda: liftsql.best_threshold(frame, "y", "score", payoff=PAYOFF), RUNNING_SUM),
    ]:
        own, other = best_times(call, lambda window=window: spark.sql(window).collect())
        row(name, own, other, times(other / own))
