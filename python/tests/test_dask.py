"""`fit_dask` on Dask's local schedulers. `check_dask_cluster.py` runs it on a cluster."""

import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import dask.bag as db
import numpy as np
import pytest
from conftest import DATA, gestures
from dask.delayed import delayed

import dtw_lmnn
from dtw_lmnn import DataError, DtwLmnnClassifier, DtwLmnnWarning, SettingError

# Past 3,000 recordings, only a sample is gathered.
X, y = gestures(1_050, frames=12)
QUERIES, TRUTH = gestures(30, seed=1, frames=12)


def test_a_small_set_gives_the_ordinary_model() -> None:
    train = dtw_lmnn.read(DATA / "BasicMotions_TRAIN.ts")
    # The recordings have their own labels, and the filter leaves some partitions empty.
    bag = db.from_sequence(train.X, npartitions=8).filter(lambda one: one.label != "Running")
    kept = [one for one in train.X if one.label != "Running"]
    with dask.config.set(scheduler="sync"):
        ours = DtwLmnnClassifier().fit_dask(bag)
    usual = DtwLmnnClassifier().fit(kept, [one.label for one in kept])
    np.testing.assert_array_equal(ours.predict_proba(train.X), usual.predict_proba(train.X))


def test_sorted_classes_and_a_rare_one_give_one_ordinary_model_on_any_number_of_workers(tmp_path: Path) -> None:
    order, steps = np.argsort(y, kind="stable"), []
    rare, labels = -X[:18:3], np.append(y[order], [7] * 6)
    array = da.concatenate([da.from_array(X[order], chunks=((1_500, 0, 50, 1_600), 2, 12)), da.from_array(rare)])
    groups = da.arange(len(labels), chunks=999) % 6
    with dask.config.set(scheduler="sync"):
        one = DtwLmnnClassifier(progress=lambda step, *_: steps.append(step)).fit_dask(array, labels, groups)
    with dask.config.set(scheduler="threads", num_workers=3):
        three = DtwLmnnClassifier().fit_dask(array, da.from_array(labels), groups)
    assert {"sampling", "summing"} <= set(steps)
    assert one.score(QUERIES, TRUTH) > 0.95 and set(one.predict(rare)) == {7}

    three.save(tmp_path / "dask.model")
    for same in (three, pickle.loads(pickle.dumps(three)), DtwLmnnClassifier.load(tmp_path / "dask.model")):
        np.testing.assert_array_equal(same.predict_proba(QUERIES), one.predict_proba(QUERIES))
    assert three.remove_classes([7]).add(rare, [8] * 6).predict(rare[:1]) == [8]
    with pytest.raises(SettingError, match="holds none"):
        one.kneighbors(QUERIES)


def test_a_recording_with_a_gap_is_named_or_left_out() -> None:
    broken = X.copy()
    broken[2_001, 1, 2:10] = np.nan
    partitions = [delayed(list)(some) for some in np.split(broken, 3)]
    with pytest.raises(DataError, match=r"X\[2001\]"):
        DtwLmnnClassifier().fit_dask(partitions, y)
    with pytest.warns(DtwLmnnWarning, match=r"with gaps, 1 in all.*X\[2001\]"):
        model = DtwLmnnClassifier(preparation={"on_gap": "drop-trial"}).fit_dask(partitions, y)
    assert model._taught == len(y) - 1


@pytest.mark.parametrize(
    ("arguments", "data", "error", "message"),
    [
        ({"preset": "paper"}, (da.from_array(X), y), SettingError, "needs classifier='templates'"),
        ({"keep_examples": True}, (da.from_array(X), y), SettingError, "keep_examples"),
        ({}, (X, y), DataError, "must be a Dask array"),
        ({}, (da.from_array(X), y[1:]), DataError, "but y has 3149"),
        ({}, (da.from_array(X), None), DataError, "requires y"),
        ({}, ([delayed(list)()], []), DataError, "no samples"),
    ],
)
def test_what_cannot_be_trained_is_refused(
    arguments: dict[str, Any], data: tuple[Any, Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        DtwLmnnClassifier(**arguments).fit_dask(*data)


def test_the_package_does_not_import_dask() -> None:
    subprocess.run([sys.executable, "-c", "import sys, dtw_lmnn; assert 'dask' not in sys.modules"], check=True)
