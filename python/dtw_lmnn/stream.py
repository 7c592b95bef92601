"""Finds movements in a continuous stream, live.

Frames count from 0 here, and `stop` is one past the last, so an event is `X[:, start:stop]`. Labels are text.
"""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from numpy.typing import ArrayLike

from . import _native
from ._errors import DataError
from ._job import Job, Progress
from ._native import Recording
from ._read import reading_options
from ._recordings import to_recordings
from ._series import floats, live_frames
from ._settings import count, mapping, to_json

__all__ = ["Evaluation", "Event", "Phase", "Spotter", "StreamModel", "Take", "evaluate", "read_takes"]


class Take(NamedTuple):
    """A whole recording, and `spans`: the `(label, start, stop)` of every event in it.

    `X` is a `Recording`, a DataFrame, or an array of shape (n_channels, n_frames) that `channel_names` and
    `frame_rate` describe.
    """

    X: Any
    spans: Sequence[tuple[Any, int, int]] = ()
    group: Any = None
    channel_names: Sequence[str] | None = None
    frame_rate: float | None = None


class Event(NamedTuple):
    """A movement that was found. `decided_at` is the number of frames that had been pushed by then, and
    `number` says which of its class it is, from 1. `quality` and `findings` are those of `Norm.compare`.
    """

    label: str
    start: int
    stop: int
    score: float
    decided_at: int
    number: int
    quality: float | None
    findings: list[dict[str, Any]]


class Phase(NamedTuple):
    """The movement that is under way, and how far it has come, from 0 to 1."""

    label: str
    phase: float


def read_takes(path: str | os.PathLike[str], **options: Any) -> list[Take]:
    """Reads whole takes, which a manifest or a label on each row marks. The options for files are those of `read`."""
    with Job() as job:
        return [Take(*take) for take in _native.read_takes(job, path, reading_options(options))]


class Spotter:
    """Takes a stream's frames, and gives each event as soon as it is decided. From `StreamModel.spotter`."""

    def __init__(self, native: _native.Spotter, channels: list[str]) -> None:
        self._native, self._channels = native, channels

    def push(self, frames: ArrayLike, times: ArrayLike | None = None) -> list[Event]:
        """Takes a frame of shape (n_channels,), or a chunk of shape (n_channels, n_frames). NaN marks a gap.

        A DataFrame, or one of its rows, is matched by column name. With `times`, in seconds, the frames may come at any
        rate, and a pause ends any open event. Without them, they must come at the training data's rate.
        After a `DataError`, nothing of the call is counted, and the spotter can go on.
        """
        values = live_frames("frames", frames, self._channels)
        seconds = None if times is None else floats("times", times).ravel().tolist()
        if seconds is not None and len(seconds) != len(values):
            raise DataError(f"there are {len(values)} frames, and {len(seconds)} times")
        with Job() as job:
            return _events(self._native.push(job, values, seconds))

    @property
    def count(self) -> int:
        """The number of events so far."""
        return self._native.state()[0]

    @property
    def phase(self) -> Phase | None:
        """The movement that is under way. It is None at rest, and always for a model from `StreamModel.fit`."""
        now = self._native.state()[1]
        return Phase(*now) if now else None

    def finish(self) -> list[Event]:
        """Decides what is still open, as at the end of the stream."""
        return _events(self._native.finish())


