"""Prints the manual's accuracy tables.

    python3 benches/scripts/accuracy.py DATA [splits] [ingredients] [folds] [relevance]

DATA holds uea/, hdm05/ and cmu-walking/. Only `ingredients` leaves the test files alone, so judge new ideas by it.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from harness import MOTION_SETS, header, ours, row, uea

ACTORS = ["--pattern", "HDM_{group}_*"]
INGREDIENTS = {
    "`paper`": "--preset paper",
    "+ scaling and shrinkage": "--cost euclidean --roots false --classifier knn --views values",
    "+ z-scores, derivatives": "--cost euclidean --roots false --classifier knn --views values,z-score,derivative",
    "+ shared paths": "--cost euclidean --roots false --classifier knn",
    "+ kernel ridge": "--cost euclidean --roots false",
    "+ roots": "--cost euclidean",
    "+ absolute cost: `accurate`": "",
}


def splits(data: Path) -> None:
    """The official splits."""

    def score(name: str, train: Path, test: Path) -> list[float]:
        options = [[], ["--preset", "paper"], ["--method", "dtw-knn", "--k", "1"]]
        scores = [ours("evaluate", train, "--test", test, *more).percent() for more in options]
        row(name, *scores)
        return scores

    header("Set", "`accurate`", "`paper`", "Dependent DTW, 1-NN")
    row("Mean", *map(mean, zip(*[score(name, *uea(data, name)) for name in MOTION_SETS], strict=True)))
    score("HDM05", data / "hdm05" / "train", data / "hdm05" / "test")
    for name in ["JapaneseVowels", "LSST", "PenDigits"]:
        score(name, *uea(data, name))


def ingredients(data: Path) -> None:
    """Cross-validation on the training files, as each part of `accurate` is added."""
    header("", *MOTION_SETS, "Mean", "HDM05")
    with tempfile.TemporaryDirectory() as cache:
        for name, line in INGREDIENTS.items():
            options = ["--cache", cache, *line.split()]
            scores = [ours("evaluate", uea(data, one)[0], "--repeats", "2", *options).percent() for one in MOTION_SETS]
            row(name, *scores, mean(scores), ours("evaluate", data / "hdm05" / "train", *ACTORS, *options).percent())


def folds(data: Path) -> None:
    """10 × 10 folds on training and test files together."""
    header("Set", "`accurate`", "`paper`", "Dependent DTW, 3-NN")
    sets = {name: list(uea(data, name)) for name in ["ArticularyWordRecognition", "Cricket", "JapaneseVowels"]}
    for name, paths in (sets | {"Walking": [data / "cmu-walking"]}).items():
        others = ours("evaluate", *paths, "--repeats", "10", "--preset", "paper", "--method", "dtw-lmnn,dtw-knn")
        row(name, ours("evaluate", *paths, "--repeats", "10").percent(), others.percent(0), others.percent(1))


def relevance(data: Path) -> None:
    """What cutting dimensions does under `paper`."""
    header("Set", "Dimensions", "Accuracy", "Top 9 channels alone", "Total variance", "Unregularised", "Selected")
    sets: dict[str, list[str | Path]] = {"Walking": [data / "cmu-walking"]}
    sets["HDM05"] = [data / "hdm05" / "train", data / "hdm05" / "test", *ACTORS]
    for name, source in sets.items():
        for dims in ["all", "95%"]:
            run = ours("explain", *source, "--preset", "paper", "--effective-dims", dims)
            found = run.result
            top = next(100 * point["accuracy"] for point in found["channel_curve"] if point["channels"] == 9)
            variances = [f"{found[key]:.3f}" for key in ["total_variance", "total_variance_unregularized"]]
            row(name, f"{dims}: {found['effective_dims']}", run.percent(), top, *variances, " ".join(found["selected"]))


def main() -> None:
    tables = {table.__name__: table for table in [splits, ingredients, folds, relevance]}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"no such table: {', '.join(unknown)}")
    for name in arguments.tables or tables:
        tables[name](arguments.data)


if __name__ == "__main__":
    main()
