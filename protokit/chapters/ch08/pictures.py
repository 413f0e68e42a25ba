"""Pictures for the quiz of chapter 08."""

from matplotlib.axes import Axes

from protokit import datasets, plots
from protokit.kernels import Linear
from protokit.models.svm import SVM

X, y = datasets.blobs(n=16, noise=0.6, seed=1)


def fitted(C: float) -> SVM:
    """Return the linear SVM that `margin` draws."""
    return SVM(Linear(), C).fit(X, y)


def margin(ax: Axes, C: float) -> None:
    """Draw a boundary, its margin and its support vectors."""
    model = fitted(C)
    plots.frame(ax, [[-2.5, -2.5], [2.5, 2.5]])
    plots.level(ax, model.decision_function)
    plots.level(ax, model.decision_function, [-1, 1], linestyle="--")
    plots.points(ax, X, y, markersize=3)
    kept, labels = model.support_vectors_, model.support_labels_
    plots.prototypes(ax, kept, labels, markersize=6, markeredgewidth=0.8)
