"""Spreads the blocks of a distance matrix, and batches of predictions, over Dask, and compares with one process.

    python python/examples/spread_over_dask.py TRAIN TEST [--scheduler ADDRESS]

Without a scheduler it starts a local cluster of two workers. Each worker of your own needs dtw-lmnn installed.
"""

import argparse
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from dask.distributed import Client
from numpy.typing import NDArray

import dtw_lmnn

# Recordings in a task. Its work grows with the square of this, and what is sent to it only in proportion.
BATCH = 100


def scatter_batches(client: Any, X: Sequence[Any]) -> Any:
    return client.scatter([X[start : start + BATCH] for start in range(0, len(X), BATCH)], hash=False)


def pairwise(client: Any, X: Sequence[Any]) -> NDArray[np.float64]:
    """Only the blocks on and above the diagonal are computed. Dask owns the cores, so each task takes one thread."""
    batches = scatter_batches(client, X)
    places = range(len(batches))
    tasks = {
        (i, j): client.submit(dtw_lmnn.dtw.pairwise, batches[i], batches[j] if i < j else None, n_jobs=1)
        for i, j in combinations_with_replacement(places, 2)
    }
    blocks = client.gather(tasks)
    return np.block([[blocks[i, j] if i <= j else blocks[j, i].T for j in places] for i in places])


def predict_batch(X: Sequence[Any], model: dtw_lmnn.DtwLmnnClassifier) -> NDArray[Any]:
    return model.predict(X)


def predict(client: Any, model: dtw_lmnn.DtwLmnnClassifier, X: Sequence[Any]) -> NDArray[Any]:
    """The model goes to each worker once."""
    shared = client.scatter(model, broadcast=True, hash=False)
    return np.concatenate(client.gather(client.map(predict_batch, scatter_batches(client, X), model=shared)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--scheduler")
    arguments = parser.parse_args()
    train, test = dtw_lmnn.read(arguments.train), dtw_lmnn.read(arguments.test)
    model = dtw_lmnn.DtwLmnnClassifier().fit(train.X, train.y).set_params(n_jobs=1)

    local = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with Client(arguments.scheduler) if arguments.scheduler else Client(**local) as client:
        distances, labels = pairwise(client, test.X), predict(client, model, test.X)
    np.testing.assert_array_equal(distances, dtw_lmnn.dtw.pairwise(test.X))
    np.testing.assert_array_equal(labels, model.predict(test.X))
    print(f"{distances.size} distances and {len(labels)} predictions equal those of one process")


if __name__ == "__main__":
    main()
