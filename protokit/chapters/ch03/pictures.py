"""Pictures for the quiz of chapter 03."""

from matplotlib.axes import Axes

from protokit import datasets, plots


def shape(ax: Axes, name: str) -> None:
    """Draw one of the toy data sets."""
    plots.frame(ax, [[-2.7, -2.7], [2.7, 2.7]])
    plots.points(ax, *datasets.SHAPES[name](n=80), markersize=2.5)
