"""Dynamic time warping of arrays as they are, with no preparation.

A series has shape (n_channels, n_frames), or (n_frames,) for one channel. Its values must be finite. The
functions share these arguments:

cost : {"euclidean", "squared", "absolute"}, default="euclidean"
    The root of the summed squared differences along the path, that sum itself, or the summed absolute differences.
band : int or float, optional
    How far the path may stray: a radius in frames, or a share of the longer series. Between unequal lengths it widens
    by their difference, so a path always exists.
precision : {"f64", "f32"}, default="f64"
    "f32" gives about six digits at twice the speed.
frames_first : bool, default=False
    Takes tslearn's layout, with frames before channels.
"""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import DataError, SettingError
from ._job import Job, Progress
from ._series import Collection, Floats, Packed, one_series, pack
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
    dtw = _settings(cost, band, precision)
    rows, columns = pack("X", X, frames_first), None if Y is None else pack("Y", Y, frames_first)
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
) -> Any:
    """The distance of two series: a float, or an array of shape (n_channels,) unless the coupling is "dependent".

    For many pairs, `pairwise` is far quicker, since it aligns several at once.
    """
    with Job() as job:
        distances = _native.pairwise(job, _settings(cost, band, precision), str(coupling), *_pair(a, b, frames_first))
    return float(distances[0]) if coupling == "dependent" else distances


def path(
    a: ArrayLike,
    b: ArrayLike,
    *,
    cost: Cost = "euclidean",
    band: float | None = None,
    precision: Precision = "f64",
    frames_first: bool = False,
) -> NDArray[np.intp]:
    """The dependent warping path, of shape (n_steps, 2): matched frames of `a` and of `b`, counted from 0.

    For one channel's own path, pass that channel alone.
    """
    with Job() as job:
        steps = _native.path(job, _settings(cost, band, precision), *_pair(a, b, frames_first))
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
    series, length = pack("X", X, frames_first), None if frames is None else count("frames", frames, 1)
    first = None if start is None else _packed("start", one_series("start", start, frames_first))
    with Job(n_jobs, progress) as job:
        dtw = _settings("squared", band, precision)
        values = _native.average(job, dtw, series, first, length, count("rounds", rounds, 0))
    return values.reshape(series.channels, -1).T if frames_first else values.reshape(series.channels, -1)


def _settings(cost: str, band: float | None, precision: str) -> str:
    return to_json({"cost": cost, "band": "none", "precision": precision} | to_settings({"band": band}))


def _pair(a: ArrayLike, b: ArrayLike, frames_first: bool) -> tuple[Packed, Packed]:
    first, second = one_series("a", a, frames_first), one_series("b", b, frames_first)
    if len(first) != len(second):
        raise DataError(f"a has {len(first)} channels, but b has {len(second)}; see frames_first")
    return _packed("a", first), _packed("b", second)


def _packed(name: str, series: Floats) -> Packed:
    return Packed(series.flatten(), len(series), [series.shape[1]], [name])
