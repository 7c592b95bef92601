"""LMNN and its regulariser, on plain vectors."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, validate_data

from . import _native
from ._estimator import Estimator
from ._job import Job, Progress
from ._labels import encode, group_names
from ._series import Floats, unmasked
from ._settings import is_integer


class LMNN(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Large margin nearest neighbour learning: a linear map under which kNN does well, with a proof of its optimum.

    Parameters
    ----------
    n_neighbors : int, default=3
        The targets of each sample.
    n_components : int, optional
        The most rows of `components_`. That problem is not convex, so it has no lower bound.
    c : float, default=1.0
        The weight of margin violations against the pull of targets. metric-learn's `regularization` is 1 / (1 + c).
    shrinkage : float, optional
        The pull toward equal weights; none by default. It is meant for `scaling=True`.
    scaling : bool, optional
        Whether features are first brought to one size, which becomes part of `components_`; not by default.
    solver : {"lagrangian", "diagonal"}, optional
        A full matrix, the default, or one weight for each feature.
    effective_dims : {"all", "auto"}, int or float, default="all"
        The dimensions that the regulariser keeps: a count, or a share of the eigenvalues' sum.
    max_iter : int, optional
        The most iterations of the solver.
    tolerance : float, optional
        The relative gap at which it stops; 1e-5 by default.
    max_memory : int, optional
        Refuses a job that needs more bytes; by default, more than are available.
    settings : dict, optional
        Any of the library's settings, as `--save-settings` writes them. They override the other arguments.
    random_state : int or RandomState, default=0
        Seeds inner cross-validations. None is 0.
    n_jobs : int, default=-1
        Threads; -1 for all cores. They change no result.
    progress : bool or callable, default=False
        Shows progress on standard error, or calls `progress(step, done, total)`.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        L, after regularising.
    feature_importances_ : ndarray of shape (n_features,)
        The diagonal of M as the learner saw it, scaled to a sum of 1.
    certificate_ : Certificate or None
        How close the solver came to the optimum.
    n_iter_ : int
        Its iterations.
    settings_ : dict
        The settings as they were used.
    """

    _takes_recordings = False

    def __init__(
        self,
        n_neighbors: int = 3,
        *,
        n_components: int | None = None,
        c: float = 1.0,
        shrinkage: float | None = None,
        scaling: bool | None = None,
        solver: str | None = None,
        effective_dims: str | float = "all",
        max_iter: int | None = None,
        tolerance: float | None = None,
        max_memory: int | None = None,
        settings: dict[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.c = c
        self.shrinkage = shrinkage
        self.scaling = scaling
        self.solver = solver
        self.effective_dims = effective_dims
        self.max_iter = max_iter
        self.tolerance = tolerance
        self.max_memory = max_memory
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learns from X of shape (n_samples, n_features), with one label, and perhaps one group, for each row."""
        self._forget()
        rows = self._samples(X, reset=True)
        data = self._data(rows, encode(y, len(rows))[1], group_names(groups, len(rows)))
        with self._job() as job:
            self._adopt(_native.Model.fit(job, self._settings_json(), data))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Maps (n_samples, n_features) to (n_samples, n_components), where Euclidean distance is the learned one."""
        self._fitted()
        mapped: Floats = self._samples(X, reset=False) @ self.components_.T
        return mapped

    def get_mahalanobis_matrix(self) -> Floats:
        """M = LᵀL, of shape (n_features, n_features)."""
        self._fitted()
        return self.components_.T @ self.components_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _settings(self) -> dict[str, Any]:
        # Calibration serves a classifier, and would take five more solves.
        return {"calibration": False} | super()._settings()

    def _samples(self, X: Any, *, reset: bool) -> Floats:
        rows: Floats = np.require(validate_data(self, unmasked(X), dtype=np.float64, reset=reset), requirements="A")
        return rows

    def _data(self, samples: Floats, labels: list[str] | None = None, groups: list[str] | None = None) -> _native.Data:
        columns = list(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None
        return _native.Data.of_table(samples, columns, labels, groups)

    def _adopt(self, model: _native.Model) -> dict[str, Any]:
        facts = super()._adopt(model)
        self.components_ = model.components()
        self._n_features_out, self.n_features_in_ = self.components_.shape
        self.n_iter_ = self.certificate_.iterations if self.certificate_ else 0
        # Selecting features leaves the model with fewer columns than it was given.
        if facts["columns"] is not None:
            self.feature_names_in_ = np.array(facts["columns"], dtype=object)
        return facts

    def _adopt_file(self, model: _native.Model, facts: dict[str, Any]) -> None:
        self._adopt(model)


def regularize(components: ArrayLike, differences: ArrayLike, effective_dims: str | float = "all") -> Floats:
    """Removes from a learned L what the data never showed, so that its weights can be read.

    Parameters
    ----------
    components : array-like of shape (n_components, n_features)
        L, from any metric learner.
    differences : array-like of shape (n_pairs, n_features)
        The vectors that L was applied to: differences of samples, or pair features. Centred samples span the same
        directions as all their differences, and do as well.
    effective_dims : "all", int or float, default="all"
        The leading directions of `differences` to keep: a count, or a share of the eigenvalues' sum. "all" keeps each
        in which they vary, and changes none of their distances.

    Returns
    -------
    ndarray of shape (n_components, n_features)
    """
    given = {"components": components, "differences": differences}
    matrices = [
        check_array(unmasked(matrix), dtype=np.float64, copy=True, input_name=name) for name, matrix in given.items()
    ]
    is_share = isinstance(effective_dims, Real) and not is_integer(effective_dims)
    rule = f"{100 * float(effective_dims)}%" if is_share else str(effective_dims)
    with Job() as job:
        return _native.regularize(job, matrices[0], matrices[1], rule)
