"""Pictures for the quiz of chapter 13."""

import numpy as np
from matplotlib.axes import Axes

from protokit import plots
from protokit.search import nearest

P = np.array([[-1.3, -0.4], [1.4, 0.5]])


def accepted(ax: Axes, rule: str) -> None:
    """Shade the inputs that some rule accepts, given two prototypes."""
    plots.frame(ax, [[-3, -2], [3, 2]])
    points = plots.grid(ax, 150)
    near, far = nearest(P, points, 2)[0].T
    slack = {
        "near one": 1.1 - near,
        "near both": 2.0 - far,
        "clear winner": far - near - 1.0,
        "near the mean": 1.9 - np.linalg.norm(points - P.mean(axis=0), axis=1),
    }[rule]
    x1, x2 = points.T.reshape(2, 150, 150)
    ax.contourf(x1, x2, slack.reshape(150, 150), [0, 99], colors=[plots.COLORS[2]], alpha=0.3)
    plots.prototypes(ax, P, [0, 1])
