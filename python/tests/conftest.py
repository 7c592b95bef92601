import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "examples/data"

Command = Callable[..., Any]
Gestures = tuple[NDArray[np.float64], NDArray[Any]]


def gestures(count: int = 8, classes: int = 3, seed: int = 0, frames: int = 30) -> Gestures:
    """Recordings of four channels, of which the second alone tells the classes apart."""
    rng = np.random.default_rng(seed)
    y = np.tile(np.arange(classes), count)
    paces = rng.uniform(2, 14, (len(y), 4))
    paces[:, 1] = 3 + 5 * y
    return np.sin(paces[..., None] * np.linspace(0, 1, frames)) + rng.normal(0, 0.1, (len(y), 4, frames)), y


@pytest.fixture
def command(tmp_path: Path) -> Command:
    """Runs the binary that `cargo build` made, and gives its JSON."""
    program = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/dtw-lmnn"
    return lambda *words: json.loads(subprocess.check_output([program, *words, "--json"], cwd=tmp_path))
