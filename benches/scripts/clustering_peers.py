"""Runs tslearn's k-means with DTW beside `explore`, on one thread and with the true number of classes.

    python3 benches/scripts/clustering_peers.py DATA

Both cluster each training set of people/. tslearn gets standardised channels, resampled to the median length or to 100
frames if that is less, and at most 10 rounds of 10 steps; its defaults take longer. Its time is processor time, once it
is compiled. Ours is that of the whole command, which also reads the files and ranks the odd ones.
"""

import csv
import sys
import time
from importlib import import_module
from pathlib import Path
from statistics import mean, median_high

from harness import PEOPLE_SETS, enter_environment, header, ours, row, split


def run_tslearn(manifest: Path, rows: list[dict[str, str]], count: int) -> tuple[list[int], float]:
    numpy = import_module("numpy")
    series = [numpy.loadtxt(manifest.parent / one["path"], delimiter=",", skiprows=1) for one in rows]
    times = numpy.linspace(0, 1, min(median_high(map(len, series)), 100))
    x = numpy.array([[numpy.interp(times, numpy.linspace(0, 1, len(one)), own) for own in one.T] for one in series])
    x = x.transpose(0, 2, 1)
    x = (x - x.mean(axis=(0, 1))) / (x.std(axis=(0, 1)) + 1e-12)
    means = import_module("tslearn.clustering").TimeSeriesKMeans
    means(2, metric="dtw", max_iter=1, random_state=0).fit(x[:6, :8])
    start = time.process_time()
    found = means(count, metric="dtw", max_iter=10, max_iter_barycenter=10, random_state=0).fit_predict(x)
    return found, time.process_time() - start


def compare(manifest: Path) -> list[float]:
    index = import_module("sklearn.metrics").adjusted_rand_score
    rows = list(csv.DictReader(manifest.read_text().splitlines()))
    labels = [one["label"] for one in rows]
    run = ours("explore", manifest, "--clusters", str(len(set(labels))), "--threads", "1")
    theirs, seconds = run_tslearn(manifest, rows, len(set(labels)))
    own = [one["cluster"] for one in run.result["samples"]]
    return [index(labels, own), index(labels, theirs), run.seconds, seconds]


if __name__ == "__main__":
    enter_environment("clustering-peers", ["tslearn"])
    header("Set", "Our index", "tslearn's", "Our s", "tslearn's s")
    figures = []
    for name in PEOPLE_SETS:
        figures.append(compare(split(Path(sys.argv[1]), name)[0]))
        row(name, *figures[-1])
    columns = list(zip(*figures, strict=True))
    row("Mean and total", *map(mean, columns[:2]), *map(sum, columns[2:]))
