"""One call into Rust: its threads, its progress and its warnings."""

import json
import os
import sys
from collections.abc import Callable
from typing import TypeAlias

from . import _native
from ._errors import SettingError, warn
from ._settings import is_integer

Progress: TypeAlias = bool | Callable[[str, int, int], object]


class Job:
    """A context that gives a `_native.Job`, and passes its warnings on when it ends."""

    def __init__(self, n_jobs: int | None = -1, progress: Progress = False) -> None:
        self._line_shown = False
        self._callback = progress if callable(progress) else self._show if progress else None
        self._job = _native.Job(_threads(n_jobs), self._callback)

    def __enter__(self) -> _native.Job:
        return self._job

    def __exit__(self, *_: object) -> None:
        if self._line_shown:
            print(file=sys.stderr)
        for warning in json.loads(self._job.warnings()):
            warn(warning["message"], warning["kind"])

    def report(self, step: str, done: int, total: int) -> None:
        """Tells of a step that does not run in Rust."""
        if self._callback:
            self._callback(step, done, total)

    def _show(self, step: str, done: int, total: int) -> None:
        self._line_shown = True
        print(f"\r{step:<24}{done / max(total, 1):4.0%}", end="", file=sys.stderr, flush=True)


def _threads(n_jobs: int | None) -> int:
    """Counts as scikit-learn does. 0 leaves it to rayon, which knows the process's share of the cores."""
    if n_jobs is None:
        return 1
    if not is_integer(n_jobs) or n_jobs == 0:
        raise SettingError(f"n_jobs must be a number of threads, or -1 for all cores, not {n_jobs!r}")
    if n_jobs == -1:
        return 0
    cores = os.cpu_count() or 1
    return int(min(n_jobs, cores) if n_jobs > 0 else max(cores + 1 + n_jobs, 1))
