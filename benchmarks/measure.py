"""Timing jobs side by side, and printing Markdown."""

import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import liftsql

warnings.simplefilter("ignore", liftsql.LiftsqlWarning)
CLI = str(Path(sys.executable).with_name("liftsql"))


def best_times(*jobs: Callable[[], object], budget: float = 3.0, least: int = 2, most: int = 7) -> list[float]:
    """Each job's best time. They take turns, for `least` to `most` rounds or until `budget` seconds are spent."""
    times: list[list[float]] = [[] for _ in jobs]
    while len(times[0]) < least or (len(times[0]) < most and sum(map(sum, times)) < budget):
        for job, taken in zip(jobs, times, strict=True):
            time.sleep(0.05)  # what the last job left its threads to do is not this one's cost
            started = time.perf_counter()
            job()
            taken.append(time.perf_counter() - started)
    return [min(taken) for taken in times]


def in_new_process(imports: str, job: str) -> tuple[float, float]:
    """The seconds that `job` takes in a new Python after `imports`, and that process's peak memory in MB."""
    peak = "next(line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line)"
    code = f"{imports}; import time; started = time.perf_counter(); {job}; print(time.perf_counter() - started, {peak})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    seconds, kilobytes = done.stdout.split()[-2:]
    return float(seconds), int(kilobytes) / 1024


def command(*words: object) -> None:
    subprocess.run([str(word) for word in words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    texts = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {' | '.join(texts)} |", flush=True)


def times(ratio: float) -> str:
    return f"{ratio:.1f}x"


def run_sections(sections: dict[str, Callable[[], None]]) -> None:
    """Run the sections named on the command line, or all."""
    for name in sys.argv[1:] or sections:
        sections[name]()
