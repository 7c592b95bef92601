"""Compiles the examples, benchmarks and tests of each release against today's crates.

cargo-semver-checks would not do: it sees one crate at a time, so it cannot follow our re-exports.
"""

import io
import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from built import BUILT, ROOT

RELEASES = {"0.1.0": "32d058c"}


def check(commit: str, folder: Path) -> None:
    """Lays the release's programs over a copy of today's libraries, and has Cargo check them."""
    for name in ["Cargo.toml", "Cargo.lock"]:
        shutil.copy2(ROOT / name, folder)
    shutil.copytree(ROOT / "crates", folder / "crates", ignore=shutil.ignore_patterns("tests", "target"))
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as release:
        programs = [entry for entry in release if is_program(Path(entry.name).parts)]
        release.extractall(folder, programs, filter="data")
    environment = os.environ | {"CARGO_TARGET_DIR": str(BUILT.parent / "released")}
    targets = ["--examples", "--test", "*", "--bench", "*"]
    command = ["cargo", "check", "--quiet", "--workspace", "--all-features", *targets]
    subprocess.run(command, cwd=folder, env=environment, check=True)


def is_program(path: tuple[str, ...]) -> bool:
    return path[0] in ("examples", "benches") or (path[0] == "crates" and path[2:3] == ("tests",))


if __name__ == "__main__":
    for version, commit in RELEASES.items():
        with tempfile.TemporaryDirectory() as scratch:
            check(commit, Path(scratch))
        print(f"ok: the programs of {version} compile")
