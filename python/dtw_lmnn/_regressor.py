"""A number as the target, as a scikit-learn regressor."""

import os
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._errors import DataError, warn
from ._job import Job, Progress
from ._labels import column, group_names
from ._recordings import is_matrix, to_recordings, were_read
from ._series import Floats, column_names, floats, unmasked
from ._settings import count, mapping, to_json, to_settings


class DtwLmnnRegressor(RegressorMixin, BaseEstimator):
    """Predicts a number from multichannel recordings, with a 90% interval.

    X and the arguments are as for `DtwLmnnClassifier`, except that a matrix is a feature table.
    Without `calibration` it trains several times sooner, and gives no intervals.
    """

    def __init__(
        self,
        *,
        calibration: bool = True,
        channel_names: Sequence[str] | None = None,
        frame_rate: float | None = None,
        preparation: dict[str, Any] | None = None,
        settings: dict[str, Any] | None = None,
        random_state: int = 0,
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.calibration = calibration
        self.channel_names = channel_names
        self.frame_rate = frame_rate
        self.preparation = preparation
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learns from samples and their numbers. With `groups`, the intervals hold for new people."""
        data = self._labelled(X, y, groups, reset=True)
        with self._job() as job:
            self.model_ = _native.Regressor.fit(job, self._settings_json(), data)
        return self

    def predict(self, X: Any) -> Floats:
        """The number for each sample, of shape (n_samples,). It is NaN for one that is unlike anything taught."""
        answers = self._answers(X)
        if odd := [(place, reason) for place, (_, _, reason) in enumerate(answers) if reason]:
            first = f"sample {odd[0][0]}: {odd[0][1]}"
            warn(f"{len(odd)} of {len(answers)} samples are unlike anything taught, and get NaN; {first}", "unknown")
        return np.array([np.nan if reason else best for best, _, reason in answers])

    def predict_interval(self, X: Any) -> Floats:
        """Where the true number lies for 90% of new people, of shape (n_samples, 2); NaN where that is unknown."""
        return np.array([interval or [np.nan, np.nan] for _, interval, _ in self._answers(X)])

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R². A sample that would get NaN is scored by the value that it would have had."""
        return float(r2_score(y, [best for best, _, _ in self._answers(X)], sample_weight=sample_weight))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that Rust and the command line read too. It holds no samples."""
        check_is_fitted(self, "model_")
        self.model_.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads what `save` or `train --target` wrote."""
        estimator = cls()
        estimator.model_ = _native.Regressor.load(path)
        estimator._names, columns = estimator.model_.describe()
        estimator._is_table = estimator._names is None
        if columns:
            estimator.feature_names_in_ = np.array(columns, dtype=object)
        return estimator

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _job(self) -> Job:
        return Job(self.n_jobs, self.progress)

    def _settings_json(self) -> str:
        seed = count("random_state", self.random_state, 0)
        own = dict(calibration=self.calibration, preparation=self.preparation, random_state=seed)
        return to_json(to_settings(own) | to_settings(mapping("settings", self.settings)))

    def _answers(self, X: Any) -> list[tuple[float, list[float] | None, str | None]]:
        check_is_fitted(self, "model_")
        with self._job() as job:
            return self.model_.predict(job, self._labelled(X, None, None, reset=False))

    def _labelled(self, X: Any, y: Any, groups: Any = None, *, reset: bool) -> _native.Data:
        if reset:
            self._is_table: bool = is_matrix(X)
            if y is None:
                raise DataError("learning requires y to be passed, but the target y is None")
        samples: Any
        if self._is_table:
            samples = validate_data(self, unmasked(X), dtype=np.float64, reset=reset)
        else:
            samples = to_recordings(X, self.channel_names if reset else self._names, self.frame_rate, None, first=0)
            if reset:
                self._names: list[str] | None = None if were_read(X) else samples[0].channel_names
        numbers = None if y is None else [repr(value) for value in floats("y", column("y", y, len(samples))).tolist()]
        people = group_names(groups, len(samples))
        if self._is_table:
            return _native.Data.of_table(samples, column_names(X), numbers, people)
        return _native.Data.of_recordings(samples, numbers, people)
