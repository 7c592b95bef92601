"""Runs aeon's MiniRocket regressor beside `evaluate`, on the given splits of targets/.

    python3 benches/scripts/regression_peers.py DATA

MiniRocket takes each recording resampled to the median length of the training set.
"""

import csv
import sys
from importlib import import_module
from pathlib import Path
from statistics import median_high
from typing import Any

from harness import AEON, enter_environment, header, ours, row


def run_rocket(manifests: list[Path]) -> list[float]:
    """Its mean absolute error, and Spearman's correlation."""
    numpy = import_module("numpy")
    rows = [list(csv.DictReader(manifest.read_text().splitlines())) for manifest in manifests]
    folder = manifests[0].parent
    series = [[numpy.loadtxt(folder / one["path"], delimiter=",", skiprows=1) for one in own] for own in rows]
    times = numpy.linspace(0, 1, median_high(map(len, series[0])))

    def resampled(one: Any) -> list[Any]:
        return [numpy.interp(times, numpy.linspace(0, 1, len(one)), channel) for channel in one.T]

    x, queries = (numpy.array(list(map(resampled, own))) for own in series)
    y, truth = (numpy.array([float(one["target"]) for one in own]) for own in rows)
    rocket = import_module("aeon.regression.convolution_based").MiniRocketRegressor(random_state=0)
    answers = rocket.fit(x, y).predict(queries)
    return [abs(answers - truth).mean(), import_module("scipy.stats").spearmanr(answers, truth).statistic]


if __name__ == "__main__":
    enter_environment("classifier-peers", [AEON])
    header("Set", "Our error", "Spearman", "MiniRocket's error", "Spearman", "The mean's error", "Covered", "Beats it")
    for name in ["pd-speed", "uiprmd-quality", "pd-updrs"]:
        train, test = (Path(sys.argv[1]) / "targets" / name / f"{part}.csv" for part in ("train", "test"))
        own = ours("evaluate", train, "--test", test).result["methods"][0]
        figures = [own["mae"], own["spearman"], *run_rocket([train, test]), own["baseline_mae"], own["coverage"]]
        row(name, *(f"{figure:.4f}" for figure in figures), str(own["beats_baseline"]))
