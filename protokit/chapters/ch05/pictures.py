"""Pictures for the quiz of chapter 05."""

import numpy as np
from matplotlib.axes import Axes

from protokit import plots

RULES = {
    "line": lambda X: X @ [1, 2],
    "ellipse": lambda X: np.sum(X**2, axis=1) - X.prod(axis=1) - 1.5,
    "off-center": lambda X: np.sum((X - [1, 0.8]) ** 2, axis=1) - 0.8,
    "wave": lambda X: X[:, 1] - np.sin(3 * X[:, 0]),
}


def regions(ax: Axes, rule: str) -> None:
    """Draw where one of the rules is positive."""
    plots.frame(ax, [[-2, -2], [2, 2]])
    plots.regions(ax, lambda X: (RULES[rule](X) > 0).astype(int), [0, 1])
    ax.grid(alpha=0.3)
