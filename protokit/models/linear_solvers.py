"""Finding w and b for the squared and the logistic loss, whatever the features' units."""

import warnings
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax
from sklearn.exceptions import ConvergenceWarning

from protokit.core.validation import Floats, check_positive

EPS = np.finfo(np.float64).eps
MAX_STEPS = 5000


def ridge(Phi: Floats, y: Floats, penalty: float) -> tuple[Floats, Any]:
    """Return the w and b that minimize ‖y − Φw − b‖² + λ‖w‖².

    Φ has shape (N, M). For y of shape (N,), w is (M,) and b a number; for (N, C) they are (M, C)
    and (C,). If many w fit equally well, the shortest is returned; where the columns' sizes differ
    more than ten-thousandfold, that is the shortest after scaling them to one size.

    Examples
    --------
    >>> w, b = ridge(np.array([[0.0], [2.0]]), np.array([1.0, 5.0]), penalty=2)
    >>> w.round(6).tolist(), round(float(b), 6)
    ([1.0], 2.0)
    """
    check_positive("penalty", penalty, allow_zero=True)
    # The best b makes the residuals average 0, so centering takes b out of the problem.
    A, Phi_mean = subtract_means(Phi)
    t, y_mean = subtract_means(y)
    sizes = _column_sizes(A, penalty)
    if sizes.max() <= 1e4 * sizes.min():
        # With A = U S Vᵀ, w = V S / (S² + λ) Uᵀt. Forming AᵀA instead would lose half the digits.
        U, s, Vt = np.linalg.svd(A, full_matrices=False)
        real = s > EPS * max(A.shape) * s[0]  # the others are zeros, blurred by rounding
        w = (Vt[real].T / (s[real] + penalty / s[real])) @ (U.T @ t)[real]
    else:
        # Small columns would pass for rounding error, so scale them. The penalty becomes extra
        # rows, each asking one weight to be 0.
        stacked = np.vstack([A, np.sqrt(penalty) * np.eye(len(sizes))]) / sizes
        wanted = np.concatenate([t, np.zeros((len(sizes), *t.shape[1:]))])
        w = (np.linalg.lstsq(stacked, wanted)[0].T / sizes).T
    return w, y_mean - Phi_mean @ w


def well_conditioned(A: Floats, penalty: float) -> bool:
    """Return whether solving with AᵀA + λI keeps at least 12 of the 16 digits."""
    if A.shape[1] > len(A) or not 1e-100 < np.abs(A).max() < 1e100:
        return False
    s = np.linalg.eigvalsh(A.T @ A) + penalty
    return bool(s[0] > 1e-4 * s[-1])


def logistic(X: Floats, targets: Floats, penalty: float) -> tuple[Floats, Any]:
    """Return the w and b that minimize −Σ log p(true class) + λ‖w‖².

    Targets are 0 or 1, of shape (N,) for two classes or one-hot (N, C). Results are as in `ridge`.
    """
    check_positive("penalty", penalty, allow_zero=True)
    A, mean = subtract_means(X)
    N = len(A)
    # Search over v, with w = P v. In those coordinates the loss curves about equally in every
    # direction, so unscaled and correlated features do not slow the search.
    P = _preconditioner(A, penalty)
    features = np.column_stack([A @ P, np.ones(N)])
    shape = (features.shape[1], *targets.shape[1:])

    def objective(flat: Floats) -> tuple[float, Floats]:
        v = flat.reshape(shape)
        w = P @ v[:-1]
        loss, p = _log_loss(features @ v, targets)
        gradient = features.T @ (p - targets)
        gradient[:-1] += 2 * penalty * (P.T @ w)
        return (loss + np.sum(penalty * w * w)) / N, gradient.ravel() / N

    options = {"maxiter": MAX_STEPS, "gtol": 1e-9, "ftol": 1e-14, "maxcor": 30}
    start = np.zeros(shape).ravel()
    result = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    if np.abs(result.jac).max() > 1e-5:
        warnings.warn(
            "Logistic regression stopped before it converged. Raise the penalty, or standardize "
            "the features.",
            ConvergenceWarning,
            stacklevel=4,
        )
    v = result.x.reshape(shape)
    w = P @ v[:-1]
    return w, v[-1] - mean @ w


def _log_loss(f: Floats, targets: Floats) -> tuple[float, Floats]:
    """Return −Σ log p(true class) for the scores f, and the probabilities."""
    if f.ndim == 1:
        return np.sum(np.logaddexp(0, f) - targets * f), expit(f)
    log_p = log_softmax(f, axis=1)
    return -np.sum(targets * log_p), np.exp(log_p)


def _preconditioner(A: Floats, penalty: float) -> Floats:
    """Return P with Pᵀ(AᵀA + 2λI)P = N·I, leaving out directions in which A does not vary."""
    sizes = _column_sizes(A, penalty)
    scaled = A / sizes
    curvature = scaled.T @ scaled + np.diag(2 * penalty / sizes / sizes)
    values, directions = np.linalg.eigh(curvature / len(A))
    real = values > EPS * len(values) * values[-1]
    return directions[:, real] / np.sqrt(values[real]) / sizes[:, None]


def subtract_means(A: Floats) -> tuple[Floats, Any]:
    """Return A minus its column means, and the means."""
    shifted = A - A[0]  # removes large offsets, and makes a constant column exactly 0
    mean = shifted.mean(axis=0)
    return shifted - mean, A[0] + mean


def _column_sizes(A: Floats, penalty: float) -> Floats:
    """Return a positive scale for each column, counting the penalty as part of it."""
    sizes = np.hypot(np.abs(A).max(axis=0), np.sqrt(penalty))
    return np.where(sizes > 1e-150, sizes, max(sizes.max(), 1e-150))
