"""What only Python knows of a classifier, as the note that its model file carries.

The library knows a label by its text. The note keeps the labels' types and order, and how arrays were described.
"""

import ast
from typing import Any

from numpy.typing import NDArray

from ._labels import array_of, objects

ARGUMENTS = ("unknown_label", "channel_names", "frame_rate", "frames_first", "channels_first")


def write(classes: NDArray[Any], arguments: dict[str, Any], array_channels: list[str] | None) -> str:
    """A Python literal. A label that has none, such as an enum's member, is kept as its text."""
    return repr(
        {
            "classes": list(map(_literal, classes)),
            "dtype": classes.dtype.str,
            "arguments": {name: _literal(arguments[name]) for name in ARGUMENTS},
            "array_channels": array_channels,
        }
    )


def read(note: str | None, texts: list[str]) -> tuple[NDArray[Any], dict[str, Any], list[str] | None]:
    """What `write` was given, for a model whose classes have these `texts`. Rust may have left any note, or none."""
    try:
        saved = _parse(note or "")
        classes = objects(saved["classes"]).astype(saved["dtype"])
        arguments, array_channels = {name: saved["arguments"][name] for name in ARGUMENTS}, saved["array_channels"]
    except (ValueError, TypeError, KeyError):
        return array_of(texts), {}, None
    # The command line may have added classes since.
    added = sorted(set(texts) - set(map(str, classes)))
    return array_of([*classes, *added]) if added else classes, arguments, array_channels


def _literal(value: Any) -> Any:
    plain = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(plain, list):
        return list(map(_literal, plain))
    try:
        return _parse(repr(plain))
    except ValueError:
        return str(value)


def _parse(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (SyntaxError, MemoryError, RecursionError) as cause:
        raise ValueError(text) from cause
