import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import dtw_lmnn


def take(count: int, seed: int = 0, length: int = 30) -> Any:
    t = np.arange(length) / length
    one = np.array([np.sin(np.pi * t) ** 2, np.sin(2 * np.pi * t) * np.sin(np.pi * t)])
    values = np.hstack([np.zeros((2, 40)), *[one] * count, np.zeros((2, 40))])
    return values + np.random.default_rng(seed).normal(0, 0.01, values.shape)


def test_every_kind_of_like_gives_the_same_repetitions(tmp_path: Path) -> None:
    example = take(1, 1, 36)[:, 40:76]
    with pytest.warns(dtw_lmnn.DtwLmnnWarning, match="nearly one of them"):
        classifier = dtw_lmnn.DtwLmnnClassifier().fit([example], ["lift"])
    classifier.save(tmp_path / "lift.model")
    spotting = pickle.loads(pickle.dumps(classifier.for_streams()))
    for like in [None, example, [example], classifier, spotting, tmp_path / "lift.model"]:
        found = dtw_lmnn.cut(take(6), like)
        assert np.abs(np.array(found) - [(40 + 30 * at, 70 + 30 * at) for at in range(6)]).max() <= 5
    assert dtw_lmnn.cut(take(0)) == dtw_lmnn.cut(take(1)) == []
    assert len(dtw_lmnn.cut(take(5)[0])) == 5

    spotter = spotting.spotter()
    events = spotter.push(take(6)[:, :115])
    assert [event.number for event in events] == [1, 2] and spotter.count == 2
    assert spotter.phase.label == "lift" and 0.3 < spotter.phase.phase < 0.6


def test_several_takes_get_a_page_and_a_table() -> None:
    cuts = dtw_lmnn.cut_all([take(4), take(7, 1)], labels=["a", "<b>"])
    assert [len(own) for own in cuts.repetitions] == list(cuts.to_frame()["count"]) == [4, 7]
    assert "&lt;b&gt;" in cuts.report and repr(cuts) == "<Cuts: 2 takes>"
