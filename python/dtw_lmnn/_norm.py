"""Compares recordings with good ones."""

import os
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._experiment import Result
from ._job import Job, Progress
from ._labels import group_names
from ._recordings import as_collection, to_recordings, were_read
from ._series import Floats
from ._settings import mapping, to_json


class Comparisons(Result):
    """How recordings compare with a norm, as `compare --json` gives it. From `Norm.compare`."""

    _main_table = "comparisons"

    @property
    def distance(self) -> Floats:
        """Each one's distance. A typical good recording has 1."""
        return self._each("distance")

    @property
    def quality(self) -> Floats:
        """Each one's quality, from 0 to 1."""
        return self._each("quality")

    @property
    def p_value(self) -> Floats:
        """The chance that a new person's good recording lies as far; NaN if the norm is a single recording."""
        return self._each("p_value")

    @property
    def findings(self) -> list[list[dict[str, Any]]]:
        """Each one's findings, the clearest first."""
        return [one["findings"] for one in self["comparisons"]]

    def _each(self, key: str) -> Floats:
        return np.array([one[key] for one in self["comparisons"]], dtype=np.float64)


class Norm(BaseEstimator):
    """What good recordings are like. It keeps them, so that nobody is compared with themselves.

    The arguments, and the forms that recordings may take, are those of `DtwLmnnClassifier`.
    """

    def __init__(
        self,
        *,
        channel_names: Sequence[str] | None = None,
        frame_rate: float | None = None,
        preparation: dict[str, Any] | None = None,
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.channel_names = channel_names
        self.frame_rate = frame_rate
        self.preparation = preparation
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, good: Any, groups: ArrayLike | None = None) -> Self:
        """Learns from one good recording or many. `groups` names each one's person, which the p-values rest on."""
        good = as_collection(good)
        self._good = to_recordings(good, self.channel_names, self.frame_rate, None, first=0, name="good")
        self._groups = group_names(groups, len(self._good))
        self._names = None if were_read(good) else self._good[0].channel_names
        with Job(self.n_jobs, self.progress) as job:
            settings = to_json(mapping("preparation", self.preparation))
            self.model_ = _native.fit_norm(job, self._good_data(), settings)
        return self

    def compare(
        self, X: Any, groups: ArrayLike | None = None, *, cycles: bool = False, show_names: bool = False
    ) -> Comparisons:
        """Compares one recording or many. With `cycles`, it first cuts each into its repetitions.

        Someone whom `groups` shows to be among several good people is compared with the others.
        """
        check_is_fitted(self)
        recordings = to_recordings(as_collection(X), self._names, self.frame_rate, None, first=0)
        names = group_names(groups, len(recordings))
        is_known = not _subjects(recordings, names).isdisjoint(_subjects(self._good, self._groups))
        data, good = _native.Data.of_recordings(recordings, None, names), self._good_data()
        with Job(self.n_jobs, self.progress) as job:
            found = _native.compare(
                job, data, self.model_, good if cycles or is_known else None, bool(cycles), bool(show_names)
            )
        return Comparisons(*found)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model for `compare --to` and `spot`. It holds no recordings."""
        check_is_fitted(self)
        with Job() as job:
            self.model_.save(job, path, None)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return state | {"model_": self.model_.to_bytes()} if "model_" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "model_" in state:
            with Job() as job:
                state = state | {"model_": _native.Model.from_bytes(job, state["model_"])}
        super().__setstate__(state)

    def _good_data(self) -> _native.Data:
        return _native.Data.of_recordings(self._good, None, self._groups)


def _subjects(recordings: list[_native.Recording], groups: list[str] | None) -> set[str]:
    return {name.lower() for name in groups or (one.group or one.name for one in recordings)}
