"""Pictures for the quiz of chapter 02."""

import numpy as np
from matplotlib.axes import Axes

from protokit import datasets, plots
from protokit.models.knn import KNNRegressor

X, y = datasets.wave(n=20, noise=0.3, seed=3)


def fit(ax: Axes, k: int, weights: str = "uniform") -> None:
    """Draw twenty examples and their k-NN fit."""
    grid = np.linspace(-3, 3, 400)[:, None]
    ax.plot(grid, KNNRegressor(k=k, weights=weights).fit(X, y).predict(grid), linewidth=1.2)
    ax.plot(X, y, "o", color=plots.INK, markersize=2)
    ax.set(xlabel="$x$", ylabel="$y$")
