"""Reading files."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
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
    tables : list of dict
        How each kind of table was read, as `inspect --json` describes it.
    files : list of dict
        The `path` and `role` of every file that was found, and the `reason` of each that was skipped.
    """

    # The file decides these types, so a type checker should not make each caller prove them.
    X: Any
    y: Any
    groups: Any
    names: list[str] | None
    tables: list[dict[str, Any]] = field(default_factory=list)
    files: list[dict[str, Any]] = field(default_factory=list)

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
    channels_first: bool = False,
    series_rows: bool = False,
    roles: Mapping[str, str] | Mapping[int, str] | None = None,
    separator: str | None = None,
    decimal_mark: str | None = None,
    header_line: int | None = None,
    cut: int | str | None = None,
    recorded_rate: float | None = None,
    time_unit: str | None = None,
    join: bool | None = None,
    min_confidence: float | None = None,
    person: int | None = None,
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
        The array of values in a .npz or .mat file.
    frames_first : bool, default=False
        Whether arrays are samples × frames × channels.
    channels_first : bool, default=False
        Whether they are samples × channels × frames, even where their values seem to run the other way.
    series_rows : bool, default=False
        Whether each row of a table or an array is a series of one channel.
    roles : dict, optional
        The roles of a table's columns, by name or by number from 1, as in {"id": "key", "battery": "ignored"}.
    separator, decimal_mark : str, optional
        What parts a table's cells (one mark, "tab" or "space"), and "." or ",".
    header_line : int, optional
        The line that names a table's columns, from 1; 0 for none.
    cut : int or {"blank-lines", "never"}, optional
        Where a table's recordings end; a number is their length in frames.
    recorded_rate : float, optional
        The frames per second at which tables were recorded, whatever their clocks say.
    time_unit : str, optional
        The unit of a clock that states none: "s", "ms", "us", "ns", or a multiple such as "0.1ms".
    join : bool, optional
        Whether a folder's files are the sensors or frames of one take; by default, as their names and values show.
    min_confidence : float, optional
        A point with a lower confidence is a gap.
    person : int, optional
        Whom to follow in OpenPose's frames; 1 is the most prominent.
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
        found, described = _native.read(job, path, reading_options(options))
    tables, files = json.loads(described)
    if isinstance(found, dict):
        return Dataset(found["values"], _column(found["labels"]), _column(found["groups"]), found["columns"], tables)
    labels, groups = _column([one.label for one in found]), _column([one.group for one in found])
    if any(one.label and one.attributes.get("target") == one.label for one in found):
        labels = np.array([_number(one.label) for one in found])
    return Dataset(found, labels, groups, found[0].channel_names if found else None, tables, files)


def reading_options(options: Mapping[str, Any]) -> str:
    """The options of `read` as JSON, in which a column's number and a cut are text."""
    given = {name: value for name, value in options.items() if value is not None}
    given["roles"] = {str(column): role for column, role in given.get("roles", {}).items()}
    return to_json({name: str(value) if name.endswith(("_column", "cut")) else value for name, value in given.items()})


def _column(values: Sequence[str | None] | None) -> NDArray[Any] | None:
    return np.array(values) if values and any(value is not None for value in values) else None


def _number(label: str | None) -> float:
    try:
        return float((label or "").replace(",", "."))
    except ValueError:
        return np.nan
