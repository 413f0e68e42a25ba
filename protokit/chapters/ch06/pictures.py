"""Pictures for the quiz of chapter 06."""

import numpy as np
from matplotlib.axes import Axes

from protokit import datasets, plots
from protokit.kernels import RBF
from protokit.models.kernel_ridge import KernelRidge


def fit(ax: Axes, sigma: float) -> None:
    """Draw Gaussian kernel ridge on a few points of a wave."""
    X, y = datasets.wave(n=16, noise=0.15, seed=2)
    grid = np.linspace(-3, 3, 400)[:, None]
    ax.plot(X, y, "o", color=plots.GRAY, markersize=3)
    ax.plot(grid, KernelRidge(RBF(sigma), 0.05).fit(X, y).predict(grid))
    ax.set(xlabel="$x$", ylabel="$y$", ylim=(-2, 2))
