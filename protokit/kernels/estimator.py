"""What all kernel models share: their inputs, and the sum f(x) = Σ αᵢ K(x⁽ⁱ⁾, x) + b."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone

from protokit.core.base import Estimator
from protokit.core.blocks import BLOCK, blocks, with_bar
from protokit.core.explanation import Explanation
from protokit.core.validation import Floats, Ints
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


def kernel_sum(kernel: Kernel, references: Examples, alpha: Floats, X: Examples) -> Floats:
    """Return kernel(X, references) @ alpha, a block of rows at a time."""
    total = np.zeros((len(X), *alpha.shape[1:]))
    if len(references):
        for rows in with_bar(blocks(len(X), BLOCK // len(references)), "predicting"):
            total[rows] = kernel.evaluate(X[rows], references) @ alpha
    return total


class KernelSum(Estimator):
    """A model that predicts with a weighted sum of similarities to reference points."""

    kernel_: Kernel
    intercept_: Any

    def _terms(self) -> tuple[Examples, Floats, Ints, NDArray[Any] | None]:
        """Return the reference points, their weights, their row numbers and their labels."""
        raise NotImplementedError

    def _f(self, X: ArrayLike) -> Floats:
        X = self._check_queries(X)
        references, alpha, *_ = self._terms()
        return kernel_sum(self.kernel_, references, alpha.T, X) + self.intercept_

    def explain(self, x: ArrayLike) -> Explanation:
        """Return the terms of f(x) for one example, the largest first.

        With more than two classes, f is the score of the class that is predicted.
        """
        query = self._check_one_query(x)
        references, alpha, indices, labels = self._terms()
        similarity = self.kernel_.evaluate(query, references)[0] if len(references) else np.zeros(0)
        f, bias = alpha @ similarity + self.intercept_, self.intercept_
        prediction = f
        if alpha.ndim == 2:
            c = f.argmax()
            prediction, alpha, bias = self.classes_[c], alpha[c], bias[c]
        elif hasattr(self, "classes_"):
            prediction = self.classes_[int(f > 0)]
        order = np.argsort(-np.abs(alpha * similarity), kind="stable")
        order = order[alpha[order] != 0]
        return Explanation(
            query=query.copy()[0],
            prediction=prediction,
            references=references[order],
            indices=indices[order],
            labels=None if labels is None else labels[order],
            measure="similarity",
            closeness=similarity[order],
            weights=alpha[order],
            contributions=(alpha * similarity)[order],
            bias=float(bias),
        )
