"""Runs metric-learn and mlpack beside our LMNN on Wine and 600 digits, on one thread, and scores all by one objective.

Run it with `python3 benches/scripts/lmnn_peers.py`. It installs the peers from PyPI into target/lmnn-peers.
"""

import importlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import build, enter_environment

PACKAGES = ["metric-learn==0.7.0", "scikit-learn==1.5.2", "mlpack==4.8.0"]
# mlpack runs with its default optimiser, and with its best.
PEERS = ["metric-learn", "mlpack amsgrad", "mlpack lbfgs"]
# A peer that is still running after this many seconds is stopped.
PATIENCE = 50


def load(name: str) -> tuple[Any, Any]:
    """The points and labels, as scikit-learn ships them."""
    datasets = importlib.import_module("sklearn.datasets")
    points, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    return points[:600], labels[:600]


def fit(peer: str, name: str) -> None:
    """Prints a peer's L and its seconds. Both peers weigh pull and push equally by default, which is c = 1."""
    points, labels = load(name)
    library, _, optimizer = peer.partition(" ")
    module = importlib.import_module(library.replace("-", "_"))
    start = time.perf_counter()
    if library == "mlpack":
        factor = module.lmnn(input_=points, labels=labels, k=3, seed=1, optimizer=optimizer)["output"].T
    else:
        factor = module.LMNN(n_neighbors=3, random_state=1).fit(points, labels).components_
    print(json.dumps({"seconds": time.perf_counter() - start, "factor": factor.tolist()}))


def last_line(command: list[str], timeout: float | None = None) -> Any:
    """The JSON on the last line that a command prints."""
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=timeout)
    return json.loads(done.stdout.splitlines()[-1])


def compare(name: str) -> None:
    """Prints one data set's table."""
    runs: dict[str, Any] = {}
    for peer in PEERS:
        try:
            runs[peer] = last_line([sys.executable, __file__, peer, name], PATIENCE)
        except subprocess.TimeoutExpired:
            pass
    points, labels = load(name)
    job = {
        "points": points.tolist(),
        "labels": labels.tolist(),
        "factors": {peer: runs[peer]["factor"] for peer in runs},
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "job.json")
        path.write_text(json.dumps(job))
        ours = last_line([build("--bench", "lmnn"), str(path)])

    print(f"\n{name + f' ({len(points)} x {len(points[0])})':24}{'objective':>12}{'seconds':>10}")
    for peer in PEERS:
        result = f"{ours['peers'][peer]:12.2f}{runs[peer]['seconds']:10.3f}" if peer in runs else "     stopped"
        print(f"{peer:24}{result}")
    fastest = min((run["seconds"] for run in runs.values()), default=PATIENCE)
    for key, title in [("rough", "ours, within 0.1%"), ("exact", "ours, within 0.001%")]:
        objective, seconds = ours[key]["objective"], ours[key]["seconds"]
        ratio = f"{'' if runs else 'over '}{fastest / seconds:.1f}"
        print(f"{title:24}{objective:12.2f}{seconds:10.3f}   {ratio} times sooner than the fastest peer stops")


def main() -> None:
    enter_environment("lmnn-peers", PACKAGES)
    if len(sys.argv) == 3:
        fit(sys.argv[1], sys.argv[2])
    else:
        compare("wine")
        compare("digits")


if __name__ == "__main__":
    main()
