"""Prints coverage and ARD figures beside scikit-learn's. Run it through scripts/compare."""

import ctypes
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import norm
from sklearn.linear_model import ARDRegression, BayesianRidge

Array = NDArray[np.float64]
NEW_ROWS = 200
NORMAL_95 = 1.959964


@dataclass
class Problem:
    """Only the first `rows` rows are fitted."""

    rows: int
    slopes: Array
    x: Array
    y: Array


@dataclass
class Fit:
    slopes: Array
    noise: float
    location: Array
    half_width: Array
    latent_half_width: Array
    log_density: Array


Method = Callable[[Problem], Fit]


def make_problem(generator: np.random.Generator, rows: int, slopes: Array) -> Problem:
    x = generator.standard_normal((rows + NEW_ROWS, slopes.size))
    return Problem(rows, slopes, x, x @ slopes + generator.standard_normal(len(x)))


def fit_linbayes(bridge: ctypes.CDLL, method: str, problem: Problem) -> Fit:
    estimates = np.empty(problem.slopes.size + 1)
    new_rows = len(problem.x) - problem.rows
    predictions = np.empty((4, new_rows))
    bridge.fit_and_predict(
        method.encode(),
        problem.x.ctypes,
        problem.y.ctypes,
        problem.rows,
        problem.slopes.size,
        new_rows,
        estimates.ctypes,
        predictions.ctypes,
    )
    return Fit(estimates[:-1], estimates[-1], *predictions)


def fit_sklearn(model: ARDRegression | BayesianRidge, problem: Problem) -> Fit:
    model.fit(problem.x[: problem.rows], problem.y[: problem.rows])
    location, deviation = model.predict(problem.x[problem.rows :], return_std=True)
    latent = np.sqrt(np.maximum(deviation**2 - 1 / model.alpha_, 0))
    log_density = norm.logpdf(problem.y[problem.rows :], location, deviation)
    widths = NORMAL_95 * deviation, NORMAL_95 * latent
    return Fit(model.coef_, model.alpha_**-0.5, location, *widths, log_density)


def coverages(problem: Problem, fit: Fit) -> list[float]:
    """Of new observations, and of the noise-free values."""
    errors = problem.y[problem.rows :] - fit.location
    latent_errors = problem.x[problem.rows :] @ problem.slopes - fit.location
    return [
        float(np.mean(abs(errors) <= fit.half_width)),
        float(np.mean(abs(latent_errors) <= fit.latent_half_width)),
    ]


def print_header(titles: list[str]) -> None:
    print(f"\n| {' | '.join(titles)} |\n|---|{'--:|' * (len(titles) - 1)}")


def print_coverage(methods: dict[str, Method]) -> None:
    print_header(["n x d, snr", *methods])
    for rows, inputs, snr in [
        (12, 1, 0.05),
        (12, 10, 5),
        (30, 10, 0.3),
        (30, 100, 5),
        (300, 10, 5),
    ]:
        generator = np.random.default_rng(1)
        slopes = np.full(inputs, (snr / inputs) ** 0.5)
        problems = [make_problem(generator, rows, slopes) for _ in range(600)]
        cells = [
            "{:.2f} / {:.2f}".format(*np.mean([coverages(p, method(p)) for p in problems], axis=0))
            for method in methods.values()
        ]
        print(f"| {rows} x {inputs}, {snr} | {' | '.join(cells)} |")


def print_ard(methods: dict[str, Method]) -> None:
    print_header(["n x d, true inputs", "method", "missed", "false", "test error", "coverage"])
    for rows, inputs, relevant in [(1000, 100, 10), (200, 1000, 20), (30, 10, 10)]:
        for name, method in methods.items():
            figures = []
            for seed in range(100):
                generator = np.random.default_rng(seed)
                slopes = np.zeros(inputs)
                signs = generator.choice([-1, 1], relevant)
                slopes[:relevant] = signs * generator.uniform(1, 2, relevant)
                problem = make_problem(generator, rows, slopes)
                fit = method(problem)
                kept = fit.slopes != 0
                error = np.mean((problem.y[rows:] - fit.location) ** 2)
                missed = relevant - kept[:relevant].sum()
                figures.append([missed, kept[relevant:].sum(), error, coverages(problem, fit)[0]])
            cells = " | ".join(f"{figure:.2f}" for figure in np.mean(figures, axis=0))
            print(f"| {rows:,} x {inputs:,}, {relevant} | {name} | {cells} |")


def print_agreement(mackay: Method) -> None:
    """Where BayesianRidge, without hyperpriors and tightly converged, ends inside its range."""
    peer = BayesianRidge(max_iter=20000, tol=1e-13, alpha_1=0, alpha_2=0, lambda_1=0, lambda_2=0)
    gaps = []
    for seed in range(300):
        generator = np.random.default_rng(seed)
        slopes = generator.standard_normal(generator.integers(1, 60)) * generator.uniform(0.2, 2)
        problem = make_problem(generator, int(generator.integers(10, 150)), slopes)
        try:
            with np.errstate(all="raise"):
                theirs = fit_sklearn(peer, problem)
        except FloatingPointError:
            continue
        if peer.n_iter_ < peer.max_iter and 1e-8 < peer.lambda_ / peer.alpha_ < 1e8:
            ours = mackay(problem)
            slope_gap = abs(ours.slopes - theirs.slopes).max() / abs(theirs.slopes).max()
            gaps.append(max(slope_gap, abs(ours.noise / theirs.noise - 1)))
    print(f"\nmackay beside BayesianRidge: worst gap {max(gaps):.0e} in {len(gaps)} problems")


def main() -> None:
    ours = partial(fit_linbayes, ctypes.CDLL(str(Path(sys.argv[1]) / "libbridge.so")))
    mackay = partial(ours, "mackay")
    ridge = partial(fit_sklearn, BayesianRidge())
    print_coverage({"`fit`": partial(ours, "fit"), "`mackay`": mackay, "BayesianRidge": ridge})
    relevance = partial(fit_sklearn, ARDRegression())
    print_ard({"`fit_ard`": partial(ours, "fit_ard"), "ARDRegression": relevance})
    print_agreement(mackay)


if __name__ == "__main__":
    main()
