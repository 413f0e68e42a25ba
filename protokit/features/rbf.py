"""Similarities to landmarks, as features."""

from numbers import Real
from typing import Self

from numpy.typing import ArrayLike

from protokit.core.base import Transformer
from protokit.core.validation import Floats, Seed, as_points, check_positive
from protokit.kernels.standard import RBF
from protokit.search.kmeans import kmeans


class RBFFeatures(Transformer):
    """φ_j(x) = exp(−‖x − p_j‖² / (2σ²)): one feature for each prototype p_j.

    Parameters
    ----------
    prototypes : array of shape (M, D), or int
        The landmarks, or the number of them for k-means to place.
    sigma : float

    Examples
    --------
    >>> RBFFeatures([[0, 0], [3, 4]], sigma=5).fit_transform([[0, 0]]).round(3).tolist()
    [[1.0, 0.607]]
    """

    def __init__(
        self, prototypes: ArrayLike | int, sigma: float = 1.0, random_state: Seed = 0
    ) -> None:
        self.prototypes = prototypes
        self.sigma = sigma
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Set p_j = the j-th k-means center, or check the given prototypes against X."""
        check_positive("sigma", self.sigma)
        X = self._check_inputs(X, fitting=True)
        if isinstance(self.prototypes, Real):
            self.prototypes_ = kmeans(X, self.prototypes, self.random_state)  # type: ignore[arg-type]
        else:
            self.prototypes_ = given_prototypes(self.prototypes, X)
        self._n_features_out = len(self.prototypes_)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return φ_j(x) = exp(−‖x − p_j‖² / (2σ²)), of shape (N, M)."""
        return RBF(self.sigma)(self._check_queries(X), self.prototypes_)


def given_prototypes(prototypes: ArrayLike, X: Floats) -> Floats:
    """Return a copy of prototypes placed by hand, which must be points like the rows of X."""
    points = as_points(prototypes, "prototypes").copy()
    if points.shape[1] != X.shape[1]:
        raise ValueError(
            f"The prototypes have {points.shape[1]} features but X has {X.shape[1]}. A prototype "
            "is a whole point, so give it one number for each column of X."
        )
    return points
