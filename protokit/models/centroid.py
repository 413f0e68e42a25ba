"""One prototype for each class: its mean."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from protokit.distances.metrics import MetricLike, as_metric
from protokit.models.prototypes import ClassPrototypes


class NearestCentroid(ClassPrototypes):
    """Predict the class whose mean is closest.

    Parameters
    ----------
    metric : str or callable
        As for `pairwise_distances`. A centroid is the mean under every metric.

    Attributes
    ----------
    centroids_ : array of shape (classes, D)
        Also available as `prototypes_`, with `prototype_labels_`.

    Examples
    --------
    >>> model = NearestCentroid().fit([[0], [2], [10]], ["a", "a", "b"])
    >>> model.centroids_.tolist(), model.predict([[6]]).tolist()
    ([[1.0], [10.0]], ['b'])
    """

    def __init__(self, metric: MetricLike = "euclidean") -> None:
        self.metric = metric

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Average each class."""
        X, labels = self._check_training_data(X, y)
        # μ_c = mean of the examples in class c
        self.centroids_ = np.stack([X[labels == c].mean(axis=0) for c in range(len(self.classes_))])
        as_metric(self.metric).check(self.centroids_, "the class centroids")
        self.prototypes_, self.prototype_labels_ = self.centroids_, self.classes_
        return self
