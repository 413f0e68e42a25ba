"""Pictures for the quiz of chapter 07."""

import numpy as np
from matplotlib.axes import Axes

from protokit import plots


def matrix(ax: Axes, G: list[list[float]]) -> None:
    """Draw a small matrix with its entries written in."""
    plots.gram(ax, G).set_alpha(0.6)
    for (i, j), value in np.ndenumerate(G):
        ax.text(j, i, f"{value:g}".replace("-", "−"), ha="center", va="center", size=14)
    ax.set_axis_off()
