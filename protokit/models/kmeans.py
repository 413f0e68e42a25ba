"""Several prototypes for each class, placed by k-means."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from protokit.core.validation import Floats, Ints, Seed, check_count
from protokit.models.prototypes import ClassPrototypes
from protokit.search.kmeans import kmeans


class KMeansPrototypes(ClassPrototypes):
    """Stand for each class by a few k-means centers, and predict by the closest one.

    Parameters
    ----------
    per_class : int
        Prototypes for each class. A class with fewer distinct examples gets one for each of them.
    random_state : int or None
        Seeds the starting centers.

    Attributes
    ----------
    prototypes_ : array of shape (M, D)
    prototype_labels_ : array of shape (M,)

    Examples
    --------
    >>> model = KMeansPrototypes(per_class=2).fit([[0], [1], [5], [9], [10]], list("aabaa"))
    >>> model.predict([[2], [6], [8]]).tolist()
    ['a', 'b', 'a']
    """

    def __init__(self, per_class: int = 3, random_state: Seed = 0) -> None:
        self.per_class = per_class
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Run k-means on each class: p_j = the mean of the class's examples closest to p_j."""
        X, labels = self._check_training_data(X, y)
        self.prototypes_, owners = class_centers(X, labels, self.per_class, self.random_state)
        self.prototype_labels_ = self.classes_[owners]
        return self


def class_centers(X: Floats, labels: Ints, per_class: int, seed: Seed) -> tuple[Floats, Ints]:
    """Return the k-means centers of every class, and the class of each center."""
    check_count("per_class", per_class)
    centers = []
    for c in range(labels.max() + 1):
        members = X[labels == c]
        centers.append(kmeans(members, min(per_class, len(np.unique(members, axis=0))), seed))
    return np.vstack(centers), np.repeat(np.arange(len(centers)), [len(own) for own in centers])
