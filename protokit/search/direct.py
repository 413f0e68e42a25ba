"""Search by the definition: measure every distance, and keep the k smallest."""

from collections.abc import Callable

import numpy as np

from protokit.core.blocks import BLOCK, blocks
from protokit.core.validation import Floats, Ints
from protokit.distances.metrics import Minkowski

Neighbors = tuple[Floats, Ints]


def direct_search(
    X: Floats, queries: Floats, k: int, measure: Callable[[Floats, Floats], Floats]
) -> Neighbors:
    """Compare every query with every row of X."""
    distances, indices = no_neighbors(len(queries), k)
    for rows in blocks(len(queries), BLOCK // len(X)):
        distances[rows], indices[rows] = smallest(measure(queries[rows], X), k)
    return distances, indices


def smallest(distances: Floats, k: int) -> Neighbors:
    """Return each row's k smallest values and their columns. The earlier column wins a tie."""
    if k == 1:
        columns = distances.argmin(axis=1, keepdims=True)
    elif distances.shape[1] <= 4 * k:
        columns = distances.argsort(axis=1, kind="stable")[:, :k]
    else:
        # Sorting whole rows is wasteful: find the k-th value, and sort only what is within it.
        kth = np.partition(distances, k - 1, axis=1)[:, [k - 1]]
        keep = distances <= kth
        if np.count_nonzero(keep) > k * len(distances):
            tied = distances == kth
            places_left = k - (distances < kth).sum(axis=1, keepdims=True)
            keep &= ~tied | (tied.cumsum(axis=1) <= places_left)
        columns = np.flatnonzero(keep).reshape(-1, k) % distances.shape[1]
        order = np.take_along_axis(distances, columns, axis=1).argsort(axis=1, kind="stable")
        columns = np.take_along_axis(columns, order, axis=1)
    return np.take_along_axis(distances, columns, axis=1), columns


def measure_pairs(X: Floats, queries: Floats, i: Ints, q: Ints, metric: Minkowski) -> Floats:
    """Return the distance from each queries[q] to its X[i], with the direct search's digits."""
    distances = np.empty(len(i))
    origin = np.zeros((1, X.shape[1]))
    for pairs in blocks(len(i), 2**16 // X.shape[1]):  # small enough to stay in the cache
        differences = X[i[pairs]].astype(np.float64, copy=False)
        with np.errstate(over="ignore"):  # `nearest` reports an infinite distance
            differences -= queries.take(q[pairs], axis=0)
        distances[pairs] = metric.from_differences(origin, differences)[0]
    return distances


def no_neighbors(n_queries: int, k: int) -> Neighbors:
    """Return a result in which every place is still open."""
    return np.full((n_queries, k), np.inf), np.zeros((n_queries, k), dtype=np.intp)
