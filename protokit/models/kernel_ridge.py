"""Ridge regression in a kernel's feature space, without ever forming the features."""

from contextlib import suppress
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import LinAlgError

from protokit.core.base import Regressor
from protokit.core.explanation import Explanation
from protokit.core.validation import Floats, check_positive
from protokit.kernels.base import KernelLike
from protokit.kernels.estimator import KernelEstimator, explain_sum
from protokit.kernels.matrix import KernelMatrix
from protokit.kernels.resolution import check_resolution
from protokit.models.cholesky import factorize, solve


class KernelRidge(Regressor, KernelEstimator):
    """Minimize Σ (y − f(x))² + λ‖w‖², with f(x) = Σ αᵢ K(x⁽ⁱ⁾, x) + b and b unpenalized.

    Parameters
    ----------
    kernel : a Kernel, or a function of two examples
    penalty : float
        λ, 0 or more.

    Attributes
    ----------
    X_, y_ : the stored examples and their targets
    dual_coef_ : α, of shape (N,)
    intercept_ : b

    Examples
    --------
    >>> from protokit.kernels import RBF
    >>> KernelRidge(RBF(sigma=1)).fit([[0], [10]], [100, 100]).predict([[5]])
    array([100.])
    """

    def __init__(self, kernel: KernelLike, penalty: float = 1.0) -> None:
        self.kernel = kernel
        self.penalty = penalty

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Solve (G + λI)α + b1 = y with Σα = 0."""
        check_positive("penalty", self.penalty, allow_zero=True)
        X, y = self._check_training_data(X, y)
        G = self.kernel_(X)
        check_resolution(self.kernel_, X, self.penalty)
        # Subtracting means from both sides takes b out of the equations, as in ridge.
        alpha = solve_dual(center_gram(G), y - y.mean(), self.penalty, max(G.max(), -G.min()))
        self.dual_coef_ = alpha - alpha.mean()
        self.intercept_ = float(np.mean(y - G @ self.dual_coef_))
        self.X_, self.y_ = X.copy(), y.copy()
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return f(x) = Σ αᵢ K(x⁽ⁱ⁾, x) + b for each row of X."""
        X = self._check_queries(X)
        K = KernelMatrix(self.kernel_, X, self.X_)
        return K @ self.dual_coef_ + self.intercept_

    def explain(self, x: ArrayLike) -> Explanation:
        """Return the terms of f(x) for one example, the largest first."""
        return explain_sum(self, self._check_one_query(x), self.X_, self.dual_coef_)


def center_gram(G: Floats) -> Floats:
    """Return the Gram matrix that the features would have with their mean subtracted."""
    centered = G - G.mean(axis=0)
    centered -= centered.mean(axis=1, keepdims=True)
    return centered


def solve_dual(G: Floats, t: Floats, penalty: float, size: float) -> Floats:
    """Return α with (G + λI)α = t, where G was made from entries of the given size."""
    rounding = np.finfo(float).eps * len(G) * size
    if regularized := penalty > 1e5 * rounding:
        with suppress(LinAlgError):  # Cholesky is fastest, but fails for an invalid kernel
            return solve(factorize(G, penalty), t)
    # Duplicate points give eigenvalues of 0. With next to no penalty their part of α would be
    # huge, yet cancel in every prediction, so it is left out.
    s, V = np.linalg.eigh(G)
    real = (regularized | (np.abs(s) > rounding)) & (np.abs(s + penalty) > rounding)
    return V[:, real] @ (t @ V[:, real] / (s[real] + penalty))
