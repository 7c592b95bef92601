"""Runs every Rust snippet of the README and the manual, the commands of its worked examples, and the examples."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from built import BUILT, ROOT, require, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MOTIONS = [ROOT / f"examples/data/BasicMotions_{part}.ts" for part in ["TRAIN", "TEST"]]


def snippets() -> None:
    libraries = [f"--extern={name}={BUILT}/lib{name}.rlib" for name in ["dtw_lmnn", "dtw_lmnn_gpu"]]
    for page in PAGES:
        if "```rust" in page.read_text(encoding="utf-8"):
            command = ["rustdoc", "--test", str(page), "--edition=2024", f"-Ldependency={BUILT}/deps", *libraries]
            subprocess.run(command, cwd=ROOT, check=True)


def links() -> None:
    targets = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))]
    require(not (broken := [link for page, link in targets if not (page.parent / link).exists()]), f"links {broken}")


def commands(page: str, folder: Path) -> str:
    """Runs a page's shell blocks, less its `cargo` lines, and gives all that they print."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    script = "\n".join(line for block in blocks for line in block.splitlines() if not line.startswith("cargo "))
    environment = os.environ | {"PATH": f"{BUILT}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, text=True, capture_output=True, check=False
    )
    require(done.returncode == 0, f"the commands of {page} {done.stderr if done.returncode else 'run'}")
    return done.stdout + done.stderr


def exports(folder: Path) -> None:
    output = commands("worked-examples.md", shutil.copytree(ROOT / "fixtures/manual", folder / "exports"))
    for said in ["12 recordings of 6 channels", "new\ttwist", "16 recordings of 10 channels", "new.csv\twave"]:
        require(said in output, f"the worked examples print {said!r}")


def tutorial(folder: Path) -> None:
    """Its `cargo` lines only install the binary and write the data, so those that are built stand in for them."""
    run("examples/walkers", folder / "tutorial")
    output = commands("tutorial.md", folder)
    require(re.search(r"Joints by gain: (LeftKnee|RightShoulder) [\d.]+, (LeftKnee|RightShoulder)", output), "joints")
    require("s7_limp.bvh\tlimp" in output, "the tutorial recognises the limp")


def examples(folder: Path) -> None:
    require("40 of 40" in run("examples/classify"), "classify")
    require(re.findall(r"taken for: (\w+)", run("examples/app")) == ["circle", "unknown", "zigzag"], "app")
    require(run("examples/spot").count("circle") == 3, "spot")
    require(run("examples/regularize_alone").count("becomes [1.00, 0.00, 0.00]") == 3, "regularize_alone")
    require("not built in" in run("examples/own_stages"), "own_stages")
    require(re.search(r"Wine LMNN: error  [0-4]\.", run("examples/iris_and_wine", folder=folder)), "iris_and_wine")
    require(run("examples/paper_tables", f"Motions={MOTIONS[0]}").count("| Motions |") == 2, "paper_tables")
    require("20% loose" in run("examples/open_set", *MOTIONS), "open_set")


if __name__ == "__main__":
    links()
    snippets()
    with tempfile.TemporaryDirectory() as scratch:
        tutorial(Path(scratch))
        exports(Path(scratch))
        examples(Path(scratch))
