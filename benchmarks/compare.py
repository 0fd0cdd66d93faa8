"""Prints linbayes's times beside mlpack's and scikit-learn's. Run it through scripts/compare."""

import json
import math
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.linear_model import BayesianRidge
from threadpoolctl import threadpool_info

SHAPES = [
    "12x1",
    "100x5",
    "1000x10",
    "1000000x10",
    "100000x32",
    "100000x100",
    "20000x500",
    "200x2000",
]
REPETITIONS = 3
SECONDS = 0.2

Array = NDArray[np.float64]
Times = dict[str, float]  # Milliseconds, by the name of the case.


def make_data(shape: str, kind: str) -> tuple[Array, Array]:
    """The recipe of workload.hpp."""
    rows, inputs = (int(part) for part in shape.split("x"))
    generator = np.random.default_rng(1)
    x = generator.standard_normal((rows, inputs))
    if kind == "fit_correlated":
        x = 1e-4 * x + generator.standard_normal((rows, 1))
    noise = generator.standard_normal(rows) * (1e-8 if kind == "fit_clean" else 1)
    return x, x @ generator.standard_normal(inputs) + noise


def best_time(call: Callable[[], object]) -> float:
    number = math.ceil(SECONDS / timeit.timeit(call, number=1))
    return 1e3 * min(timeit.repeat(call, number=number, repeat=REPETITIONS)) / number


def time_sklearn(shape: str) -> Times:
    """Each case in whichever memory layout is faster for it."""
    times: Times = {}
    for kind in ("fit", "fit_correlated", "fit_clean"):
        x, y = make_data(shape, kind)
        layouts = (x, np.asfortranarray(x))
        model = BayesianRidge()
        times[kind] = min(best_time(partial(model.fit, each, y)) for each in layouts)
        if kind == "fit":
            times["predict"] = min(
                best_time(partial(model.predict, each, return_std=True)) for each in layouts
            )
    return times


def time_program(program: Path, shape: str) -> Times:
    command = [
        str(program),
        shape,
        "--benchmark_filter=^(fit|predict)(_row_major|_correlated|_clean)?/",
        "--benchmark_format=json",
        f"--benchmark_min_time={SECONDS}",
        f"--benchmark_repetitions={REPETITIONS}",
    ]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    times: Times = {}
    for run in report["benchmarks"]:
        if run["run_type"] == "iteration":
            name = run["name"].split("/")[0]
            times[name] = min(times.get(name, math.inf), run["real_time"] / 1e3)
    return times


def table_row(shape: str, call: str, variants: list[str], times: list[Times]) -> str:
    """`times` is ours and then the peers'. A peer keeps its own layout beside our row-major."""
    ours, *peers = times

    def ratio(case: str) -> str:
        fastest = min(peer[case.removesuffix("_row_major")] for peer in peers)
        return f"{fastest / ours[case]:.1f}x"

    cells = [
        " x ".join(f"{int(part):,}" for part in shape.split("x")),
        *(f"{float(f'{each[call]:.3g}'):,g}" for each in times),
        f"**{ratio(call)}**",
        *(ratio(f"{call}_{variant}") for variant in variants),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    programs = Path(sys.argv[1])
    results: dict[str, list[Times]] = {}
    for shape in sys.argv[2:] or SHAPES:
        print(f"timing {shape}", file=sys.stderr)
        results[shape] = [
            time_program(programs / "linbayes_benchmark", shape),
            time_program(programs / "mlpack_benchmark", shape),
            time_sklearn(shape),
        ]

    kernels = {pool["architecture"] for pool in threadpool_info() if pool["user_api"] == "blas"}
    print(f"scikit-learn {sklearn.__version__}, OpenBLAS kernels: {', '.join(kernels)}")
    print("Times are in ms. A ratio is the faster peer's time over linbayes's.")
    for call, variants in (
        ("fit", ["row_major", "correlated", "clean"]),
        ("predict", ["row_major"]),
    ):
        titles = [call, "linbayes", "mlpack", "scikit-learn", "ratio"]
        titles += [variant.replace("_", "-") for variant in variants]
        print(f"\n| {' | '.join(titles)} |\n|---|{'--:|' * (len(titles) - 1)}")
        for shape, times in results.items():
            print(table_row(shape, call, variants, times))


if __name__ == "__main__":
    main()