class StreamModel:
    """What a `Spotter` knows. From `fit`, `load` or a classifier's `for_streams`. It can be pickled.

    Attributes
    ----------
    classes : list of str
    input_channels : list of str
        The channels that a stream must have.
    threshold : float
        The least score of an event.
    """

    def __init__(self, native: _native.StreamModel) -> None:
        self._native = native
        self.classes, self.input_channels, self.threshold = native.describe()

    @classmethod
    def fit(
        cls,
        takes: Sequence[Take],
        *,
        preparation: Mapping[str, Any] | None = None,
        threshold: float = 0.5,
        background: Sequence[str] | None = None,
        random_state: int = 0,
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> Self:
        """Learns from takes in which every event is marked. All other frames teach what is no event.

        `background` names the labels that mark no event: by default "none", "null" and "background". For `threshold`
        see `with_threshold`, and for the rest `DtwLmnnClassifier`.
        """
        training = _training(preparation, threshold, background, random_state)
        with Job(n_jobs, progress) as job:
            return cls(_native.StreamModel.fit(job, training, _marked(takes)))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads what `save` or `train --stream` wrote, or an ordinary model."""
        with Job() as job:
            return cls(_native.StreamModel.load(job, path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that `dtw-lmnn spot` reads."""
        self._native.save(path)

    def with_threshold(self, threshold: float) -> Self:
        """A copy with this least score, between 0 and 1. Lower misses fewer events; higher raises fewer alarms."""
        return type(self)(self._native.with_threshold(threshold))

    def spotter(self, channel_names: Sequence[str] | None = None) -> Spotter:
        """Starts on a stream. By default its frames have the model's `input_channels`."""
        channels = self.input_channels if channel_names is None else list(channel_names)
        return Spotter(self._native.spotter(channels), channels)

    def spot(
        self, X: Any, *, channel_names: Sequence[str] | None = None, frame_rate: float | None = None
    ) -> list[Event]:
        """The events in a `Recording`, or in an array of shape (n_channels, n_frames), as a spotter finds them."""
        take = Take(
            X, channel_names=self.input_channels if channel_names is None else channel_names, frame_rate=frame_rate
        )
        with Job() as job:
            return _events(self._native.spot(job, _recording(take, 0)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._native.to_bytes(),)


class Evaluation(dict[str, Any]):
    """The keys of a method in `evaluate --stream --json`, whose frames count from 1. `report` is its page of HTML."""

    report: str

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Writes `report`, which opens offline."""
        _native.save_page(path, self.report)


def evaluate(
    takes: Sequence[Take],
    test: Sequence[Take] | None = None,
    *,
    folds: int = 10,
    show_names: bool = False,
    preparation: Mapping[str, Any] | None = None,
    threshold: float = 0.5,
    background: Sequence[str] | None = None,
    random_state: int = 0,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> Evaluation:
    """Trains as `StreamModel.fit` does, and scores on `test`. Without it, groups or takes are held out in `folds`.

    The report numbers the takes, and "report_key" is the key, unless `show_names` is set.
    """
    training = _training(preparation, threshold, background, random_state)
    tested = None if test is None else _marked(test)
    with Job(n_jobs, progress) as job:
        result, report, key = _native.evaluate_spotting(
            job, training, _marked(takes), tested, count("folds", folds, 2), bool(show_names)
        )
    evaluation = Evaluation(json.loads(result), report_key=json.loads(key))
    evaluation.report = report
    return evaluation


def _events(found: list[tuple[str, int, int, float, int, int, float | None, str]]) -> list[Event]:
    return [Event(*one[:-1], json.loads(one[-1])) for one in found]


def _restore(state: bytes) -> StreamModel:
    return StreamModel(_native.StreamModel.from_bytes(state))


def _training(preparation: object, threshold: float, background: Sequence[str] | None, random_state: int) -> str:
    prepared = mapping("preparation", preparation)
    return to_json(dict(preparation=prepared, threshold=threshold, background=background, random_state=random_state))


def _recording(take: Take, place: int) -> Recording:
    return to_recordings([take.X], take.channel_names, take.frame_rate, None, first=place)[0]


def _marked(takes: Sequence[Take]) -> list[Any]:
    def text(name: object) -> str | None:
        return None if name is None else str(name)

    def marks(take: Take) -> list[tuple[str | None, int, int]]:
        return [(text(label), count("start", start, 0), count("stop", stop, 1)) for label, start, stop in take.spans]

    return [(_recording(take, place), marks(take), text(take.group)) for place, take in enumerate(takes)]
