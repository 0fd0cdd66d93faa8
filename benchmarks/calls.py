"""Prints each call's time and peak memory, and their growth. Run it by scripts/compare."""

import sys
from pathlib import Path

from timing import describe, figure, print_header, print_row, runs, sizes

USUAL_SHAPES = {
    "tuned": "5000x30",
    "ard": "5000x30",
    "wide": "20x1000",
    "wide_ard": "20x1000",
    "sparse": "2000x30",
    "wide_sparse": "20x1000",
    "outputs": "5000x20",
    "spline": "5000x20",
    "radial": "5000x20",
    "mixture": "1000x5",
    "window": "1000x20",
}


def measure(program: Path, kind: str, shape: str) -> dict[str, tuple[float, float]]:
    """Each call's least time in milliseconds, and its peak megabytes."""
    best: dict[str, tuple[float, float]] = {}
    for case, run in runs(program, [rf"{kind}\..*"], shape, repetitions=2, seconds=0.01):
        call = case.removeprefix(f"{kind}.")
        found = (run["real_time"] / 1e3, run["megabytes"])
        best[call] = min(found, best.get(call, found))
    return best


def main() -> None:
    program = Path(sys.argv[1]) / "calls_benchmark"
    for argument in sys.argv[2:] or USUAL_SHAPES:
        kind, _, shape = argument.partition("=")
        shape = shape or USUAL_SHAPES[kind]
        rows, inputs = sizes(shape)
        usual = measure(program, kind, shape)
        larger = [
            measure(program, kind, each)
            for each in (f"{10 * rows}x{inputs}", f"{rows}x{10 * inputs}")
        ]
        growths = ["10 n", "10 d"]
        print_header([f"{kind}, {describe(shape)}", "ms", *growths, "peak MB", *growths])
        for call, values in usual.items():
            cells = [f"`{call}`"]
            for k, value in enumerate(values):
                cells.append(figure(value))
                cells += [f"{each[call][k] / value:.1f}x" if value else "" for each in larger]
            print_row(cells)


if __name__ == "__main__":
    main()
