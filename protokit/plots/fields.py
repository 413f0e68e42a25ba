"""A function of two features, drawn over the plane."""

from collections.abc import Callable
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from protokit.core.validation import Floats
from protokit.plots.plane import grid
from protokit.plots.style import INK, SIGNED

Function = Callable[[Floats], ArrayLike]


def field(ax: Axes, f: Function, detail: int = 80) -> None:
    """Shade the axes by f: orange above 0, white at 0 and blue below. Set the limits first."""
    values = np.reshape(f(grid(ax, detail)), (detail, detail))
    size = np.abs(values).max() or 1
    ax.imshow(
        SIGNED((values / size + 1) / 2),
        extent=(*ax.get_xlim(), *ax.get_ylim()),
        origin="lower",
        aspect=ax.get_aspect(),
        interpolation="bilinear",
    )


def level(ax: Axes, f: Function, values: ArrayLike = 0, detail: int = 70, **style: Any) -> None:
    """Draw the curves on which f takes the given values. Options go to `LineCollection`."""
    spots = grid(ax, detail)
    x1, x2, heights = (np.reshape(a, (detail, detail)) for a in (*spots.T, f(spots)))
    tracer = contour_generator(x1, x2, heights, line_type="Separate")
    curves: list[Any] = [line for value in np.ravel(values) for line in tracer.lines(value)]
    look: dict[str, Any] = {"color": INK, "linewidth": 1} | style
    ax.add_collection(LineCollection(curves, **look), autolim=False)
