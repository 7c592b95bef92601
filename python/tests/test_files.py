"""What a saved model keeps, what saving spares, and whom a report names."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import gestures

import dtw_lmnn
from dtw_lmnn import DtwLmnnClassifier, SettingError

X, y = gestures()


@pytest.mark.parametrize("classes", [[2, 10, -1], [2.0, 10.0, 0.0], ["2", "10", "b"], [(1, "a"), b"x", 3]])
def test_a_loaded_model_has_its_labels_and_reads_arrays_as_before(classes: list[Any], tmp_path: Path) -> None:
    arrays = X.transpose(0, 2, 1)
    model = DtwLmnnClassifier(channel_names=list("abcd"), frame_rate=50, frames_first=True, unknown_label=-7)
    model.fit(arrays, [classes[at] for at in y]).save(tmp_path / "m")
    loaded = DtwLmnnClassifier.load(tmp_path / "m")
    assert repr(loaded.classes_) == repr(model.classes_) and loaded.unknown_label == -7
    assert loaded.predict(arrays).tolist() == model.predict(arrays).tolist()
    np.testing.assert_array_equal(loaded.predict_proba(arrays), model.predict_proba(arrays))


def test_only_a_calibrated_model_has_predict_proba(tmp_path: Path) -> None:
    plain = DtwLmnnClassifier(calibration=False)
    assert hasattr(DtwLmnnClassifier(), "predict_proba") and not hasattr(plain, "predict_proba")
    plain.fit(X, y).save(tmp_path / "m")
    assert not hasattr(plain, "predict_proba") and not hasattr(DtwLmnnClassifier.load(tmp_path / "m"), "predict_proba")


def test_saving_replaces_only_a_file_of_its_own_kind(tmp_path: Path) -> None:
    model, take = DtwLmnnClassifier().fit(X, y), tmp_path / "take.csv"
    take.write_text("1,2")
    found = dtw_lmnn.evaluate(model, X, y, folds=2)
    for save, own in 2 * [(model.save, "m"), (found.save_report, "r.html")]:
        save(tmp_path / own)
    for save, other in [(model.save, "r.html"), (found.save_report, "m"), (model.save, "take.csv")]:
        with pytest.raises(SettingError, match="would be lost"):
            save(tmp_path / other)
    assert take.read_text() == "1,2"


def test_a_report_names_people_only_if_asked() -> None:
    people = np.repeat(["Zelda", "Quentin"], len(y) // 2)
    for run in (dtw_lmnn.evaluate, dtw_lmnn.explain):
        found = run(DtwLmnnClassifier(), X, y, people)
        assert "Zelda" not in found.report and "Zelda" in (found["report_key"][f"Subject {at}"] for at in (1, 2))
        assert "Zelda" in run(DtwLmnnClassifier(), X, y, people, show_names=True).report


@pytest.mark.parametrize("keep", [False, True])
def test_a_model_holds_names_and_recordings_only_if_asked(keep: bool, tmp_path: Path) -> None:
    model = DtwLmnnClassifier(keep_examples=keep).fit(X, y, np.repeat(["Zelda", "Quentin"], len(y) // 2))
    model.save(tmp_path / "m")
    pickled = pickle.dumps(model)
    assert (b"Zelda" in (tmp_path / "m").read_bytes()) == (b"Zelda" in pickled) == keep
    for restored in (DtwLmnnClassifier.load(tmp_path / "m"), pickle.loads(pickled)):
        np.testing.assert_array_equal(restored.predict_proba(X), model.predict_proba(X))
        if keep:
            np.testing.assert_array_equal(restored.distances(X), model.distances(X))
        else:
            with pytest.raises(SettingError, match="keep_examples=True"):
                restored.distances(X)
