"""Writes lmnn-shrinkage.json: optima with shrinkage, from CVXPY and Clarabel on every triplet.

Run it with `pip install cvxpy clarabel && python examples/oracles/shrinkage.py`. The test regenerates the features.
"""

import json
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np
from numpy.typing import NDArray

CLASSES, K = 3, 2
# Samples, features, c and λ. In the last, the features outnumber the target pairs.
CASES = [(24, 5, 1.0, 0.5), (24, 5, 0.3, 20.0), (24, 20, 1.0, 5.0), (30, 22, 5.0, 30.0), (12, 26, 1.0, 3.0)]


def points(samples: int, features: int) -> NDArray[np.float64]:
    """Fills the rows in turn from a linear congruential generator. Every third feature depends on the class."""
    state, values = 1, np.zeros((samples, features))
    for row, column in np.ndindex(samples, features):
        state = state * 48271 % 2147483647
        values[row, column] = state / 2147483647 + 0.3 * (row % CLASSES) * (column % 3 == 0)
    return values


def solve(samples: int, features: int, c: float, shrinkage: float) -> dict[str, Any]:
    """The targets and both optima for the pair features |x_i − x_j|."""
    x = points(samples, features)
    pairs = np.abs(x[:, None] - x[None])
    ranked = np.argsort((pairs**2).sum(axis=2), axis=1, kind="stable").tolist()
    targets = [[j for j in ranked[i] if j != i and (i - j) % CLASSES == 0][:K] for i in range(samples)]
    outer = np.einsum("ija,ijb->ijab", pairs, pairs).reshape(samples, samples, -1)
    pulled = [(i, j) for i in range(samples) for j in targets[i]]
    pull = sum(outer[i, j] for i, j in pulled)
    push = np.array([outer[i, j] - outer[i, m] for i, j in pulled for m in range(samples) if (i - m) % CLASSES])

    case: dict[str, Any] = {"samples": samples, "features": features, "c": c, "lambda": shrinkage, "targets": targets}
    api: Any = cp  # CVXPY's functions are only partly annotated.
    full, diagonal = api.Variable((features, features), PSD=True), api.diag(api.Variable(features, nonneg=True))
    for name, matrix in [("optimum_clarabel", full), ("optimum_diagonal_clarabel", diagonal)]:
        flat = api.vec(matrix, order="C")
        spread = api.sum_squares(matrix - api.trace(matrix) / features * np.eye(features))
        problem = api.Problem(api.Minimize(pull @ flat + c * api.sum(api.pos(1 + push @ flat)) + shrinkage * spread))
        case[name] = float(problem.solve(solver="CLARABEL", tol_feas=1e-7, tol_gap_rel=1e-7))
        if problem.status != "optimal":
            raise RuntimeError(f"Clarabel ended as {problem.status}")
    return case


if __name__ == "__main__":
    cases = [solve(*case) for case in CASES]
    Path(__file__).with_name("lmnn-shrinkage.json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")
