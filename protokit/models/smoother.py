"""A kernel-weighted average of the targets (Nadaraya and Watson's estimator)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from protokit.core.base import Regressor
from protokit.core.blocks import BLOCK, blocks, with_bar
from protokit.core.explanation import Explanation
from protokit.core.validation import Floats
from protokit.kernels.base import Examples, KernelLike
from protokit.kernels.estimator import KernelEstimator
from protokit.kernels.memory import check_memory


class KernelSmoother(Regressor, KernelEstimator):
    """Predict ŷ(x) = Σ K(x⁽ⁱ⁾, x) y⁽ⁱ⁾ / Σ K(x⁽ⁱ⁾, x).

    Parameters
    ----------
    kernel : a Kernel, or a function of two examples
        It must never be negative, but it need not be a valid kernel.

    Examples
    --------
    >>> from protokit.kernels import RBF
    >>> KernelSmoother(RBF(sigma=0.7)).fit([[0], [1]], [3, 7]).predict([[0.5], [50]])
    array([5., 7.])
    """

    def __init__(self, kernel: KernelLike) -> None:
        self.kernel = kernel

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the examples. There is nothing else to learn."""
        X, y = self._check_training_data(X, y)
        self.X_, self.y_ = X.copy(), y.copy()
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return ŷ = Σ sᵢ y⁽ⁱ⁾, with the shares sᵢ = K(x⁽ⁱ⁾, x) / Σ_j K(x⁽ʲ⁾, x)."""
        X = self._check_queries(X)
        parts = with_bar(blocks(len(X), BLOCK // len(self.X_)), "predicting")
        return np.concatenate([self._shares(X[rows]) @ self.y_ for rows in parts])

    def weights(self, X: ArrayLike) -> Floats:
        """Return sᵢ = K(x⁽ⁱ⁾, x) / Σ_j K(x⁽ʲ⁾, x), a row for each query that adds up to 1.

        The prediction is `weights(X) @ y`. In attention these are the attention weights.
        """
        X = self._check_queries(X)
        check_memory(len(X), len(self.X_))
        K = self._similarities(X)
        return K / K.sum(axis=1, keepdims=True)

    def explain(self, x: ArrayLike) -> Explanation:
        """Return every stored example with its share of the average, the largest first."""
        query = self._check_one_query(x)
        [shares] = self._shares(query)
        order = np.argsort(-shares, kind="stable")
        return Explanation(
            query=query.copy()[0],
            prediction=shares @ self.y_,
            references=self.X_[order],
            indices=order,
            labels=self.y_[order],
            measure="similarity",
            closeness=self.kernel_.evaluate(query, self.X_)[0, order],
            weights=shares[order],
            contributions=(shares * self.y_)[order],
        )

    def _shares(self, X: Examples) -> Floats:
        K = self._similarities(X)
        return K / K.sum(axis=1, keepdims=True)

    def _similarities(self, X: Examples) -> Floats:
        # Each row of K over its largest entry: far from the data, K itself would underflow to 0.
        log_K = self.kernel_.log_matrix(X, self.X_)
        if np.isnan(log_K).any():
            raise ValueError("An average needs a kernel that is never negative. Try RBF(sigma).")
        if (alone := np.flatnonzero(np.isneginf(log_K).all(axis=1))).size:
            raise ValueError(
                f"The query {X[alone[0]]} has similarity 0 to every stored example, so there is "
                "nothing to average. Use a wider kernel."
            )
        return np.exp(log_K - log_K.max(axis=1, keepdims=True))
