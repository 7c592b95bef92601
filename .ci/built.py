"""The programs that `cargo build` has made."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILT = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"


def run(program: str, *arguments: str | Path, folder: Path = ROOT) -> str:
    """The standard output of the binary or an example, which must succeed."""
    return subprocess.check_output([BUILT / program, *arguments], cwd=folder, text=True)


def require(holds: object, claim: str) -> None:
    if not holds:
        raise SystemExit(f"not so: {claim}")
    print(f"ok: {claim}", flush=True)
