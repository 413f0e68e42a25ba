"""The rule that all prototype classifiers share. They differ in how `fit` places the prototypes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from protokit.core.base import Classifier
from protokit.core.explanation import Explanation
from protokit.core.validation import Floats
from protokit.distances import MetricLike
from protokit.search import nearest


class PrototypeClassifier(Classifier):
    """Predicts the label of the closest prototype. The earlier prototype wins a tie."""

    prototypes_: Floats
    prototype_labels_: NDArray[Any]
    metric: MetricLike = "euclidean"

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return ŷ = the label of p_j, for j = argmin_j d(x, p_j)."""
        X = self._check_queries(X)
        _, closest = nearest(self.prototypes_, X, 1, self.metric)
        return self.prototype_labels_[closest[:, 0]]

    def explain(self, x: ArrayLike) -> Explanation:
        """Return all prototypes in order of distance from x. The first has all the weight."""
        query = self._check_one_query(x)
        M = len(self.prototypes_)
        (distances,), (order,) = nearest(self.prototypes_, query, M, self.metric)
        return Explanation(
            query=query[0].copy(),
            prediction=self.prototype_labels_[order[0]],
            references=self.prototypes_[order],
            indices=order,
            labels=self.prototype_labels_[order],
            measure="distance",
            closeness=distances,
            weights=np.eye(1, M)[0],
        )


class ClassPrototypes(PrototypeClassifier):
    """Keeps its prototypes in class order, so the top score is the prediction even in a tie."""

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return f_c(x) = −min d(x, p) over the prototypes p of class c: shape (N, classes).

        With two classes, return one number for each row, positive for the second class.
        """
        X = self._check_queries(X)
        groups = [self.prototypes_[self.prototype_labels_ == c] for c in self.classes_]
        scores = -np.hstack([nearest(group, X, 1, self.metric)[0] for group in groups])
        return scores[:, 1] - scores[:, 0] if len(groups) == 2 else scores
