import pickle
from pathlib import Path

import numpy as np
import pytest

from dtw_lmnn import DataError, DtwLmnnClassifier, DtwLmnnWarning, SettingError, dtw
from dtw_lmnn.stream import StreamModel, Take, evaluate, read_takes


def take(script: str, seed: int) -> Take:
    """Each letter is 20 frames of a circle `o`, a wave `w` or a rest."""
    t = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    shapes = {"o": np.array([np.sin(t), 1 - np.cos(t)]), "w": -np.array([np.sin(t), np.sin(t / 2)])}
    X = np.hstack([shapes.get(letter, np.zeros((2, 20))) for letter in script])
    events = [(letter, 20 * at, 20 * at + 20) for at, letter in enumerate(script) if letter in shapes]
    return Take(X + np.random.default_rng(seed).normal(0, 0.03, X.shape), events, frame_rate=20)


LESSON, NEW = take(".o.w..w.o.o.w.", 0), take(".w.oo.", 1)


def test_frames_chunks_whole_takes_and_saved_models_give_the_same_events(tmp_path: Path) -> None:
    model = StreamModel.fit([LESSON])
    events = model.spot(NEW.X)
    assert [event.label for event in events] == ["w", "o", "o"]
    assert np.allclose([event[1:3] for event in events], [event[1:] for event in NEW.spans], atol=2)

    spotter = model.spotter()
    with pytest.raises(DataError, match="frame 1 has 3 values"):
        spotter.push([0, 0, 0])
    singly = [event for frame in NEW.X.T[:50] for event in spotter.push(frame)]
    assert singly + spotter.push(NEW.X[:, 50:]) + spotter.finish() == events

    model.save(tmp_path / "model")
    assert StreamModel.load(tmp_path / "model").spot(NEW.X) == pickle.loads(pickle.dumps(model)).spot(NEW.X) == events
    assert model.with_threshold(0.999).spot(NEW.X) == []
    with pytest.raises(SettingError, match="threshold"):
        model.with_threshold(2)


def test_live_frames_follow_their_times_and_other_units_draw_a_warning() -> None:
    model = StreamModel.fit([LESSON])
    twice, spotter = np.repeat(NEW.X, 2, axis=1), model.spotter()
    with pytest.raises(DataError, match="240 frames, and 1 times"):
        spotter.push(twice, times=0.0)
    events = spotter.push(twice, times=np.arange(240) / 40) + spotter.finish()
    assert [event[:3] for event in events] == [(one.label, 2 * one.start, 2 * one.stop) for one in model.spot(NEW.X)]
    with pytest.warns(DtwLmnnWarning, match="check their units"):
        model.spotter().push(12 * NEW.X)


def test_takes_are_read_and_evaluated(tmp_path: Path) -> None:
    np.savetxt(tmp_path / "take.csv", NEW.X.T, delimiter=",", header="dim_0,dim_1", comments="")
    rows = [f"take.csv,{label},ann,{start + 1},{stop}\n" for label, start, stop in NEW.spans]
    (tmp_path / "test.csv").write_text("path,label,group,first,last\n" + "".join(rows))
    test = read_takes(tmp_path / "test.csv")
    assert (test[0].spans, test[0].group) == (NEW.spans, "ann")
    score = evaluate([LESSON], test)
    assert (score["f1"], score["hits"]) == (1, 3) and "time-line" in score.report


def test_a_classifier_can_spot() -> None:
    X, y = [LESSON.X[:, start:stop] for _, start, stop in LESSON.spans], [event[0] for event in LESSON.spans]
    model = DtwLmnnClassifier().fit(X, y).for_streams()
    assert [event.label for event in model.spot(NEW.X)] == ["w", "o", "o"]


def test_a_match_has_the_plain_distance_of_its_stretch() -> None:
    template = LESSON.X[:, 20:40]
    search = dtw.Subsequence([template])
    best, second = search.find(NEW.X, 2)
    assert sorted(round(match.start / 20) for match in (best, second)) == [3, 4]
    assert best.distance == pytest.approx(dtw.distance(template, NEW.X[:, best.start : best.stop]))
    assert [search.push(frame) for frame in NEW.X.T[: best.stop]][-1] == [best]
