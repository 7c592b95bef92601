"""From a classifier's X to recordings, which say what their channels are."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from . import _native
from ._errors import DataError, SettingError
from ._native import Recording
from ._series import Layout, checked, column_names, is_ragged, names_channels, numbered, pack, select
from ._settings import mapping

# Each kind of channel, and the setting of preparation that declares it.
KINDS = {"position": "positions", "angle": "angles", "quaternion": "quaternions", "other": None}
CLOCK = re.compile(r"t|ts|sample|index|unnamed: 0|(time|timestamps?|datetime|seconds|frame)([^a-z].*)?", re.IGNORECASE)


def were_read(X: Any) -> bool:
    """Whether X holds recordings from `read`."""
    if not is_ragged(X) or not any(isinstance(one, Recording) for one in X):
        return False
    if not all(isinstance(one, Recording) for one in X):
        raise DataError("X mixes recordings from read with arrays; pass one kind at a time")
    return True


def is_matrix(X: Any) -> bool:
    """Whether X is an array of fewer than three axes, or nested lists of that shape."""
    if isinstance(X, list | tuple):
        is_row = [isinstance(row, list | tuple) and len(row) > 0 and np.isscalar(row[0]) for row in X]
        return bool(X) and all(is_row) and len(set(map(len, X))) == 1
    return not is_ragged(X) and (X.ndim if hasattr(X, "ndim") else np.asarray(X).ndim) < 3


def as_collection(X: Any) -> Any:
    """X, or a list of it if it is a single recording."""
    is_single = (
        isinstance(X, Recording) or column_names(X) is not None or getattr(X, "ndim", 3) < 3 and X.dtype != object
    )
    return [X] if is_single else X


def to_recordings(
    X: Any,
    channel_names: Sequence[str] | None,
    frame_rate: float | None,
    layout: Layout,
    *,
    first: int,
    name: str = "X",
) -> list[Recording]:
    """`channel_names` name an array's channels, and choose among a DataFrame's columns."""
    if were_read(X):
        return list(X)
    if frame_rate is not None and not (isinstance(frame_rate, Real) and 0 < frame_rate < np.inf):
        raise SettingError(f"frame_rate must be a positive number of frames per second, not {frame_rate!r}")
    names = None if channel_names is None else _texts("channel_names", channel_names)
    if is_ragged(X):
        X = [_channels_of(f"{name}[{at}]", one, names) for at, one in enumerate(X, first)]
    packed = pack(name, X, layout, first=first)
    if names is None:
        names = checked(name, packed, layout).columns or numbered(packed.channels)
    if len(names) != packed.channels:
        axes = "frames × channels" if layout == "frames_first" else "channels × frames"
        raise DataError(
            f"X has {packed.channels} channels, but {len(names)} are expected; an array's axes are read as "
            f"samples × {axes}, and channel_names and frames_first can say otherwise"
        )
    return _native.recordings(packed.values, packed.frames, packed.names, names, frame_rate)


def _channels_of(name: str, values: Any, wanted: list[str] | None) -> Any:
    """A DataFrame's `wanted` columns, or else all but its clock, from which a model would learn when each was made."""
    if wanted and names_channels(values, wanted):
        return select(name, values, wanted)
    own = column_names(values) or []
    clocks = [column for column in own if CLOCK.fullmatch(column) and _never_falls(select(name, values, [column]))]
    return select(name, values, [column for column in own if column not in clocks]) if clocks else values


def _never_falls(column: Any) -> bool:
    values = np.asarray(column)
    return bool(np.all(values[1:] >= values[:-1]))


def declare_kinds(
    settings: dict[str, Any], channel_names: Sequence[str] | None, channel_kinds: str | Sequence[str] | None
) -> dict[str, Any]:
    """The settings, with preparation told which channels are of which kind."""
    if channel_kinds is None:
        return settings
    if isinstance(channel_kinds, str):
        names, kinds = ["*"], [channel_kinds]
    else:
        kinds = _texts("channel_kinds", channel_kinds)
        names = numbered(len(kinds)) if channel_names is None else _texts("channel_names", channel_names)
    if len(kinds) != len(names) or not set(kinds) <= set(KINDS):
        raise SettingError(f"channel_kinds must be one of {list(KINDS)}, or one for each of channel_names, not {kinds}")
    preparation = mapping("preparation", settings.get("preparation"))
    for name, kind in zip(names, kinds, strict=True):
        if setting := KINDS[kind]:
            preparation[setting] = [*preparation.get(setting, []), name]
    return settings | {"preparation": preparation}


def _texts(argument: str, values: Any) -> list[str]:
    if np.ndim(values) != 1:
        raise SettingError(f"{argument} must be a list with an entry for each channel, not {values!r}")
    return list(map(str, values))
