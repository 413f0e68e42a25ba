"""Pictures for the quiz of chapter 10."""

import numpy as np
from matplotlib.axes import Axes


def growth(ax: Axes, power: int) -> None:
    """Draw a cost that grows as a power of N, on logarithmic axes."""
    N = np.array([1, 10])
    ax.loglog(N, N**power, "o-", markersize=4)
    ax.set_xticks(N, ["1,000", "10,000"])
    ax.set_yticks([1, 10, 100, 1000], ["1", "10", "100", "1,000"])
    ax.set(xlim=(0.7, 18), ylim=(0.5, 2000), xlabel="rows $N$", ylabel="relative cost")
    ax.minorticks_off()
    ax.grid(axis="y", linewidth=0.4)
