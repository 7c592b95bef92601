"""Trains a classifier on a Dask collection. It is the one module that needs Dask, and only `fit_dask` imports it."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from dask.base import compute, is_dask_collection
from dask.delayed import Delayed, delayed
from numpy.typing import NDArray

from . import _native
from ._classifier import DtwLmnnClassifier
from ._errors import DataError, warn
from ._labels import encode, group_names
from ._native import Recording

# Sums as bytes, and the first warning of each kind that came up while they were made.
Sums: TypeAlias = tuple[bytes, dict[str, str]]
# What an estimator remembers of the arrays that it was fitted on.
SHAPE_OF_X = {"_array_channels", "n_features_in_", "feature_names_in_"}


class Partition(NamedTuple):
    """Some recordings, as a delayed value, and their places in X."""

    recordings: Any
    start: int
    end: int


def fit(estimator: DtwLmnnClassifier, X: Any, y: Any, groups: Any) -> tuple[_native.Model, NDArray[Any]]:
    """The model and its classes. No step keeps a partition, so Dask can drop each and make it again."""
    context = estimator._job()

    def run(step: str, tasks: Sequence[Any]) -> Any:
        context.report(step, 0, 1)
        results = compute(*tasks)
        context.report(step, 1, 1)
        return results

    with context as job:
        partitions, own_labels, own_groups = _survey(X, run)
        count = partitions[-1].end
        y, groups = (one.compute() if is_dask_collection(one) else one for one in (y, groups))
        classes, labels = encode(own_labels if y is None else y, count)
        groups = group_names(own_groups if groups is None else groups, count)
        plan = _native.TrainingPlan(job, estimator._settings_json(), labels, groups)

        # The first partition says what the arrays of all must be like. The progress callback stays here.
        blank = DtwLmnnClassifier(**estimator.get_params() | {"progress": False})
        reader = _task(_first_reader, partitions[0].recordings, reader=blank).compute()
        for name in SHAPE_OF_X & vars(reader).keys():
            setattr(estimator, name, getattr(reader, name))

        sample, picks = np.array(plan.sample()), []
        for recordings, start, end in partitions:
            if len(places := sample[sample.searchsorted(start) : sample.searchsorted(end)]):
                picks.append(_task(_pick, recordings, read=partial(_read, reader, start, end), places=places - start))
        model = plan.fit_sample(job, estimator._data([one for some in run("sampling", picks) for one in some]))
        if len(sample) == count:
            return model, classes

        state, leaves = model.to_bytes(), []
        for recordings, start, end in partitions:
            # Labels that were given replace the recordings' own, which are otherwise checked against the plan.
            read, given = partial(_read, reader, start, end), None if y is None else labels[start:end]
            leaves.append(
                _task(_sum, recordings, read=read, labels=given, model=state, part=plan.partition(start, end))
            )
        ((sums, warnings),) = run("summing", [_tree(leaves)])
        for kind, message in warnings.items():
            warn(message, kind)
        return plan.finish(job, model, sums), classes


def _survey(X: Any, run: Callable[..., Any]) -> tuple[list[Partition], list[Any] | None, list[Any] | None]:
    """The partitions that are not empty, and the recordings' own labels and groups if they have any."""
    sizes: Sequence[Any] = [np.nan]
    labels: list[Any] = []
    groups: list[Any] = []
    if isinstance(X, Delayed):
        parts = [X]
    elif is_dask_collection(X) and hasattr(X, "chunks"):
        X = X.rechunk(dict.fromkeys(range(1, X.ndim), -1)) if max(X.numblocks[1:], default=1) > 1 else X
        parts, sizes = list(X.to_delayed().ravel()), X.chunks[0]
    else:
        parts = X.to_delayed() if hasattr(X, "to_delayed") else X
    if not isinstance(parts, list | tuple) or not all(map(is_dask_collection, parts)):
        raise DataError("X must be a Dask array, a Dask bag or a list of delayed partitions; for others, use fit")
    if np.isnan(sizes).any():
        found = run("counting", [_task(_describe, one) for one in parts])
        sizes = list(map(len, found))
        labels, groups = ([one[at] for some in found for one in some] for at in (0, 1))
    bounds = pairwise(accumulate(sizes, initial=0))
    partitions = [Partition(one, start, end) for one, (start, end) in zip(parts, bounds, strict=True) if end > start]
    if not partitions:
        raise DataError("X has no samples")
    return partitions, labels if any(labels) else None, groups if any(groups) else None


def _task(function: Callable[..., Any], *inputs: Any, **fixed: Any) -> Any:
    """What is `fixed` is part of the task. So only the inputs decide where it runs, and no lost worker can lose it."""
    return delayed(partial(function, **fixed))(*inputs)


def _tree(leaves: list[Any]) -> Any:
    """The order of adding follows the partitions and never the workers, so the model is the same on any cluster."""
    half = len(leaves) // 2
    return _task(_merge, _tree(leaves[:half]), _tree(leaves[half:])) if half else leaves[0]


# The rest runs on the workers. Dask owns their cores, so each task takes one thread.


def _collected(partition: Any) -> Any:
    """A bag's partition may be an iterator."""
    return partition if hasattr(partition, "shape") else list(partition)


def _describe(partition: Any) -> list[tuple[str | None, str | None]]:
    return [(one.label, one.group) if isinstance(one, Recording) else (None, None) for one in _collected(partition)]


def _first_reader(partition: Any, reader: DtwLmnnClassifier) -> DtwLmnnClassifier:
    reader._samples(_collected(partition), reset=True)
    return reader


def _read(reader: DtwLmnnClassifier, start: int, end: int, partition: Any) -> list[Recording]:
    recordings = reader._samples(_collected(partition), reset=False, first=start)
    if len(recordings) != end - start:
        raise DataError(f"the partition at X[{start}] had {end - start} recordings, and now has {len(recordings)}")
    return recordings


def _pick(partition: Any, read: Callable[[Any], list[Recording]], places: NDArray[np.intp]) -> list[Recording]:
    recordings = read(partition)
    return [recordings[at] for at in places]


def _sum(
    partition: Any, read: Callable[[Any], list[Recording]], labels: list[str] | None, model: bytes, part: bytes
) -> Sums:
    job = _native.Job(1, None)
    sums = _native.partition_sums(job, model, part, _native.Data.of_recordings(read(partition), labels, None))
    return sums, {warning["kind"]: warning["message"] for warning in reversed(json.loads(job.warnings()))}


def _merge(first: Sums, second: Sums) -> Sums:
    return _native.merge_sums(_native.Job(1, None), first[0], second[0]), second[1] | first[1]
