"""What the benchmark scripts share: building and running our programs, and an environment for the peers."""

import json
import os
import subprocess
import sys
import time
import venv
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
AEON = "aeon==1.6.0"
SERIES_PEERS = [AEON, "dtaidistance==2.5.1", "tsdistances==0.1.7"]
MOTION_SETS = ["ArticularyWordRecognition", "BasicMotions", "Cricket", "Epilepsy", "Handwriting", "Libras", "NATOPS"]
PEOPLE_SETS = ["florence", "kinect-gait", "msr-action3d", "utd-skeleton", "squats"]
PEOPLE_SETS += ["utd-inertial", "daily-sports", "myo-emg", "pd-gait"]


def enter_environment(name: str, packages: list[str]) -> None:
    """Runs the script again under an interpreter in target/ that has these packages, with all held to one thread."""
    folder = ROOT / "target" / name
    if Path(sys.prefix).resolve() == folder.resolve():
        return
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not folder.exists():
        venv.create(folder, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *packages], check=True)
    threads = {f"{library}_NUM_THREADS": "1" for library in ["OMP", "NUMBA", "OPENBLAS", "RAYON"]}
    sys.exit(subprocess.run([python, *sys.argv], env=os.environ | threads, check=False).returncode)


@cache
def build(*target: str) -> str:
    """Builds one Cargo target for release, and returns its executable."""
    command = ["cargo", "build", "--quiet", "--release", "--workspace", "--message-format=json-render-diagnostics"]
    # With a bench among the targets, all targets share one build of the libraries.
    built = subprocess.run(
        [*command, *target, "--bench", "classify_job"], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True
    )
    artifacts = [artifact for artifact in map(json.loads, built.stdout.splitlines()) if artifact.get("executable")]
    return str(next(artifact["executable"] for artifact in artifacts if artifact["target"]["name"] == target[-1]))


@dataclass
class Run:
    """One run of a program."""

    result: dict[str, Any]
    seconds: float
    megabytes: float

    def percent(self, method: int = 0) -> float:
        """The accuracy of one of an evaluation's methods."""
        return 100 * float(self.result["methods"][method]["accuracy"])


def ours(*arguments: str | Path) -> Run:
    """Runs the binary."""
    return measure(build("--bin", "dtw-lmnn"), *arguments, "--json")


def measure(*command: str | Path) -> Run:
    """Runs a program that prints JSON. Linux counts its peak memory as at least this script's own."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(json.loads(output), time.perf_counter() - start, usage.ru_maxrss * unit / 1e6)


def uea(data: Path, name: str) -> tuple[Path, Path]:
    """The training and test files of an archive set."""
    return data / "uea" / f"{name}_TRAIN.ts", data / "uea" / f"{name}_TEST.ts"


def split(data: Path, name: str) -> tuple[Path, Path]:
    """The same for any set: one of new people, HDM05, or one of the archive."""
    if name in PEOPLE_SETS:
        return data / "people" / name / "train.csv", data / "people" / name / "test.csv"
    return (data / "hdm05" / "train", data / "hdm05" / "test") if name == "HDM05" else uea(data, name)


def header(*names: str) -> None:
    """Starts a Markdown table."""
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|", flush=True)


def row(*cells: str | float) -> None:
    """Prints a row of it."""
    print(f"| {' | '.join(cell if isinstance(cell, str) else f'{cell:.2f}' for cell in cells)} |", flush=True)
