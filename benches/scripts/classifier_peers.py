"""Runs aeon's MiniRocket and DTW 1-NN beside our default preset on the seven motion sets, all on one thread.

    python3 benches/scripts/classifier_peers.py DATA

DATA holds uea/NAME_TRAIN.ts and uea/NAME_TEST.ts. Our times are those of whole commands, with reading and saving; the
peers' leave out reading and numba's compiling.
"""

import argparse
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from harness import MOTION_SETS, SERIES_PEERS, enter_environment, header, ours, row, uea


def peer(classifier: Any, train: Any, test: Any) -> list[float]:
    """Its accuracy, and its seconds to fit and to predict."""
    classifier.clone().fit(train[0][:, :, :20], train[1]).predict(test[0][:2, :, :20])
    start = time.perf_counter()
    classifier.fit(*train)
    fitted = time.perf_counter()
    answers = classifier.predict(test[0])
    return [100 * float((answers == test[1]).mean()), fitted - start, time.perf_counter() - fitted]


def compare(data: Path, model: Path) -> None:
    load = import_module("aeon.datasets").load_from_ts_file
    rocket = import_module("aeon.classification.convolution_based").MiniRocketClassifier
    nearest = import_module("aeon.classification.distance_based").KNeighborsTimeSeriesClassifier
    figures = [f"{name} {what}" for name in ["ours", "MiniRocket", "DTW 1-NN"] for what in ["%", "fit s", "predict s"]]
    header("Set", *figures, "our MB, at most")
    rows = []
    for name in MOTION_SETS:
        paths = uea(data, name)
        train, test = (load(str(path)) for path in paths)
        fit, predict = ours("train", paths[0], "-o", model, "--no-calibration"), ours("predict", model, paths[1])
        answers = [prediction["label"].lower() for prediction in predict.result["predictions"]]
        own = [100 * float((test[1] == answers).mean()), fit.seconds, predict.seconds]
        rows.append(own + peer(rocket(random_state=0), train, test) + peer(nearest(distance="dtw"), train, test))
        row(name, *rows[-1], max(fit.megabytes, predict.megabytes))
    sums = [sum(column) for column in zip(*rows, strict=True)]
    row("Mean %, total s", *(total if at % 3 else total / len(rows) for at, total in enumerate(sums)), "")
    print(f"\nWe fit and predict {sums[8] / (sums[1] + sums[2]):.1f} times sooner than DTW 1-NN predicts.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    data = parser.parse_args().data
    enter_environment("series-peers", SERIES_PEERS)
    with tempfile.TemporaryDirectory() as folder:
        compare(data, Path(folder, "model"))


if __name__ == "__main__":
    main()
