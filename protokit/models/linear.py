"""The linear baselines: f(x) = wᵀx + b."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils.metaestimators import available_if

from protokit.core.base import Regressor, ScoreClassifier
from protokit.core.validation import Floats, check_choice
from protokit.models.linear_solvers import logistic, ridge


class LinearRegressor(Regressor):
    """Least squares, or ridge: minimize Σ (y − wᵀx − b)² + λ‖w‖².

    Parameters
    ----------
    penalty : float
        λ, 0 or more. The bias b is not penalized.

    Attributes
    ----------
    coef_ : array of shape (D,)
    intercept_ : float

    Examples
    --------
    >>> LinearRegressor().fit([[0], [1], [2]], [1, 3, 5]).predict([[10]]).round(6)
    array([21.])
    """

    def __init__(self, penalty: float = 0.0) -> None:
        self.penalty = penalty

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find w and b."""
        X, y = self._check_training_data(X, y)
        self.coef_, self.intercept_ = ridge(X, y, self.penalty)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return wᵀx + b for each row of X."""
        return self._check_queries(X) @ self.coef_ + self.intercept_


class LinearClassifier(ScoreClassifier):
    """Separate classes by hyperplanes: minimize Σ loss + λ‖w‖².

    Two classes share one score f(x) = wᵀx + b, positive for the second class. With more, each
    class has its own score and the highest wins.

    Parameters
    ----------
    loss : "logistic" or "squared"
        Logistic regression (softmax for several classes), or least squares on targets of ±1.
    penalty : float
        λ, 0 or more; b is not penalized. scikit-learn's `LogisticRegression` has C = 1 / 2λ.

    Attributes
    ----------
    coef_ : array of shape (D,) for two classes, otherwise (classes, D)
    intercept_ : float for two classes, otherwise array of shape (classes,)

    Examples
    --------
    >>> model = LinearClassifier().fit([[0], [1], [4], [5]], ["low", "low", "high", "high"])
    >>> model.predict([[2], [3]]).tolist()
    ['low', 'high']
    """

    def __init__(self, loss: str = "logistic", penalty: float = 1.0) -> None:
        self.loss = loss
        self.penalty = penalty

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find w and b."""
        check_choice("loss", self.loss, ("logistic", "squared"))
        X, labels = self._check_training_data(X, y)
        signs = self._signs(labels)
        if self.loss == "logistic":
            w, b = logistic(X, (signs + 1) / 2, self.penalty)
        else:
            w, b = ridge(X, signs, self.penalty)
        self.coef_, self.intercept_ = w.T, b
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return wᵀx + b: shape (N,) for two classes, otherwise (N, classes)."""
        return self._check_queries(X) @ self.coef_.T + self.intercept_

    def _has_probabilities(self) -> bool:
        return self.loss == "logistic"

    @available_if(_has_probabilities)
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each class's probability, shape (N, classes). Only for the logistic loss."""
        f = self.decision_function(X)
        return softmax(np.column_stack([np.zeros_like(f), f]) if f.ndim == 1 else f, axis=1)
