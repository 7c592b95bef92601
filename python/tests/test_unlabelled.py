import pickle
from typing import Any

import numpy as np
import pytest
from conftest import gestures
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import dtw_lmnn


def squats(count: int, seed: int) -> Any:
    random, t = np.random.default_rng(seed), np.linspace(0, 1, 50)
    shape = np.array([60 * np.sin(np.pi * t) ** 2, 20 * np.sin(2 * np.pi * t), 30 * np.sin(np.pi * t)])
    return shape * random.normal(1, 0.03, (count, 3, 1)) + random.normal(0, 0.5, (count, 3, 50))


def test_a_norm_finds_a_fault_and_leaves_a_known_person_out() -> None:
    good, people, new = squats(72, 0), np.arange(72) // 3, squats(2, 1)
    new[1, 1, 20:30] -= 12
    norm = pickle.loads(pickle.dumps(dtw_lmnn.Norm(channel_names=["hip", "knee", "ankle"]).fit(good, people)))
    found = norm.compare(new)
    assert found.findings[0] == [] and found.quality[0] > 0.8 > found.quality[1] and found.p_value[1] == 1 / 25
    fault = found.findings[1][0]
    assert fault["channel"] == "knee" and abs(fault["first"] - 21) <= 4 and -15 < fault["difference"] < -8
    assert "24 people" in found["limits"] and "knee is" in found.report
    assert norm.compare(good[0], [0])["comparisons"][0]["norm"] == {"recordings": 69, "people": 23}
    assert np.isnan(dtw_lmnn.Norm().fit(good[0]).compare(new).p_value).all()
    assert "own earlier" in dtw_lmnn.Norm().fit(good[:3], ["ann"] * 3).compare(new[0], ["ann"]).report


def test_clusters_are_the_classes_and_a_spoiled_recording_is_the_oddest() -> None:
    X, y = gestures(12)
    means = dtw_lmnn.DtwKMeans(len(set(y))).fit(X)
    assert adjusted_rand_score(y, means.labels_) > 0.8 and np.array_equal(means.predict(X), means.labels_)
    spoiled = squats(40, 2)
    spoiled[7, 2] = 3.0
    found = dtw_lmnn.explore(spoiled)
    oddest = found.to_frame().sort_values("oddness").iloc[-1]
    assert (oddest["sample"], oddest["is_odd"], found["is_clear"]) == ("X[7]", True, False)


@pytest.mark.filterwarnings("ignore::dtw_lmnn.DtwLmnnWarning")
@parametrize_with_checks([dtw_lmnn.DtwKMeans(3), dtw_lmnn.DtwKMeans()])  # type: ignore[untyped-decorator]
def test_the_checks_of_scikit_learn(estimator: Any, check: Any) -> None:
    check(estimator)
