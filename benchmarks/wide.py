"""Prints the time and peak memory of each call on a wide model. Run it by scripts/compare."""

import sys
from pathlib import Path

from timing import describe, figure, print_header, print_row, runs


def main() -> None:
    for shape in sys.argv[2:] or ["200x20000"]:
        best: dict[str, tuple[float, float]] = {}
        for case, run in runs(Path(sys.argv[1]) / "wide_benchmark", [".*"], shape):
            found = (run["real_time"] / 1e3, run["megabytes"])
            best[case] = min(found, best.get(case, found))
        print_header([describe(shape), "ms", "over `fit`", "peak MB"])
        for case, (time, megabytes) in best.items():
            print_row(
                [f"`{case}`", figure(time), f"{time / best['fit'][0]:.2f}", f"{megabytes:.0f}"]
            )


if __name__ == "__main__":
    main()
