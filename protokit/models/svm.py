"""The soft-margin support vector machine."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from protokit.core.validation import check_count, check_positive
from protokit.kernels.base import KernelLike
from protokit.kernels.resolution import check_resolution
from protokit.models.smo import gram_rows, smo
from protokit.models.support import SupportClassifier


class SVM(SupportClassifier):
    """Minimize ½‖w‖² + C Σ max(0, 1 − y f(x)), with f(x) = Σ αᵢ K(x⁽ⁱ⁾, x) + b.

    Each αᵢ carries the sign of its class. With more than two classes, each class is set against
    the rest and the highest score wins; LIBSVM instead lets all pairs of classes vote.

    Parameters
    ----------
    kernel : a Kernel, or a function of two examples
    C : float
        The cost of a margin violation, above 0.
    tolerance : float
        How far the KKT conditions may be violated at the end.
    max_steps : int, optional
        The most two-weight updates for each problem; by default 100 N, and at least 100,000.
    cache_megabytes : float
        Memory for kernel values. If the Gram matrix is larger, rows are computed when needed.

    Attributes
    ----------
    support_, support_vectors_ : the rows with α ≠ 0, by number and in full
    dual_coef_ : their α, of shape (S,) for two classes, otherwise (classes, S)
    intercept_ : b
    dual_objective_ : ½ αᵀGα − Σ|αᵢ|, which the solver minimizes, summed over the problems
    n_steps_, converged_

    Examples
    --------
    >>> from protokit.kernels import Linear
    >>> model = SVM(Linear(), C=10).fit([[0], [1], [3], [5]], ["a", "a", "b", "b"])
    >>> model.support_vectors_.tolist(), model.dual_coef_.tolist(), model.intercept_
    ([[1.0], [3.0]], [-0.5, 0.5], -2.0)
    """

    def __init__(
        self,
        kernel: KernelLike,
        C: float = 1.0,
        tolerance: float = 1e-3,
        max_steps: int | None = None,
        cache_megabytes: float = 400,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.tolerance = tolerance
        self.max_steps = max_steps
        self.cache_megabytes = cache_megabytes

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Minimize ½ αᵀGα − yᵀα, with Σα = 0 and 0 ≤ y⁽ⁱ⁾αᵢ ≤ C. `models.smo` shows how."""
        for name in ("C", "tolerance", "cache_megabytes"):
            check_positive(name, getattr(self, name))
        X, labels = self._check_training_data(X, y)
        steps = max(100_000, 100 * len(X)) if self.max_steps is None else self.max_steps
        check_count("max_steps", steps)

        problems = self._each_against_rest(labels)
        check_resolution(self.kernel_, X, penalty=1 / self.C)
        row, diagonal = gram_rows(self.kernel_, X, self.cache_megabytes)
        solved = [smo(row, diagonal, signs, self.C, self.tolerance, steps) for signs in problems]
        alpha, b = np.array([s.alpha for s in solved]), np.array([s.b for s in solved])
        self._keep_support(X, labels, alpha, b)

        self.dual_objective_ = sum(s.objective for s in solved)
        self.n_steps_ = sum(s.steps for s in solved)
        self.converged_ = all(s.converged for s in solved)
        if not self.converged_:
            warnings.warn(
                f"The SVM has not converged after {self.n_steps_:,} steps, and may predict poorly. "
                "Scale the features (StandardScaler) first; if they are scaled, lower C or raise "
                "max_steps.",
                ConvergenceWarning,
                stacklevel=3,
            )
        return self
