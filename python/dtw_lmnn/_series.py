"""From the arrays that users hold to series of channels × frames."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import DataError, SettingError

Floats: TypeAlias = NDArray[np.float64]
Collection: TypeAlias = ArrayLike | Sequence[ArrayLike]
Layout: TypeAlias = Literal["frames_first", "channels_first"] | None
"""The order of an array's axes. If none is stated, it is taken as channels first, unless its values plainly differ."""


class Packed(NamedTuple):
    """Series that lie one after another, each channel by channel. `columns` names the channels, if DataFrames did."""

    values: Floats
    channels: int
    frames: list[int]
    names: list[str]
    columns: list[str] | None


def stated_layout(frames_first: bool, channels_first: bool) -> Layout:
    if frames_first and channels_first:
        raise SettingError("give frames_first or channels_first, not both")
    return "frames_first" if frames_first else "channels_first" if channels_first else None


def unmasked(values: Any) -> Any:
    """`values` with NaN for what is masked. NumPy's and scikit-learn's conversions would drop the mask."""
    if isinstance(values, list | tuple) and values and not np.isscalar(values[0]):
        return list(map(unmasked, values))
    if np.ma.is_masked(values):
        return np.where(values.mask, np.nan, values.data)
    return values


def floats(name: str, values: Any) -> Floats:
    """`values` as an array of real numbers, in which what is masked or missing is NaN."""
    try:
        array = np.asarray(unmasked(values))
        if array.dtype.kind in "cmM":
            raise TypeError(f"its values are {array.dtype}")
        if array.dtype == object and hasattr(values, "isna"):
            array = np.where(values.isna(), np.nan, array)
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as cause:
        raise DataError(f"{name} must be an array of real numbers: {cause}") from cause


def column_names(values: Any) -> list[str] | None:
    """The names of a DataFrame's columns; None for an array, and for columns that are only numbered in order."""
    columns = list(getattr(values, "columns", []))
    if columns == list(range(len(columns))):
        return None
    return ["_".join(map(str, column)) if isinstance(column, tuple) else str(column) for column in columns]


def one_series(name: str, values: Any, layout: Layout, columns: list[str] | None = None) -> Floats:
    """Channels × frames. A DataFrame's columns are its channels, and are put in the order of `columns`."""
    array, own = floats(name, values), column_names(values)
    has_rows_of_frames = layout == "frames_first" or bool(own) or (hasattr(values, "columns") and not layout)
    if array.ndim not in (1, 2) or array.size == 0:
        axes = "frames × channels" if has_rows_of_frames else "channels × frames"
        raise DataError(f"{name} must hold {axes}, or the frames of one channel, but its shape is {array.shape}")
    if own and len(set(own)) < len(own):
        raise DataError(f"{name} has two columns of one name: {own}")
    if own and columns and own != columns:
        if set(own) != set(columns):
            raise DataError(f"{name} has the columns {own}, but {columns} are expected")
        array = array[:, [own.index(column) for column in columns]]
    return np.atleast_2d(array.T if has_rows_of_frames else array)


def pack(name: str, collection: Any, layout: Layout, *, columns: list[str] | None = None, first: int = 0) -> Packed:
    """Packs an array, or a sequence of series of any lengths. They are named by their places, from `first`."""
    if is_ragged(collection):
        if len(collection) == 0:
            raise DataError(f"{name} has no samples")
        return pack_each({f"{name}[{at}]": one for at, one in enumerate(collection, first)}, layout, columns)
    array = floats(name, collection)
    if array.ndim not in (2, 3) or 0 in array.shape:
        raise DataError(f"{name} must be samples × channels × frames, but its shape is {array.shape}")
    array = array[:, None] if array.ndim == 2 else array.transpose(0, 2, 1) if layout == "frames_first" else array
    (samples, channels, frames), values = array.shape, np.require(array.reshape(-1), requirements=["C", "A"])
    return Packed(values, channels, [frames] * samples, [f"{name}[{first + at}]" for at in range(samples)], None)


def pack_each(named: Mapping[str, Any], layout: Layout, columns: list[str] | None = None) -> Packed:
    """Packs series by their names. DataFrames are matched with `columns`, or else with the first of them."""
    own = next(filter(None, map(column_names, named.values())), None)
    columns = own and (columns or own)
    names, series = list(named), [one_series(name, one, layout, columns) for name, one in named.items()]
    for name, one in zip(names, series, strict=True):
        if len(one) != len(series[0]):
            other_axis_agrees = len({other.shape[1] for other in series}) == 1
            advice = f"; if the axes are the other way round, pass frames_first={layout != 'frames_first'}"
            counts = f"{name} has {len(one)} channels, but {names[0]} has {len(series[0])}"
            raise DataError(counts + advice * other_axis_agrees)
    return Packed(np.concatenate(series, axis=None), len(series[0]), [one.shape[1] for one in series], names, columns)


def live_frames(name: str, values: Any, columns: list[str] | None) -> Floats:
    """Frames × channels, from one frame or from channels × frames. A DataFrame, or its row, is matched by name."""
    table = values.to_frame().T if hasattr(values, "to_frame") else values
    if columns and names_channels(table, columns):
        return floats(name, select(name, table, columns))
    array = floats(name, table)
    if array.ndim not in (1, 2):
        raise DataError(f"{name} must be one frame, or channels × frames, but its shape is {array.shape}")
    return np.require(np.atleast_2d(array if hasattr(table, "columns") else array.T), requirements="A")


def numbered(channels: int) -> list[str]:
    """The names of channels that were given none."""
    return [f"dim_{at}" for at in range(channels)]


def names_channels(values: Any, channels: list[str]) -> bool:
    """Whether it is a DataFrame to match by name. Channels that were only numbered are matched by position."""
    own = column_names(values)
    return own is not None and (channels != numbered(len(channels)) or set(channels) <= set(own))


def select(name: str, table: Any, columns: list[str]) -> Any:
    """These columns of a DataFrame, in this order."""
    own = dict(zip(column_names(table) or [], table.columns, strict=True))
    if missing := [column for column in columns if column not in own]:
        raise DataError(f"{name} lacks the columns {missing}; it has {list(own)}")
    return table[[own[column] for column in columns]]


def is_ragged(collection: Any) -> bool:
    """Whether its series are objects of their own, which may differ in length."""
    holds_objects = getattr(collection, "dtype", None) == np.dtype(object) and collection.ndim == 1
    return holds_objects or isinstance(collection, list | tuple)


def checked(name: str, packed: Packed, layout: Layout) -> Packed:
    """Refuses series whose layout nothing states, and whose values plainly run along the other axis."""
    if not layout and not packed.columns and _native.are_swapped(packed):
        raise DataError(
            f"the values of {name} run along the axis that is taken for channels, of which there would be "
            f"{packed.channels}, with {packed.frames[0]} frames each; pass frames_first=True if frames come before "
            "channels, as in tslearn, or channels_first=True if channels come first"
        )
    return packed
