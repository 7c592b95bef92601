"""Python and the command line give the same answers, and read each other's models."""

import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import DATA, ROOT, Command, gestures

import dtw_lmnn
from dtw_lmnn import LMNN, DtwLmnnClassifier, ModelError

MOTIONS = DATA / "BasicMotions_TRAIN.ts"


def answers(found: dict[str, Any]) -> list[str]:
    return [prediction["label"] for prediction in found["predictions"]]


@pytest.mark.parametrize(
    ("name", "preset"), [("JapaneseVowels", "fast"), ("BasicMotions", "full"), ("BasicMotions", "paper")]
)
def test_predictions_and_models_pass_both_ways(name: str, preset: str, command: Command, tmp_path: Path) -> None:
    files = [DATA / f"{name}_{part}.ts" for part in ("TRAIN", "TEST")]
    train, test = map(dtw_lmnn.read, files)
    command("train", files[0], "--preset", preset, "-o", "theirs.model")
    expected = command("predict", "theirs.model", files[1])

    arrays = [[np.asarray(one) for one in data.X] for data in (train, test)]
    model = DtwLmnnClassifier(preset).fit(arrays[0], train.y)
    assert model.predict(arrays[1]).tolist() == answers(expected)
    loaded = DtwLmnnClassifier.load(tmp_path / "theirs.model")
    np.testing.assert_array_equal(loaded.decision_function(test.X), model.decision_function(arrays[1]))
    np.testing.assert_array_equal(loaded.predict_proba(arrays[1]), model.predict_proba(test.X))
    np.testing.assert_array_equal(loaded.fit(train.X, train.y).predict_proba(test.X), model.predict_proba(test.X))

    model.save(tmp_path / "ours.model")
    found = command("predict", "ours.model", files[1])
    assert [one["scores"] for one in found["predictions"]] == [one["scores"] for one in expected["predictions"]]


def test_named_positions_with_a_rate_are_prepared_as_a_file_is(command: Command, tmp_path: Path) -> None:
    X, y = gestures()
    X, names = X[:, :3] + 10 * X[:, 3:, :1], ["hand_x", "hand_y", "hand_z"]
    for at, (one, label) in enumerate(zip(X, y, strict=True)):
        (folder := tmp_path / f"data/{label}").mkdir(parents=True, exist_ok=True)
        np.savetxt(
            folder / f"{at:02}.csv",
            np.c_[np.arange(30) / 50, one.T],
            "%.17g",
            ",",
            header="time,hand_x,hand_y,hand_z",
            comments="",
        )
    command("train", "data", "--positions", "hand*", "--rate", "25", "--keep-examples", "-o", "theirs.model")
    order = np.argsort(y, kind="stable")
    model = DtwLmnnClassifier(
        channel_names=names, channel_kinds="position", frame_rate=50, preparation={"frame_rate": 25}
    )
    expected = DtwLmnnClassifier.load(tmp_path / "theirs.model").distances()
    np.testing.assert_allclose(model.fit(X[order], y[order]).distances(), expected, rtol=1e-6)


def test_a_table_and_its_model(command: Command, tmp_path: Path) -> None:
    wine = dtw_lmnn.read(DATA / "wine.csv")
    command("train", DATA / "wine.csv", "-o", "wine.model")
    np.testing.assert_array_equal(
        LMNN.load(tmp_path / "wine.model").components_, LMNN().fit(wine.X, wine.y).components_
    )
    with pytest.raises(ModelError, match=r"LMNN\.load"):
        DtwLmnnClassifier.load(tmp_path / "wine.model")
    with pytest.raises(ModelError):
        LMNN.load(DATA / "wine.csv")
    with pytest.raises(FileNotFoundError, match="absent"):
        dtw_lmnn.read(tmp_path / "absent")


@pytest.mark.parametrize("coupling", ["dependent", "per-channel"])
def test_distances(coupling: dtw_lmnn.dtw.Coupling, command: Command, tmp_path: Path) -> None:
    command("distances", MOTIONS, "--coupling", coupling, "--band", "10%", "-o", "d.npy")
    found = dtw_lmnn.dtw.pairwise(dtw_lmnn.read(MOTIONS).X, coupling=coupling, band=0.1)
    np.testing.assert_array_equal(found, np.load(tmp_path / "d.npy"))


def test_evaluate_and_explain(command: Command) -> None:
    data, methods = dtw_lmnn.read(MOTIONS), [DtwLmnnClassifier(), DtwLmnnClassifier(settings={"method": "dtw-knn"})]
    evaluation = dtw_lmnn.evaluate(methods, data.X, data.y, np.arange(40) % 4)
    assert evaluation.to_frame()["name"].tolist() == ["dtw-lmnn", "dtw-knn"]
    assert evaluation.to_frame("by_group").shape == (8, 3)
    assert dtw_lmnn.evaluate(methods[0], data.X[::2], data.y[::2], test=(data.X[1::2], data.y[1::2]))["samples"] == 40

    explanation = dtw_lmnn.explain(methods[0], data.X, data.y, folds=3)
    assert explanation["channels"] == command("explain", MOTIONS, "--folds", "3")["channels"]
    assert explanation.to_frame()["name"].tolist() == data.names
    assert "<svg" in explanation.report and "&lt;svg" in explanation._repr_html_()


@pytest.mark.filterwarnings("ignore::dtw_lmnn.DtwLmnnWarning")
@pytest.mark.parametrize("name", ["asf_axis", "c3d_unit_mete.c3d", "dlc.csv", "jitter.csv", "angles.mot"])
def test_a_pickled_recording_keeps_what_its_file_said(name: str) -> None:
    recordings = dtw_lmnn.read(ROOT / "fixtures/cases" / name).X
    copies = pickle.loads(pickle.dumps(recordings))
    assert pickle.dumps(copies) == pickle.dumps(recordings)
    np.testing.assert_array_equal(copies[0].values, recordings[0].values)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("label_first.csv", "label_column=1"),
        ("timestamps.csv", "roles={'timestamps': 'channel'}"),
    ],
)
def test_advice_on_reading_is_python(name: str, advice: str) -> None:
    with pytest.warns(dtw_lmnn.DtwLmnnWarning, match=re.escape(advice)):
        dtw_lmnn.read(ROOT / "fixtures/cases" / name)


def test_following_that_advice() -> None:
    with pytest.raises(dtw_lmnn.DataError, match="frames_first=True"):
        dtw_lmnn.read(ROOT / "fixtures/cases/keras_order.npy")
    assert dtw_lmnn.read(ROOT / "fixtures/cases/keras_order.npy", frames_first=True).X[0].shape == (3, 40)
    assert dtw_lmnn.read(ROOT / "fixtures/cases/label_first.csv", label_column=1).X.ndim == 2
