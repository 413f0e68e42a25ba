"""What "far apart" means: the named distances, two that you configure, or your own function."""

from protokit.distances.euclidean import squared_distances
from protokit.distances.mahalanobis import Mahalanobis
from protokit.distances.metrics import MetricLike, pairwise_distances
from protokit.distances.shift import ShiftAware

__all__ = ["Mahalanobis", "MetricLike", "ShiftAware", "pairwise_distances", "squared_distances"]
