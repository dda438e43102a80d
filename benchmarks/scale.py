"""Time and peak memory as the rows grow. Each job runs in a new process; the billion rows need 9 GB of disk.

python -m benchmarks.scale [growth] [billion] [spill]
"""

import os
import tempfile
from pathlib import Path

from benchmarks import data
from benchmarks.measure import heading, in_new_process, row, run_sections

PAYOFF = "payoff=liftsql.Payoff(tp=8, fp=-3, fn=-5, tn=2)"
JOBS = {
    "lift_table": "liftsql.lift_table('{}', 'y', 'score')",
    "best_threshold": f"liftsql.best_threshold('{{}}', 'y', 'score', {PAYOFF})",
    "Polars bin_ranks": "rivals.polars_lift('{}').collect()",
    "Polars sort, cum_sum": "rivals.polars_best('{}').collect()",
}


def measure(sizes: list[int], jobs: list[str]) -> None:
    heading("rows", "job", "seconds", "peak memory (MB)")
    for rows in sizes:
        for job in jobs:
            imports = "from benchmarks import rivals" if "Polars" in job else "import liftsql, pyarrow"
            seconds, peak = min(in_new_process(imports, JOBS[job].format(data.scored(rows))) for _ in range(2))
            row(f"{rows:,}", job, seconds, round(peak))


def spill() -> None:
    heading("100 million rows, --memory-limit 1GB", "seconds", "peak memory (MB)", "files left")
    path = data.scored(100_000_000)
    for name in ("roc-summary", "lift-summary", "compare-models", "assign-bins"):
        with tempfile.TemporaryDirectory(dir=data.FOLDER) as folder:
            words = [
                name,
                str(path),
                "--actual=y",
                "--predicted=score",
                "--memory-limit=1GB",
                f"--output={folder}/result.parquet",
            ]
            words += ["--challenger=sql:round(score, 7)"] * (name == "compare-models")
            scratch = Path(folder, "scratch")
            scratch.mkdir()
            os.environ["TMPDIR"] = str(scratch)
            seconds, peak = in_new_process("from liftsql.cli import main", f"main({words}, standalone_mode=False)")
            row(name, seconds, round(peak), len(list(scratch.glob("liftsql-*"))))


if __name__ == "__main__":
    run_sections(
        {
            "growth": lambda: measure([10_000_000, 100_000_000], list(JOBS)),
            "billion": lambda: measure([1_000_000_000], ["lift_table", "best_threshold"]),
            "spill": spill,
        }
    )
