"""Classifiers that keep only the training examples whose weight is not zero."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from protokit.core.base import ScoreClassifier
from protokit.core.validation import Floats, Ints
from protokit.kernels.base import Examples
from protokit.kernels.estimator import KernelEstimator, KernelSum


class SupportClassifier(ScoreClassifier, KernelEstimator, KernelSum):
    """Solves one two-class problem or, with more classes, each class against the rest."""

    dual_coef_: Floats

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return Σ αᵢ K(x⁽ⁱ⁾, x) + b: shape (N,) for two classes, otherwise (N, classes)."""
        return self._f(X)

    def _problems(self, labels: Ints) -> Floats:
        """Return the ±1 targets of each two-class problem, one problem to a row."""
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class. Give examples of at least two classes.")
        return np.ascontiguousarray(np.atleast_2d(self._signs(labels).T))

    def _keep(self, X: Examples, labels: Ints, alpha: Floats, b: Floats) -> None:
        """Store a row of α and a bias for each problem, dropping the examples that none uses."""
        self.support_ = np.flatnonzero(alpha.any(axis=0))
        self.support_vectors_ = X[self.support_]
        self.support_labels_ = self.classes_[labels[self.support_]]
        alpha = alpha[:, self.support_]
        self.dual_coef_, self.intercept_ = (alpha[0], float(b[0])) if len(b) == 1 else (alpha, b)

    def _terms(self) -> tuple[Examples, Floats, Ints, NDArray[Any]]:
        return self.support_vectors_, self.dual_coef_, self.support_, self.support_labels_
