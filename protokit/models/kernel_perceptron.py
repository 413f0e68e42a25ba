"""The perceptron, which builds w out of the examples that it gets wrong."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from protokit.core.blocks import with_bar
from protokit.core.validation import Floats, check_count
from protokit.kernels.base import KernelLike
from protokit.models.support import SupportClassifier


class KernelPerceptron(SupportClassifier):
    """Visit the examples in order, and on each mistake add y⁽ⁱ⁾ = ±1 to αᵢ and to b.

    Parameters
    ----------
    kernel : a Kernel, or a function of two examples
    epochs : int
        The most passes through the data. If no boundary separates the classes, mistakes never end.

    Attributes
    ----------
    support_, support_vectors_ : the rows that were ever a mistake, by number and in full
    dual_coef_ : their α, of shape (S,) for two classes, otherwise (classes, S)
    intercept_ : b
    converged_ : whether a pass without mistakes was reached

    Examples
    --------
    >>> from protokit.kernels import Polynomial
    >>> X, y = [[1, 1], [1, -1], [-1, 1], [-1, -1]], ["same", "differ", "differ", "same"]
    >>> KernelPerceptron(Polynomial(degree=2)).fit(X, y).predict([[2, 3], [2, -3]]).tolist()
    ['same', 'differ']
    """

    def __init__(self, kernel: KernelLike, epochs: int = 50) -> None:
        self.kernel = kernel
        self.epochs = epochs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """On each mistake, where y⁽ⁱ⁾ f(x⁽ⁱ⁾) ≤ 0, let αᵢ ← αᵢ + y⁽ⁱ⁾ and b ← b + y⁽ⁱ⁾."""
        check_count("epochs", self.epochs)
        X, labels = self._check_training_data(X, y)
        signs, G = self._each_against_rest(labels), self.kernel_(X)
        alpha = np.zeros_like(signs)
        for c, targets in enumerate(signs):
            for i in mistakes(G, targets, self.epochs):
                alpha[c, i] += targets[i]
        b = alpha.sum(axis=1)  # b gets the same updates as α
        self.converged_ = bool(np.all(signs * (alpha @ G + b[:, None]) > 0))
        self._keep_support(X, labels, alpha, b)
        return self


def mistakes(G: Floats, y: Floats, epochs: int) -> Iterator[int]:
    """Yield the row of each mistake that the perceptron makes, for targets y of ±1."""
    f = np.zeros(len(y))  # the score of every example, kept up to date
    for _ in with_bar(range(epochs), "perceptron passes"):
        if np.all(y * f > 0):
            return
        for i in range(len(y)):
            if y[i] * f[i] <= 0:
                f += y[i] * (G[i] + 1)
                yield i
