"""Nyström's approximation: a kernel's features, as seen from a few landmarks."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from protokit.core.base import Transformer
from protokit.core.validation import Floats, Ints, Seed, check_count
from protokit.kernels.base import KernelLike
from protokit.kernels.estimator import KernelEstimator
from protokit.kernels.matrix import KernelMatrix
from protokit.kernels.memory import check_memory
from protokit.kernels.resolution import check_resolution

DIGITS = 12  # of the landmarks' Gram matrix that are trusted


class Nystrom(Transformer, KernelEstimator):
    """z(x) = K_MM^(−1/2) (K(p₁, x), …, K(p_M, x)), so that z(x)ᵀz(x′) ≈ K(x, x′).

    Parameters
    ----------
    kernel : a Kernel, or a function of two examples
    n_landmarks : int
        M training rows, drawn at random, become the landmarks; all of them, if there are fewer.

    Attributes
    ----------
    landmarks_ : the M rows
    inverse_root_ : K_MM^(−1/2), of shape (M, M)

    Examples
    --------
    >>> from protokit.kernels import RBF
    >>> X = [[0], [0], [1], [1]]
    >>> Z = Nystrom(RBF(sigma=1), n_landmarks=4).fit_transform(X)
    >>> bool(np.allclose(Z @ Z.T, RBF(sigma=1)(X)))
    True
    """

    def __init__(self, kernel: KernelLike, n_landmarks: int = 100, random_state: Seed = 0) -> None:
        self.kernel = kernel
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Draw the landmarks. If their Gram matrix is V S Vᵀ, then K_MM^(−1/2) = V S^(−1/2) Vᵀ."""
        X = self._check_inputs(X, fitting=True)
        check_resolution(self.kernel_, X, digits=DIGITS)
        self.landmarks_ = X[landmark_rows(len(X), self.n_landmarks, self.random_state)]
        s, V = positive_eigenpairs(self.kernel_(self.landmarks_))
        self.inverse_root_ = V / np.sqrt(s) @ V.T
        self._n_features_out = len(V)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return Z = K_NM K_MM^(−1/2), of shape (N, M)."""
        X = self._check_queries(X)
        check_memory(len(X), len(self.landmarks_))
        return KernelMatrix(self.kernel_, X, self.landmarks_) @ self.inverse_root_


def positive_eigenpairs(K_MM: Floats) -> tuple[Floats, Floats]:
    """Return the positive eigenvalues and their eigenvectors. A duplicate landmark adds none."""
    s, V = np.linalg.eigh(K_MM)
    real = s > 10.0**-DIGITS * np.abs(s).max()
    return s[real], V[:, real]


def landmark_rows(N: int, M: int, random_state: Seed) -> Ints:
    """Return M different row numbers below N, or all N, in ascending order."""
    check_count("n_landmarks", M)
    # Unlike a RandomState, a Generator can draw without shuffling all N numbers.
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
    return np.sort(rng.choice(N, min(M, N), replace=False))
