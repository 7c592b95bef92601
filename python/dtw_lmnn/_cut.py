"""Cuts takes into their repetitions."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from . import _native
from ._classifier import DtwLmnnClassifier
from ._experiment import Result
from ._job import Job, Progress
from ._labels import group_names
from ._recordings import as_collection, to_recordings
from ._series import Collection
from ._settings import mapping, to_json
from .stream import StreamModel


class Repetition(NamedTuple):
    """One repetition, which is `take[:, start:stop]`."""

    start: int
    stop: int


class Cuts(Result):
    """The repetitions of several takes, as `cut --json` gives them. From `cut_all`."""

    _main_table = "takes"

    @property
    def repetitions(self) -> list[list[Repetition]]:
        """Those of each take, with frames counted from 0."""
        return [[Repetition(one["first"] - 1, one["last"]) for one in take["repetitions"]] for take in self["takes"]]


def cut(take: Any, like: Any = None, **options: Any) -> list[Repetition]:
    """The repetitions in one take: a `Recording`, a DataFrame, or an array of shape (n_channels, n_frames).

    `cut_all` describes `like` and the options.
    """
    return cut_all([take], like, **options).repetitions[0]


def cut_all(
    X: Collection,
    like: Any = None,
    *,
    labels: ArrayLike | None = None,
    channel_names: Sequence[str] | None = None,
    frame_rate: float | None = None,
    preparation: Mapping[str, Any] | None = None,
    show_names: bool = False,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> Cuts:
    """Finds the repetitions in each take, and draws them.

    Parameters
    ----------
    X : list of takes
    like : optional
        What to follow: one example or a list of them, a fitted classifier, a `StreamModel`, or a model's path.
        Without it, the movement that repeats is found.
    labels : array of shape (n_takes,), optional
        In place of the recordings' own. Takes of one label are cut at the same phase, and a label that names one of
        a model's classes picks that class.
    channel_names, frame_rate, preparation, n_jobs, progress
        As for `DtwLmnnClassifier`. A model prepares takes in its own way.
    show_names : bool, default=False
        Names the takes in the report.
    """
    model = _model(like)
    if model and channel_names is None:
        channel_names = model.input_channels

    def data(takes: Any, labels: ArrayLike | None) -> _native.Data:
        recordings = to_recordings(takes, channel_names, frame_rate, None, first=0)
        return _native.Data.of_recordings(recordings, group_names(labels, len(recordings)), None)

    examples = None if like is None or model else data(as_collection(like), None)
    settings = to_json(mapping("preparation", preparation))
    with Job(n_jobs, progress) as job:
        native = model._native if model else None
        return Cuts(*_native.cut(job, data(X, labels), native, examples, settings, bool(show_names)))


def _model(like: Any) -> StreamModel | None:
    if isinstance(like, str | os.PathLike):
        return StreamModel.load(like)
    if isinstance(like, DtwLmnnClassifier):
        return like.for_streams()
    return like if isinstance(like, StreamModel) else None
