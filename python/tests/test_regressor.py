import pickle
from typing import Any

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import dtw_lmnn


def test_the_depth_of_a_squat_is_predicted_within_its_interval() -> None:
    random, t = np.random.default_rng(0), np.linspace(0, 1, 30)
    depth = random.uniform(40, 80, 90)
    X = np.array([[one * np.sin(np.pi * t) ** 2, 20 * np.sin(2 * np.pi * t)] for one in depth])
    X += random.normal(0, 1, X.shape)
    model = pickle.loads(pickle.dumps(dtw_lmnn.DtwLmnnRegressor().fit(X[:60], depth[:60])))
    low, high = model.predict_interval(X[60:]).T
    assert model.score(X[60:], depth[60:]) > 0.9 and np.mean((low <= depth[60:]) & (depth[60:] <= high)) > 0.7


@pytest.mark.filterwarnings("ignore::dtw_lmnn.DtwLmnnWarning")
@parametrize_with_checks([dtw_lmnn.DtwLmnnRegressor()])  # type: ignore[untyped-decorator]
def test_the_checks_of_scikit_learn(estimator: Any, check: Any) -> None:
    check(estimator)
