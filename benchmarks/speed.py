"""Prints linbayes's times beside its peers'. Run it through scripts/compare."""

import math
import os
import sys
import timeit
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.linear_model import ARDRegression, BayesianRidge
from threadpoolctl import threadpool_info
from timing import (
    REPETITIONS,
    SECONDS,
    best_times,
    describe,
    figure,
    print_header,
    print_row,
    sizes,
)

SHAPES = "12x1 100x5 1000x10 1000000x10 100000x32 100000x100 20000x500 200x2000"
ARD_SHAPES = "442x10 1000x100 5000x500 200x1000 100000x100"

Array = NDArray[np.float64]


@dataclass
class Table:
    call: str
    variants: list[str]
    libraries: list[str]  # Ours, and then its peers.
    shapes: str


BATCH = ["linbayes", "mlpack", "scikit-learn"]
TABLES = [
    Table("fit", ["row_major", "correlated", "clean"], BATCH, SHAPES),
    Table("predict", ["row_major"], BATCH, SHAPES),
    Table("fit_ard", ["dense"], ["linbayes", "scikit-learn"], ARD_SHAPES),
    Table("update_one", [], ["stream", "eigen"], "2000x32 2000x128 2000x512"),
    Table("forget", [], ["stream", "dlib"], "2000x3 2000x8 2000x32"),
    Table("predict_one", [], ["stream", "eigen"], "2000x3 2000x32 2000x512"),
    Table("sample", [], ["stream", "eigen"], "2000x3 2000x32 2000x512"),
]


def make_data(shape: str, case: str) -> tuple[Array, Array]:
    """The recipe of workload.hpp."""
    rows, inputs = sizes(shape)
    generator = np.random.default_rng(int(os.environ.get("LINBAYES_SEED", "1")))
    x = generator.standard_normal((rows, inputs))
    if case == "fit_correlated":
        x = 1e-4 * x + generator.standard_normal((rows, 1))
    noise = generator.standard_normal(rows) * (1e-8 if case == "fit_clean" else 1)
    relevant = min((inputs + 9) // 10, 20) if case == "fit_ard" else inputs
    return x, x[:, :relevant] @ generator.standard_normal(relevant) + noise


def best_time(call: Callable[[], object]) -> float:
    once = timeit.timeit(call, number=1)
    number = math.ceil(SECONDS / once)
    repeat = REPETITIONS if once < 0.5 else 1
    return 1e3 * min(once, min(timeit.repeat(call, number=number, repeat=repeat)) / number)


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
    return best_times(Path(sys.argv[1]) / f"{library}_benchmark", [case], shape)[case]


def ratio(table: Table, case: str, shape: str) -> float:
    """A peer keeps its own layout beside our row-major."""
    ours, *peers = table.libraries
    fastest = min(measure(peer, case.removesuffix("_row_major"), shape) for peer in peers)
    return fastest / measure(ours, case, shape)


def print_table(table: Table, shapes: list[str]) -> None:
    is_batch = table.libraries[0] == "linbayes"
    titles = [f"`{table.call}`, {'ms' if is_batch else 'µs'}", "linbayes", *table.libraries[1:]]
    titles += ["ratio", *(variant.replace("_", "-") for variant in table.variants)]
    print_header(titles)
    for shape in shapes:
        unit = 1 if is_batch else 1000
        times = (unit * measure(library, table.call, shape) for library in table.libraries)
        cells = [
            describe(shape) if is_batch else f"d = {shape.split('x')[1]}",
            *map(figure, times),
            f"**{ratio(table, table.call, shape):.1f}x**",
            *(f"{ratio(table, f'{table.call}_{each}', shape):.1f}x" for each in table.variants),
        ]
        print_row(cells)


def print_threads(shape: str) -> None:
    for call in ("fit", "predict"):
        gain = measure("threads", f"{call}_1", shape) / measure("threads", f"{call}_2", shape)
        print(f"\n`{call}` at {describe(shape)}: two threads are {gain:.1f}x as fast as one.")


def print_fixed_sizes() -> None:
    shapes = [f"2000x{inputs}" for inputs in range(1, 17)]
    print_header(["Fixed d", *(str(sizes(shape)[1]) for shape in shapes)])
    for call in ("update_one", "predict_one"):
        table = Table(f"{call}_fixed", [], ["stream", "eigen"], "")
        print_row(
            [f"`{call}`, ns", *(f"{1e6 * measure('stream', table.call, s):.0f}" for s in shapes)]
        )
        print_row(["ratio", *(f"{ratio(table, table.call, shape):.1f}x" for shape in shapes)])


def odd_shapes(seed: int) -> list[str]:
    """From 10 to 10 million rows and from 1 to 2,000 inputs, where the peers take seconds at most."""
    generator = np.random.default_rng(seed)
    drawn = (
        (int(10 ** generator.uniform(1, 7)), int(2000 ** generator.uniform())) for _ in range(1000)
    )
    usable = [
        (n, d) for n, d in dict.fromkeys(drawn) if n * d < 4e7 and max(n, 4 * d) * d * d < 2e10
    ]
    return [f"{n}x{d}" for n, d in sorted(usable[:14])]


def write_chart(path: Path) -> None:
    """The ratios of fit and predict, as bars on a log scale."""
    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for column, table in enumerate(TABLES[:2]):
        zero = 150 + 330 * column
        parts.append(f'<text x="{zero}" y="20" font-weight="bold">{table.call}</text>')
        for row, shape in enumerate(SHAPES.split()):
            y = 34 + 24 * row
            gain = ratio(table, table.call, shape)
            end = zero + 150 * math.log10(gain)
            parts += [
                f'<path d="M{zero} {y + 9}H{end:.0f}" stroke="#0072b2" stroke-width="16"/>',
                f'<text x="{max(zero, end) + 6:.0f}" y="{y + 14}">{gain:.1f}x</text>',
            ]
            if column == 0:
                parts.append(f'<text x="10" y="{y + 14}">{describe(shape)}</text>')
        parts.append(f'<path d="M{zero} 28V230" stroke="#555"/>')
    parts.append('<text x="150" y="250">Speed over that of the faster peer, on a log scale</text>')
    opening = '<svg xmlns="http://www.w3.org/2000/svg" width="700" height="262" font-size="13"'
    path.write_text("\n".join([f'{opening} font-family="sans-serif">', *parts, "</svg>\n"]))


def main() -> None:
    kernels = {pool["architecture"] for pool in threadpool_info() if pool["user_api"] == "blas"}
    print(f"scikit-learn {sklearn.__version__}, OpenBLAS kernels: {', '.join(kernels)}")
    print("A ratio is the faster peer's time over linbayes's.")
    shapes = [argument for argument in sys.argv[2:] if argument[0].isdigit()]
    if "odd" in sys.argv:
        for table in TABLES[:2]:
            print_table(replace(table, variants=[]), odd_shapes(int(sys.argv[-1])))
        return
    if "fixed" in sys.argv:
        print_fixed_sizes()
        return
    for table in [table for table in TABLES if table.call in sys.argv] or TABLES:
        print_table(table, shapes or table.shapes.split())
    if not sys.argv[2:]:
        print_fixed_sizes()
        print_threads("1000000x32")
        write_chart(Path(sys.argv[1]) / "speed.svg")


if __name__ == "__main__":
    main()
