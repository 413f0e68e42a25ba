"""The picture that this chapter's labs and quiz share."""

from matplotlib.axes import Axes

from protokit import plots
from protokit.core.validation import Floats


def band(ax: Axes, x: Floats, mean: Floats, std: Floats) -> None:
    """Draw a mean, and around it the band that holds 95% of a Gaussian."""
    blue, reach = plots.COLORS[0], 1.96 * std
    ax.fill_between(x, mean - reach, mean + reach, color=blue, alpha=0.2, lw=0, label="95% band")
    ax.plot(x, mean, color=blue, label="mean")
