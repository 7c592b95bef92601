"""The estimators as scikit-learn uses them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pytest
import sklearn
from conftest import gestures
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from dtw_lmnn import LMNN, DtwLmnnClassifier, regularize


def as_two_channels(X: Any) -> Any:
    return np.stack([X, np.square(X)], axis=1)


class OnThreeAxes(DtwLmnnClassifier):
    """The checks give only matrices. This makes each into a 3-D array, once it has passed as a matrix."""

    def _samples(self, X: Any, *, reset: bool, first: int = 0) -> Any:
        rows = [recording.values[0] for recording in DtwLmnnClassifier._samples(self, X, reset=reset)]
        return DtwLmnnClassifier()._samples(as_two_channels(rows), reset=True)


@pytest.mark.filterwarnings("ignore::dtw_lmnn.DtwLmnnWarning")
@parametrize_with_checks([LMNN(), DtwLmnnClassifier(), OnThreeAxes()])  # type: ignore[untyped-decorator]
def test_the_checks_of_scikit_learn(estimator: Any, check: Callable[[Any], None]) -> None:
    check(estimator)


@pytest.mark.parametrize("routed", [False, True])
def test_groups_reach_fit_in_two_workers(routed: bool) -> None:
    X, y = gestures(12)
    ragged, groups = [one[:, : 24 + at % 7] for at, one in enumerate(X)], np.arange(len(y)) // 9
    with sklearn.config_context(enable_metadata_routing=routed):
        model = DtwLmnnClassifier().set_fit_request(groups=True) if routed else DtwLmnnClassifier()
        options = {"cv": GroupKFold(4), "n_jobs": 2, "return_estimator": True, "return_indices": True}
        found = cross_validate(
            model, ragged, y, groups=None if routed else groups, params={"groups": groups}, **options
        )
    assert found["test_score"].mean() > 0.9
    train = found["indices"]["train"][0]
    scores = found["estimator"][0].decision_function(X)
    by_hand = [
        DtwLmnnClassifier().fit([ragged[at] for at in train], y[train], given) for given in (groups[train], None)
    ]
    assert [np.array_equal(scores, one.decision_function(X)) for one in by_hand] == [True, False]


@pytest.mark.parametrize(
    ("classifier", "name", "values"), [("templates", "frames", [16, 24]), ("kernel-ridge", "n_neighbors", [1, 3])]
)
def test_a_grid_search_over_a_pipeline(classifier: str, name: str, values: list[int]) -> None:
    X, y = gestures(12)
    pipeline = make_pipeline(FunctionTransformer(np.negative), DtwLmnnClassifier(classifier=classifier))
    grid = {"dtwlmnnclassifier__band": [None, 0.2], f"dtwlmnnclassifier__{name}": np.array(values)}
    search = GridSearchCV(pipeline, grid, cv=GroupKFold(3), n_jobs=2, scoring="neg_log_loss", error_score="raise")
    search.fit(X, y, groups=np.arange(len(y)) // 6)
    assert len(set(search.cv_results_["mean_test_score"])) == 4
    assert search.best_estimator_.score(*gestures(seed=1)) > 0.9


def test_lmnn_helps_knn_and_proves_its_optimum() -> None:
    X, y = load_wine(return_X_y=True, as_frame=True)
    knn = KNeighborsClassifier(3)
    assert cross_val_score(knn, X, y).mean() < 0.75
    assert cross_val_score(make_pipeline(LMNN(), knn), X, y).mean() > 0.9

    lmnn = LMNN().set_output(transform="pandas").fit(X, y)
    assert lmnn.certificate_.stop_reason == "converged" and 0 <= lmnn.certificate_.gap <= 1e-5
    mapped, difference = lmnn.transform(X), X.iloc[0] - X.iloc[1]
    assert isinstance(mapped, pd.DataFrame)
    squared = np.square(mapped.iloc[0] - mapped.iloc[1]).sum()
    assert difference @ lmnn.get_mahalanobis_matrix() @ difference == pytest.approx(squared)
    assert LMNN(n_components=2).fit_transform(X, y).shape == (len(y), 2)


def test_the_regulariser_shares_weight_between_copies() -> None:
    vectors = np.array([[1, 1, 0], [2, 2, 0], [-1, -1, 0]])
    np.testing.assert_allclose(regularize([[2, 0, 5]], vectors), [[1, 1, 0]], atol=1e-12)
    for dims in (1, 0.9):
        np.testing.assert_allclose(regularize([[1, 1]], [[10, 0], [0, 1]], dims), [[1, 0]], atol=1e-12)
    with pytest.raises(ValueError):
        regularize([[1, 1]], vectors)
