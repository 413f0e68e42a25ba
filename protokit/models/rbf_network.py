"""RBF networks: a linear model on the similarities to a few prototypes."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from protokit.core.base import Estimator, Regressor, ScoreClassifier
from protokit.core.explanation import Explanation
from protokit.core.validation import Floats, Seed, check_choice, check_count, check_positive
from protokit.features.nystrom import landmark_rows
from protokit.features.rbf import given_prototypes
from protokit.kernels import RBF, median_heuristic
from protokit.kernels.estimator import explain_sum
from protokit.kernels.matrix import KernelMatrix
from protokit.models.linear_solvers import ridge
from protokit.search.kmeans import kmeans

PLACEMENTS = ("kmeans", "sample", "learned", "all")


class RBFNetwork(Estimator):
    """What the classifier and the regressor share: their settings, prototypes and `explain`."""

    def __init__(
        self,
        n_prototypes: int = 20,
        sigma: float | None = None,
        penalty: float = 0.01,
        prototypes: str | ArrayLike = "kmeans",
        steps: int = 50,
        random_state: Seed = 0,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.sigma = sigma
        self.penalty = penalty
        self.prototypes = prototypes
        self.steps = steps
        self.random_state = random_state

    def _place(self, X: Floats, targets: Floats) -> Floats:
        """Choose σ, and return the prototypes."""
        self.sigma_ = median_heuristic(X) if self.sigma is None else self.sigma
        check_positive("sigma", self.sigma_)
        self.kernel_ = RBF(self.sigma_)
        if not isinstance(self.prototypes, str):
            return given_prototypes(self.prototypes, X)
        check_choice("prototypes, unless an array,", self.prototypes, PLACEMENTS)
        check_count("n_prototypes", self.n_prototypes)
        if self.prototypes == "all":
            return X.copy()
        if self.prototypes == "sample":
            return X[landmark_rows(len(X), self.n_prototypes, self.random_state)]
        P = kmeans(X, min(self.n_prototypes, len(X)), self.random_state)
        if self.prototypes == "learned":
            check_count("steps", self.steps)
            return learn_centers(X, targets, P, self.sigma_, self.penalty, self.steps)
        return P

    def explain(self, x: ArrayLike) -> Explanation:
        """Return the terms of f(x), the largest first. Of several f, it is the winner's."""
        return explain_sum(self, self._check_one_query(x), self.prototypes_, self.coef_)


class RBFNetworkRegressor(Regressor, RBFNetwork):
    """Predict f(x) = Σ w_j exp(−‖x − p_j‖² / (2σ²)) + b.

    Parameters
    ----------
    n_prototypes : int
        M, or N if there are fewer rows.
    sigma : float, optional
        By default, the median distance between training points.
    penalty : float
        The ridge penalty λ on w.
    prototypes : "kmeans", "sample", "learned", "all", or an array of shape (M, D)
        k-means centers; random training rows; k-means centers moved downhill on the training
        loss, for at most `steps` steps; every training row; or points of your own.

    Attributes
    ----------
    prototypes_, sigma_, coef_, intercept_

    Examples
    --------
    >>> model = RBFNetworkRegressor(prototypes=[[1]], sigma=1, penalty=0)
    >>> model.fit([[0], [1], [2]], [0, 5, 0]).predict([[1]]).round(6)
    array([5.])
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """With Φᵢⱼ = exp(−‖x⁽ⁱ⁾ − p_j‖² / (2σ²)), minimize ‖y − Φw − b‖² + λ‖w‖²."""
        X, y = self._check_training_data(X, y)
        self.prototypes_ = self._place(X, y)
        Phi = self.kernel_(X, self.prototypes_)
        self.coef_, self.intercept_ = ridge(Phi, y, self.penalty)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return f(x) = Σ w_j φ_j(x) + b for each row of X."""
        X = self._check_queries(X)
        Phi = KernelMatrix(self.kernel_, X, self.prototypes_)
        return Phi @ self.coef_.T + self.intercept_


class RBFNetworkClassifier(ScoreClassifier, RBFNetwork):
    """Fit an RBF network to targets of ±1, and classify by the sign of f.

    With more than two classes, each has its own weights and the highest score wins. The
    parameters and attributes are those of `RBFNetworkRegressor`.

    Examples
    --------
    >>> model = RBFNetworkClassifier(n_prototypes=3).fit([[0], [1], [2]], ["out", "in", "out"])
    >>> model.predict([[0.9], [2.5]]).tolist()
    ['in', 'out']
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """With Φᵢⱼ = exp(−‖x⁽ⁱ⁾ − p_j‖² / (2σ²)), minimize ‖y − Φw − b‖² + λ‖w‖²."""
        X, labels = self._check_training_data(X, y)
        self.prototypes_ = self._place(X, signs := self._signs(labels))
        Phi = self.kernel_(X, self.prototypes_)
        w, self.intercept_ = ridge(Phi, signs, self.penalty)
        self.coef_ = w.T
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return f(x) = Σ w_j φ_j(x) + b: shape (N,) for two classes, otherwise (N, classes)."""
        X = self._check_queries(X)
        Phi = KernelMatrix(self.kernel_, X, self.prototypes_)
        return Phi @ self.coef_.T + self.intercept_


def learn_centers(
    X: Floats, y: Floats, P: Floats, sigma: float, penalty: float, steps: int
) -> Floats:
    """Move the prototypes P down the gradient of the ridge loss, refitting w and b at each step."""
    # In units of σ and of y's spread, the same step sizes suit any data.
    U, start = (X - X[0]) / sigma, (P - X[0]) / sigma
    Y = (y / (y.std() or 1)).reshape(len(y), -1)

    def objective(flat: Floats) -> tuple[float, Floats]:
        loss, gradient = center_gradient(U, Y, flat.reshape(P.shape), penalty)
        return loss, gradient.ravel()

    best = minimize(
        objective, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": steps}
    )
    return X[0] + sigma * best.x.reshape(P.shape)


def center_gradient(X: Floats, Y: Floats, P: Floats, penalty: float) -> tuple[float, Floats]:
    """Return the ridge loss for σ = 1 and targets Y of shape (N, C), and its gradient in P."""
    Phi = RBF(1.0)(X, P)
    W, b = ridge(Phi, Y, penalty)
    residuals = Y - Phi @ W - b
    # ∂loss/∂p_j = −2 Σᵢ rᵢ w_j φ_j(x⁽ⁱ⁾) (x⁽ⁱ⁾ − p_j). W is optimal, so its change adds nothing.
    pull = (residuals @ W.T) * Phi
    gradient = -2 * (pull.T @ X - pull.sum(axis=0)[:, None] * P)
    return np.sum(residuals**2) + penalty * np.sum(W**2), gradient
