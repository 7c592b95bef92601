"""What the package raises and warns of. A file that the system refuses gives a plain `OSError`."""

import inspect
import warnings


class DtwLmnnError(ValueError):
    """The base of the package's errors."""


class SettingError(DtwLmnnError):
    """An argument is out of range, or does not go with another."""


class DataError(DtwLmnnError):
    """The samples, or the files that hold them, do not allow the job."""


class ModelError(DtwLmnnError):
    """A saved model cannot be restored."""


class MemoryLimitError(DtwLmnnError):
    """The job would not fit in memory, so it was not started."""


class DtwLmnnWarning(UserWarning):
    """Something may hurt the result. `kind`, such as "small_class", says what it is about."""

    def __init__(self, message: str, kind: str = "") -> None:
        super().__init__(message)
        self.kind = kind


def warn(message: str, kind: str) -> None:
    """Warns, pointing at the first caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(DtwLmnnWarning(message, kind), stacklevel=level)
