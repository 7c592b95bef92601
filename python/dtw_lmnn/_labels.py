"""Labels and groups of any type. The library knows each by its text, as a model file does."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from ._errors import DataError


def column(name: str, values: Any, samples: int | None) -> NDArray[Any]:
    """One value for each of so many samples, or any number, none of them missing."""
    # NumPy would turn a list of tuples into a matrix, and one of mixed types into text.
    if isinstance(values, list | tuple) and (len(types := set(map(type, values))) > 1 or tuple in types):
        is_numbers = all(issubclass(kind, int | float | np.number) for kind in types)
        values = values if is_numbers else objects(values)
    array: NDArray[Any] = np.asarray(values.tolist() if np.ma.is_masked(values) else values)
    if array.ndim != 1:
        array = column_or_1d(array, warn=True) if name == "y" else array.reshape(-1)
    if samples not in (None, len(array)):
        raise DataError(f"X has {samples} samples, but {name} has {len(array)}")
    for at, value in enumerate(array.tolist()):
        # NaN is not equal to itself, and pandas' NA does not say.
        is_itself = value == value  # noqa: PLR0124
        if value is None or not isinstance(is_itself, bool | np.bool_) or not is_itself:
            raise DataError(f"{name}[{at}] is missing: it may not be None or NaN")
    return array


def objects(values: Any) -> NDArray[np.object_]:
    return np.fromiter(values, dtype=object, count=len(values))


def encode(y: Any, samples: int, known: NDArray[Any] | None = None) -> tuple[NDArray[Any], list[str]]:
    """The classes of `y` and the `known` ones, sorted if they can be, and the text of each sample's class."""
    if y is None:
        raise DataError("learning requires y to be passed, but the target y is None")
    labels = column("y", y, samples)
    if labels.dtype.kind in "fc":
        check_classification_targets(labels)
    old = [] if known is None else list(known)
    by_text = {str(label): label for label in old}
    try:
        # A label that equals a known one, or reads the same, is that class.
        same = {label: label for label in old}
        each = [same.setdefault(label, by_text.get(str(label), label)) for label in labels]
    except TypeError as cause:
        raise DataError(f"the labels in y must be hashable: {cause}") from cause
    classes = list(dict.fromkeys(same.values()))
    if len(set(map(str, classes))) < len(classes):
        raise DataError(f"the classes of y must differ as text, but they are {classes}")
    return array_of(classes), list(map(str, each))


def array_of(classes: list[Any]) -> NDArray[Any]:
    """The classes as an array that changes none of them, sorted if they can be."""
    try:
        classes = sorted(classes)
    except TypeError:
        return objects(classes)
    is_plain = all(isinstance(one, np.generic) or type(one) in (str, int, float, bool) for one in classes)
    if is_plain and list(map(str, plain := np.array(classes))) == list(map(str, classes)):
        return plain
    return objects(classes)


def group_names(groups: Any, samples: int) -> list[str] | None:
    return None if groups is None else list(map(str, column("groups", groups, samples)))
