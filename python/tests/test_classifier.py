"""What the classifier takes, and what it gives."""

import enum
import warnings
from typing import Any

import numpy as np
import pandas as pd
import pytest
from conftest import gestures

import dtw_lmnn
from dtw_lmnn import DataError, DtwLmnnClassifier, DtwLmnnWarning

X, y = gestures()
QUERIES, TRUTH = gestures(3, seed=1)
NAMES = ["wrist", "knee", "neck", "hip"]


class Gait(enum.Enum):
    WALK, RUN, HOP = range(3)


def scores(train: Any, queries: Any, **arguments: Any) -> Any:
    return DtwLmnnClassifier(**arguments).fit(train, y).decision_function(queries)


def test_every_way_to_hold_the_same_numbers_gives_the_same_scores() -> None:
    train, queries = np.round(50 * X), np.round(50 * QUERIES)
    expected = scores(train, queries)
    forms: list[Any] = [
        list,
        np.ndarray.tolist,
        np.asfortranarray,
        np.ma.array,
        lambda a: a.astype(np.float32),
        lambda a: a.astype(">i2"),
        lambda a: np.repeat(a, 2, axis=2)[:, :, ::2],
        lambda a: a[:, :, ::-1].copy()[:, :, ::-1],
        lambda a: np.frombuffer(b"\0" + a.tobytes(), offset=1).reshape(a.shape),
        lambda a: pd.Series(list(a), index=range(5, 5 + len(a))),
    ]
    for form in forms:
        np.testing.assert_array_equal(scores(form(train), form(queries)), expected)
    np.testing.assert_array_equal(scores(train, queries, n_jobs=1), expected)


def test_the_layout_of_tslearn_with_its_padding() -> None:
    ragged = [one[:, : 24 + at % 7] for at, one in enumerate(X)]
    padded = np.full((len(X), 30, 4), np.nan)
    for place, one in zip(padded, ragged, strict=True):
        place[: one.shape[1]] = one.T
    np.testing.assert_array_equal(scores(padded, padded, frames_first=True), scores(ragged, ragged))
    with pytest.raises(DataError, match="frames_first=True"):
        DtwLmnnClassifier().fit(X.transpose(0, 2, 1), y)
    with pytest.raises(DataError, match="frames_first=True"):
        DtwLmnnClassifier().fit([one.T for one in ragged], y)
    with warnings.catch_warnings(action="error"):
        more_channels_than_frames = np.concatenate([gestures(seed=seed)[0] for seed in range(12)], axis=1)
        dtw_lmnn.dtw.pairwise(more_channels_than_frames)


@pytest.mark.parametrize(
    "classes",
    [["c", "a", "b"], [30, 4, -1], [2.0, 1.0, 0.0], list(Gait), [(1, "a"), (0, "b"), (2, "c")], [b"x", 1, "y"]],
)
def test_labels_come_back_as_they_were_given(classes: list[Any]) -> None:
    model = DtwLmnnClassifier().fit(X, [classes[at] for at in y])
    assert model.predict(QUERIES).tolist() == [classes[at] for at in TRUTH]
    assert model.classes_[model.predict_proba(QUERIES).argmax(1)].tolist() == [classes[at] for at in TRUTH]
    assert model.example_labels_.tolist() == [classes[at] for at in y]


def test_importances_neighbours_and_reasons() -> None:
    model = DtwLmnnClassifier(channel_names=NAMES).fit(X, y)
    assert model.channels_[model.feature_importances_.argmax()] == "knee"
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert model.certificate_ and model.certificate_.stop_reason == "converged"

    distances, places = model.kneighbors(QUERIES, 2)
    np.testing.assert_array_equal(distances, np.sort(model.distances(QUERIES))[:, :2])
    np.testing.assert_array_equal(y[places[:, 0]], TRUTH)
    reasons = model.why(QUERIES)[0]
    nearest = reasons["nearest"][0]
    assert nearest["sample"].startswith(f"{TRUTH[0]}, template")
    assert sum(nearest["shares"].values()) == pytest.approx(nearest["distance"])
    assert reasons["label"] == TRUTH[0] != reasons["runner_up"]["label"]


