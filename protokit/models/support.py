"""Classifiers that keep only the training examples whose weight is not zero."""

import numpy as np
from numpy.typing import ArrayLike

from protokit.core.base import ScoreClassifier
from protokit.core.explanation import Explanation
from protokit.core.validation import Floats, Ints
from protokit.kernels.base import Examples
from protokit.kernels.estimator import KernelEstimator, explain_sum
from protokit.kernels.matrix import KernelMatrix


class SupportClassifier(ScoreClassifier, KernelEstimator):
    """Solves one two-class problem or, with more classes, each class against the rest."""

    dual_coef_: Floats
    intercept_: Floats | float

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return f(x) = Σ αᵢ K(x⁽ⁱ⁾, x) + b: shape (N,) for two classes, else (N, classes)."""
        X = self._check_queries(X)
        K = KernelMatrix(self.kernel_, X, self.support_vectors_)
        return K @ self.dual_coef_.T + self.intercept_

    def explain(self, x: ArrayLike) -> Explanation:
        """Return the terms of f(x), the largest first. Of several f, it is the winner's."""
        return explain_sum(self, self._check_one_query(x), self.support_vectors_, self.dual_coef_)

    def _each_against_rest(self, labels: Ints) -> Floats:
        """Return the ±1 targets of each two-class problem, one problem to a row."""
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class. Give examples of at least two classes.")
        return np.ascontiguousarray(np.atleast_2d(self._signs(labels).T))

    def _keep_support(self, X: Examples, labels: Ints, alpha: Floats, b: Floats) -> None:
        """Store a row of α and a bias for each problem, dropping the examples that none uses."""
        self.support_ = np.flatnonzero(alpha.any(axis=0))
        self.support_vectors_ = X[self.support_]
        self.support_labels_ = self.classes_[labels[self.support_]]
        alpha = alpha[:, self.support_]
        self.dual_coef_, self.intercept_ = (alpha[0], float(b[0])) if len(b) == 1 else (alpha, b)
