"""Pictures for the quiz of chapter 14."""

import numpy as np
from matplotlib.axes import Axes

from protokit import plots


def recall_curve(ax: Axes, shape: str) -> None:
    """Draw how recall might depend on the number of probes, out of 64 cells."""
    probes = np.arange(1, 65)
    rising = 1 - 0.65 * np.exp(-(probes - 1) / 6)
    curves = {
        "to one": rising,
        "to less": 0.6 * rising,
        "peak": rising * np.exp(-((probes / 60) ** 2)),
        "straight": probes / 64,
    }
    ax.plot(probes, curves[shape], color=plots.COLORS[0])
    ax.set(xlim=(0, 64), ylim=(0, 1.05), xticks=[1, 32, 64], xlabel="probes", ylabel="recall")