@pytest.mark.filterwarnings("ignore::dtw_lmnn.DtwLmnnWarning")
def test_a_far_query_is_doubted_and_rejected() -> None:
    model = DtwLmnnClassifier(unknown_label=-1).fit(X, y)
    assert model.predict_proba(QUERIES).max(1).mean() > 0.8
    np.testing.assert_allclose(model.predict_proba(100 * QUERIES), 1 / 3, atol=0.01)
    with pytest.warns(DtwLmnnWarning, match="1 of 2 samples are unlike anything taught.*sample 1: the size"):
        assert set(model.predict([QUERIES[0], 100 * QUERIES[0]])) <= set(y)
    answers = model.set_params(rejection=0.05).predict([QUERIES[0], 100 * QUERIES[0]])
    assert answers.tolist() == [TRUTH[0], -1] and answers.dtype.kind == "i"
    assert model.set_params(unknown_label=None).score([QUERIES[0], 100 * QUERIES[0]], TRUTH[[0, 0]]) == 0.5


def test_classes_are_added_and_removed() -> None:
    model = DtwLmnnClassifier().fit(X[y > 0], y[y > 0]).add(X[y == 0], y[y == 0])
    assert model.classes_.tolist() == [0, 1, 2] and len(set(model.examples_)) == len(X)
    np.testing.assert_array_equal(model.predict(QUERIES), TRUTH)
    assert set(model.remove_classes([1]).predict(QUERIES)) == set(model.classes_) == {0, 2}


def test_angles_are_prepared_as_angles() -> None:
    turned = 60 * QUERIES + 360 * (QUERIES < 0)
    model = DtwLmnnClassifier(channel_names=NAMES, channel_kinds=["angle"] * 4).fit(60 * X, y)
    np.testing.assert_allclose(model.decision_function(turned), model.decision_function(60 * QUERIES), atol=1e-4)
    assert not np.allclose(scores(60 * X, turned), scores(60 * X, 60 * QUERIES), atol=0.1)


def test_warnings_point_at_the_caller_and_have_a_kind() -> None:
    with pytest.warns(DtwLmnnWarning, match="under three recordings") as caught:
        DtwLmnnClassifier().fit(X[:6], y[:6])
    assert caught[0].filename == __file__ and getattr(caught[0].message, "kind", None) == "privacy"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("n_neighbors", value) for value in (0, -1, 2.5, "3", 10**30)],
        *[("band", value) for value in (-1, 1.5, "wide", float("nan"))],
        *[("c", -1), ("c", float("inf")), ("preset", "quick"), ("frames", -3), ("n_jobs", 0), ("frame_rate", 0)],
        *[("rejection", 1), ("channel_kinds", "joint"), ("channel_names", "abcd"), ("preparation", {"gap": 1})],
        *[("settings", 3), ("max_memory", 1), ("solver", object())],
    ],
)
def test_a_bad_argument_is_named(name: str, value: Any) -> None:
    with pytest.raises(dtw_lmnn.DtwLmnnError, match=rf"\b{name}\b") as caught:
        DtwLmnnClassifier(**{name: value}).fit(X, y)
    assert " --" not in str(caught.value)


def test_the_librarys_advice_names_pythons_arguments() -> None:
    gappy = X.copy()
    gappy[5, 2, 10:13] = np.nan
    with pytest.raises(DataError, match=r"X\[5\].*dim_2.*preparation=\{'max_gap'"):
        DtwLmnnClassifier().fit(gappy, y)
    assert DtwLmnnClassifier(preparation={"max_gap": 3}).fit(np.ma.masked_invalid(gappy), y).score(X, y) == 1
    with pytest.raises(AttributeError, match="predict_proba"):
        DtwLmnnClassifier(calibration=False).fit(X, y).predict_proba(X)


@pytest.mark.parametrize(
    "bad",
    [[], [[]], None, "text", 3, X[:, :0], X[:, :, :0], X[:0], X[None], X[:, :3], X[0], X * 1j, X * np.inf, X * np.nan],
)
def test_bad_samples_are_refused(bad: Any) -> None:
    with pytest.raises(ValueError):
        DtwLmnnClassifier(calibration=False).fit(X, y).predict(bad)


@pytest.mark.parametrize("bad", [y[1:], y + 0.5, [None, *y[1:]], [1, "1"] * 12, [{}] * 24, np.c_[y, y]])
def test_bad_labels_are_refused(bad: Any) -> None:
    with pytest.raises(ValueError):
        DtwLmnnClassifier().fit(X, bad)
