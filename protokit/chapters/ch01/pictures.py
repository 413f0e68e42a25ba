"""Pictures for the quiz of chapter 01."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from protokit import plots
from protokit.core.validation import Floats
from protokit.search import nearest

X = np.array([[-1.4, -0.9], [1.2, 1.3], [-0.3, 1.1], [1.3, -1.0], [0.1, -0.2]])
y = np.array([0, 0, 1, 1, 0])


def classify(rule: str, queries: Floats) -> ArrayLike:
    """Label the queries by 1-NN ("nearest") or by one of three look-alikes."""
    if rule == "nearest":
        return y[nearest(X, queries)[1][:, 0]]
    if rule == "first feature":
        return y[nearest(X[:, :1], queries[:, :1])[1][:, 0]]
    if rule == "disks":
        return (nearest(X[y == 1], queries)[0][:, 0] < 0.6).astype(int)
    return (queries @ [1, -0.6] > 0.9).astype(int)


def boundary(ax: Axes, rule: str) -> None:
    """Draw five examples and the regions that a rule gives them."""
    plots.frame(ax, [[-1.8, -1.7], [1.8, 1.7]])
    plots.regions(ax, lambda queries: classify(rule, queries), y)
    plots.points(ax, X, y, markersize=7)
