"""From a classifier's X to recordings, which say what their channels are."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from . import _native
from ._errors import DataError, SettingError
from ._native import Recording
from ._series import is_ragged, pack
from ._settings import mapping

# Each kind of channel, and the setting of preparation that declares it.
KINDS = {"position": "positions", "angle": "angles", "quaternion": "quaternions", "other": None}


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


def to_recordings(
    X: Any,
    channel_names: Sequence[str] | None,
    frame_rate: float | None,
    frames_first: bool,
    *,
    is_training: bool,
    first: int,
) -> list[Recording]:
    if were_read(X):
        return list(X)
    if frame_rate is not None and not (isinstance(frame_rate, Real) and 0 < frame_rate < np.inf):
        raise SettingError(f"frame_rate must be a positive number of frames per second, not {frame_rate!r}")
    packed = pack("X", X, frames_first, check_layout=is_training and channel_names is None, first=first)
    names = (
        [f"dim_{at}" for at in range(packed.channels)]
        if channel_names is None
        else _texts("channel_names", channel_names)
    )
    if len(names) != packed.channels:
        raise DataError(
            f"X has {packed.channels} channels, but {len(names)} are expected; "
            f"its axes are read as samples × {'frames × channels' if frames_first else 'channels × frames'}, "
            "and channel_names and frames_first can say otherwise"
        )
    return _native.recordings(packed.values, packed.frames, packed.names, names, frame_rate)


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
        names = (
            [f"dim_{at}" for at in range(len(kinds))]
            if channel_names is None
            else _texts("channel_names", channel_names)
        )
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
