"""The pages whose snippets run, and the folder in which they do."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from built import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "crates/dtw-lmnn-cli/README.md"]


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@contextmanager
def clone() -> Iterator[Path]:
    """A scratch folder with a clone's bundled data, so that snippets may write files."""
    with tempfile.TemporaryDirectory() as scratch:
        for folder in ["examples/data", "fixtures/manual"]:
            shutil.copytree(ROOT / folder, Path(scratch, folder))
        yield Path(scratch)
