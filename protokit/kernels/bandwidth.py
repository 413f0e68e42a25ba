"""The Gaussian kernel's width: its two spellings, and a first guess."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist

from protokit.core.validation import as_points, check_positive

SAMPLE = 2000  # rows; their two million pairs are plenty for a median


def sigma_to_gamma(sigma: float) -> float:
    """Return scikit-learn's γ = 1 / (2σ²).

    Examples
    --------
    >>> sigma_to_gamma(2)
    0.125
    """
    check_positive("sigma", sigma)
    return 0.5 / sigma / sigma


def gamma_to_sigma(gamma: float) -> float:
    """Return σ = 1 / √(2γ). A larger γ is a narrower kernel.

    Examples
    --------
    >>> gamma_to_sigma(0.125)
    2.0
    """
    check_positive("gamma", gamma)
    return math.sqrt(0.5 / gamma)


def median_heuristic(X: ArrayLike) -> float:
    """Return the median distance between two different points of X, as a first guess for σ.

    Pairs at distance 0 are left out. Beyond 2,000 rows, a fixed random sample stands for X.

    Examples
    --------
    >>> median_heuristic([[0], [1], [4]])
    3.0
    """
    X = as_points(X)
    if len(X) > SAMPLE:
        X = X[np.random.default_rng(0).choice(len(X), SAMPLE, replace=False)]
    distances = pdist(X)
    if not distances.any():
        raise ValueError(
            f"The median heuristic needs two different points, but all rows (n_samples={len(X)}) "
            "are the same. Give more varied rows, or choose sigma yourself."
        )
    return float(np.median(distances[distances > 0]))
