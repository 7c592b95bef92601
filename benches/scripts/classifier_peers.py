"""Runs aeon's MiniRocket beside our default preset on eleven motion sets, on one thread and with the data in memory.

    python3 benches/scripts/classifier_peers.py DATA

DATA holds people/ and uea/. MiniRocket is compiled beforehand, and takes each recording resampled to the median length
of the training set, which is not timed. Where we turn joint positions into posture, it is also scored on that.
"""

import argparse
import json
import tempfile
import time
from importlib import import_module
from pathlib import Path
from statistics import mean, median_high
from typing import Any

from harness import AEON, MOTION_SETS, PEOPLE_SETS, Run, build, enter_environment, header, measure, row, split

Samples = list[dict[str, Any]]  # each with its label, and its channels as they were read and prepared


def run_ours(data: Path, name: str, series: Path) -> tuple[Run, Run]:
    """The default, and the same without calibration, which also writes the `series`."""
    job = [build("--bench", "classify_job"), *split(data, name)]
    return measure(*map(str, job), "{}"), measure(*map(str, job), '{"calibration": false}', series)


def run_rocket(train: Samples, test: Samples, key: str) -> list[float]:
    """Its accuracy on the channels under `key`, and its seconds to fit and to predict."""
    numpy = import_module("numpy")
    rocket = import_module("aeon.classification.convolution_based").MiniRocketClassifier(random_state=0)
    times = numpy.linspace(0, 1, median_high(len(sample[key][0]) for sample in train))

    def arrays(samples: Samples) -> tuple[Any, Any]:
        x = [[numpy.interp(times, numpy.linspace(0, 1, len(one)), one) for one in sample[key]] for sample in samples]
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
    runs = {name: run_ours(data, name, folder / name) for name in PEOPLE_SETS + MOTION_SETS}
    accuracies = ["Ours %", "MiniRocket %", "on our channels %"]
    seconds = ["Our fit s", "without calibration", "predict s", "MiniRocket's fit s", "predict s"]
    header("Set", *accuracies, *seconds, "Frames", "Our MB")
    figures = {}
    for name, (default, bare) in runs.items():
        train, test = json.loads((folder / name).read_bytes())
        ours, (accuracy, *times) = default.result, run_rocket(train, test, "read")
        has_posture = len(train[0]["prepared"]) > len(train[0]["read"])
        on_posture = run_rocket(train, test, "prepared")[0] if has_posture else accuracy
        our_times = [ours["fit"], bare.result["fit"], ours["predict"]]
        figures[name] = [100 * ours["accuracy"], accuracy, on_posture, *our_times, *times]
        row(name, *figures[name], str(ours["frames"]), f"{default.megabytes:.0f}")
    for title, names in {"people": PEOPLE_SETS, "the archive": MOTION_SETS, "all": list(figures)}.items():
        columns = list(zip(*(figures[name] for name in names), strict=True))
        row(f"Mean % and total s of {title}", *map(mean, columns[:3]), *map(sum, columns[3:]), "", "")
    fit, bare_fit, predict, *rocket = map(sum, columns[3:])
    shares = [(one + predict) / sum(rocket) for one in [fit, bare_fit]]
    print(f"\nWe take {shares[0]:.2f} of MiniRocket's time, or {shares[1]:.2f} without calibration.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    data = parser.parse_args().data
    enter_environment("classifier-peers", [AEON])
    with tempfile.TemporaryDirectory() as folder:
        compare(data, Path(folder))


if __name__ == "__main__":
    main()
