"""Trains on two worker processes, on four times the memory of one, kills one halfway, and compares with one machine."""

import logging
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client
from numpy.typing import NDArray

from dtw_lmnn import DtwLmnnClassifier

MEMORY_LIMIT = 750_000_000
PARTITIONS, EACH, TESTS = 80, 500, 20
CLASSES, CHANNELS, FRAMES = 3, 6, 40
# Each channel is stored so many times, and learned from once. That fills the memory, and keeps the check quick.
COPIES = 40


def labels(partitions: int) -> NDArray[np.intp]:
    """They are sorted, so that most partitions have one class."""
    return np.arange(partitions * EACH) * CLASSES // (partitions * EACH)


def partition(y: NDArray[np.intp], seed: int, block_id: tuple[int, ...]) -> NDArray[np.float64]:
    """Noise that nearly drowns a wave, whose pace in every other channel depends on the class."""
    rng = np.random.default_rng([seed, block_id[0]])
    paces = 4 + 3 * ((y[:, None] + np.arange(CHANNELS)) % CLASSES)
    paces[:, ::2] = 0
    waves = 0.25 * np.sin(paces[..., None] * np.linspace(0, 1, FRAMES))
    return np.tile(waves + rng.normal(size=waves.shape), (1, COPIES, 1))


def recordings(partitions: int, seed: int) -> Any:
    y, chunks = da.from_array(labels(partitions), chunks=EACH), (EACH, CHANNELS * COPIES, FRAMES)
    return da.map_blocks(partition, y, seed, chunks=chunks, new_axis=(1, 2), meta=np.empty((0, 0, 0)))


def classifier() -> DtwLmnnClassifier:
    return DtwLmnnClassifier(preparation={"include": [f"dim_{at}" for at in range(CHANNELS)]}, channels_first=True)


def holder_of_sums(dask_scheduler: Any) -> str | None:
    """Once a third of the partitions are summed, a worker with the only copy of some merged sums."""
    tasks = dask_scheduler.tasks.values()
    done = sum(task.prefix.name == "sum" and task.state in ("memory", "released") for task in tasks)
    held = [task for task in tasks if task.prefix.name == "merge" and len(task.who_has or ()) == 1]
    return next(iter(held[0].who_has)).address if held and done >= PARTITIONS // 3 else None


def train_and_lose_a_worker(X: Any, y: NDArray[np.intp]) -> DtwLmnnClassifier:
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    with Client(n_workers=2, threads_per_worker=1, memory_limit=MEMORY_LIMIT, **local) as client:
        processes = client.run(os.getpid)
        with ThreadPoolExecutor(1) as pool:
            training = pool.submit(classifier().fit_dask, X, y)
            while not (victim := client.run_on_scheduler(holder_of_sums)):
                assert not training.done(), f"training ended before a worker was killed: {training.result()}"
                time.sleep(0.1)
            os.kill(processes.pop(victim), signal.SIGKILL)
            model = training.result()
        assert processes.items() <= client.run(os.getpid).items(), "the other worker ran out of memory"
    return model


def main() -> None:
    X, y = recordings(PARTITIONS, seed=0), labels(PARTITIONS)
    print(f"{len(y)} recordings have {X.nbytes / 1e6:.0f} MB, and a worker may use {MEMORY_LIMIT / 1e6:.0f} MB")
    assert X.nbytes >= 4 * MEMORY_LIMIT
    start = time.monotonic()
    cluster = train_and_lose_a_worker(X, y)
    print(f"the cluster took {time.monotonic() - start:.0f} s, and lost a worker")

    X, step = X[:, :CHANNELS].compute(), len(y) // 1000
    test, truth = recordings(TESTS, seed=1).compute(), labels(TESTS)
    on_cluster = 100 * cluster.score(test, truth)
    models = classifier().fit(X, y), classifier().fit(X[::step], y[::step])
    on_one, on_sample = (100 * model.score(test[:, :CHANNELS], truth) for model in models)
    print(f"accuracy: {on_cluster:.2f}% from the cluster, {on_one:.2f}% from one machine, {on_sample:.2f}% from 1,000")
    assert abs(on_cluster - on_one) <= 0.5
    assert on_sample + 2 < on_one < 95, "the data is too easy to tell a good head from a bad one"


if __name__ == "__main__":
    main()
