"""Check a search, and choose the fastest route to its answer."""

import numpy as np
from numpy.typing import ArrayLike

from protokit.core.validation import Floats, as_points, check_column_names, check_count
from protokit.distances.metrics import MetricLike, Minkowski, as_metric, check_no_overflow
from protokit.search.direct import Neighbors, direct_search
from protokit.search.screen import screened_search
from protokit.search.tree import tree_search


def nearest(
    X: ArrayLike, queries: ArrayLike, k: int = 1, metric: MetricLike = "euclidean"
) -> Neighbors:
    """Find the k rows of X that are closest to each query.

    The search is exact, and equal distances go to the earlier row of X. It works in blocks, so the
    whole table of distances is never held in memory.

    Parameters
    ----------
    X : array of shape (N, D)
    queries : array of shape (Q, D)
    k : int
        The number of neighbors, at most N.
    metric : str or callable
        As for `pairwise_distances`. A function is called as metric(query, row).

    Returns
    -------
    distances, indices : arrays of shape (Q, k)
        The neighbors of each query, the closest first.

    Examples
    --------
    >>> nearest([[0], [4], [10]], [[7]], k=2)
    (array([[3., 3.]]), array([[1, 2]]))
    """
    distance = as_metric(metric)
    check_column_names(X=X, queries=queries, metric=metric)
    X, queries = as_points(X), as_points(queries, "queries")
    distance.check_pair(X, queries, "queries")
    check_k(k, len(X))
    if isinstance(distance, Minkowski):
        queries, X = distance.embed(queries, X)
        distances, indices = _search_by_norm(X, queries, int(k), distance)
    else:
        distances, indices = direct_search(X, queries, int(k), distance.pairwise)
    return check_no_overflow(distances), indices


def check_k(k: int, N: int) -> None:
    """Refuse a number of neighbors that N rows cannot supply."""
    check_count("k", k)
    if k > N:
        raise ValueError(
            f"k={k} asks for more neighbors than there are rows (n_samples={N}). Choose k of at "
            f"most {N}, or give more examples."
        )


def _search_by_norm(X: Floats, queries: Floats, k: int, metric: Minkowski) -> Neighbors:
    N, D = X.shape
    # Preparing X pays only if there are several queries and most rows can be ruled out.
    if len(queries) >= 16 and max(64, 8 * k) <= N:
        if D <= 6 and metric.p in (1, 2, np.inf):
            return tree_search(X, queries, k, metric)
        if metric.p == 2:
            return screened_search(X, queries, k, metric)
    return direct_search(X, queries, k, metric.from_differences)
