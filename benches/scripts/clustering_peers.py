"""Runs tslearn's k-means with DTW beside ours, on one thread and with the true number of classes.

    python3 benches/scripts/clustering_peers.py DATA

Both cluster each training set of people/. tslearn gets standardised channels, resampled to the median length or to 100
frames if that is less, and at most 10 rounds of 10 steps; its defaults take longer. It is compiled beforehand, and
neither's time includes reading.
"""

import csv
import sys
import time
from importlib import import_module
from pathlib import Path
from statistics import mean, median_high

from harness import PEOPLE_SETS, build, enter_environment, header, measure, row, split


def run_tslearn(manifest: Path, rows: list[dict[str, str]], count: int) -> tuple[list[int], float]:
    numpy = import_module("numpy")
    series = [numpy.loadtxt(manifest.parent / one["path"], delimiter=",", skiprows=1) for one in rows]
    times = numpy.linspace(0, 1, min(median_high(map(len, series)), 100))
    x = numpy.array([[numpy.interp(times, numpy.linspace(0, 1, len(one)), own) for own in one.T] for one in series])
    x = x.transpose(0, 2, 1)
    x = (x - x.mean(axis=(0, 1))) / (x.std(axis=(0, 1)) + 1e-12)
    means = import_module("tslearn.clustering").TimeSeriesKMeans
    means(2, metric="dtw", max_iter=1, random_state=0).fit(x[:6, :8])
    start = time.perf_counter()
    found = means(count, metric="dtw", max_iter=10, max_iter_barycenter=10, random_state=0).fit_predict(x)
    return found, time.perf_counter() - start


def compare(manifest: Path) -> list[float]:
    index = import_module("sklearn.metrics").adjusted_rand_score
    rows = list(csv.DictReader(manifest.read_text().splitlines()))
    labels = [one["label"] for one in rows]
    own = measure(build("--bench", "cluster_job"), manifest, str(len(set(labels)))).result
    theirs, seconds = run_tslearn(manifest, rows, len(set(labels)))
    return [index(labels, own["clusters"]), index(labels, theirs), own["seconds"], seconds]


if __name__ == "__main__":
    enter_environment("clustering-peers", ["tslearn"])
    header("Set", "Our index", "tslearn's", "Our s", "tslearn's s")
    figures = []
    for name in PEOPLE_SETS:
        figures.append(compare(split(Path(sys.argv[1]), name)[0]))
        row(name, *figures[-1])
    columns = list(zip(*figures, strict=True))
    row("Mean and total", *map(mean, columns[:2]), *map(sum, columns[2:]))
