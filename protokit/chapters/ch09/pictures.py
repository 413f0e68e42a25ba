"""Pictures for the quiz of chapter 09."""

import numpy as np
from matplotlib.axes import Axes

from protokit import plots
from protokit.kernels import RBF
from protokit.models.kernel_ridge import KernelRidge
from protokit.models.knn import KNNRegressor
from protokit.models.linear import LinearRegressor


def extrapolation(ax: Axes, model: str) -> None:
    """Draw a model of a rising trend, well past the end of its data."""
    X, grid = np.linspace(0, 4, 20)[:, None], np.linspace(0, 9, 200)[:, None]
    y = np.random.default_rng(0).normal(X[:, 0], 0.2)
    models = {
        "linear": LinearRegressor(),
        "Gaussian": KernelRidge(RBF(1), 0.1),
        "k-NN": KNNRegressor(3),
    }
    ax.plot(X, y, "o", color=plots.GRAY, markersize=3)
    ax.plot(grid, models[model].fit(X, y).predict(grid))
    ax.set(xlabel="$x$", ylabel="$y$", ylim=(-1, 9))
