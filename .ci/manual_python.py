"""Runs the Python snippets of the README and the manual, each page's as one program."""

import subprocess
import sys

from built import ROOT, require
from pages import PAGES, blocks, clone

if __name__ == "__main__":
    for page in PAGES:
        if snippets := blocks(page, "python"):
            with clone() as folder:
                done = subprocess.run([sys.executable, "-c", "\n".join(snippets)], cwd=folder, check=False)
            require(done.returncode == 0, f"the Python snippets of {page.relative_to(ROOT)} run")
