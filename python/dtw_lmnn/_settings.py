"""Between Python's arguments and the library's settings, which cross as the JSON that `--settings` reads."""

import json
import math
import os
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from ._errors import SettingError

# The arguments that have scikit-learn's names: the library's name for each, and its least value.
COUNTS = {
    "n_neighbors": ("k", 1),
    "n_components": ("rank", 1),
    "max_iter": ("max_iterations", 0),
    "random_state": ("seed", 0),
}
# The settings that take a word, or else a value that JSON tags by what it means: band=12 is {"radius": 12}.
TAGS: dict[str, dict[type, str]] = {
    "band": {Integral: "radius", Real: "fraction"},
    "frames": {Integral: "count"},
    "landmarks": {Integral: "count"},
    "effective_dims": {Integral: "count", Real: "share"},
    "selection": {Integral: "count", list: "channels", tuple: "channels", np.ndarray: "channels"},
}


def is_integer(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def count(name: str, value: Any, least: int) -> int:
    if not is_integer(value) or not least <= value < 2**63:
        raise SettingError(f"{name} must be a whole number, at least {least}, not {value!r}")
    return int(value)


def mapping(name: str, value: object) -> dict[str, Any]:
    if value is not None and not isinstance(value, Mapping):
        raise SettingError(f"{name} must be a dict, not {value!r}")
    return dict(value or {})


def to_settings(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The library's settings for these arguments. One that is None is left to the library."""
    settings: dict[str, Any] = {}
    for name, value in arguments.items():
        if value is None:
            continue
        if name in COUNTS:
            settings[COUNTS[name][0]] = count(name, value, COUNTS[name][1])
        else:
            tag = next((tag for kind, tag in TAGS.get(name, {}).items() if isinstance(value, kind)), None)
            settings[name] = {tag: value} if tag else value
    return settings


def to_arguments(settings: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    """The inverse: the arguments of these `names`, and under "settings" all others."""
    rest, arguments = dict(settings), {}
    for name in names:
        key = COUNTS[name][0] if name in COUNTS else name
        if key in rest:
            value = rest.pop(key)
            is_tagged = isinstance(value, dict) and set(value) <= set(TAGS.get(name, {}).values())
            arguments[name] = next(iter(value.values())) if is_tagged else value
    return arguments | {"settings": {key: value for key, value in rest.items() if value is not None}}


def to_json(settings: Mapping[str, Any]) -> str:
    return json.dumps(_plain("", settings))


def _plain(name: str, value: Any) -> Any:
    """`value` in JSON's own types."""
    match value:
        case np.ndarray() | np.generic():
            return _plain(name, float(value) if isinstance(value, np.floating) else value.tolist())
        case os.PathLike():
            return os.fsdecode(value)
        case Mapping():
            return {str(key): _plain(f"{name}.{key}".lstrip("."), item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(name, item) for item in value]
        case None | str() | int():
            return value
        case float() if math.isfinite(value):
            return value
    raise SettingError(f"{name} cannot be {value!r}")
