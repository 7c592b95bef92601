"""What the two estimators share: a fitted model, its attributes, and its file."""

import json
import os
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._errors import ModelError
from ._job import Job, Progress
from ._settings import mapping, to_arguments, to_json, to_settings


@dataclass(frozen=True)
class Certificate:
    """How close the solver came to the optimum, on the scaled features and before regularising.

    Attributes
    ----------
    objective : float
        The LMNN objective, with shrinkage if there is any.
    lower_bound, gap : float or None
        No metric does better than `lower_bound` for these targets, and `gap` is how far `objective` lies above it,
        relatively. None at a limited rank, where the problem is not convex.
    stop_reason : str
        Such as "converged" or "iteration_limit".
    iterations : int
        Those of the last pass.
    covers_all_pairs : bool
        False if only some pairs were held, and the figures are for those.
    """

    objective: float
    lower_bound: float | None
    gap: float | None
    stop_reason: str
    iterations: int
    covers_all_pairs: bool


class Estimator(BaseEstimator):
    """An estimator that holds a model of the Rust library."""

    # The arguments that say how to read X or run a call, and so are not among the library's settings.
    _own_arguments: ClassVar[frozenset[str]] = frozenset({"settings", "n_jobs", "progress"})
    _takes_recordings: ClassVar[bool]

    settings: dict[str, Any] | None
    random_state: int | np.random.RandomState | None
    n_jobs: int | None
    progress: Progress

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that Rust and the command line read. It holds the training samples."""
        with self._job() as job:
            self._fitted().save(job, path, None)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a model file from Python, Rust or the command line. The last two know classes as text only."""
        with Job() as job:
            model = _native.Model.load(job, path)
        facts = json.loads(model.describe())
        if (facts["inputs"] is not None) != cls._takes_recordings:
            other = "LMNN" if cls._takes_recordings else "DtwLmnnClassifier"
            raise ModelError(f"{path} holds another kind of model; use {other}.load")
        estimator = cls()
        if facts["params"]:
            estimator.set_params(**to_arguments(facts["params"], set(estimator.get_params()) - cls._own_arguments))
        estimator._adopt_file(model, facts)
        return estimator

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return state | {"_model": self._model.to_bytes()} if "_model" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_model" in state:
            with Job() as job:
                state = state | {"_model": _native.Model.from_bytes(job, state["_model"])}
        super().__setstate__(state)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _fitted(self) -> _native.Model:
        check_is_fitted(self)
        return self._model

    def _forget(self) -> None:
        """Drops what was fitted, so that a fit that fails leaves no mix of two."""
        for name in [
            name for name in vars(self) if name in ("_model", "_is_calibrated") or (name[0] != "_" and name[-1] == "_")
        ]:
            delattr(self, name)

    def _job(self) -> Job:
        return Job(self.n_jobs, self.progress)

    def _settings(self) -> dict[str, Any]:
        arguments = {name: value for name, value in self.get_params().items() if name not in self._own_arguments}
        if isinstance(self.random_state, np.random.RandomState):
            arguments["random_state"] = check_random_state(self.random_state).randint(2**31 - 1)
        return to_settings(arguments) | to_settings(mapping("settings", self.settings))

    def _settings_json(self) -> str:
        return to_json(self._settings())

    def _samples(self, X: Any, *, reset: bool) -> Any:
        """X after its checks. With `reset`, it is what later ones are checked against."""
        raise NotImplementedError

    def _data(self, samples: Any, labels: list[str] | None = None, groups: list[str] | None = None) -> _native.Data:
        raise NotImplementedError

    def _adopt(self, model: _native.Model) -> dict[str, Any]:
        """Takes a model, shows what it learned as attributes, and returns all that it says of itself."""
        facts: dict[str, Any] = json.loads(model.describe())
        self._model = model
        relevance = np.array([channel["relevance"] for channel in facts["channels"]])
        self.feature_importances_ = relevance / (relevance.sum() or 1)
        self.certificate_ = Certificate(**facts["optimum"], gap=facts["gap"]) if facts["optimum"] else None
        self.settings_ = facts["settings"]
        return facts

    def _adopt_file(self, model: _native.Model, facts: dict[str, Any]) -> None:
        """The same, where the file must also stand in for the training data."""
        raise NotImplementedError
