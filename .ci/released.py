"""Runs the Rust and shell snippets of the last release's README and manual against today's product."""

import io
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

from built import ROOT, require
from manual import rust, shell
from pages import DATA, PAGES, blocks, pages

VERSION, COMMIT = "0.2.0", "b629c42"


class Upgrade(NamedTuple):
    """A deliberate break: what a user must change on one page, and the words of the changelog that say so."""

    page: str
    old: str
    new: str
    changelog: str


UPGRADES: list[Upgrade] = []


def unpack(folder: Path) -> None:
    paths = ["README.md", "docs", "crates/dtw-lmnn-cli/README.md", *DATA]
    archive = subprocess.check_output(["git", "archive", COMMIT, *paths], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as release:
        release.extractall(folder, filter="data")


def upgrade(folder: Path, step: Upgrade) -> None:
    text = (folder / step.page).read_text(encoding="utf-8")
    require(step.old in text, f"{step.page} of {VERSION} has {step.old}")
    changelog = " ".join((ROOT / "CHANGELOG.md").read_text(encoding="utf-8").split())
    require(step.changelog in changelog, f"the changelog says {step.changelog}")
    (folder / step.page).write_text(text.replace(step.old, step.new), encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        release = Path(scratch)
        unpack(release)
        for step in UPGRADES:
            upgrade(release, step)
        for language, check in [("rust", rust), ("sh", shell)]:
            # What today's manual still has word for word, manual.py runs.
            unchanged = [blocks(page, language) for page in PAGES]
            for page in pages(release):
                if blocks(page, language) not in unchanged:
                    check(page, release)
    print(f"ok: the manual of {VERSION} runs")
