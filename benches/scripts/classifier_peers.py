"""Runs one of aeon's classifiers beside our default preset on sixteen sets, on one thread and with the data in memory.

    python3 benches/scripts/classifier_peers.py DATA [--peer NAME] [--gigabytes N]

DATA holds people/ and uea/. The peer has its default settings, and is compiled beforehand. It takes each recording
resampled to the median length of the training set, which is not timed. The run fails past the given memory.
"""

import argparse
import json
import resource
import tempfile
import time
from importlib import import_module
from pathlib import Path
from statistics import mean, median_high
from typing import Any

from harness import AEON, MOTION_SETS, PEOPLE_SETS, build, enter_environment, header, measure, row, split

Samples = list[dict[str, Any]]  # each with its label, and its channels as they were read
# Each peer's module and class in aeon, and what else it needs.
PEERS = {
    "MiniRocket": ("convolution_based", "MiniRocketClassifier", []),
    "MultiRocket-Hydra": ("convolution_based", "MultiRocketHydraClassifier", ["torch"]),
    "QUANT": ("interval_based", "QUANTClassifier", ["torch"]),
}


def run_peer(name: str, train: Samples, test: Samples) -> list[float]:
    """Its accuracy, and its seconds to fit and to predict."""
    numpy = import_module("numpy")
    module, classifier, _ = PEERS[name]
    peer = getattr(import_module(f"aeon.classification.{module}"), classifier)(random_state=0)
    times = numpy.linspace(0, 1, median_high(len(sample["read"][0]) for sample in train))

    def arrays(samples: Samples) -> tuple[Any, Any]:
        x = [[numpy.interp(times, numpy.linspace(0, 1, len(one)), one) for one in sample["read"]] for sample in samples]
        return numpy.array(x), numpy.array([sample["label"] for sample in samples])

    (x, y), (queries, truth) = arrays(train), arrays(test)
    peer.clone().fit(x[:, :2, :20], y).predict(queries[:2, :2, :20])
    start = time.perf_counter()
    peer.fit(x, y)
    fitted = time.perf_counter()
    answers = peer.predict(queries)
    return [100 * float((answers == truth).mean()), fitted - start, time.perf_counter() - fitted]


def compare(data: Path, peer: str, gigabytes: int, folder: Path) -> None:
    # Ours run first, while this script is small: its memory would count as theirs.
    job = build("--bench", "classify_job")
    runs = {name: measure(job, *split(data, name), "{}", folder / name) for name in PEOPLE_SETS + MOTION_SETS}
    resource.setrlimit(resource.RLIMIT_DATA, (gigabytes * 10**9,) * 2)
    seconds = ["Our fit s", "predict s", "Its fit s", "predict s"]
    header("Set", "Ours %", f"{peer} %", *seconds, "Ratio", "Our MB")
    figures = {}
    for name, run in runs.items():
        ours, (accuracy, *times) = run.result, run_peer(peer, *json.loads((folder / name).read_bytes()))
        figures[name] = [100 * ours["accuracy"], accuracy, ours["fit"], ours["predict"], *times]
        row(name, *figures[name], (ours["fit"] + ours["predict"]) / sum(times), f"{run.megabytes:.0f}")
    for title, names in {"people": PEOPLE_SETS, "the archive": MOTION_SETS}.items():
        columns = list(zip(*(figures[name] for name in names), strict=True))
        totals = list(map(sum, columns[2:]))
        row(f"Mean % and total s of {title}", *map(mean, columns[:2]), *totals, sum(totals[:2]) / sum(totals[2:]), "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--peer", choices=PEERS, default="MiniRocket")
    parser.add_argument("--gigabytes", type=int, default=16)
    arguments = parser.parse_args()
    enter_environment("classifier-peers", [AEON, *PEERS[arguments.peer][2]])
    with tempfile.TemporaryDirectory() as folder:
        compare(arguments.data, arguments.peer, arguments.gigabytes, Path(folder))


if __name__ == "__main__":
    main()
