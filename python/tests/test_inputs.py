"""Swapped axes, DataFrames and masks, at every entry point."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, gestures

import dtw_lmnn
from dtw_lmnn import LMNN, DataError, DtwLmnnClassifier, dtw

X = np.load(ROOT / "fixtures/answers/npy_frames_first/X.npy")
y = np.arange(len(X)) // 20
TABLES = [pd.DataFrame(one, columns=list("abcd")) for one in X]
SHUFFLED = [table[list("cadb")] for table in TABLES]


@pytest.mark.parametrize(
    "call",
    [
        lambda **layout: dtw.distance(X[0], X[1], **layout),
        lambda **layout: dtw.path(X[0], X[1], **layout),
        lambda **layout: dtw.pairwise(X, **layout),
        lambda **layout: dtw.average(list(X), **layout),
        lambda **layout: dtw.Subsequence(X, **layout),
        lambda **layout: DtwLmnnClassifier(**layout).fit(X, y),
        lambda **layout: dtw_lmnn.evaluate(DtwLmnnClassifier(**layout), X, y, folds=2),
    ],
)
def test_swapped_axes_are_refused_until_the_layout_is_stated(call: Callable[..., Any]) -> None:
    with pytest.raises(DataError, match="frames_first=True.*channels_first=True"):
        call()
    call(frames_first=True)
    call(channels_first=True)


def test_dtw_takes_columns_for_channels_and_matches_them_by_name() -> None:
    assert dtw.distance(X[0], X[1], frames_first=True) == pytest.approx(9.70, abs=0.005)
    assert dtw.distance(TABLES[0], SHUFFLED[1]) == dtw.distance(X[0], X[1], frames_first=True)
    np.testing.assert_array_equal(dtw.pairwise(TABLES, SHUFFLED), dtw.pairwise(X, X, frames_first=True))
    np.testing.assert_array_equal(dtw.average(TABLES, start=SHUFFLED[0]), dtw.average(TABLES, start=TABLES[0]))
    search = dtw.Subsequence([TABLES[0][5:15]])
    assert search.find(SHUFFLED[0]) == [(0, 5, 15, 0)]
    assert [search.push(row) for _, row in SHUFFLED[0].iterrows()][14] == [(0, 5, 15, 0)]
    with pytest.raises(DataError, match="columns"):
        dtw.distance(TABLES[0], TABLES[1].rename(columns={"a": "e"}))


def test_a_classifier_matches_columns_by_name_and_learns_nothing_from_a_clock() -> None:
    timed = [table.assign(time=100 * at + np.arange(len(table))) for at, table in enumerate(TABLES)]
    model = DtwLmnnClassifier().fit([timed[0], *SHUFFLED[1::2], *timed[2::2]], [y[0], *y[1::2], *y[2::2]])
    assert model.input_channels_ == list("abcd") and model.score(SHUFFLED, y) == 1
    for same in (SHUFFLED, timed, X.transpose(0, 2, 1), [table.assign(note="text") for table in TABLES]):
        np.testing.assert_array_equal(model.decision_function(same), model.decision_function(TABLES))
    assert dtw_lmnn.evaluate(model, TABLES[::2], y[::2], test=(SHUFFLED[1::2], y[1::2]))["methods"][0]["accuracy"] == 1
    assert DtwLmnnClassifier(channel_names=["d", "a"]).fit(TABLES, y).input_channels_ == ["d", "a"]
    with pytest.raises(DataError, match=r"X\[0\] lacks the columns \['b'\]"):
        model.predict([TABLES[0].drop(columns="b")])


def test_a_mask_is_a_gap_as_nan_is() -> None:
    series, labels = gestures()
    rows = series[:, 1]
    gaps = np.arange(rows.size).reshape(rows.shape) % 30 == 7
    holed, masked = np.where(gaps, np.nan, rows), np.ma.array(np.where(gaps, 5.0, rows), mask=gaps)
    model = DtwLmnnClassifier(preparation={"max_gap": 1})
    expected = model.fit(holed[:, None], labels).decision_function(holed[:, None])
    nullable = [pd.DataFrame(row).astype("Float64") for row in holed]
    for form in (holed, masked, list(masked), [[row] for row in masked], nullable):
        np.testing.assert_array_equal(model.fit(form, labels).decision_function(form), expected)
    with pytest.raises(ValueError, match="NaN"):
        LMNN().fit(masked, labels)
    with pytest.raises(DataError, match=r"y\[7\] is missing"):
        model.fit(rows, np.ma.array(labels, mask=gaps[0, : len(labels)]))
