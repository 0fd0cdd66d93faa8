"""Prints linbayes's times beside mlpack's and scikit-learn's. Run it through scripts/compare."""

import json
import math
import subprocess
import sys
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.linear_model import ARDRegression, BayesianRidge
from threadpoolctl import threadpool_info

SHAPES = "12x1 100x5 1000x10 1000000x10 100000x32 100000x100 20000x500 200x2000"
ARD_SHAPES = "442x10 1000x100 5000x500 200x1000 100000x100"
REPETITIONS = 3
SECONDS = 0.2

Array = NDArray[np.float64]


@dataclass
class Table:
    call: str
    variants: list[str]
    peers: list[str]
    shapes: str


TABLES = [
    Table("fit", ["row_major", "correlated", "clean"], ["mlpack", "scikit-learn"], SHAPES),
    Table("predict", ["row_major"], ["mlpack", "scikit-learn"], SHAPES),
    Table("fit_ard", ["dense"], ["scikit-learn"], ARD_SHAPES),
]


def make_data(shape: str, case: str) -> tuple[Array, Array]:
    """The recipe of workload.hpp."""
    rows, inputs = (int(part) for part in shape.split("x"))
    generator = np.random.default_rng(1)
    x = generator.standard_normal((rows, inputs))
    if case == "fit_correlated":
        x = 1e-4 * x + generator.standard_normal((rows, 1))
    noise = generator.standard_normal(rows) * (1e-8 if case == "fit_clean" else 1)
    relevant = min((inputs + 9) // 10, 20) if case == "fit_ard" else inputs
    return x, x[:, :relevant] @ generator.standard_normal(relevant) + noise


def best_time(call: Callable[[], object]) -> float:
    number = math.ceil(SECONDS / timeit.timeit(call, number=1))
    return 1e3 * min(timeit.repeat(call, number=number, repeat=REPETITIONS)) / number


def time_sklearn(case: str, shape: str) -> float:
    """In whichever memory layout is faster for it."""
    x, y = make_data(shape, case)
    layouts = (x, np.asfortranarray(x))
    model = ARDRegression() if case.startswith("fit_ard") else BayesianRidge()
    if case == "predict":
        model.fit(x, y)
        return min(best_time(partial(model.predict, each, return_std=True)) for each in layouts)
    return min(best_time(partial(model.fit, each, y)) for each in layouts)


@cache
def measure(library: str, case: str, shape: str) -> float:
    """Milliseconds."""
    if library == "scikit-learn":
        return time_sklearn(case, shape)
    command = [
        str(Path(sys.argv[1]) / f"{library}_benchmark"),
        shape,
        f"--benchmark_filter=^{case}/",
        "--benchmark_format=json",
        f"--benchmark_min_time={SECONDS}",
        f"--benchmark_repetitions={REPETITIONS}",
    ]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    runs = (run for run in report["benchmarks"] if run["run_type"] == "iteration")
    return float(min(run["real_time"] for run in runs)) / 1e3


def table_row(table: Table, shape: str) -> str:
    def ratio(case: str) -> str:
        # A peer keeps its own layout beside our row-major.
        times = (measure(peer, case.removesuffix("_row_major"), shape) for peer in table.peers)
        return f"{min(times) / measure('linbayes', case, shape):.1f}x"

    times = (measure(library, table.call, shape) for library in ["linbayes", *table.peers])
    cells = [
        " x ".join(f"{int(part):,}" for part in shape.split("x")),
        *(f"{float(f'{time:.3g}'):,g}" for time in times),
        f"**{ratio(table.call)}**",
        *(ratio(f"{table.call}_{variant}") for variant in table.variants),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    kernels = {pool["architecture"] for pool in threadpool_info() if pool["user_api"] == "blas"}
    print(f"scikit-learn {sklearn.__version__}, OpenBLAS kernels: {', '.join(kernels)}")
    print("Times are in ms. A ratio is the faster peer's time over linbayes's.")
    shapes = [argument for argument in sys.argv[2:] if argument[0].isdigit()]
    for table in [table for table in TABLES if table.call in sys.argv] or TABLES:
        titles = [f"`{table.call}`", "linbayes", *table.peers, "ratio"]
        titles += [variant.replace("_", "-") for variant in table.variants]
        print(f"\n| {' | '.join(titles)} |\n|---|{'--:|' * (len(titles) - 1)}")
        for shape in shapes or table.shapes.split():
            print(table_row(table, shape), flush=True)


if __name__ == "__main__":
    main()
