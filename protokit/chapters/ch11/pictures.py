"""Pictures for the final quiz."""

from matplotlib.axes import Axes

from protokit import datasets, plots
from protokit.kernels import RBF
from protokit.models.centroid import NearestCentroid
from protokit.models.kmeans import KMeansPrototypes
from protokit.models.knn import KNNClassifier
from protokit.models.svm import SVM

X, y = datasets.moons(n=50, noise=0.45)
MODELS = {
    "1-NN": KNNClassifier(k=1),
    "centroid": NearestCentroid(),
    "prototypes": KMeansPrototypes(per_class=2),
    "SVM": SVM(RBF(sigma=1), C=3),
}


def boundary(ax: Axes, model: str) -> None:
    """Draw one model's regions on two noisy moons."""
    plots.frame(ax, X, equal=False)
    plots.regions(ax, MODELS[model].fit(X, y).predict, y, detail=50)
    plots.points(ax, X, y, markersize=3)
