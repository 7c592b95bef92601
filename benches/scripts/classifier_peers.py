"""Runs aeon's MiniRocket beside our default preset on sixteen sets, on one thread and with the data in memory.

    python3 benches/scripts/classifier_peers.py DATA

DATA holds people/ and uea/. MiniRocket is compiled beforehand, and takes each recording resampled to the median length
of the training set, which is not timed.
"""

import argparse
import json
import tempfile
import time
from importlib import import_module
from pathlib import Path
from statistics import mean, median_high
from typing import Any

from harness import AEON, MOTION_SETS, PEOPLE_SETS, build, enter_environment, header, measure, row, split

Samples = list[dict[str, Any]]  # each with its label, and its channels as they were read


def run_rocket(train: Samples, test: Samples) -> list[float]:
    """Its accuracy, and its seconds to fit and to predict."""
    numpy = import_module("numpy")
    rocket = import_module("aeon.classification.convolution_based").MiniRocketClassifier(random_state=0)
    times = numpy.linspace(0, 1, median_high(len(sample["read"][0]) for sample in train))

    def arrays(samples: Samples) -> tuple[Any, Any]:
        x = [[numpy.interp(times, numpy.linspace(0, 1, len(one)), one) for one in sample["read"]] for sample in samples]
        return numpy.array(x), numpy.array([sample["label"] for sample in samples])

    (x, y), (queries, truth) = arrays(train), arrays(test)
    rocket.clone().fit(x[:, :, :20], y).predict(queries[:2, :, :20])
    start = time.perf_counter()
    rocket.fit(x, y)
    fitted = time.perf_counter()
    answers = rocket.predict(queries)
    return [100 * float((answers == truth).mean()), fitted - start, time.perf_counter() - fitted]


def compare(data: Path, folder: Path) -> None:
    # Ours run first, while this script is small: its memory would count as theirs.
    job = build("--bench", "classify_job")
    runs = {name: measure(job, *split(data, name), "{}", folder / name) for name in PEOPLE_SETS + MOTION_SETS}
    seconds = ["Our fit s", "predict s", "MiniRocket's fit s", "predict s"]
    header("Set", "Ours %", "MiniRocket %", *seconds, "Ratio", "Our MB")
    figures = {}
    for name, run in runs.items():
        ours, (accuracy, *times) = run.result, run_rocket(*json.loads((folder / name).read_bytes()))
        figures[name] = [100 * ours["accuracy"], accuracy, ours["fit"], ours["predict"], *times]
        row(name, *figures[name], (ours["fit"] + ours["predict"]) / sum(times), f"{run.megabytes:.0f}")
    for title, names in {"people": PEOPLE_SETS, "the archive": MOTION_SETS}.items():
        columns = list(zip(*(figures[name] for name in names), strict=True))
        totals = list(map(sum, columns[2:]))
        row(f"Mean % and total s of {title}", *map(mean, columns[:2]), *totals, sum(totals[:2]) / sum(totals[2:]), "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    data = parser.parse_args().data
    enter_environment("classifier-peers", [AEON])
    with tempfile.TemporaryDirectory() as folder:
        compare(data, Path(folder))


if __name__ == "__main__":
    main()
