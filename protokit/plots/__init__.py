"""The course's pictures. `figure` starts one, `show` displays it, the rest draw on an Axes."""

from protokit.plots.explain import explanation
from protokit.plots.fields import field, level
from protokit.plots.figures import figure, legend, show
from protokit.plots.grids import confusion, gram, image, score_map
from protokit.plots.plane import frame, grid, links, points, prototypes, query, regions
from protokit.plots.style import COLORS, GRAY, INK, MARKERS
from protokit.plots.voronoi import cells

__all__ = [
    "COLORS",
    "GRAY",
    "INK",
    "MARKERS",
    "cells",
    "confusion",
    "explanation",
    "field",
    "figure",
    "frame",
    "gram",
    "grid",
    "image",
    "legend",
    "level",
    "links",
    "points",
    "prototypes",
    "query",
    "regions",
    "score_map",
    "show",
]
