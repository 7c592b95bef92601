"""Prints the manual's accuracy tables.

    python3 benches/scripts/accuracy.py DATA [splits] [ingredients] [walking] [dimensions] [norms] [--presets NAME...]

DATA holds people/, uea/, hdm05/ and cmu-walking/. Only `ingredients` leaves the test files alone, so judge new ideas
by it. `full` takes over half an hour of processor time, and `fast` about a minute.
"""

import argparse
import csv
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median

from harness import MOTION_SETS, PEOPLE_SETS, header, ours, row, split

ACTORS = ["--pattern", "HDM_{group}_*"]
INGREDIENTS = {
    "`fast`": "",
    "Equal weights": "--shrinkage 1e6",
    "No posture": "--posture off",
}


def splits(data: Path, presets: list[str]) -> None:
    """Each set's own training and test files, and for new people their reverse too."""

    def score(name: str) -> list[float]:
        train, test = split(data, name)
        scores = [ours("evaluate", train, "--test", test, "--preset", preset).percent() for preset in presets]
        if name in PEOPLE_SETS:
            back = [ours("evaluate", test, "--test", train, "--preset", preset).percent() for preset in presets]
            scores = list(map(mean, zip(scores, back, strict=True)))
        row(name, *scores)
        return scores

    header("Set", *presets)
    for sets in [PEOPLE_SETS, MOTION_SETS]:
        row("Mean", *map(mean, zip(*map(score, sets), strict=True)))
    for name in ["HDM05", "JapaneseVowels", "LSST", "PenDigits"]:
        score(name)


def ingredients(data: Path) -> None:
    """Cross-validation on the training files, as parts of `fast` are taken away. Subjects are left out whole."""

    def score(name: str, options: str) -> float:
        actors = ACTORS if name == "HDM05" else []
        return ours("evaluate", split(data, name)[0], *actors, *options.split()).percent()

    header("", *PEOPLE_SETS, "Mean", *MOTION_SETS, "Mean", "HDM05", "Walking")
    for name, options in INGREDIENTS.items():
        people, motion = ([score(one, options) for one in sets] for sets in [PEOPLE_SETS, MOTION_SETS])
        walks = ours("evaluate", data / "cmu-walking", *options.split()).percent()
        row(name, *people, mean(people), *motion, mean(motion), score("HDM05", options), walks)


def walking(data: Path, presets: list[str]) -> None:
    """Walking's accuracy by 10 × 10 folds, and its relevance by 10."""
    header("Preset", "Accuracy", "Leading channels", "Median relevance")
    for preset in presets:
        source: list[str | Path] = [data / "cmu-walking", "--preset", preset]
        channels = sorted(ours("explain", *source).result["channels"], key=lambda channel: -channel["relevance"])
        leading = ", ".join(f"{channel['name']} {channel['relevance']:.2f}" for channel in channels[:3])
        accuracy = ours("evaluate", *source, "--repeats", "10").percent()
        row(preset, accuracy, leading, median(channel["relevance"] for channel in channels))


def dimensions(data: Path) -> None:
    """What cutting dimensions does under `paper`."""
    header("Set", "Dimensions", "Accuracy", "Top 9 channels alone", "Total variance", "Unregularised", "Selected")
    sets: dict[str, list[str | Path]] = {"Walking": [data / "cmu-walking"]}
    sets["HDM05"] = [*split(data, "HDM05"), *ACTORS]
    for name, source in sets.items():
        for dims in ["all", "95%"]:
            run = ours("explain", *source, "--preset", "paper", "--effective-dims", dims)
            found = run.result
            top = next(100 * point["accuracy"] for point in found["channel_curve"] if point["channels"] == 9)
            variances = [f"{found[key]:.3f}" for key in ["total_variance", "total_variance_unregularized"]]
            row(name, f"{dims}: {found['effective_dims']}", run.percent(), top, *variances, " ".join(found["selected"]))


def norms(data: Path) -> None:
    """How well the training people's good recordings, as a norm, tell the test people's faulty ones."""
    header("Set", "AUC, %", "Good ones with a finding", "Faulty ones")
    sets = [("squats", "correct", []), ("kinect-gait", "normal", []), ("pd-gait", "control", ["--cycles"])]
    for name, good, options in sets:
        train, test = (list(csv.DictReader(path.read_text().splitlines())) for path in split(data, name))
        takes = data.resolve() / "people" / name
        with tempfile.TemporaryDirectory() as folder:
            norm = Path(folder, "good.csv")
            rows = [[takes / one["path"], one["group"]] for one in train if one["label"] == good]
            with norm.open("w", newline="") as file:
                csv.writer(file).writerows([["path", "group"], *rows])
            sides = [[takes / one["path"] for one in test if (one["label"] == good) == side] for side in [True, False]]
            found = [ours("compare", *paths, "--to", norm, *options) for paths in sides]
        sound, faulty = (run.result["comparisons"] for run in found)
        auc = mean(one["distance"] < other["distance"] for one in sound for other in faulty)
        row(name, 100 * auc, *(100 * mean(bool(one["findings"]) for one in side) for side in [sound, faulty]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="all by default")
    parser.add_argument("--presets", nargs="+", default=["fast", "full", "paper"], help="for splits and walking")
    arguments = parser.parse_args()
    tables: dict[str, Callable[[Path], None]] = {
        "splits": partial(splits, presets=arguments.presets),
        "ingredients": ingredients,
        "walking": partial(walking, presets=arguments.presets),
        "dimensions": dimensions,
        "norms": norms,
    }
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"no such table: {', '.join(unknown)}")
    for name in arguments.tables or tables:
        tables[name](arguments.data)


if __name__ == "__main__":
    main()
