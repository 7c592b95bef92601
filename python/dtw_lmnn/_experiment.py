"""Cross-validation in the library, which aligns each pair once, and its report."""

import html
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from . import _native
from ._errors import DataError, SettingError
from ._estimator import Estimator
from ._labels import encode, group_names
from ._regressor import DtwLmnnRegressor
from ._series import Collection
from ._settings import mapping, to_json

if TYPE_CHECKING:
    import pandas


class Result(Mapping[str, Any]):
    """A mapping with the keys of the command line's JSON, in which labels are text. A notebook shows its report."""

    _main_table: ClassVar[str]

    def __init__(self, result: str, report: str, key: str) -> None:
        self._result: dict[str, Any] = json.loads(result) | {"report_key": json.loads(key)}
        self.report = report

    def __getitem__(self, key: str) -> Any:
        return self._result[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._result)

    def __len__(self) -> int:
        return len(self._result)

    def __repr__(self) -> str:
        if "methods" not in self:
            return f"<{type(self).__name__}: {len(self[self._main_table])} {self._main_table}>"
        if "mae" in (first := self["methods"][0]):
            return f"<{type(self).__name__}: error {first['mae']:.3g}; the mean's {first['baseline_mae']:.3g}>"
        scores = ", ".join(f"{method['name']} {method['accuracy']:.1%}" for method in self["methods"])
        return f"<{type(self).__name__}: {scores}; chance {self['chance']:.1%}>"

    def to_frame(self, table: str | None = None) -> "pandas.DataFrame":
        """One of its tables as a DataFrame, which needs pandas.

        By default it has a row for each method of an evaluation, or for each channel of an explanation. `table` may be
        any key that holds rows, such as "joints". For a key of the methods, such as "by_group", their rows are joined.
        """
        import pandas

        tables = {key: rows for key, rows in self.items() if _is_table(rows)}
        for key in (key for key, rows in self.get("methods", [{}])[0].items() if _is_table(rows)):
            tables.setdefault(key, [{"method": one["name"]} | row for one in self["methods"] for row in one[key]])
        if (table := table or self._main_table) not in tables:
            raise SettingError(f"table must be one of {list(tables)}, not {table!r}")
        return pandas.DataFrame(tables[table])

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Writes `report`, one HTML page that opens offline. It replaces no file but a page."""
        _native.save_page(path, self.report)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles out of the notebook, and the notebook out of the page's reach.
        return (
            f'<iframe srcdoc="{html.escape(self.report)}" sandbox="allow-scripts allow-downloads" title="Report" '
            'style="width: 100%; height: 40em; border: none; background: white"></iframe>'
        )


class Evaluation(Result):
    """How well estimators classify samples that they were not trained on. From `evaluate`."""

    _main_table = "methods"


class Explanation(Result):
    """Which channels tell the classes apart, and how far that can be trusted. From `explain`."""

    _main_table = "channels"


def evaluate(
    estimator: Estimator | DtwLmnnRegressor | Sequence[Estimator],
    X: Collection,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    test: tuple[Collection, ArrayLike] | tuple[Collection, ArrayLike, ArrayLike] | None = None,
    folds: int = 10,
    holdout: float | None = None,
    repeats: int = 1,
    mix_groups: bool = False,
    random_state: int = 0,
    show_names: bool = False,
) -> Evaluation:
    """Cross-validates estimators on the same splits, and tests each against the first.

    Parameters
    ----------
    estimator : DtwLmnnClassifier or LMNN, or a list of them; or a DtwLmnnRegressor
        They are left as they are. The first says how X is read, and gives `n_jobs` and `progress`.
    X, y, groups
        As for its `fit`. Splits keep groups apart.
    test : (X, y) or (X, y, groups), optional
        Tests on this, in place of splitting.
    folds : int, default=10
        With no more groups than this, each group is left out once.
    holdout : float, optional
        Tests on random splits that hold out this share, in place of folds.
    repeats : int, default=1
        Repeats with fresh splits.
    mix_groups : bool, default=False
        Lets a group's samples fall on both sides of a split.
    random_state : int, default=0
        Seeds the splits.
    show_names : bool, default=False
        Names subjects and recordings in the report. By default it numbers them, and `result["report_key"]` is the key.
    """
    testing = dict(folds=folds, holdout=holdout, repeats=repeats, mix_groups=mix_groups, random_state=random_state)
    if isinstance(estimator, DtwLmnnRegressor):
        return Evaluation(*_regress(estimator, testing, (X, y, groups), test, False, show_names))
    estimators = _copies(estimator if isinstance(estimator, list | tuple) else [estimator])
    first = estimators[0]
    data, classes = _labelled(first, None, X, y, groups)
    held_out = None if test is None else _labelled(first, classes, *test)[0]
    with first._job() as job:
        methods = [one._settings_json() for one in estimators]
        return Evaluation(*_native.evaluate(job, methods, to_json(testing), data, held_out, bool(show_names)))


def explain(
    estimator: Estimator | DtwLmnnRegressor,
    X: Collection,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    permutations: int = 0,
    joint_tests: bool = False,
    cycles: bool = False,
    adjust: Mapping[str, ArrayLike] | Sequence[str] = (),
    units: Mapping[str, str] | None = None,
    folds: int = 10,
    holdout: float | None = None,
    repeats: int = 1,
    mix_groups: bool = False,
    random_state: int = 0,
    show_names: bool = False,
) -> Explanation:
    """Cross-validates an estimator, and finds which channels it relies on. `evaluate` describes the other arguments.

    Parameters
    ----------
    permutations : int, default=0
        Marks the channels that stand out from this many shuffles of the labels. It takes 19 to reach p = 0.05.
    joint_tests : bool, default=False
        Also scores each selected joint dropped, and swapped for its mirror.
    cycles : bool, default=False
        First cuts each recording into its repetitions, such as a walk into strides. Each person still counts once.
    adjust : dict or DataFrame of arrays of shape (n_samples,), or list of str, optional
        Covariates that the tests of the curves allow for: their values, or the names of a manifest's columns.
    units : dict, optional
        Units that the files do not state, by a pattern of channels: `{"left_*": "N"}`.
    """
    testing: dict[str, Any] = dict(folds=folds, holdout=holdout, repeats=repeats, mix_groups=mix_groups)
    testing |= dict(random_state=random_state, permutations=permutations, joint_tests=joint_tests, cycles=cycles)
    names = [adjust] if isinstance(adjust, str) else list(adjust)
    testing |= dict(adjust=list(map(str, names)), units=list(mapping("units", units).items()))
    if isinstance(estimator, DtwLmnnRegressor):
        if names or permutations or joint_tests:
            raise SettingError("adjust, permutations and joint_tests are for classes, and the target is a number")
        return Explanation(*_regress(estimator, testing, (X, y, groups), None, True, show_names))
    [estimator] = _copies([estimator])
    data, _ = _labelled(estimator, None, X, y, groups)
    for name, values in adjust.items() if hasattr(adjust, "items") else ():
        cells = ["" if value is None else str(value).replace("<NA>", "") for value in np.ravel(values).tolist()]
        if len(cells) != np.size(y):
            raise DataError(f"y has {np.size(y)} samples, but the covariate {name} has {len(cells)}")
        data = data.with_attribute(str(name), cells)
    with estimator._job() as job:
        return Explanation(*_native.explain(job, estimator._settings_json(), to_json(testing), data, bool(show_names)))


def _regress(
    estimator: DtwLmnnRegressor, testing: Mapping[str, Any], train: Any, test: Any, explains: bool, show_names: bool
) -> tuple[str, str, str]:
    own = clone(estimator)
    data, held_out = own._labelled(*train, reset=True), None if test is None else own._labelled(*test, reset=False)
    with own._job() as job:
        return _native.regress(job, own._settings_json(), to_json(testing), data, held_out, explains, bool(show_names))


def _copies(estimators: Sequence[object]) -> list[Estimator]:
    if not estimators or not all(isinstance(one, Estimator) for one in estimators):
        raise SettingError("estimator must be a DtwLmnnClassifier or an LMNN; for others, see sklearn's cross_validate")
    return [clone(one) for one in estimators]


def _labelled(estimator: Estimator, known: Any, X: Any, y: Any, groups: Any = None) -> tuple[_native.Data, Any]:
    """The data and its classes. It is a test set if classes are already `known`."""
    samples = estimator._samples(X, reset=known is None)
    classes, labels = encode(y, len(samples), known)
    return estimator._data(samples, labels, group_names(groups, len(samples))), classes


def _is_table(rows: object) -> bool:
    return isinstance(rows, list) and bool(rows) and isinstance(rows[0], dict)
