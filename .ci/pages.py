"""The pages whose snippets run, and the folder in which they do."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from built import ROOT

DATA = ["examples/data", "fixtures/manual"]


def pages(root: Path) -> list[Path]:
    return [root / "README.md", *sorted(root.glob("docs/*.md")), root / "crates/dtw-lmnn-cli/README.md"]


PAGES = pages(ROOT)


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@contextmanager
def clone(root: Path = ROOT) -> Iterator[Path]:
    """A scratch folder with a clone's bundled data, so that snippets may write files."""
    with tempfile.TemporaryDirectory() as scratch:
        for folder in DATA:
            shutil.copytree(root / folder, Path(scratch, folder))
        yield Path(scratch)
