"""Prints the Python package's tables: its probabilities, and on one thread its speed beside Rust and three peers.

    python3 benches/scripts/python_package.py DATA

DATA holds uea/ and people/. Run it where dtw-lmnn, aeon, dtaidistance and tslearn are installed. Files are read before
the clock starts, and each time is the least of several runs.
"""

import argparse
import json
import os
import subprocess
import time
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from harness import build, header, row, uea

REPEATS = 21


def people(data: Path, name: str) -> tuple[Path, Path]:
    return data / "people" / name / "train.csv", data / "people" / name / "test.csv"


def timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def beside_rust(name: str, files: tuple[Path, Path], program: str) -> None:
    package = import_module("dtw_lmnn")
    train, test = map(package.read, files)
    # Archive sets go in as plain arrays, so that converting them is timed too.
    X, queries = ([one.values if files[0].suffix == ".ts" else one for one in data.X] for data in (train, test))
    model, python, rust = package.DtwLmnnClassifier(n_jobs=1), [], []
    for _ in range(REPEATS):
        python.append(timed(lambda: model.fit(X, train.y, train.groups).predict(queries)))
        found = json.loads(subprocess.check_output([program, *files, "{}"]))
        rust.append(found["fit"] + found["predict"])
    if model.score(queries, test.y) != found["accuracy"]:
        raise SystemExit(f"{name}: Python and Rust differ")
    row(name, 1000 * min(rust), 1000 * min(python), f"{min(python) / min(rust) - 1:+.1%}")


def beside_peers(name: str, path: Path, count: int) -> None:
    numpy, package = import_module("numpy"), import_module("dtw_lmnn")
    X = numpy.array(package.read(path).X[:count])
    frames_first = X.transpose(0, 2, 1).copy()
    dtaidistance = import_module("dtaidistance.dtw_ndim").distance_matrix
    calls: list[Callable[[], Any]] = [
        partial(package.dtw.pairwise, X, n_jobs=1),
        lambda: numpy.sqrt(import_module("aeon.distances").dtw_pairwise_distance(X)),
        partial(dtaidistance, frames_first, parallel=False, use_pruning=False, use_c=True),
        partial(import_module("tslearn.metrics").cdist_dtw, frames_first),
    ]
    # These calls also let numba compile.
    for call in calls[1:]:
        numpy.testing.assert_allclose(call(), calls[0](), rtol=1e-9)
    ours, *peers = (min(timed(call) for _ in range(3)) for call in calls)
    row(f"{name}, {' × '.join(map(str, X.shape))}", 1000 * ours, *(f"{peer / ours:.0f}×" for peer in peers))


def calibration(name: str, files: tuple[Path, Path]) -> None:
    numpy, package = import_module("numpy"), import_module("dtw_lmnn")
    train, test = map(package.read, files)
    model = package.DtwLmnnClassifier(n_jobs=1).fit(train.X, train.y)
    shares = model.predict_proba(test.X)
    confidence, right = shares.max(axis=1), model.classes_[shares.argmax(axis=1)] == test.y
    sure = right[confidence > 0.9]
    row(name, *(f"{100 * numpy.mean(values):.1f}" for values in (right, confidence, confidence > 0.9, sure)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--rust", help="the benchmark classify_job, if it is already built")
    arguments = parser.parse_args()
    data, program = arguments.data, arguments.rust or build("--bench", "classify_job")
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in ["OMP", "NUMBA", "OPENBLAS"]})
    warnings.simplefilter("ignore")

    header("Probabilities", "Accuracy", "Mean confidence", "Answers above 0.9", "Right among those")
    for name in ["kinect-gait", "msr-action3d", "squats", "utd-inertial"]:
        calibration(name, people(data, name))
    for name in ["Handwriting", "Libras", "NATOPS", "PenDigits"]:
        calibration(name, uea(data, name))
    header("Fit and predict", "Rust, ms", "Python, ms", "Difference")
    for name in ["BasicMotions", "Libras", "NATOPS"]:
        beside_rust(name, uea(data, name), program)
    for name in ["utd-inertial", "msr-action3d"]:
        beside_rust(name, people(data, name), program)
    header("`pairwise`", "Ours, ms", "aeon", "dtaidistance", "tslearn")
    for name, count in [("Libras", 180), ("NATOPS", 100), ("Cricket", 10)]:
        beside_peers(name, uea(data, name)[0], count)


if __name__ == "__main__":
    main()
