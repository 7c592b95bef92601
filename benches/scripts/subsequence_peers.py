"""Prints the speed of subsequence DTW beside dtaidistance's C code, on one thread and in one run.

    python3 benches/scripts/subsequence_peers.py

Each template is a stretch of a seeded random walk, with noise. Both find its best match, and their distances must
agree. The first run installs the peer into target/series-peers.
"""

import json
import math
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from harness import SERIES_PEERS, build, enter_environment, header, row

FRAMES, TEMPLATE_FRAMES = 20_000, 100


def compare(program: str, templates: int, channels: int) -> None:
    numpy, peer = import_module("numpy"), import_module("dtaidistance.subsequence.dtw")
    random = numpy.random.default_rng(0)
    series = random.normal(size=(FRAMES, channels)).cumsum(axis=0)
    starts = random.integers(1, FRAMES - TEMPLATE_FRAMES, templates)
    queries = [series[at : at + TEMPLATE_FRAMES] + random.normal(size=(TEMPLATE_FRAMES, channels)) for at in starts]
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder) / "job.json"
        job.write_text(
            json.dumps([channels, [walk.T.ravel().tolist() for walk in [series, *queries]]]), encoding="utf-8"
        )
        ours = json.loads(subprocess.check_output([program, job]))

    if channels == 1:
        series, queries = series.ravel(), [query.ravel() for query in queries]
    seconds = math.inf
    for _ in range(3):
        start = time.perf_counter()
        found = [peer.subsequence_alignment(one, series, penalty=0, use_c=True).best_match().value for one in queries]
        seconds = min(seconds, time.perf_counter() - start)
    # The peer divides a distance by the template's length.
    if not numpy.allclose([value * TEMPLATE_FRAMES for value in found], ours["distances"]):
        sys.exit("the distances differ")
    rates = [templates * FRAMES * TEMPLATE_FRAMES / 1e6 / each for each in (ours["seconds"], seconds)]
    row(str(templates), str(channels), *(f"{rate:.0f}" for rate in rates), f"{rates[0] / rates[1]:.1f}×")


def main(program: str) -> None:
    header("Templates", "Channels", "Ours, million cells a second", "dtaidistance", "Ratio")
    for templates, channels in [(1, 1), (32, 1), (1, 12), (32, 12)]:
        compare(program, templates, channels)


if __name__ == "__main__":
    enter_environment("series-peers", SERIES_PEERS)
    main(build("--bench", "subsequence_job"))
