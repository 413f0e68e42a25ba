"""Pictures for the quiz of chapter 00."""

import numpy as np
from matplotlib.axes import Axes

from protokit import plots


def half_planes(ax: Axes, w: list[float], b: float) -> None:
    """Draw the regions of a linear classifier, each with its class written in it."""
    plots.frame(ax, [[-2, -2], [2, 2]])
    plots.regions(ax, lambda X: (X @ w + b > 0).astype(int), [0, 1])
    spots = plots.grid(ax, 20)
    for c in (0, 1):
        middle = spots[(spots @ np.array(w) + b > 0) == c].mean(axis=0)
        ax.text(middle[0], middle[1], str(c), ha="center", va="center", weight="bold")
    ax.grid(alpha=0.3)
