"""Subsequence DTW."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _native
from ._job import Job
from ._series import Collection, checked, live_frames, pack, pack_each, stated_layout
from ._settings import count


class Match(NamedTuple):
    """A stretch of a series, and its DTW distance to the template at this place in the list."""

    template: int
    start: int
    stop: int
    distance: float


class Subsequence:
    """Subsequence DTW: where templates fit best in a long series. Shapes and arguments are as in `pairwise`."""

    def __init__(
        self,
        templates: Collection,
        *,
        cost: str = "euclidean",
        frames_first: bool = False,
        channels_first: bool = False,
    ) -> None:
        self._layout = stated_layout(frames_first, channels_first)
        packed = checked("templates", pack("templates", templates, self._layout), self._layout)
        self._native, self._columns = _native.Subsequence(packed, cost), packed.columns

    def find(self, series: ArrayLike, n_matches: int = 1, *, n_jobs: int | None = -1) -> list[Match]:
        """Each template's best matches that do not overlap: template by template, and the best first."""
        packed = pack_each({"series": series}, self._layout, self._columns)
        with Job(n_jobs) as job:
            return [Match(*one) for one in self._native.find(job, packed, count("n_matches", n_matches, 0))]

    def push(self, frame: ArrayLike) -> list[Match]:
        """Takes the next frame, and gives each template's best match among those that end with it."""
        return [Match(*one) for one in self._native.push(live_frames("frame", frame, self._columns).flatten())]
