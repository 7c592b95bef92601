"""Times `explain` beside one `evaluate`, on all of kinect-gait.

python3 benches/scripts/explaining.py DATA
"""

import sys
from pathlib import Path

from harness import header, ours, row, split

if __name__ == "__main__":
    files = split(Path(sys.argv[1]), "kinect-gait")
    evaluate, explain = (ours(command, *files).seconds for command in ["evaluate", "explain"])
    header("`evaluate`, s", "`explain`, s", "Ratio")
    row(evaluate, explain, explain / evaluate)
