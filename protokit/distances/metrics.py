"""The named distances, and the form in which the rest of the library uses any distance."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from protokit.core.validation import Floats, as_points, as_row, check_column_names
from protokit.distances.euclidean import squared_distances

MetricLike = str | Callable[[Floats, Floats], float]


def pairwise_distances(
    X: ArrayLike, Z: ArrayLike | None = None, metric: MetricLike = "euclidean"
) -> Floats:
    """Return the distance from each row of X to each row of Z.

    Parameters
    ----------
    X : array of shape (N, D)
    Z : array of shape (M, D), optional
        By default, X itself.
    metric : str or callable
        "euclidean", "manhattan", "chebyshev", "cosine", a `Mahalanobis` or `ShiftAware` object,
        or your own function of two vectors that returns a number, 0 or more.

    Returns
    -------
    array of shape (N, M)

    Examples
    --------
    >>> pairwise_distances([[0, 0]], [[3, 4], [1, 0]])
    array([[5., 1.]])
    >>> pairwise_distances([[0, 0]], [[3, 4], [1, 0]], metric="manhattan")
    array([[7., 1.]])
    """
    distance = as_metric(metric)
    check_column_names(X=X, Z=Z, metric=metric)
    X = as_points(X)
    Z = X if Z is None else as_points(Z, "Z")
    distance.check_pair(X, Z, "Z")
    return check_no_overflow(distance.pairwise(X, Z))


class Metric(ABC):
    """A distance that can be computed for whole tables at once."""

    @abstractmethod
    def pairwise(self, X: Floats, Z: Floats) -> Floats:
        """Return the (N, M) distances between the rows of two checked tables."""

    def check(self, X: Floats, name: str) -> None:
        """Refuse rows for which this distance is undefined. Most distances take any."""
        return

    def check_pair(self, X: Floats, Z: Floats, z_name: str) -> None:
        """Refuse two tables whose rows cannot be compared."""
        if X.shape[1] != Z.shape[1]:
            raise ValueError(
                f"X has {X.shape[1]} features but {z_name} has {Z.shape[1]}. Give both the same "
                "columns, in the same order."
            )
        self.check(X, "X")
        self.check(Z, z_name)

    def __call__(self, x: ArrayLike, z: ArrayLike) -> float:
        """Return the distance between two vectors."""
        check_column_names(x=as_row(x), z=as_row(z), metric=self)
        return pairwise_distances(np.reshape(x, (1, -1)), np.reshape(z, (1, -1)), self).item()


class Minkowski(Metric):
    """A distance that grows with the p-norm of u − v, where u and v are x and z after `embed`.

    The p-norm is (Σ |u_d − v_d|ᵖ)^(1/p). Search has fast routes for p of 1, 2 and ∞.
    """

    def __init__(self, p: float = 2) -> None:
        if not isinstance(p, Real) or not p >= 1:
            raise ValueError(f"For a distance, p must be 1 or more (or np.inf), but it is {p!r}.")
        self.p: float = p

    def embed(self, X: Floats, Z: Floats) -> tuple[Floats, Floats]:
        """Map both tables to the space in which the norm is taken."""
        return X, Z

    def from_squared(self, squared: Floats) -> Floats:
        """Turn ‖u − v‖² into the distance, for p = 2."""
        return np.sqrt(squared, out=squared)

    def from_differences(self, U: Floats, V: Floats) -> Floats:
        """Return the distances between embedded rows, with no shortcut."""
        if self.p == 2:
            return self.from_squared(cdist(U, V, "sqeuclidean"))
        if self.p in (1, np.inf):
            return cdist(U, V, "cityblock" if self.p == 1 else "chebyshev")
        # In units of each pair's largest difference, the powers neither overflow nor all vanish.
        largest = check_no_overflow(cdist(U, V, "chebyshev"))
        unit = np.where(largest > 0, largest, 1)
        powers = ((np.abs(u[:, None] - v) / unit) ** self.p for u, v in zip(U.T, V.T, strict=True))
        return drop_rounding_noise(largest * sum(powers) ** (1 / self.p))

    def pairwise(self, X: Floats, Z: Floats) -> Floats:
        U, V = self.embed(X, Z)
        if self.p == 2:
            return self.from_squared(squared_distances(U, V))
        return self.from_differences(U, V)


class Cosine(Minkowski):
    """1 − cos θ. For unit vectors it equals ½‖u − v‖², which stays accurate at small angles.

    It is a distance but not a metric: (1, 1) and (2, 2) are at distance 0.
    """

    def __init__(self) -> None:
        super().__init__(p=2)

    def check(self, X: Floats, name: str) -> None:
        if (zero := np.flatnonzero(~X.any(axis=1))).size:
            raise ValueError(
                f"The cosine distance needs a direction, but row {zero[0]} of {name} is all "
                "zeros. Drop that row, or use another metric."
            )

    def embed(self, X: Floats, Z: Floats) -> tuple[Floats, Floats]:
        return _unit_rows(X), _unit_rows(Z)

    def from_squared(self, squared: Floats) -> Floats:
        return drop_rounding_noise(squared / 2)


@dataclass
class OwnFunction(Metric):
    """A learner's function of two vectors, called once for each pair."""

    function: Callable[[Floats, Floats], float]

    def pairwise(self, X: Floats, Z: Floats) -> Floats:
        distances = np.empty((len(X), len(Z)))
        for i, j in np.ndindex(distances.shape):
            # Copies, so that a function which writes `x -= z` cannot change the data.
            value = self.function(X[i].copy(), Z[j].copy())
            if not isinstance(value, Real | np.bool_) or not 0 <= float(value) < np.inf:
                raise ValueError(
                    f"A metric must return one finite number, 0 or more, but yours returned "
                    f"{value!r} for {X[i]} and {Z[j]}. Check its formula and its return statement."
                )
            distances[i, j] = value
        return distances


NAMED = {
    "euclidean": Minkowski(2),  # √Σ (x_d − z_d)²
    "manhattan": Minkowski(1),  # Σ |x_d − z_d|
    "chebyshev": Minkowski(np.inf),  # max |x_d − z_d|
    "cosine": Cosine(),  # 1 − xᵀz / (‖x‖ ‖z‖)
}


def as_metric(metric: MetricLike) -> Metric:
    """Return the `Metric` that a `metric=` argument stands for."""
    if isinstance(metric, Metric):
        return metric
    if isinstance(metric, str) and metric in NAMED:
        return NAMED[metric]
    if callable(metric) and not isinstance(metric, type):
        return OwnFunction(metric)
    raise ValueError(
        f"metric must be one of {', '.join(map(repr, NAMED))}, an object such as "
        f"ShiftAware((8, 8)), or a function of two vectors, but it is {metric!r}."
    )


def check_no_overflow(distances: Floats) -> Floats:
    """Return the distances, unless one was too large for a float."""
    if not np.isfinite(distances.max()):
        raise ValueError(
            "The features are so large that a distance overflows. Divide them by a constant, and "
            "look for placeholder values such as 1e308."
        )
    return distances


def drop_rounding_noise(distances: Floats) -> Floats:
    """Round to 44 bits (13 digits), so that an embedding's rounding seldom decides a tie."""
    fractions, exponents = np.frexp(distances)
    return np.ldexp(np.rint(fractions * 2.0**44), exponents - 44)


def _unit_rows(X: Floats) -> Floats:
    # Dividing by the largest entry first gives x and 3x the same digits, and cannot overflow.
    U = np.ascontiguousarray(X / np.abs(X).max(axis=1, keepdims=True))
    U /= np.linalg.norm(U, axis=1, keepdims=True)
    return U
