"""The features behind the polynomial kernel, written out."""

from collections import Counter
from itertools import combinations_with_replacement
from math import comb, factorial, prod, sqrt
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from protokit.core.base import Transformer
from protokit.core.validation import Floats, check_count, check_positive

MAX_FEATURES = 100_000
MAX_ENTRIES = 250_000_000  # 2 GB


class PolynomialFeatures(Transformer):
    """The map φ with φ(x)ᵀφ(x′) = (xᵀx′ + c)^q, for q = `degree`.

    Each feature is a product of q factors out of x₁ … x_D and √c, times the square root of the
    number of orders in which they can be taken. More than 100,000 features or 2 GB are refused.

    Examples
    --------
    >>> PolynomialFeatures(degree=2, c=0).fit_transform([[1, 2]]).round(3).tolist()
    [[1.0, 2.828, 4.0]]
    """

    def __init__(self, degree: int = 2, c: float = 1.0) -> None:
        self.degree = degree
        self.c = c

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """List the products of q factors out of F: there are M = (F + q − 1 choose q)."""
        check_count("degree", self.degree)
        check_positive("c", self.c, allow_zero=True)
        X = self._check_inputs(X, fitting=True)
        factors = X.shape[1] + int(self.c > 0)
        self._n_features_out = comb(factors + self.degree - 1, self.degree)
        self._check_size(len(X))
        self.products_ = list(combinations_with_replacement(range(factors), self.degree))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return Φ, with a column φ(x) = √(orders) · Π factors for each product."""
        X = self._check_queries(X)
        self._check_size(len(X))
        X = np.column_stack([X, np.full(len(X), sqrt(self.c))])
        return np.column_stack([sqrt(_orders(p)) * X[:, p].prod(axis=1) for p in self.products_])

    def _check_size(self, N: int) -> None:
        if self._n_features_out > min(MAX_FEATURES, MAX_ENTRIES / N):
            raise ValueError(
                f"degree={self.degree} makes {self._n_features_out:,} features for each of {N:,} "
                "rows, too many to write out. Use kernels.Polynomial, which needs none of them."
            )


def _orders(product: tuple[int, ...]) -> int:
    """Return the number of orders of the factors: 2 for x₁x₂, and 1 for x₁x₁."""
    return factorial(len(product)) // prod(map(factorial, Counter(product).values()))
