"""Runs the Python snippets of the README and the manual, each page's as one program."""

import re
import subprocess
import sys

from built import ROOT, require

if __name__ == "__main__":
    for page in [ROOT / "README.md", ROOT / "docs/python.md"]:
        blocks = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
        subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=ROOT, check=True)
        require(blocks, f"the {len(blocks)} Python snippets of {page.name} run")
