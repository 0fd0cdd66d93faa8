"""Runs the benchmark programs, and prints Markdown tables."""

import json
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

REPETITIONS = 5
SECONDS = 0.1


def runs(
    program: Path,
    cases: Iterable[str],
    shape: str,
    repetitions: int = REPETITIONS,
    seconds: float = SECONDS,
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each repetition of each case."""
    command = [
        str(program),
        shape,
        f"--benchmark_filter=^({'|'.join(cases)})/",
        "--benchmark_format=json",
        f"--benchmark_min_time={seconds}",
        f"--benchmark_repetitions={repetitions}",
    ]
    for run in json.loads(subprocess.check_output(command))["benchmarks"]:
        if run["run_type"] == "iteration":
            yield run["name"].split("/")[0], run


def best_times(program: Path, cases: Iterable[str], shape: str) -> dict[str, float]:
    """Each case's least time, in milliseconds."""
    times: dict[str, float] = {}
    for case, run in runs(program, cases, shape):
        time = run["real_time"] / 1e3
        times[case] = min(time, times.get(case, time))
    return times


def sizes(shape: str) -> tuple[int, int]:
    rows, inputs = shape.split("x")
    return int(rows), int(inputs)


def describe(shape: str) -> str:
    return " x ".join(f"{size:,}" for size in sizes(shape))


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(titles: list[str]) -> None:
    print()
    print_row(titles)
    print(f"|---|{'--:|' * (len(titles) - 1)}")
