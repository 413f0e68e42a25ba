"""Drag examples, and see which of them hold the margin in place."""

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from protokit import datasets, plots
from protokit.core.validation import Floats
from protokit.kernels import Linear
from protokit.labs.base import Lab
from protokit.labs.controls import log_slider
from protokit.models.svm import SVM


class MarginLab(Lab):
    """A linear SVM on sixteen points.

    Settings: `C`.
    """

    alt = (
        "Two classes with a straight boundary between two dashed margin lines. The support "
        "vectors are drawn large."
    )
    pointer = "Drag any example."

    def make_controls(self) -> dict[str, widgets.Widget]:
        return {"C": log_slider("C", 100, 0.01, 100)}

    def start(self) -> None:
        self.X, self.y = datasets.blobs(n=16, noise=0.6, seed=1)

    def backdrop(self) -> Figure:
        fig, ax = plots.figure(width=6.4)
        plots.frame(ax, [[-4, -2.7], [4, 2.7]])
        plots.points(ax, [[99, 99], [99, 99]], [0, 1])  # out of sight, for the legend
        plots.prototypes(ax, [[99, 99]], [0], markerfacecolor="white", label="support vector")
        ax.plot([], [], "--", color=plots.INK, linewidth=1, label="f(x) = ±1")
        plots.legend(fig)
        return fig

    def draw(self, *axes: Axes) -> str:
        (ax,) = axes
        model = SVM(Linear(), self["C"]).fit(self.X, self.y)
        length = float(np.linalg.norm(model.dual_coef_ @ model.support_vectors_))
        plots.regions(ax, model.predict, self.y, detail=50)
        plots.level(ax, model.decision_function, [-1, 1], detail=5, linestyle="--")
        plots.points(ax, self.X, self.y, markersize=6)
        plots.prototypes(ax, model.support_vectors_, model.support_labels_)
        inside = np.sum((2 * self.y - 1) * model.decision_function(self.X) < 0.99)
        return (
            f"Margin 1/‖w‖ = {1 / max(length, 1e-6):.2f}.\n{len(model.support_)} support vectors, "
            f"of which {inside} violate the margin."
        )

    def handles(self) -> Floats:
        return self.X

    def move(self, index: int, to: Floats) -> None:
        self.X[index] = to


margin = MarginLab
