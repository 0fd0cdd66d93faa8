"""Prints the calls that have no peer beside the machine's limits. Run it through scripts/compare."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

from timing import best_times, describe, figure, print_header, print_row, sizes

# From n rows and d columns of [1 X y]: the least operations, and the numbers read or written.
Work = Callable[[int, int], tuple[float, float]]


def over_rows(n: int, d: int) -> tuple[float, float]:
    return n * d * d, n * (d - 1)


def over_basis(n: int, d: int) -> tuple[float, float]:
    return n * d * d, 2 * n


def over_factor(per_cube: float = 0, per_square: float = 0) -> Work:
    return lambda _, d: (per_cube * d**3 + per_square * d * d, d * d / 2)


BASES = ("polynomial", "spline", "radial", "fourier", "random_fourier")
CALLS: dict[str, dict[str, Work]] = {
    "linbayes": {
        "summarize": over_rows,
        "update": over_rows,
        "fit": over_rows,
        "fit_float": lambda n, d: (n * d * d, n * (d - 1) / 2),
        "fit_weighted": over_rows,
        "fit_strided": lambda n, d: (n * d * d, 2 * n * (d - 1)),
        "fit_four_outputs": lambda n, d: over_rows(n, d + 3),
        "fit_sparse": lambda n, d: (n * (d / 10) ** 2, n * (1 + 0.15 * d)),
        **{f"fit_{basis}": over_basis for basis in BASES},
        "tune": over_factor(per_cube=8 / 3),
        "mackay": over_factor(per_cube=8 / 3),
        "ard": over_factor(per_cube=1),
        "coefficients": over_factor(per_cube=1 / 3),
        "predict": over_rows,
        "predict_four_outputs": lambda n, d: over_rows(n, d + 3),
        "predict_sparse": lambda n, d: (n * (d / 10) ** 2, n * (3 + 0.15 * d)),
        "predict_joint": lambda n, d: (min(n, 1000) ** 2 * d, min(n, 1000) ** 2),
        "intervals": lambda n, _: (4 * n, 4 * n),
        "evaluate_draw": lambda n, d: (2 * n * d, n * (d - 1)),
        "leave_one_out": over_rows,
        "mixture_mean": lambda n, _: (135 * min(n, 10_000), 2 * min(n, 10_000)),
        "mixture_quantile": lambda n, _: (0, 11 * min(n, 10_000)),
    },
    "stream": {
        "window_push": over_factor(per_square=4),
        "window_posterior": over_factor(per_cube=4 / 3),
        "curve_predict_one": over_factor(per_square=1),
        "curve_sample": over_factor(per_square=2),
        "mixture_update_one": over_factor(per_square=10),
        "save_and_load": lambda _, d: (0, 2 * d * d),
    },
}
SHAPES = "1000x10 100000x100"
GROWTH = "100000x10 1000000x10 10000000x10"


def program(name: str) -> Path:
    return Path(sys.argv[1]) / f"{name}_benchmark"


@cache
def machine_time(case: str, shape: str = "1x1") -> float:
    return best_times(program("machine"), [case], shape)[case]


def limit(work: Work, shape: str) -> float:
    """Milliseconds at the peak rate of arithmetic or of reading, whichever takes longer."""
    rows, inputs = sizes(shape)
    operations, numbers = work(rows, inputs + 2)
    return max(
        machine_time("arithmetic") * operations / 1e6, machine_time("memory", f"{int(numbers)}x1")
    )


def print_calls(shapes: list[str]) -> None:
    print_header(["µs, and times the limit", *map(describe, shapes)])
    for name, calls in CALLS.items():
        times = {shape: best_times(program(name), calls, shape) for shape in shapes}
        for call, work in calls.items():
            pairs = ((times[shape][call], limit(work, shape)) for shape in shapes)
            print_row(
                [f"`{call}`", *(f"{figure(1e3 * t)} ({figure(t / least)})" for t, least in pairs)]
            )


def print_growth() -> None:
    calls = ("fit", "fit_correlated", "predict", "leave_one_out")
    print_header(["ns a row", *(f"`{call}`" for call in calls)])
    for shape in GROWTH.split():
        times = best_times(program("linbayes"), calls, shape)
        print_row(
            [describe(shape), *(figure(1e6 * times[call] / sizes(shape)[0]) for call in calls)]
        )


def main() -> None:
    print(f"One core does {1 / machine_time('arithmetic'):.0f} GFLOP/s,", end=" ")
    print(f"and reads 80 MB in {machine_time('memory', '1000000x10'):.1f} ms.")
    print_calls(sys.argv[2:] or SHAPES.split())
    if not sys.argv[2:]:
        print_growth()


if __name__ == "__main__":
    main()
