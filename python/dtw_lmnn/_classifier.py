"""The whole method as a scikit-learn classifier."""

import json
import os
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import validate_data

from . import _native, _note
from ._errors import SettingError, warn
from ._estimator import Estimator
from ._job import Progress
from ._labels import column, encode, group_names, objects
from ._native import Recording
from ._norm import Comparisons
from ._recordings import declare_kinds, is_matrix, to_recordings, were_read
from ._series import Collection, Floats, stated_layout, unmasked
from ._settings import count, mapping
from .stream import StreamModel


class DtwLmnnClassifier(ClassifierMixin, Estimator):
    """Classifies multichannel recordings by a distance that is learned on DTW features.

    X is an array of shape (n_samples, n_channels, n_frames), a list of arrays of shape (n_channels, n_frames) of any
    lengths, a list of DataFrames with a named column for each channel, or the recordings that `read` gives. NaN or a
    mask marks a gap. A matrix holds a series of one channel in each row, and may have gaps only if `preparation`
    has a `max_gap`.

    Parameters
    ----------
    preset : {"fast", "full", "paper"}, default="fast"
        Gives their values to the arguments that are None.
    n_neighbors : int, default=3
        The most targets of each sample, and kNN's votes.
    c : float, default=1.0
        The weight of margin violations against the pull of targets.
    shrinkage : float, optional
        The pull toward equal weights.
    band : int or float, optional
        How far DTW may warp: frames, or a share of the longer series. No limit by default.
    frames, landmarks : {"auto", "all"} or int, optional
        The length at which series are aligned, and the examples that a query is compared with.
    solver : {"diagonal", "lagrangian"}, optional
        One weight for each feature, or a full matrix.
    classifier : {"templates", "kernel-ridge", "knn"}, optional
    either_side : bool, default=False
        Takes a body's movement and its mirror image for one class.
    keep_examples : bool, default=False
        Has `save` and pickles keep the training recordings and their names, as `kneighbors` and `distances` need.
    selection : {"all", "auto"}, int or list of str, default="all"
        The channels to keep: as few as do as well, so many of the most relevant, or those named.
    calibration : bool, default=True
        Whether `fit` also holds samples out, as `predict_proba` and `rejection` need.
    rejection : float, default=0.0
        Has `predict` answer `unknown_label` for a sample that fits no class, and so for about this share of known ones.
        It can be set after fitting. At 0, `predict` names a class, and warns of samples unlike anything taught.
    unknown_label : object, default=None
    channel_names : list of str, optional
        Names for an array's channels; "dim_0", "dim_1" and so on by default. Of DataFrames, the columns to take.
    channel_kinds : {"position", "angle", "quaternion", "other"} or a list of those, optional
        What the named channels measure, so that they are prepared as a file's would be.
    frame_rate : float, optional
        An array's frames per second.
    frames_first, channels_first : bool, default=False
        The first takes arrays in tslearn's layout, (n_samples, n_frames, n_channels). With neither, `fit` refuses an
        array whose values plainly run along its channels.
    preparation : dict, optional
        How recordings are made comparable, such as `{"exclude": ["*finger*"], "max_gap": 20}`.
    max_memory : int, optional
        Refuses a job that needs more bytes; by default, more than are available.
    settings : dict, optional
        Any of the library's settings, as `--save-settings` writes them. They override the other arguments.
    random_state : int or RandomState, default=0
        Seeds inner cross-validations. None is 0.
    n_jobs : int, default=-1
        Threads; -1 for all cores. They change no result.
    progress : bool or callable, default=False
        Shows progress on standard error, or calls `progress(step, done, total)`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    input_channels_ : list of str
        The channels that a recording must have.
    channels_ : ndarray of shape (n_prepared_channels,)
        The names of the channels after preparation, which may drop some and add others.
    feature_importances_ : ndarray of shape (n_prepared_channels,)
        The weight of each, summing to 1. `explain` says how far they can be trusted.
    examples_, example_labels_ : ndarray of shape (n_examples,)
        The name and the class of each sample that the model holds.
    certificate_ : Certificate or None
        How close the solver came to the optimum.
    settings_ : dict
        The settings as they were used.
    """

    _takes_recordings = True
    _own_arguments = Estimator._own_arguments | {"rejection", "channel_kinds", *_note.ARGUMENTS}

    def __init__(
        self,
        preset: str | None = "fast",
        *,
        n_neighbors: int = 3,
        c: float = 1.0,
        shrinkage: float | None = None,
        band: float | None = None,
        frames: str | int | None = None,
        landmarks: str | int | None = None,
        solver: str | None = None,
        classifier: str | None = None,
        either_side: bool = False,
        keep_examples: bool = False,
        selection: str | int | Sequence[str] = "all",
        calibration: bool = True,
        rejection: float = 0.0,
        unknown_label: object = None,
        channel_names: Sequence[str] | None = None,
        channel_kinds: str | Sequence[str] | None = None,
        frame_rate: float | None = None,
        frames_first: bool = False,
        channels_first: bool = False,
        preparation: dict[str, Any] | None = None,
        max_memory: int | None = None,
        settings: dict[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = -1,
        progress: Progress = False,
    ) -> None:
        self.preset = preset
        self.n_neighbors = n_neighbors
        self.c = c
        self.shrinkage = shrinkage
        self.band = band
        self.frames = frames
        self.landmarks = landmarks
        self.solver = solver
        self.classifier = classifier
        self.either_side = either_side
        self.keep_examples = keep_examples
        self.selection = selection
        self.calibration = calibration
        self.rejection = rejection
        self.unknown_label = unknown_label
        self.channel_names = channel_names
        self.channel_kinds = channel_kinds
        self.frame_rate = frame_rate
        self.frames_first = frames_first
        self.channels_first = channels_first
        self.preparation = preparation
        self.max_memory = max_memory
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: Collection, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learns from recordings and their labels, of any type.

        `groups`, of shape (n_samples,), usually names each one's subject. The model then learns, and is calibrated, for
        new subjects. Without it, recordings from `read` keep their own groups.
        """
        self._forget()
        self._check_rejection()
        recordings = self._samples(X, reset=True)
        classes, labels = encode(y, len(recordings))
        data = self._data(recordings, labels, group_names(groups, len(recordings)))
        with self._job() as job:
            model = _native.Model.fit(job, self._settings_json(), data)
            self._adopt_classes(model.with_rejection(job, self.rejection), classes)
        return self

    def fit_dask(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Learns as `fit` does, from recordings that Dask holds and no one machine need hold.

        X is a Dask array, a Dask bag of recordings, or a list of delayed partitions, each of which `fit` could take. It
        is computed up to three times, and must give the same each time. `y` and `groups` have one value for each
        recording, in memory or in Dask. Recordings from `read` need neither.

        A sample of about 1,000 recordings is brought to this process, or all if there are at most 3,000. Of the others,
        only features and sums leave their workers. It needs templates, and takes no `either_side` or `keep_examples`.
        """
        from ._dask import fit

        self._forget()
        self._check_rejection()
        model, classes = fit(self, X, y, groups)
        with self._job() as job:
            self._adopt_classes(model.with_rejection(job, self.rejection), classes)
        return self

    def predict(self, X: Collection) -> NDArray[Any]:
        """The class of each recording, of shape (n_samples,); `unknown_label` for one that is rejected."""
        answers, choices = self._answers(X), self.classes_
        if self.rejection > 0:
            # A label of the classes' own type, such as -1 among integers, keeps that type for the answers.
            is_alike = np.asarray(self.unknown_label).dtype.kind == choices.dtype.kind != "O"
            choices = (np.array if is_alike else objects)([*choices, self.unknown_label])
        places = self._places()
        return choices[[places.get(answer, -1) for answer in answers]]

    def decision_function(self, X: Collection) -> Floats:
        """The classifier's scores, of shape (n_samples, n_classes); for two classes, the second's less the first's."""
        with self._job() as job:
            answers, _, scores = self._fitted().predict(job, self._queries(X))
        scores, places = scores[:, self._order], self._places()
        for row, answer in zip(scores, answers, strict=True):
            # The answer may have won a tie, or be a class that was just added.
            if row.argmax() != places[answer]:
                row[places[answer]] = np.nextafter(row.max(), np.inf)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _has_probabilities(self) -> bool:
        if not getattr(self, "_is_calibrated", mapping("settings", self.settings).get("calibration", self.calibration)):
            raise AttributeError("probabilities need calibration=True, and two examples of each class to fit")
        return True

    @available_if(_has_probabilities)
    def predict_proba(self, X: Collection) -> Floats:
        """The probability of each class, of shape (n_samples, n_classes).

        They are calibrated on samples that `fit` held out, and fade to equal shares far from every example.
        """
        with self._job() as job:
            return self._fitted().predict_proba(job, self._queries(X))[:, self._order]

    def score(self, X: Collection, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the recordings that get their own label. One that is rejected counts as wrong."""
        answers = self._answers(X)
        _, truth = encode(y, len(answers), self.classes_)
        weights = None if sample_weight is None else np.asarray(sample_weight)
        return float(np.average(objects(answers) == objects(truth), weights=weights))

    def kneighbors(self, X: Collection, n_neighbors: int | None = None) -> tuple[Floats, NDArray[np.intp]]:
        """The learned distances to the nearest examples, and their places in `examples_`: (n_samples, n_neighbors)."""
        model, data = self._fitted(), self._queries(X)
        k = count("n_neighbors", self.n_neighbors if n_neighbors is None else n_neighbors, 1)
        with self._job() as job:
            distances, indexes = zip(*model.search(job, data, k), strict=True)
        return np.array(distances), np.array(indexes, dtype=np.intp)

    def distances(self, X: Collection | None = None) -> Floats:
        """The learned distances to all examples, of shape (n_samples, n_examples); without X, those among them."""
        with self._job() as job:
            return self._fitted().distances(job, None if X is None else self._queries(X))

    def why(self, X: Collection) -> list[dict[str, Any]]:
        """For each recording, its `label`, the `reason` if it is unknown, and comparisons: `nearest` and `runner_up`.

        A comparison has a template's or example's `index`, `sample` and `label`, the `distance`, and `shares`: each
        channel's part of that distance, by name.
        """
        model, data = self._with_current_rejection(), self._queries(X)
        with self._job() as job:
            found = json.loads(model.why(job, data))
        classes = {str(label): label for label in self.classes_}

        def compared(comparison: dict[str, Any]) -> dict[str, Any]:
            shares = dict(zip(self.channels_, comparison["shares"], strict=True))
            return {**comparison["neighbour"], "label": classes[comparison["neighbour"]["label"]], "shares": shares}

        return [
            {
                "sample": reasons["prediction"]["sample"],
                "label": classes.get(reasons["prediction"]["label"], self.unknown_label),
                "reason": reasons["prediction"]["reason"],
                "nearest": list(map(compared, reasons["nearest"])),
                "runner_up": reasons["runner_up"] and compared(reasons["runner_up"]),
            }
            for reasons in found
        ]

    def add(self, X: Collection, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Takes in more examples, of old classes or new ones, without learning the distance again."""
        model = self._fitted()
        recordings = self._samples(X, reset=False, first=self._taught)
        classes, labels = encode(y, len(recordings), self.classes_)
        with self._job() as job:
            self._adopt_classes(
                model.add(job, self._data(recordings, labels, group_names(groups, len(labels)))), classes
            )
        return self

    def remove_classes(self, classes: ArrayLike) -> Self:
        """Drops every example of these classes, without learning the distance again."""
        names = list(map(str, column("classes", classes, None)))
        with self._job() as job:
            self._adopt_classes(self._fitted().remove_classes(job, names), self.classes_)
        return self

    def compare(self, X: Collection, *, cycles: bool = False, show_names: bool = False) -> Comparisons:
        """Compares each recording with the norm of its own class, as `Norm.compare` does."""
        with self._job() as job:
            found = _native.compare(job, self._queries(X), self._fitted(), None, bool(cycles), bool(show_names))
        return Comparisons(*found)

    def for_streams(self) -> StreamModel:
        """A model that spots, counts and cuts these classes in a stream, by the same templates."""
        with self._job() as job:
            return StreamModel(_native.StreamModel.of_model(job, self._fitted()))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that Rust and the command line read too. A model of templates holds no recordings."""
        model = self._with_current_rejection()
        with self._job() as job:
            model.save(job, path, _note.write(self.classes_, self.get_params(), self._array_channels))

    def __getstate__(self) -> dict[str, Any]:
        # A pickle holds what the model's file would.
        return {name: value for name, value in super().__getstate__().items() if not name.startswith("example")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"either_side": False, "keep_examples": False} | state)
        if "_model" in state:
            self._adopt_classes(self._model, self.classes_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        # By default a gap in a plain channel is refused, and not filled.
        tags.input_tags.allow_nan = isinstance(self.preparation, dict) and bool(self.preparation.get("max_gap"))
        return tags

    def _settings(self) -> dict[str, Any]:
        return declare_kinds(super()._settings(), self.channel_names, self.channel_kinds)

    def _samples(self, X: Any, *, reset: bool, first: int = 0) -> list[Recording]:
        if is_matrix(X) and (reset or hasattr(self, "n_features_in_")):
            # A matrix is all that scikit-learn knows, so it gets scikit-learn's checks.
            finite = "allow-nan" if self.__sklearn_tags__().input_tags.allow_nan else True
            X = validate_data(self, unmasked(X), dtype=np.float64, ensure_all_finite=finite, reset=reset)
        names = self._array_channels if self.channel_names is None and not reset else self.channel_names
        layout = stated_layout(self.frames_first, self.channels_first)
        recordings = to_recordings(X, names, self.frame_rate, layout, first=first)
        if reset:
            self._array_channels: list[str] | None = None if were_read(X) else recordings[0].channel_names
        return recordings

    def _places(self) -> dict[str | None, int]:
        """The place in `classes_` of each class's text."""
        return {str(label): place for place, label in enumerate(self.classes_)}

    def _data(
        self, samples: list[Recording], labels: list[str] | None = None, groups: list[str] | None = None
    ) -> _native.Data:
        return _native.Data.of_recordings(samples, labels, groups)

    def _queries(self, X: Any) -> _native.Data:
        self._fitted()
        return self._data(self._samples(X, reset=False))

    def _adopt_classes(self, model: _native.Model, classes: NDArray[Any]) -> None:
        """Takes a model whose classes are among these. Preparation may have dropped every trial of some."""
        facts = self._adopt(model)
        places = {name: place for place, name in enumerate(facts["classes"])}
        self.classes_: NDArray[Any] = classes[[str(label) in places for label in classes]]
        self._order = [places[str(label)] for label in self.classes_]
        self._rejection_in_model, self._is_calibrated = facts["rejection"], facts["has_probabilities"]
        self.input_channels_: list[str] = facts["inputs"]
        self.channels_ = objects([channel["name"] for channel in facts["channels"]])
        self.examples_ = objects(facts["examples"])
        self.example_labels_ = self.classes_[np.argsort(self._order)[facts["labels"][: len(self.examples_)]]]
        self._taught: int = facts["samples"]

    def _adopt_file(self, model: _native.Model, facts: dict[str, Any]) -> None:
        classes, arguments, self._array_channels = _note.read(facts["note"], facts["classes"])
        self.set_params(rejection=facts["rejection"], **arguments)
        self._adopt_classes(model, classes)

    def _check_rejection(self) -> None:
        if not (isinstance(self.rejection, int | float | np.number) and 0 <= self.rejection < 1):
            raise SettingError(f"rejection must be a share from 0 to below 1, such as 0.05, not {self.rejection!r}")

    def _with_current_rejection(self) -> _native.Model:
        model = self._fitted()
        self._check_rejection()
        if self.rejection == self._rejection_in_model:
            return model
        with self._job() as job:
            return model.with_rejection(job, self.rejection)

    def _answers(self, X: Any) -> list[str | None]:
        """The text of each recording's class; None for one that is rejected."""
        model, data = self._with_current_rejection(), self._queries(X)
        with self._job() as job:
            answers, reasons, _ = model.predict(job, data)
        if self.rejection > 0:
            return [None if reason else answer for answer, reason in zip(answers, reasons, strict=True)]
        if odd := [(place, reason) for place, reason in enumerate(reasons) if reason]:
            first = f"sample {odd[0][0]}: {odd[0][1]}"
            warn(
                f"{len(odd)} of {len(answers)} samples are unlike anything taught, and yet get a class; {first}",
                "unknown",
            )
        return list(answers)
