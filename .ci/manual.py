"""Runs the examples, and every Rust and shell snippet of the README and the manual. Checks their links too."""

import os
import re
import subprocess
from pathlib import Path

from built import BUILT, ROOT, require, run
from pages import PAGES, blocks, clone

MOTIONS = [ROOT / f"examples/data/BasicMotions_{part}.ts" for part in ["TRAIN", "TEST"]]

# What is already built stands in for Cargo. Other steps of CI test and install.
CARGO = """
cargo() {
    case "$*" in
        "run --release --example "*) "$BUILT/examples/$4" "${@:5}" ;;
        "test --workspace" | "install --locked --path crates/dtw-lmnn-cli") ;;
        *) echo "nothing checks 'cargo $*', so it belongs inline" >&2; return 1 ;;
    esac
}
"""

# Patterns for what a page says that its commands print.
PROMISES = {
    "tutorial.md": [
        "The most weight goes to RightShoulder, LeftKnee",
        (
            "LeftKnee.rx is 14° lower than in the other classes from 57% to 82% of the movement "
            r"\(uncorrected 95%\sinterval 13 to 16, [^)]*\), and by up to 20° at 69%"
        ),
        r"limp.bvh\tlimp",
    ],
    "worked-examples.md": ["12 recordings of 6 channels", r"new\ttwist", "16 recordings of 10 channels", r"csv\twave"],
    "spot.md": ["session.csv: 5 events"],
    "streams.md": ["session.csv: 5 events"],  # that page's name in the last release
}


def links(page: Path) -> None:
    def leads_somewhere(path: str, anchor: str) -> bool:
        target = page.parent / (path or page.name)
        if not (anchor and target.is_file()):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
        return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    found = re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8"))
    broken = [link for link in found if not leads_somewhere(*link)]
    require(not broken, f"the links of {page.relative_to(ROOT)} lead somewhere {broken or ''}")


def languages(page: Path) -> None:
    """A tag such as `rust,no_run` or `bash` would let a snippet go unchecked."""
    tags = set(re.findall(r"```(.*)\n(?s:.*?)```", page.read_text(encoding="utf-8")))
    require(tags <= {"rust", "python", "sh", "text"}, f"each block of {page.relative_to(ROOT)} runs, or is text")


def rust(page: Path, root: Path = ROOT) -> None:
    if blocks(page, "rust"):
        libraries = [f"--extern={path.stem[3:]}={path}" for path in BUILT.glob("libdtw_lmnn*.rlib")]
        command = ["rustdoc", "--test", str(page), "--edition=2024", f"-Ldependency={BUILT}/deps", *libraries]
        with clone(root) as folder:
            subprocess.run(command, cwd=folder, check=True)


def shell(page: Path, root: Path = ROOT) -> None:
    """Runs a page's shell blocks as one script."""
    if not (commands := blocks(page, "sh")):
        return
    environment = os.environ | {"BUILT": str(BUILT), "PATH": f"{BUILT}{os.pathsep}{os.environ['PATH']}"}
    bash = ["bash", "-eo", "pipefail", "-c", CARGO + "".join(commands)]
    with clone(root) as folder:
        done = subprocess.run(bash, cwd=folder, env=environment, text=True, capture_output=True, check=False)
    require(done.returncode == 0, f"the commands of {page.relative_to(root)} run {done.stderr * bool(done.returncode)}")
    for promise in PROMISES.get(page.name, []):
        require(re.search(promise, done.stdout + done.stderr), f"they print {promise}")


def examples(folder: Path) -> None:
    require("39 of 40" in run("examples/classify"), "classify")
    require(re.findall(r"taken for: (\w+)", run("examples/app")) == ["circle", "unknown", "zigzag"], "app")
    require(run("examples/spot").count("circle") == 3, "spot")
    require(run("examples/regularize_alone").count("becomes [1.00, 0.00, 0.00]") == 3, "regularize_alone")
    require("not built in" in run("examples/own_stages"), "own_stages")
    require(re.search(r"Wine LMNN: error  [0-4]\.", run("examples/iris_and_wine", folder=folder)), "iris_and_wine")
    require(run("examples/paper_tables", f"Motions={MOTIONS[0]}").count("| Motions") == 3, "paper_tables")
    require(run("examples/planted", "1").count("%") > 12, "planted")
    require("20% loose" in run("examples/open_set", *MOTIONS), "open_set")


if __name__ == "__main__":
    for page in PAGES:
        links(page)
        languages(page)
        rust(page)
        shell(page)
    links(ROOT / "js/README.md")
    with clone() as folder:
        examples(folder)
