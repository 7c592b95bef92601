"""Prints the DTW speed table: this workspace beside augurs-dtw, tsdistances, aeon and dtaidistance, in one run.

    python3 benches/scripts/dtw_peers.py DATA

DATA holds uea/Cricket_TRAIN.ts, uea/PenDigits_TRAIN.ts and the AMC files of hdm05/. The first run installs the Python
peers into target/series-peers. Rates count real cells, each unordered pair once. Peers align one pair at a time, so
they are timed on fewer of the same series; their first distance must equal ours.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from harness import SERIES_PEERS, build, enter_environment, header, uea

PRECISIONS = ["f64", "f32"]
REPEATS = 3

Series = list[list[float]]  # channels × frames
Peer = tuple[str, float]  # its name, and its cells a second


def read_ts(path: Path) -> list[Series]:
    rows = [line for line in path.read_text(encoding="utf-8").splitlines() if line and line[0] not in "#@"]
    return [[[float(value) for value in channel.split(",")] for channel in row.split(":")[:-1]] for row in rows]


def read_amc(path: Path) -> Series:
    frames: list[list[float]] = []
    for words in map(str.split, path.read_text(encoding="latin-1").splitlines()):
        if words and words[0].isdigit():
            frames.append([])
        elif frames:
            frames[-1].extend(map(float, words[1:]))
    return [list(channel) for channel in zip(*frames, strict=True)]


def cells(data: list[Series], coupling: str) -> int:
    """The cells in all unbanded pairs. Channels that share a path share its cells."""
    lengths = [len(series[0]) for series in data]
    once = (sum(lengths) ** 2 - sum(length**2 for length in lengths)) // 2
    return once * (len(data[0]) if coupling == "per_channel" else 1)


class Rust:
    """Our kernel, or augurs-dtw when the precision is None."""

    def __init__(self, folder: Path) -> None:
        self.program = build("--bench", "dtw_job")
        self.job = folder / "job.json"

    def run(
        self, data: list[Series], coupling: str, precision: str | None, band: str = "none", threads: int = 1
    ) -> tuple[float, float]:
        """The unbanded cells a second, and the first distance."""
        flat = [[value for channel in series for value in channel] for series in data]
        settings = {"coupling": coupling, "precision": precision, "band": band, "threads": threads, "repeats": REPEATS}
        self.job.write_text(json.dumps({"series": flat, "channels": len(data[0]), **settings}))
        result = json.loads(subprocess.run([self.program, self.job], check=True, stdout=subprocess.PIPE).stdout)
        return cells(data, coupling) / result["seconds"], result["first"][0]

    def rates(self, data: list[Series], coupling: str = "per_channel", band: str = "none") -> list[float]:
        return [self.run(data, coupling, precision, band)[0] for precision in PRECISIONS]


def python_peers(data: list[Series], coupling: str) -> dict[str, tuple[Callable[[], Any], Callable[[float], float]]]:
    """For each peer, its all-pairs call, and what turns its numbers into Euclidean distances."""
    numpy, aeon = import_module("numpy"), import_module("aeon.distances")
    arrays = [numpy.array(series) for series in data]
    options = {"parallel": False, "use_pruning": False, "use_c": True}
    if coupling == "dependent":
        frames = [numpy.ascontiguousarray(array.T) for array in arrays]
        return {
            "aeon": (partial(aeon.dtw_pairwise_distance, arrays), math.sqrt),
            "dtaidistance": (partial(import_module("dtaidistance.dtw_ndim").distance_matrix, frames, **options), float),
        }
    matrix = numpy.concatenate(arrays)
    return {
        "aeon": (partial(aeon.dtw_pairwise_distance, matrix), math.sqrt),
        "dtaidistance": (partial(import_module("dtaidistance.dtw").distance_matrix, matrix, **options), float),
        "tsdistances": (partial(import_module("tsdistances").dtw_distance, matrix, par=False), math.sqrt),
    }


def fastest_peer(rust: Rust, data: list[Series], coupling: str = "per_channel") -> Peer:
    """Times every peer that can do this work. Per-channel work is timed on the first channel."""
    results = {}
    if coupling == "per_channel":
        data = [series[:1] for series in data]
        results["augurs-dtw"] = rust.run(data, coupling, None)
    for name, (call, distance) in python_peers(data, coupling).items():
        first, seconds = distance(call()[0][1]), math.inf  # This call also lets numba compile.
        for _ in range(REPEATS):
            start = time.perf_counter()
            call()
            seconds = min(seconds, time.perf_counter() - start)
        results[name] = cells(data, coupling) / seconds, first
    expected = rust.run(data[:2], coupling, "f64")[1]
    for name, (rate, first) in results.items():
        print(f"  {name}: {rate / 1e9:.3f} G cells/s", file=sys.stderr)
        if not math.isclose(first, expected, rel_tol=1e-9):
            sys.exit(f"{name} gives {first} where we give {expected}")
    return max(((name, rate) for name, (rate, _) in results.items()), key=lambda peer: peer[1])


def row(work: str, rates: list[float], against: str, bases: list[float]) -> None:
    ratios = " | ".join(f"{rate / base:.2f}× ({rate / 1e9:.2f})" for rate, base in zip(rates, bases, strict=True))
    print(f"| {work} | {ratios} | {against} |", flush=True)


def peer_row(work: str, rates: list[float], peer: Peer) -> None:
    row(work, rates, f"{peer[0]} ({peer[1] / 1e9:.3f})", [peer[1]] * len(rates))


def command_rate(program: str, source: Path, work: int, folder: Path, precision: str) -> float:
    start = time.perf_counter()
    options = ["-o", str(folder / f"{precision}.npy"), "--threads", "1", "--precision", precision]
    subprocess.run([program, "distances", source, *options], check=True, stdout=subprocess.DEVNULL)
    return work / (time.perf_counter() - start)


def table(data: Path, folder: Path) -> None:
    rust, program = Rust(folder), build("--bin", "dtw-lmnn")
    source = uea(data, "Cricket")[0]
    cricket, pen = read_ts(source), read_ts(uea(data, "PenDigits")[0])
    hdm05 = [read_amc(path) for path in sorted((data / "hdm05").rglob("*.[aA][mM][cC]"))]
    header("Work", "f64: ratio (G cells/s)", "f32", "Ratio to")

    equal, peer = rust.rates(cricket[:24]), fastest_peer(rust, cricket[:8])
    peer_row("All pairs, equal lengths, unbanded (Cricket)", equal, peer)
    rates = [command_rate(program, source, cells(cricket, "per_channel"), folder, name) for name in PRECISIONS]
    peer_row("The whole `distances` command (Cricket)", rates, peer)
    row("Unequal lengths (HDM05)", rust.rates([series[:1] for series in hdm05]), "our first row", equal)
    frames = len(cricket[0][0])
    inside = 1 - (frames - frames // 10) * (frames - frames // 10 - 1) / frames**2
    banded = [rate * inside for rate in rust.rates(cricket[:48], band="10%")]
    row("A 10% band, cells inside it (Cricket)", banded, "our first row", equal)
    for name, ours, theirs in [("Cricket", cricket[:32], cricket[:5]), ("HDM05", hdm05[::4], hdm05[::32])]:
        peer = fastest_peer(rust, theirs, "dependent")
        peer_row(f"Dependent ({name})", rust.rates(ours, "dependent"), peer)
        peer_row(f"Shared path ({name})", rust.rates(ours, "shared_path"), peer)
    peer_row("Very short series (PenDigits)", rust.rates(pen[:3000]), fastest_peer(rust, pen[:1000]))
    long = [[[value for series in cricket[start : start + 5] for value in series[0]]] for start in (0, 5)]
    peer_row(f"One pair of {5 * frames} frames", rust.rates(long), fastest_peer(rust, long))
    two = [rust.run(cricket[:64], "per_channel", precision, threads=2)[0] for precision in PRECISIONS]
    row("Two threads (Cricket)", two, "one thread", rust.rates(cricket[:64]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    arguments = parser.parse_args()
    enter_environment("series-peers", SERIES_PEERS)
    with tempfile.TemporaryDirectory() as folder:
        table(arguments.data, Path(folder))


if __name__ == "__main__":
    main()
