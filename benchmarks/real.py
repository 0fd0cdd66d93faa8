"""Prints held-out scores on real data sets. Run it by scripts/compare."""

import ctypes
import sys
from functools import partial
from pathlib import Path

import numpy as np
from quality import Array, Method, Problem, fit_linbayes, fit_sklearn
from sklearn.linear_model import BayesianRidge
from timing import print_header, print_row

SPLITS = 100
FITTED_SHARE = 0.7


def split(table: Array, seed: int) -> Problem:
    """Shuffled, and standardised by the rows that are fitted."""
    table = np.random.default_rng(seed).permutation(table)
    rows = int(FITTED_SHARE * len(table))
    spreads = table[:rows].std(axis=0)
    table = (table - table[:rows].mean(axis=0)) / np.where(spreads > 0, spreads, 1)
    return Problem(rows, np.zeros(table.shape[1] - 1), table[:, :-1].copy(), table[:, -1].copy())


def score(problem: Problem, method: Method) -> list[float]:
    """The mean log density, and the coverage of 95% intervals."""
    fit = method(problem)
    is_covered = abs(problem.y[problem.rows :] - fit.location) <= fit.half_width
    return [float(fit.log_density.mean()), float(is_covered.mean())]


def main() -> None:
    ours = partial(fit_linbayes, ctypes.CDLL(str(Path(sys.argv[1]) / "libbridge.so")))
    methods: dict[str, Method] = {
        f"`{name}`": partial(ours, name) for name in ("fit", "fit_ard", "shared_unit")
    }
    methods["BayesianRidge"] = partial(fit_sklearn, BayesianRidge())
    print_header(["Data set", "n x d", *methods])
    every_set = []
    for path in sorted(Path("build/peers/real_sets").iterdir(), key=lambda p: p.name.lower()):
        table = np.loadtxt(path)
        problems = [split(table, seed) for seed in range(SPLITS)]
        scores = [np.mean([score(p, each) for p in problems], axis=0) for each in methods.values()]
        every_set.append(scores)
        shape = f"{problems[0].rows} x {table.shape[1] - 1}"
        print_row([path.name, shape, *("{:.3f} / {:.2f}".format(*each) for each in scores)])
    print_row(["**Mean**", "", *("{:.3f} / {:.2f}".format(*m) for m in np.mean(every_set, axis=0))])


if __name__ == "__main__":
    main()
