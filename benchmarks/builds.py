"""Prints times under other compilers and flags, and compile times. Run it by scripts/compare."""

import subprocess
import sys
import time
from pathlib import Path

from timing import best_times, describe, figure, print_header, print_row

BUILDS = [
    "g++ -O3",
    "g++ -O2",
    "g++ -O3 -march=native",
    "clang++-22 -O3",
    "clang++-22 -O2",
    "g++ -O3 -mavx2 -mfma -DLINBAYES_NO_VECTOR_TYPES",
]
CASES = [
    *(
        ("linbayes", call, shape)
        for call in ("fit", "predict")
        for shape in ("100x5", "1000x10", "100000x100")
    ),
    ("linbayes", "fit_correlated", "100000x32"),
    ("linbayes", "fit_ard", "1000x100"),
    *(("stream", call, "2000x8") for call in ("update_one_fixed", "predict_one_fixed", "forget")),
]


def build(command: str) -> Path:
    """Returns the folder of the programs."""
    compiler, flags = command.split(maxsplit=1)
    folder = Path(sys.argv[1]) / command.replace(" ", "").replace("=", "-")
    settings = [f"-DCMAKE_CXX_COMPILER={compiler}", f"-DCMAKE_CXX_FLAGS_RELEASE={flags} -DNDEBUG"]
    for step in (
        ["--preset", "benchmark", "-B", str(folder), *settings],
        ["--build", str(folder), "--target", "linbayes_benchmark", "stream_benchmark"],
    ):
        subprocess.run(["cmake", *step], check=True, stdout=sys.stderr)
    return folder / "benchmarks"


def compile_seconds(source: str, *flags: str) -> float:
    start = time.perf_counter()
    command = ["g++", "-std=c++20", "-O2", *flags, "-c", "-xc++", "-", "-o", "/dev/null"]
    subprocess.run(command, input=source, text=True, check=True)
    return time.perf_counter() - start


def print_compile_times() -> None:
    program = Path("docs/installing.md").read_text().split("```cpp")[1].split("```")[0]
    ours = ("-Iinclude", "-isystem/usr/include/eigen3")
    programs = {
        "The program in Installing": (program, *ours),
        "With `<linbayes/fit.hpp>`": (program.replace("linbayes.hpp", "fit.hpp"), *ours),
        "With `linbayes::compiled`": (program, "-DLINBAYES_COMPILED", *ours),
        "The compiled core, once": (
            Path("packaging/compiled.cpp").read_text(),
            "-DLINBAYES_COMPILING",
            *ours,
        ),
        "Eigen and `<iostream>` alone": ("#include <iostream>\n#include <Eigen/Core>", *ours),
        "On mlpack": (
            Path("benchmarks/mlpack_quickstart.cpp").read_text(),
            "-isystembuild/peers/mlpack/include",
            "-Wno-template-body",
        ),
    }
    rounds = [[compile_seconds(*arguments) for arguments in programs.values()] for _ in range(3)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    print_header(["Compiling with `g++ -O2`", "seconds", "over mlpack"])
    for name, seconds in zip(programs, best, strict=True):
        print_row([name, f"{seconds:.1f}", f"{seconds / best[-1]:.2f}"])


def print_run_times() -> None:
    folders = [build(command) for command in BUILDS]
    print_header(["µs", *(f"`{command}`" for command in BUILDS)])
    for program, call, shape in CASES:
        times = (best_times(each / f"{program}_benchmark", [call], shape)[call] for each in folders)
        size = describe(shape) if program == "linbayes" else "d = 8"
        print_row([f"`{call}`, {size}", *(figure(1e3 * each) for each in times)])


def main() -> None:
    print_compile_times()
    if sys.argv[2:] != ["compile"]:
        print_run_times()


if __name__ == "__main__":
    main()
