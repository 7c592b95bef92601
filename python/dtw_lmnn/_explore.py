"""Odd recordings and clusters, without labels."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._experiment import Result
from ._job import Job, Progress
from ._labels import group_names
from ._recordings import is_matrix, to_recordings, were_read
from ._series import Collection, Floats, unmasked
from ._settings import count, mapping, to_json


class Exploration(Result):
    """The odd recordings and the clusters, as `explore --json` gives them. From `explore`."""

    _main_table = "samples"


def explore(
    X: Collection,
    groups: ArrayLike | None = None,
    *,
    n_clusters: int | None = None,
    channel_names: Sequence[str] | None = None,
    frame_rate: float | None = None,
    preparation: Mapping[str, Any] | None = None,
    random_state: int = 0,
    show_names: bool = False,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> Exploration:
    """Ranks recordings by oddness, and clusters them. `groups` lets it tell if the clusters merely follow the subject.

    Without `n_clusters` it takes the clearest number, or 1. The other arguments are those of `DtwLmnnClassifier`.
    """
    recordings = to_recordings(X, channel_names, frame_rate, None, first=0)
    data = _native.Data.of_recordings(recordings, None, group_names(groups, len(recordings)))
    with Job(n_jobs, progress) as job:
        settings = _settings(n_clusters, preparation, random_state)
        return Exploration(*_native.explore(job, data, settings, bool(show_names)))


class DtwKMeans(ClusterMixin, BaseEstimator):
    """k-means in which each centre is a DTW average, and each distance an alignment with it.

    With `n_clusters=None` it takes the clearest number, or 1. X and the other arguments are as for `DtwLmnnClassifier`.

    Attributes
    ----------
    labels_ : array of shape (n_samples,)
    cluster_centers_ : list of arrays of shape (n_channels, n_frames)
        Each cluster's template, in the prepared channels and at its recordings' mean length.
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        channel_names: Sequence[str] | None = None,
        frame_rate: float | None = None,
        preparation: dict[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.channel_names = channel_names
        self.frame_rate = frame_rate
        self.preparation = preparation
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: Collection, y: object = None) -> Self:
        """Finds the clusters. `y` is ignored."""
        seed = self.random_state or 0
        seed = check_random_state(seed).randint(2**31 - 1) if isinstance(seed, np.random.RandomState) else seed
        data, settings = self._data(X, reset=True), _settings(self.n_clusters, self.preparation, seed)
        with Job(self.n_jobs, self.progress) as job:
            self._clustering, labels = _native.Clustering.fit(job, data, settings)
        self.labels_ = np.array(labels, dtype=np.intp)
        self.n_iter_, templates = self._clustering.describe()
        self.cluster_centers_ = [np.array(one) for one in templates]
        return self

    def distances(self, X: Collection) -> Floats:
        """Each recording's distance to each template, of shape (n_samples, n_clusters)."""
        check_is_fitted(self, "labels_")
        with Job(self.n_jobs, self.progress) as job:
            return np.array(self._clustering.distances(job, self._data(X, reset=False)))

    def predict(self, X: Collection) -> NDArray[np.intp]:
        """The cluster of each recording: that of the nearest template."""
        return np.asarray(self.distances(X).argmin(axis=1), dtype=np.intp)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _data(self, X: Any, *, reset: bool) -> _native.Data:
        if is_matrix(X) and (reset or hasattr(self, "n_features_in_")):
            X = validate_data(self, unmasked(X), dtype=np.float64, reset=reset)
        recordings = to_recordings(X, self.channel_names if reset else self._names, self.frame_rate, None, first=0)
        if reset:
            self._names: list[str] | None = None if were_read(X) else recordings[0].channel_names
        return _native.Data.of_recordings(recordings, None, None)


def _settings(clusters: int | None, preparation: object, seed: int) -> str:
    wanted = None if clusters is None else count("n_clusters", clusters, 1)
    prepared = mapping("preparation", preparation)
    return to_json(dict(clusters=wanted, preparation=prepared, random_state=count("random_state", seed, 0)))
