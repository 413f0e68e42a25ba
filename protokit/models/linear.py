"""The linear baselines: f(x) = wᵀx + b."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils.metaestimators import available_if

from protokit.core.base import Regressor, ScoreClassifier
from protokit.core.validation import Floats, check_choice, check_positive
from protokit.models.linear_solvers import logistic, ridge, subtract_means, well_conditioned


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
        """Center X and y as A and t. Then (AᵀA + λI)w = Aᵀt, and b = ȳ − wᵀx̄."""
        check_positive("penalty", self.penalty, allow_zero=True)
        (A, x_mean), (t, y_mean) = map(subtract_means, self._check_training_data(X, y))
        if well_conditioned(A, self.penalty):
            w = np.linalg.solve(A.T @ A + self.penalty * np.eye(A.shape[1]), A.T @ t)
        else:
            w, _ = ridge(A, t, self.penalty)  # the same w without AᵀA, which loses half the digits
        self.coef_, self.intercept_ = w, y_mean - x_mean @ w
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return f(x) = wᵀx + b for each row of X."""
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
        """Find the w and b in f(x) = wᵀx + b that minimize Σ loss + λ‖w‖², for y = ±1."""
        check_choice("loss", self.loss, ("logistic", "squared"))
        X, labels = self._check_training_data(X, y)
        signs = self._signs(labels)
        if self.loss == "logistic":
            w, b = logistic(X, (signs + 1) / 2, self.penalty)  # loss = log(1 + exp(−y f(x)))
        else:
            w, b = ridge(X, signs, self.penalty)  # loss = (y − f(x))²
        self.coef_, self.intercept_ = w.T, b
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return f(x) = wᵀx + b: shape (N,) for two classes, otherwise (N, classes)."""
        return self._check_queries(X) @ self.coef_.T + self.intercept_

    @available_if(lambda self: self.loss == "logistic")
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return p_c = exp(f_c) / Σ exp(f), shape (N, classes). Only for the logistic loss."""
        f = self.decision_function(X)
        return softmax(np.column_stack([np.zeros_like(f), f]) if f.ndim == 1 else f, axis=1)
