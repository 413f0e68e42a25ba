"""The methods that are compared, and the nine settings that each may try."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.multiclass import OneVsRestClassifier

import protokit as pk
from protokit.core.validation import Floats
from protokit.search.kmeans import kmeans

CONSTANT, LINEAR = "constant guess", "linear"
LANDMARKS = 300
KMEANS_ROWS = 5_000  # more would hardly move the centers


@dataclass(frozen=True)
class Setting:
    """One way to run a method. `build` takes the training inputs and their median distance."""

    text: str
    build: Callable[[Floats, float], Any]


def methods(task: str, large: bool) -> dict[str, list[Setting]]:
    """Return each method's settings: the simplest method first, and its smoothest setting first."""
    classify = task == "classification"
    Linear = pk.LinearClassifier if classify else pk.LinearRegressor
    KNN = pk.KNNClassifier if classify else pk.KNNRegressor
    Prototypes = pk.KMeansPrototypes if classify else CellMeans
    Network = pk.RBFNetworkClassifier if classify else pk.RBFNetworkRegressor
    RBF = pk.kernels.RBF

    def network(X: Floats, median: float, width: float, penalty: float) -> Any:
        centers = kmeans(X[:KMEANS_ROWS], min(100 if large else 40, len(X) // 2))
        return Network(prototypes=centers, sigma=width * median, penalty=penalty)

    def svm(X: Floats, median: float, width: float, C: float) -> Any:
        return pk.SVM(RBF(width * median), C=C)

    def ridge(X: Floats, median: float, width: float, penalty: float) -> Any:
        return pk.KernelRidge(RBF(width * median), penalty=penalty)

    def nystrom(X: Floats, median: float, width: float, penalty: float) -> Any:
        model = pk.NystromRidge(RBF(width * median), n_landmarks=LANDMARKS, penalty=penalty)
        return OneVsRestClassifier(model) if classify else model

    widths, penalties = (2, 1, 0.4), (1, 0.03, 0.001)
    if large:
        kernel = {"Nyström ridge": _grid(nystrom, "σ = {} × median, λ = {}", widths, penalties)}
    elif classify:
        kernel = {"SVM": _grid(svm, "σ = {} × median, C = {}", widths, (1, 10, 100))}
    else:
        kernel = {"kernel ridge": _grid(ridge, "σ = {} × median, λ = {}", widths, penalties)}
    return {
        CONSTANT: _grid(lambda X, _: DummyClassifier() if classify else DummyRegressor(), ""),
        LINEAR: _grid(
            lambda X, _, penalty: Linear(penalty=penalty),
            "λ = {}",
            (1000, 100, 30, 10, 3, 1, 0.3, 0.1, 0.01),
        ),
        "prototypes": _grid(
            lambda X, _, count: Prototypes(count),
            "{} per class" if classify else "M = {}",
            (1, 2, 3, 4, 6, 8, 12, 16, 24) if classify else (2, 3, 5, 8, 12, 20, 32, 50, 80),
        ),
        "k-NN": _grid(
            lambda X, _, k: KNN(k=min(k, len(X))), "k = {}", (45, 29, 19, 13, 9, 7, 5, 3, 1)
        ),
        "RBF network": _grid(network, "σ = {} × median, λ = {}", widths, penalties),
    } | kernel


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


def _grid(build: Callable[..., Any], text: str, *axes: tuple[float, ...]) -> list[Setting]:
    def setting(values: tuple[float, ...]) -> Setting:
        return Setting(text.format(*values), lambda X, median: build(X, median, *values))

    return [setting(values) for values in product(*axes)]
