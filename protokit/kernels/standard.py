"""The common kernels on vectors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from protokit.core.validation import Floats, as_points, check_count, check_finite, check_positive
from protokit.distances import squared_distances
from protokit.kernels.bandwidth import sigma_to_gamma
from protokit.kernels.base import Kernel


@dataclass(eq=False)
class Linear(Kernel):
    """K(x, x′) = xᵀx′.

    Examples
    --------
    >>> Linear()([[1, 2]], [[3, 4]])
    array([[11.]])
    """

    def matrix(self, X: Floats, Z: Floats) -> Floats:
        return X @ Z.T  # K = xᵀz


@dataclass(eq=False)
class Polynomial(Kernel):
    """K(x, x′) = (xᵀx′ + c)^q, with q = `degree`.

    A fractional degree or a negative c would not give a valid kernel, and is refused.

    Examples
    --------
    >>> Polynomial(degree=2, c=0)([[1, 2]], [[3, 4]])
    array([[121.]])
    """

    degree: int = 2
    c: float = 1.0

    def matrix(self, X: Floats, Z: Floats) -> Floats:
        return (X @ Z.T + self.c) ** self.degree  # K = (xᵀz + c)^q

    def check(self, X: ArrayLike, name: str = "X") -> Floats:
        check_count("For a valid kernel, degree", self.degree)
        check_positive("For a valid kernel, c", self.c, allow_zero=True)
        return as_points(X, name)


@dataclass(eq=False)
class RBF(Kernel):
    """The Gaussian kernel K(x, x′) = exp(−‖x − x′‖² / (2σ²)). scikit-learn's γ is 1 / (2σ²).

    Examples
    --------
    >>> RBF(sigma=1)([[0, 0]], [[-1, -1]]).round(3)
    array([[0.368]])
    """

    sigma: float = 1.0

    def matrix(self, X: Floats, Z: Floats) -> Floats:
        gamma = sigma_to_gamma(max(float(self.sigma), 1e-100))  # γ = 1 / (2σ²), kept finite
        return np.exp(-gamma * squared_distances(X, Z))  # K = exp(−‖x − z‖² / (2σ²))

    def log_matrix(self, X: Floats, Z: Floats) -> Floats:
        return -sigma_to_gamma(max(float(self.sigma), 1e-100)) * squared_distances(X, Z)

    def check(self, X: ArrayLike, name: str = "X") -> Floats:
        check_positive("sigma", self.sigma)
        return as_points(X, name)


@dataclass(eq=False)
class Periodic(Kernel):
    """K(x, x′) = Π exp(−2 sin²(π(x_d − x′_d) / period) / σ²), a product over the coordinates.

    It is the Gaussian kernel after each coordinate is wound around a circle, so it is valid in any
    number of dimensions. The same formula with ‖x − x′‖ inside the sine is not.

    Examples
    --------
    >>> Periodic(period=12)([[0]], [[6], [12]]).round(3)
    array([[0.135, 1.   ]])
    """

    period: float = 1.0
    sigma: float = 1.0

    def matrix(self, X: Floats, Z: Floats) -> Floats:
        # K = exp(−‖u − v‖² / (2σ²)), where u = (cos 2πx/period, sin 2πx/period), v likewise of z
        return RBF(self.sigma).matrix(self._wind(X), self._wind(Z))

    def log_matrix(self, X: Floats, Z: Floats) -> Floats:
        return RBF(self.sigma).log_matrix(self._wind(X), self._wind(Z))

    def _wind(self, X: Floats) -> Floats:
        angles = 2 * np.pi * (X % self.period / self.period)
        return np.hstack([np.cos(angles), np.sin(angles)])

    def check(self, X: ArrayLike, name: str = "X") -> Floats:
        check_positive("period", self.period)
        check_positive("sigma", self.sigma)
        return as_points(X, name)


@dataclass(eq=False)
class Sigmoid(Kernel):
    """tanh(a xᵀx′ + c). It is used in practice, but it is **not** a valid kernel in general.

    Examples
    --------
    >>> np.linalg.eigvalsh(Sigmoid(a=1, c=0)([[1], [2]])).round(3).tolist()
    [-0.091, 1.852]
    """

    a: float = 1.0
    c: float = 0.0

    def matrix(self, X: Floats, Z: Floats) -> Floats:
        return np.tanh(self.a * (X @ Z.T) + self.c)  # K = tanh(a xᵀz + c)

    def check(self, X: ArrayLike, name: str = "X") -> Floats:
        check_finite("a", self.a)
        check_finite("c", self.c)
        return as_points(X, name)
