"""Reading files."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._job import Job, Progress
from ._settings import to_json


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """What `read` found.

    Attributes
    ----------
    X : list of Recording, or ndarray of shape (n_samples, n_features) for a feature table
    y, groups : ndarray of str of shape (n_samples,), or None
        None if no sample has one. If only some lack one, their entries are None.
    names : list of str, or None
        The first recording's channels, or the table's columns.
    """

    # The file decides these types, so a type checker should not make each caller prove them.
    X: Any
    y: Any
    groups: Any
    names: list[str] | None

    def __repr__(self) -> str:
        classes, groups = (0 if column is None else len(set(column) - {None}) for column in (self.y, self.groups))
        return f"<Dataset: {len(self.X)} samples, {classes} classes, {groups} groups>"


def read(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    name_pattern: str | None = None,
    label_column: str | int | None = None,
    group_column: str | int | None = None,
    id_column: str | int | None = None,
    labels_file: str | os.PathLike[str] | None = None,
    names: Sequence[str] | None = None,
    array: str | None = None,
    frames_first: bool = False,
    series_rows: bool = False,
    time_unit: str | None = None,
    join: bool | None = None,
    min_confidence: float | None = None,
    c3d_extras: bool = False,
    expected_channels: Sequence[str] | None = None,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> Dataset:
    """Reads a file, a manifest, or a folder with a subfolder for each class, as the command line does.

    Parameters
    ----------
    format : str, optional
        Such as "c3d", "long" or "table", in place of the guess.
    name_pattern : str, optional
        Takes labels and groups from file names, as with "HDM_{group}_{label}_*".
    label_column, group_column, id_column : str or int, optional
        A table's columns of labels, of groups, and of what tells recordings apart: a name, or a number from 1.
    labels_file : path, optional
        The labels of an array, or of a table with a series in each row.
    names : list of str, optional
        Names for headerless columns, or for an array's channels or points.
    array : str, optional
        The array of values in a .npz file.
    frames_first : bool, default=False
        Whether arrays are samples × frames × channels.
    series_rows : bool, default=False
        Whether each row of a table or an array is a series of one channel.
    time_unit : {"s", "ms", "us", "ns"}, optional
        The unit of a clock that states none.
    join : bool, optional
        Whether a folder's tables are the sensors of one take; by default, as their names and clocks show.
    min_confidence : float, optional
        A point with a lower confidence is a gap.
    c3d_extras : bool, default=False
        Reads a C3D file's angles and forces too.
    expected_channels : list of str, optional
        The `input_channels_` of the model that the data is for. A file that can be read in two ways is then read in
        the way that gives them.
    n_jobs, progress
        As for `DtwLmnnClassifier`.
    """
    options = {name: value for name, value in locals().items() if name not in ("path", "n_jobs", "progress")}
    with Job(n_jobs, progress) as job:
        found = _native.read(job, path, reading_options(options))
    if isinstance(found, dict):
        return Dataset(found["values"], _column(found["labels"]), _column(found["groups"]), found["columns"])
    labels, groups = _column([one.label for one in found]), _column([one.group for one in found])
    return Dataset(found, labels, groups, found[0].channel_names if found else None)


def reading_options(options: Mapping[str, Any]) -> str:
    """The options of `read` as JSON, in which a column's number is text."""
    given = {name: value for name, value in options.items() if value is not None}
    return to_json({name: str(value) if name.endswith("_column") else value for name, value in given.items()})


def _column(values: Sequence[str | None] | None) -> NDArray[Any] | None:
    return np.array(values) if values and any(value is not None for value in values) else None
