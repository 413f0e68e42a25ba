"""Pictures for the quiz of chapter 12."""

import numpy as np
from matplotlib.axes import Axes

from protokit import plots
from protokit.chapters.ch12._band import band
from protokit.kernels import RBF
from protokit.models.gaussian_process import GaussianProcess

X, Y = np.array([[-2.5], [-1.5], [2.0]]), np.array([0.3, 1.6, -1.0])


def bands(ax: Axes, width: str) -> None:
    """Draw the posterior mean of three observations, with its own band or a wrong one."""
    x = np.linspace(-5, 5, 200)
    mean, std = GaussianProcess(RBF(0.8), noise=0.01).fit(X, Y).predict(x[:, None], True)
    widths = {
        "posterior": std,
        "even": np.full_like(std, 0.4),
        "reversed": 0.7 * (1.05 - std),
        "growing": 0.08 + 0.1 * (x + 5),
    }
    band(ax, x, mean, widths[width])
    ax.plot(X, Y, "o", color=plots.INK)
    ax.set(xlim=(-5, 5), ylim=(-3.2, 3.2), xlabel="$x$", ylabel="$y$")
