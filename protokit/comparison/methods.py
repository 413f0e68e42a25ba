"""The methods that are compared, and the settings that each starts from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.multiclass import OneVsRestClassifier

import protokit as pk
from protokit.comparison.grid import Steps, counts
from protokit.core.validation import Floats
from protokit.search.kmeans import kmeans

CONSTANT, LINEAR, BOOSTING = "constant guess", "linear", "boosted trees"
LANDMARKS = 300
KMEANS_ROWS = 5_000  # more would hardly move the centers


@dataclass(frozen=True)
class Method:
    """`build` takes the training inputs, their median distance and a value for each of `steps`."""

    build: Callable[..., Any]
    text: str
    steps: dict[str, Steps]


def methods(task: str, large: bool, rows: int) -> dict[str, Method]:
    """Return the methods for folds of so many training rows.

    The simplest method comes first, and its smoothest setting first, since the first wins a tie.
    """
    classify = task == "classification"
    Guess = DummyClassifier if classify else DummyRegressor
    Linear = pk.LinearClassifier if classify else pk.LinearRegressor
    KNN = pk.KNNClassifier if classify else pk.KNNRegressor
    Prototypes = pk.KMeansPrototypes if classify else CellMeans
    Network = pk.RBFNetworkClassifier if classify else pk.RBFNetworkRegressor
    Boosting = HistGradientBoostingClassifier if classify else HistGradientBoostingRegressor
    RBF = pk.kernels.RBF
    centers: dict[int, tuple[Floats, Floats]] = {}  # found once for each fold; X keeps its id alive

    def network(X: Floats, median: float, sigma: float, penalty: float) -> Any:
        if id(X) not in centers:
            centers[id(X)] = X, kmeans(X[:KMEANS_ROWS], min(100 if large else 40, len(X) // 2))
        return Network(prototypes=centers[id(X)][1], sigma=sigma * median, penalty=penalty)

    def svm(X: Floats, median: float, sigma: float, C: float) -> Any:
        # On targets that are all noise, a large C takes very long and gains nothing.
        return pk.SVM(RBF(sigma * median), C=C, max_steps=1000 + 20 * len(X))

    def ridge(X: Floats, median: float, sigma: float, penalty: float) -> Any:
        return pk.KernelRidge(RBF(sigma * median), penalty=penalty)

    def nystrom(X: Floats, median: float, sigma: float, penalty: float) -> Any:
        model = pk.NystromRidge(RBF(sigma * median), n_landmarks=LANDMARKS, penalty=penalty)
        return OneVsRestClassifier(model) if classify else model

    def boosting(X: Floats, median: float, leaves: int) -> Any:
        smallest = min(20, max(1, len(X) // 20))  # the usual 20 rows leave a small table unsplit
        return Boosting(
            max_leaf_nodes=leaves, min_samples_leaf=smallest, early_stopping=False, random_state=0
        )

    # The widths start far apart: a grid cannot grow toward ripples that none of them can see.
    widths = Steps([2.5, 1, 0.4, 0.16, 0.064])
    text = "σ = {sigma:.2g} × median, λ = {penalty:.2g}"
    smooth = {"sigma": widths, "penalty": Steps([1, 0.03, 0.001])}
    if large:
        kernel = {"Nyström ridge": Method(nystrom, text, smooth)}
    elif classify:
        margins = {"sigma": widths, "C": Steps([1, 10, 100])}
        kernel = {"SVM": Method(svm, "σ = {sigma:.2g} × median, C = {C:g}", margins)}
    else:
        kernel = {"kernel ridge": Method(ridge, text, smooth)}
    return {
        CONSTANT: Method(lambda X, _: Guess(), "", {}),
        LINEAR: Method(
            lambda X, _, penalty: Linear(penalty=penalty),
            "λ = {penalty:g}",
            {"penalty": Steps([1000, 100, 10, 1, 0.1, 0.01])},
        ),
        "prototypes": Method(
            lambda X, _, M: Prototypes(M),
            "{M} per class" if classify else "M = {M}",
            {"M": counts([1, 2, 4, 8, 16] if classify else [2, 4, 8, 16, 32, 64], high=rows)},
        ),
        "k-NN": Method(
            lambda X, _, k: KNN(k=k), "k = {k}", {"k": counts([45, 25, 15, 9, 5, 3, 1], high=rows)}
        ),
        "RBF network": Method(network, text, smooth),
        **kernel,
        BOOSTING: Method(boosting, "{leaves} leaves", {"leaves": counts([2, 4, 8, 16], 2, rows)}),
    }


def points_stored(model: Any) -> int:
    """Count the reference points that a fitted model needs in order to predict."""
    if isinstance(model, OneVsRestClassifier):
        model = model.estimators_[0]  # the classes share their landmarks
    for name in ("prototypes_", "landmarks_", "support_vectors_", "X_"):
        if hasattr(model, name):
            return len(getattr(model, name))
    return 0


class CellMeans(pk.KNNRegressor):
    """Prototypes for regression: k-means centers, each predicting the mean target of its rows."""

    def __init__(self, n_prototypes: int) -> None:
        super().__init__(k=1)
        self.n_prototypes = n_prototypes

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the centers in place of the examples."""
        X, y = self._check_training_data(X, y)
        centers = kmeans(X[:KMEANS_ROWS], min(self.n_prototypes, len(X)))
        used, cell = np.unique(pk.nearest(centers, X)[1][:, 0], return_inverse=True)
        return super().fit(centers[used], np.bincount(cell, y) / np.bincount(cell))
