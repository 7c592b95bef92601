"""Dynamic time warping of arrays as they are, with no preparation.

A series has shape (n_channels, n_frames), or (n_frames,) for one channel. It may also be a DataFrame, whose columns are
its channels and are matched by name. Its values must be finite. The functions share these arguments:

cost : {"euclidean", "squared", "absolute"}, default="euclidean"
    The root of the summed squared differences along the path, that sum itself, or the summed absolute differences.
band : int or float, optional
    How far the path may stray: a radius in frames, or a share of the longer series. Between unequal lengths it widens
    by their difference, so a path always exists.
precision : {"f64", "f32"}, default="f64"
    "f32" gives about six digits at twice the speed.
frames_first, channels_first : bool, default=False
    The first takes tslearn's layout, with frames before channels. With neither, an array whose values plainly run
    along its channels is refused.
"""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import DataError, SettingError
from ._job import Job, Progress
from ._series import Collection, Floats, Layout, Packed, checked, pack, pack_each, stated_layout
from ._settings import count, to_json, to_settings
from ._subsequence import Match, Subsequence

__all__ = ["Match", "Subsequence", "average", "distance", "pairwise", "path"]

Coupling: TypeAlias = Literal["dependent", "per-channel", "shared-path"]
Cost: TypeAlias = Literal["euclidean", "squared", "absolute"]
Precision: TypeAlias = Literal["f64", "f32"]


def pairwise(
    X: Collection,
    Y: Collection | None = None,
    *,
    coupling: Coupling = "dependent",
    cost: Cost = "euclidean",
    band: float | None = None,
    precision: Precision = "f64",
    frames_first: bool = False,
    channels_first: bool = False,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> Floats:
    """The distance of each series of X to each of Y, or of X itself. The module describes the other arguments.

    Parameters
    ----------
    X, Y : array-like of shape (n_samples, n_channels, n_frames), or list of series of any lengths
        A matrix holds a series of one channel in each row.
    coupling : {"dependent", "per-channel", "shared-path"}, default="dependent"
        One path and one distance; a path and a distance for each channel; or each channel's cost along the one path.
    n_jobs : int, default=-1
        Threads; -1 for all cores. They change no result.
    progress : bool or callable, default=False
        Shows progress on standard error, or calls `progress(step, done, total)`.

    Returns
    -------
    ndarray of shape (len(X), len(Y)) if the coupling is "dependent", and else (len(X), len(Y), n_channels)
    """
    dtw, layout = _settings(cost, band, precision), stated_layout(frames_first, channels_first)
    rows = checked("X", pack("X", X, layout), layout)
    columns = None if Y is None else checked("Y", pack("Y", Y, layout, columns=rows.columns), layout)
    if columns and columns.channels != rows.channels:
        raise DataError(f"X has {rows.channels} channels, but Y has {columns.channels}")
    with Job(n_jobs, progress) as job:
        distances = _native.pairwise(job, dtw, str(coupling), rows, columns)
    shape = len(rows.frames), len((columns or rows).frames)
    return distances.reshape(shape if coupling == "dependent" else (*shape, rows.channels))


def distance(
    a: ArrayLike,
    b: ArrayLike,
    *,
    coupling: Coupling = "dependent",
    cost: Cost = "euclidean",
    band: float | None = None,
    precision: Precision = "f64",
    frames_first: bool = False,
    channels_first: bool = False,
) -> Any:
    """The distance of two series: a float, or an array of shape (n_channels,) unless the coupling is "dependent".

    For many pairs, `pairwise` is far quicker, since it aligns several at once.
    """
    pair = _pair(a, b, stated_layout(frames_first, channels_first))
    with Job() as job:
        distances = _native.pairwise(job, _settings(cost, band, precision), str(coupling), *pair)
    return float(distances[0]) if coupling == "dependent" else distances


def path(
    a: ArrayLike,
    b: ArrayLike,
    *,
    cost: Cost = "euclidean",
    band: float | None = None,
    precision: Precision = "f64",
    frames_first: bool = False,
    channels_first: bool = False,
) -> NDArray[np.intp]:
    """The dependent warping path, of shape (n_steps, 2): matched frames of `a` and of `b`, counted from 0.

    For one channel's own path, pass that channel alone.
    """
    pair = _pair(a, b, stated_layout(frames_first, channels_first))
    with Job() as job:
        steps = _native.path(job, _settings(cost, band, precision), *pair)
    return np.array(steps, dtype=np.intp)


def average(
    X: Collection,
    *,
    start: ArrayLike | None = None,
    frames: int | None = None,
    rounds: int = 30,
    band: float | None = None,
    precision: Precision = "f64",
    frames_first: bool = False,
    channels_first: bool = False,
    n_jobs: int | None = -1,
    progress: Progress = False,
) -> Floats:
    """The DTW barycentre of series whose timing differs. Each round lowers their summed squared distance to it.

    Parameters
    ----------
    X, n_jobs, progress
        As for `pairwise`.
    start : series, optional
        The first guess, whose length it keeps. By default, the plain mean once all are stretched to one length.
    frames : int, optional
        That length; by default the median series'.
    rounds : int, default=30
        The most rounds. It stops sooner once it has settled.

    Returns
    -------
    ndarray of shape (n_channels, n_frames), or the reverse with `frames_first`
    """
    if start is not None and frames is not None:
        raise SettingError("give start or frames, not both: the average keeps the length of start")
    layout, length = stated_layout(frames_first, channels_first), None if frames is None else count("frames", frames, 1)
    series = checked("X", pack("X", X, layout), layout)
    first = None if start is None else pack_each({"start": start}, layout, series.columns)
    with Job(n_jobs, progress) as job:
        dtw = _settings("squared", band, precision)
        values = _native.average(job, dtw, series, first, length, count("rounds", rounds, 0))
    return values.reshape(series.channels, -1).T if frames_first else values.reshape(series.channels, -1)


def _settings(cost: str, band: float | None, precision: str) -> str:
    return to_json({"cost": cost, "band": "none", "precision": precision} | to_settings({"band": band}))


def _pair(a: ArrayLike, b: ArrayLike, layout: Layout) -> list[Packed]:
    both = checked("a and b", pack_each({"a": a, "b": b}, layout), layout)
    parts = zip(np.split(both.values, [both.channels * both.frames[0]]), both.frames, both.names, strict=True)
    return [both._replace(values=values, frames=[frames], names=[name]) for values, frames, name in parts]
