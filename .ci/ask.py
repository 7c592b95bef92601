"""`ask.py KIND MODEL JOB FILES...` prints Python's answers, for `js/test/languages.js` to compare."""

import json
import sys
from typing import Any

import numpy as np

import dtw_lmnn
from dtw_lmnn.stream import StreamModel


def answer(kind: str, path: str, job: str, recording: Any) -> Any:
    if job == "spot":
        events = StreamModel.load(path).spot(recording)
        return [one._asdict() | {"first": one.start + 1, "last": one.stop} for one in events]
    if job == "count":
        cuts = dtw_lmnn.cut(recording, like=StreamModel.load(path))
        return {"repetitions": [{"first": start + 1, "last": stop} for start, stop in cuts]}
    if kind == "regression":
        regressor = dtw_lmnn.DtwLmnnRegressor.load(path)
        return {
            "value": regressor.predict([recording])[0],
            "interval": list(regressor.predict_interval([recording])[0]),
        }
    model = dtw_lmnn.DtwLmnnClassifier.load(path)
    if job == "compare":
        return model.compare([recording])["comparisons"][0]
    found, scores = model.why([recording])[0], np.ravel(model.decision_function([recording]))
    by_class = dict(zip(model.classes_, scores if len(scores) > 1 else [0, scores[0]], strict=True))
    return {"label": None if found["reason"] else found["label"], "scores": by_class}


if __name__ == "__main__":
    kind, path, job, *files = sys.argv[1:]
    print(json.dumps([answer(kind, path, job, dtw_lmnn.read(file).X[0]) for file in files], default=list))
