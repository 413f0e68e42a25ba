"""What all kernel models share: their inputs, and the sum f(x) = Σ αᵢ K(x⁽ⁱ⁾, x) + b."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from protokit.core.base import Estimator
from protokit.core.explanation import Explanation
from protokit.core.validation import Floats
from protokit.kernels.base import Examples, Kernel, KernelLike, as_kernel


class KernelEstimator(Estimator):
    """An estimator whose inputs are whatever its kernel compares: rows of numbers, or strings."""

    kernel: KernelLike
    kernel_: Kernel

    def _check_inputs(self, X: ArrayLike, *, fitting: bool) -> Examples:
        if fitting:
            self.kernel_ = clone(as_kernel(self.kernel))  # safe from later changes to `kernel`
        examples = self.kernel_.check(X)
        self._check_columns(X, examples.reshape(len(examples), -1), fitting=fitting)
        return examples


def explain_sum(
    model: Any, query: Examples, references: Examples, alpha: Floats, bias: Any = None
) -> Explanation:
    """Return the terms of a model's f(x) = Σ αᵢ K(referenceᵢ, x) + b, the largest first."""
    labels = getattr(model, "support_labels_", getattr(model, "y_", None))
    bias = model.intercept_ if bias is None else bias
    similarity = model.kernel_.evaluate(query, references)[0] if len(references) else np.zeros(0)
    prediction = f = alpha @ similarity + bias
    if alpha.ndim == 2:
        c = f.argmax()
        prediction, alpha, bias = model.classes_[c], alpha[c], bias[c]
    elif hasattr(model, "classes_"):
        prediction = model.classes_[int(f > 0)]
    order = np.argsort(-np.abs(alpha * similarity), kind="stable")
    order = order[alpha[order] != 0]
    return Explanation(
        query=query.copy()[0],
        prediction=prediction,
        references=references[order],
        indices=model.support_[order] if hasattr(model, "support_") else order,
        labels=None if labels is None else labels[order],
        measure="similarity",
        closeness=similarity[order],
        weights=alpha[order],
        contributions=(alpha * similarity)[order],
        bias=float(bias),
    )
