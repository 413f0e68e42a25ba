"""Pictures for the quiz of chapter 15."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse

from protokit import datasets, plots


def ellipse(ax: Axes, angle: float, ratio: float) -> None:
    """Draw falling stripes, and an ellipse whose long axis has this angle, in degrees."""
    X, y = datasets.stripes(n=80)
    plots.frame(ax, [[-2.6, -2.6], [2.6, 2.6]])
    plots.points(ax, X * [-1, 1], y, markersize=3)
    width, height = 1.6 * np.sqrt(ratio), 1.6 / np.sqrt(ratio)
    outline = Ellipse((0, 0), width, height, angle=angle, fill=False, color=plots.INK, lw=2)
    ax.add_patch(outline).set_zorder(5)
