"""Prints the time and the peak memory of whole commands, on all cores.

    python3 benches/scripts/scale.py [DATA]

With DATA, which holds uea/ and cmu-walking/, it runs on real recordings. Without, on 2,000 to 20,000 synthetic ones.
"""

import argparse
import math
import random
import tempfile
from pathlib import Path

from harness import Run, header, ours, row, uea


def show(name: str, run: Run) -> Run:
    row(name, run.seconds, f"{run.megabytes:.0f}", f"{run.percent():.2f}%" if "methods" in run.result else "")
    return run


def real(data: Path, folder: Path) -> None:
    show("`distances`, all of Cricket", ours("distances", *uea(data, "Cricket"), "-o", folder / "all.npy"))
    walking = [data / "cmu-walking", "--preset=paper"]
    seconds = [
        show(f"`{verb}` Walking, `paper`", ours(verb, *map(str, walking))).seconds for verb in ["evaluate", "explain"]
    ]
    row("`explain` over `evaluate`", seconds[1] / seconds[0], "", "")
    for name in ["LSST", "PenDigits"]:
        train, test = uea(data, name)
        show(f"`train` {name}", ours("train", train, "-o", folder / "model"))
        show(f"`predict` {name}", ours("predict", folder / "model", test))
    train, test = uea(data, "LSST")
    for pairs in ["dense", "sparse"]:
        show(f"`evaluate` LSST, `--pairs {pairs}`", ours("evaluate", train, "--test", test, "--pairs", pairs))


def synthetic(count: int, path: Path) -> Path:
    """Ten overlapping classes of 4 channels × 32 frames. Two channels tell them apart."""
    generator = random.Random(0)

    def channel(pace: float) -> str:
        pace, phase = pace * generator.uniform(0.85, 1.15), generator.random()
        return ",".join(f"{math.sin(pace * t / 32 + phase) + generator.gauss(0, 0.4):.3f}" for t in range(32))

    def line(label: int) -> str:
        paces = [4 + 2 * (label % 5), 5 + 3 * (label // 5), generator.uniform(4, 12), generator.uniform(4, 12)]
        return f"{':'.join(map(channel, paces))}:{label}\n"

    path.write_text("@classLabel true 0 1 2 3 4 5 6 7 8 9\n@data\n" + "".join(line(at % 10) for at in range(count)))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA", nargs="?")
    data = parser.parse_args().data
    header("Job", "Seconds", "MB", "Accuracy")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if data:
            real(data, folder)
        for count in [] if data else [2_000, 5_000, 10_000, 20_000]:
            show(f"`train` {count:,} synthetic", ours("train", synthetic(count, folder / "x.ts"), "-o", folder / "m"))


if __name__ == "__main__":
    main()
