"""Checks DTW averaging against tslearn and aeon, and times all three on one thread.

    python3 benches/scripts/averaging_peers.py DATA

Run it where dtw-lmnn, aeon and tslearn are installed. Each makes ten rounds from the plain mean, on one class of a set.
"""

import os
import sys
import timeit
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from harness import header, row, uea

ROUNDS = 10


def compare(name: str, path: Path) -> None:
    numpy, package = import_module("numpy"), import_module("dtw_lmnn")
    data = package.read(path)
    X = numpy.array([one.values for one, label in zip(data.X, data.y, strict=True) if label == data.y[0]])
    mean, frames_first = X.mean(axis=0), X.transpose(0, 2, 1).copy()
    tslearn = import_module("tslearn.barycenters").dtw_barycenter_averaging
    aeon = import_module("aeon.clustering.averaging").elastic_barycenter_average
    calls: list[Callable[[], Any]] = [
        lambda: package.dtw.average(X, rounds=ROUNDS, n_jobs=1),
        lambda: tslearn(frames_first, init_barycenter=mean.T.copy(), max_iter=ROUNDS, tol=0).T,
        lambda: aeon(X, distance="dtw", init_barycenter=mean.copy(), max_iters=ROUNDS, tol=0),
    ]
    # These calls also let numba compile.
    first, *others = (call() for call in calls)
    ours, *peers = (min(timeit.repeat(call, number=1, repeat=3)) for call in calls)
    errors = (f"{abs(other - first).max() / X.std():.0e}" for other in others)
    row(f"{name}, {' × '.join(map(str, X.shape))}", 1000 * ours, *(f"{peer / ours:.0f}×" for peer in peers), *errors)


if __name__ == "__main__":
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in ["OMP", "NUMBA", "OPENBLAS"]})
    header("Series", "Ours, ms", "tslearn", "aeon", "Largest difference from tslearn", "From aeon")
    for set_name in ["NATOPS", "ArticularyWordRecognition", "Cricket"]:
        compare(set_name, uea(Path(sys.argv[1]), set_name)[0])
