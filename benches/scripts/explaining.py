"""Times `explain` beside one `evaluate`, and beside itself under `full`, on all of kinect-gait.

    python3 benches/scripts/explaining.py DATA

`full` takes very long, so it is stopped once it has run for eleven times as long as `fast`.
"""

import subprocess
import sys
import time
from pathlib import Path

from harness import build, header, ours, row, split

PATIENCE = 11

if __name__ == "__main__":
    files = split(Path(sys.argv[1]), "kinect-gait")
    evaluate, explain = (ours(command, *files).seconds for command in ["evaluate", "explain"])
    header("`evaluate`, s", "`explain`, s", "Ratio", "Under `full`, s")
    start = time.perf_counter()
    try:
        command: list[str | Path] = [build("--bin", "dtw-lmnn"), "explain", *files, "--preset", "full"]
        subprocess.run(command, stdout=subprocess.DEVNULL, timeout=PATIENCE * explain, check=True)
        full = f"{time.perf_counter() - start:.0f}"
    except subprocess.TimeoutExpired:
        full = f"over {PATIENCE * explain:.0f}"
    row(evaluate, explain, explain / evaluate, full)
