"""k-means: a few centers, placed so that every row has one nearby."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from protokit.core.validation import Floats, Seed, as_points, check_count
from protokit.distances import pairwise_distances
from protokit.search.exact import nearest

MAX_STEPS = 300


def kmeans(X: ArrayLike, M: int, random_state: Seed = 0) -> Floats:
    """Return M centers, shape (M, D), each the mean of the rows of X that are closest to it.

    This is Lloyd's algorithm from a k-means++ start, for at most `MAX_STEPS` steps. It finds a
    local optimum. If X has fewer than M distinct rows, some centers repeat.

    Examples
    --------
    >>> np.sort(kmeans([[0], [2], [10], [12]], 2), axis=0).tolist()
    [[1.0], [11.0]]
    """
    X = as_points(X)
    check_count("The number of centers", M)
    if len(X) < M:
        raise ValueError(
            f"k-means cannot place {M} centers among fewer rows (n_samples={len(X)}). Ask for at "
            f"most {len(X)}."
        )
    centers = _spread_out(X, M, check_random_state(random_state))
    previous = np.full(len(X), -1)
    for _ in range(MAX_STEPS):
        # Assign each row to its closest center, then move each center to the mean of its rows.
        closest = nearest(centers, X)[1][:, 0]
        if np.array_equal(closest, previous):
            break
        for j in np.unique(closest):  # a center with no rows stays where it is
            centers[j] += (X[closest == j] - centers[j]).mean(axis=0)
        previous = closest
    return centers


def _spread_out(X: Floats, M: int, rng: np.random.RandomState) -> Floats:
    """k-means++: draw each center with a chance in proportion to its squared gap from the rest."""
    chosen = [rng.randint(len(X))]
    gaps = pairwise_distances(X[chosen], X)[0] ** 2
    while len(chosen) < M and gaps.any():
        # The best of a few draws seldom spends a center on an outlier.
        draws = rng.choice(len(X), size=4, p=gaps / gaps.sum())
        outcomes = np.minimum(gaps, pairwise_distances(X[draws], X) ** 2)
        best = outcomes.sum(axis=1).argmin()
        chosen.append(draws[best])
        gaps = outcomes[best]
    return X[np.resize(chosen, M)]
