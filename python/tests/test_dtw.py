"""DTW, against two other libraries and the recurrence itself."""

from importlib import import_module
from typing import Any

import numpy as np
import pytest

from dtw_lmnn import DataError, MemoryLimitError, dtw

RNG = np.random.default_rng(0)
EQUAL = RNG.normal(size=(5, 3, 20))
RAGGED = [RNG.normal(size=(3, frames)) for frames in (12, 20, 9, 17, 1)]


def naive(a: Any, b: Any, power: int, radius: int) -> float:
    a, b = sorted((a, b), key=lambda series: series.shape[1])
    p, q = a.shape[1], b.shape[1]
    best = np.full((p + 1, q + 1), np.inf)
    best[0, 0] = 0
    for i, j in np.ndindex(p, q):
        if -radius <= j - i <= radius + q - p:
            best[i + 1, j + 1] = np.sum(abs(a[:, i] - b[:, j]) ** power) + min(
                best[i, j], best[i, j + 1], best[i + 1, j]
            )
    return float(best[p, q])


def test_distances_equal_aeons() -> None:
    # aeon takes no root, and its band is ours only between equal lengths.
    theirs = import_module("aeon.distances").dtw_distance
    for series, band in [(RAGGED[:4], None), (list(EQUAL), 0.25)]:
        expected = [[theirs(a, b, window=band) for b in series] for a in series]
        np.testing.assert_allclose(dtw.pairwise(series, band=band), np.sqrt(expected), rtol=1e-12)


@pytest.mark.parametrize("radius", [None, 0, 4])
def test_distances_equal_dtaidistances(radius: int | None) -> None:
    options = {"window": None if radius is None else radius + 1, "use_pruning": False}
    one, many = (import_module(f"dtaidistance.{name}").distance for name in ("dtw", "dtw_ndim"))
    dependent = [[many(a.T, b.T, **options) for b in RAGGED] for a in RAGGED]
    np.testing.assert_allclose(dtw.pairwise(RAGGED, band=radius), dependent, rtol=1e-12)
    per_channel = [[[one(*rows, **options) for rows in zip(a, b, strict=True)] for b in RAGGED] for a in RAGGED]
    np.testing.assert_allclose(dtw.pairwise(RAGGED, band=radius, coupling="per-channel"), per_channel, rtol=1e-12)


@pytest.mark.parametrize(("cost", "power"), [("squared", 2), ("absolute", 1)])
@pytest.mark.parametrize(("band", "radius"), [(None, 20), (2, 2), (0.15, 3)])
def test_each_cost_and_band(cost: dtw.Cost, power: int, band: float | None, radius: int) -> None:
    a, b = RAGGED[:2]
    expected = pytest.approx(naive(a, b, power, radius))
    assert dtw.distance(a, b, cost=cost, band=band) == expected
    assert dtw.distance(a.T, b.T, cost=cost, band=band, coupling="shared-path", frames_first=True).sum() == expected
    i, j = dtw.path(a, b, cost=cost, band=band).T
    assert np.sum(abs(a[:, i] - b[:, j]) ** power) == expected


@pytest.mark.parametrize("coupling", ["dependent", "per-channel", "shared-path"])
def test_one_set_equals_that_set_against_itself(coupling: dtw.Coupling) -> None:
    for count in (1, 2, 5):
        some = RAGGED[:count]
        np.testing.assert_array_equal(
            dtw.pairwise(some, coupling=coupling), dtw.pairwise(some, some, coupling=coupling)
        )


def test_bad_input_is_named() -> None:
    assert dtw.distance([0, 0, 0], [1, 1, 1]) == pytest.approx(3**0.5)
    with pytest.raises(DataError, match=r"Y\[1\]: channel 1, frame 2"):
        dtw.pairwise([[1, 2]], np.array([[1, 2], [3, np.nan]]))
    with pytest.raises(DataError, match="X has 3 channels, but Y has 2"):
        dtw.pairwise(EQUAL, EQUAL[:, :2])
    with pytest.raises(MemoryLimitError, match="blocks"):
        dtw.pairwise(np.zeros((400_000, 1)))


def test_the_average_equals_aeons() -> None:
    theirs = import_module("aeon.clustering.averaging").elastic_barycenter_average
    expected = theirs(EQUAL, distance="dtw", init_barycenter=EQUAL.mean(axis=0), max_iters=50, tol=0)
    np.testing.assert_allclose(dtw.average(EQUAL, rounds=50), expected, rtol=1e-9)


def test_an_average_of_unequal_lengths_takes_either_layout() -> None:
    average = dtw.average(RAGGED, frames=15)
    assert average.shape == (3, 15)
    np.testing.assert_array_equal(dtw.average([one.T for one in RAGGED], frames=15, frames_first=True), average.T)
    np.testing.assert_array_equal(dtw.average(RAGGED, start=average), average)
    with pytest.raises(DataError, match="channels"):
        dtw.average(RAGGED, start=average[:2])
