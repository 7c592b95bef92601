"""From the arrays that users hold to series of channels × frames."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import DataError, warn

Floats: TypeAlias = NDArray[np.float64]
Collection: TypeAlias = ArrayLike | Sequence[ArrayLike]


class Packed(NamedTuple):
    """Series that lie one after another, each channel by channel."""

    values: Floats
    channels: int
    frames: list[int]
    names: list[str]


def floats(name: str, values: Any) -> Floats:
    """`values` as an array of real numbers, in which what is masked is NaN."""
    try:
        array = np.asanyarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its values are {array.dtype}")
        return np.asarray(np.ma.filled(array.astype(np.float64, copy=False), np.nan))
    except (TypeError, ValueError, OverflowError) as cause:
        raise DataError(f"{name} must be an array of real numbers: {cause}") from cause


def one_series(name: str, values: Any, frames_first: bool) -> Floats:
    array = floats(name, values)
    if array.ndim not in (1, 2) or array.size == 0:
        axes = "frames × channels" if frames_first else "channels × frames"
        raise DataError(f"{name} must hold {axes}, or the frames of one channel, but its shape is {array.shape}")
    return np.atleast_2d(array.T if frames_first else array)


def pack(name: str, collection: Any, frames_first: bool, *, check_layout: bool = True, first: int = 0) -> Packed:
    """Packs an array, or a sequence of series of any lengths. They are named by their places, from `first`."""
    if is_ragged(collection):
        series = [one_series(f"{name}[{at}]", one, frames_first) for at, one in enumerate(collection)]
        _check_channels(name, series, frames_first)
        values, frames = np.concatenate(series or [np.empty(0)], axis=None), [one.shape[1] for one in series]
    else:
        array = floats(name, collection)
        if array.ndim not in (2, 3) or 0 in array.shape[1:]:
            raise DataError(f"{name} must be samples × channels × frames, but its shape is {array.shape}")
        array = array[:, None] if array.ndim == 2 else array.transpose(0, 2, 1) if frames_first else array
        series, values, frames = list(array[:8]), array.reshape(-1), [array.shape[2]] * len(array)
    if not frames:
        raise DataError(f"{name} has no samples")
    if check_layout and len(set(frames)) == 1 and not frames_first and _seem_transposed(series[:8]):
        message = (
            f"{name} is taken as {len(series[0])} channels of {frames[0]} frames, but looks like tslearn's layout, "
            "samples × frames × channels; if it is, pass frames_first=True"
        )
        warn(message, "layout")
    names = [f"{name}[{at}]" for at in range(first, first + len(frames))]
    return Packed(np.require(values, requirements=["C", "A"]), len(series[0]), frames, names)


def is_ragged(collection: Any) -> bool:
    """Whether its series are objects of their own, which may differ in length."""
    holds_objects = getattr(collection, "dtype", None) == np.dtype(object) and collection.ndim == 1
    return holds_objects or isinstance(collection, list | tuple)


def _check_channels(name: str, series: list[Floats], frames_first: bool) -> None:
    for at, one in enumerate(series):
        if len(one) != len(series[0]):
            other_axis_agrees = len({other.shape[1] for other in series}) == 1
            advice = f"; if the axes are the other way round, pass frames_first={not frames_first}"
            raise DataError(
                f"{name}[{at}] has {len(one)} channels, but {name}[0] has {len(series[0])}{advice * other_axis_agrees}"
            )


def _seem_transposed(series: list[Floats]) -> bool:
    """Values change little from frame to frame. A body may have more channels than frames, so shape cannot tell."""
    channels, frames = series[0].shape
    if channels < 8 or frames == 1:
        return bool(channels >= 8)
    with np.errstate(all="ignore"):
        across, along = (
            np.nansum(np.abs(np.diff(series, axis=axis))) / (series[0].shape[axis - 1] - 1) for axis in (1, 2)
        )
        return bool(across / frames < along / channels * (1.5 if channels > frames else 0.25))
