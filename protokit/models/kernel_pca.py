"""Principal components of a kernel's features, found from the Gram matrix."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from protokit.core.base import Transformer
from protokit.core.validation import Floats, check_count
from protokit.kernels.base import KernelLike
from protokit.kernels.estimator import KernelEstimator
from protokit.kernels.matrix import KernelMatrix
from protokit.kernels.resolution import check_resolution
from protokit.models.kernel_ridge import center_gram


class KernelPCA(Transformer, KernelEstimator):
    """Give each x its coordinates along the directions in which φ(x) varies most.

    Parameters
    ----------
    kernel : a Kernel, or a function of two examples
    n_components : int
        The number of directions. One along which the data does not vary gives coordinates of 0.

    Attributes
    ----------
    eigenvalues_ : those of the centered Gram matrix, the largest first
    dual_coef_ : array of shape (N, n_components)

    Examples
    --------
    >>> from protokit.kernels import Linear
    >>> KernelPCA(Linear(), 1).fit_transform([[0], [1], [5]]).round(6).tolist()
    [[-2.0], [-1.0], [3.0]]
    """

    def __init__(self, kernel: KernelLike, n_components: int = 2) -> None:
        self.kernel = kernel
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Solve G̃v = sv for the centered Gram matrix G̃, and keep the largest s."""
        check_count("n_components", M := self.n_components)
        X = self._check_inputs(X, fitting=True)
        if len(X) < M:
            raise ValueError(
                f"n_components={M} is more than the rows (n_samples={len(X)}). Ask for fewer."
            )
        G = self.kernel_(X)
        s, V = np.linalg.eigh(center_gram(G))
        s, V = s[::-1][:M], V[:, ::-1][:, :M]
        V = V * np.sign(V[np.abs(V).argmax(axis=0), range(M)])  # v or −v: always pick the same
        if s[-1] < 1e-12 * len(G) * np.abs(G).max():  # the last component is down in the noise
            check_resolution(self.kernel_, X)
        real = s > np.finfo(float).eps * len(G) * np.abs(G).max()
        self.eigenvalues_ = np.where(real, s, 0)
        # The direction Σ αᵢ φ(x⁽ⁱ⁾) has length 1 when α = v / √s.
        self.dual_coef_ = (V - V.mean(axis=0)) / np.sqrt(np.where(real, s, np.inf))
        self._mean = G.mean(axis=0) @ self.dual_coef_
        self.X_, self._n_features_out = X.copy(), M
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return z_m(x) = Σ αᵢₘ K(x⁽ⁱ⁾, x) − its training mean, of shape (N, n_components)."""
        X = self._check_queries(X)
        return KernelMatrix(self.kernel_, X, self.X_) @ self.dual_coef_ - self._mean
