"""Prints the time and the peak memory of whole commands, on all cores.

    python3 benches/scripts/scale.py [DATA] [--preset NAME] [--counts N...]

With DATA, which holds uea/ and cmu-walking/, it runs on real recordings. Without, on 1,000 to 100,000 synthetic ones.
"""

import argparse
import math
import random
import tempfile
from pathlib import Path

from harness import Run, header, ours, row, uea


def show(name: str, run: Run) -> None:
    row(name, run.seconds, f"{run.megabytes:.0f}")


def real(data: Path, folder: Path) -> None:
    show("`distances`, all of Cricket", ours("distances", *uea(data, "Cricket"), "-o", folder / "all.npy"))
    for verb in ["evaluate", "explain"]:
        show(f"`{verb}` Walking", ours(verb, data / "cmu-walking"))
    for name in ["LSST", "PenDigits"]:
        train, test = uea(data, name)
        show(f"`train` {name}", ours("train", train, "-o", folder / "model"))
        show(f"`predict` {name}", ours("predict", folder / "model", test))


def synthetic(count: int, path: Path) -> Path:
    """Ten overlapping classes of 4 channels × 32 frames. Two channels tell them apart."""
    generator = random.Random(0)

    def channel(pace: float) -> str:
        pace, phase = pace * generator.uniform(0.85, 1.15), generator.random()
        return ",".join(f"{math.sin(pace * t / 32 + phase) + generator.gauss(0, 0.4):.3f}" for t in range(32))

    def line(label: int) -> str:
        paces = [4 + 2 * (label % 5), 5 + 3 * (label // 5), generator.uniform(4, 12), generator.uniform(4, 12)]
        return f"{':'.join(map(channel, paces))}:{label}\n"

    with path.open("w") as file:
        file.write("@classLabel true 0 1 2 3 4 5 6 7 8 9\n@data\n")
        file.writelines(line(at % 10) for at in range(count))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA", nargs="?")
    parser.add_argument("--preset", default="fast", help="for the synthetic recordings")
    parser.add_argument("--counts", type=int, nargs="+", default=[1_000, 20_000, 100_000], help="how many of them")
    arguments = parser.parse_args()
    header("Job", "Seconds", "MB")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.data:
            real(arguments.data, folder)
        for count in [] if arguments.data else arguments.counts:
            run = ours("train", synthetic(count, folder / "x.ts"), "-o", folder / "model", "--preset", arguments.preset)
            show(f"`train` {count:,} synthetic, `{arguments.preset}`", run)


if __name__ == "__main__":
    main()
