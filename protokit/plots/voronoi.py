"""Voronoi cells: the part of the plane that is nearest to each point."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike
from scipy.spatial import Voronoi

from protokit.core.validation import as_points
from protokit.plots.plane import grid
from protokit.plots.style import GRAY
from protokit.search import nearest


def cells(ax: Axes, X: ArrayLike, metric: str = "euclidean") -> None:
    """Outline the cell of each row of X. Set the limits first, with `frame`."""
    X = as_points(X)
    if metric == "euclidean":
        # Four far-off points close the outer cells, beyond the edge of the picture.
        far = 100 * np.ptp(np.vstack([X, grid(ax, 2)]), axis=0).max()
        corners = X.mean(axis=0) + far * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
        diagram = Voronoi(np.vstack([X, corners]))
        walls = [diagram.vertices[wall] for wall in diagram.ridge_vertices if -1 not in wall]
        outline = LineCollection(walls, color=GRAY, linewidth=0.6, zorder=1)
        ax.add_collection(outline, autolim=False)
    else:
        # Other distances have no ready diagram, so mark where the nearest point changes.
        n = 260
        spots = grid(ax, n)
        owner = nearest(X, spots, metric=metric)[1].reshape(n, n)
        wall = (owner != np.roll(owner, 1, axis=0)) | (owner != np.roll(owner, 1, axis=1))
        wall[0] = wall[:, 0] = False
        dots = spots[wall.ravel()].T
        ax.plot(*dots, "s", scalex=False, scaley=False, ms=0.9, mew=0, color=GRAY, zorder=1)
