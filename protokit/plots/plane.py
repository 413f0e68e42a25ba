"""Data with two features: its points, its prototypes, and the regions a classifier makes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import maximum_filter, minimum_filter, uniform_filter

from protokit.core.validation import Floats, as_points
from protokit.plots.style import GRAY, INK, color, literal, marker


def frame(
    ax: Axes, X: ArrayLike, names: Sequence[str] = ("$x_1$", "$x_2$"), *, equal: bool = True
) -> None:
    """Fit the axes around the points X and label them.

    With `equal`, one unit is as long on both axes, so what looks nearer is nearer.
    """
    X = _in_plane(X)
    margin = 0.08 * np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)
    low, high = X.min(axis=0) - margin, X.max(axis=0) + margin
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xlabel=names[0], ylabel=names[1])
    ax.set_aspect("equal" if equal else "auto")


def points(
    ax: Axes, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None, **style: Any
) -> None:
    """Draw examples, each class with its own color and marker.

    `classes` lists all the classes, and keeps their colors when y holds only some of them.
    Other options go to `Line2D`.
    """
    for c, name, members in _by_class(X, y, classes):
        look = {"markersize": 5, "markeredgewidth": 0.3, "zorder": 3}
        _markers(ax, members, marker=marker(c), color=color(c), **look | {"label": name} | style)


def prototypes(
    ax: Axes, P: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None, **style: Any
) -> None:
    """Draw reference points: larger than examples, and outlined."""
    look = {"markersize": 11, "markeredgecolor": INK, "markeredgewidth": 1.4, "zorder": 5}
    points(ax, P, y, classes, **look | {"label": None} | style)


def query(ax: Axes, x: ArrayLike, **style: Any) -> None:
    """Draw the input whose label is wanted, as a star."""
    look = {"marker": "*", "markersize": 15, "color": "white", "markeredgecolor": INK}
    _markers(ax, _in_plane(np.atleast_2d(x)), **look | {"zorder": 6, "label": "query"} | style)


def links(ax: Axes, x: ArrayLike, neighbors: ArrayLike, **style: Any) -> None:
    """Join x to each of its neighbors with a line."""
    segments = [np.stack([np.ravel(x), z]) for z in _in_plane(np.atleast_2d(neighbors))]
    look: dict[str, Any] = {"color": INK, "linewidth": 1.3, "zorder": 2.5} | style
    ax.add_collection(LineCollection(segments, **look), autolim=False)


def grid(ax: Axes, n: int = 80) -> Floats:
    """Return an n-by-n grid of points over the axes, as (n², 2) rows, bottom row first."""
    x1, x2 = np.meshgrid(np.linspace(*ax.get_xlim(), n), np.linspace(*ax.get_ylim(), n))
    return np.column_stack([x1.ravel(), x2.ravel()])


def regions(
    ax: Axes,
    predict: Callable[[Floats], ArrayLike],
    classes: ArrayLike,
    *,
    detail: int = 90,
    shade: bool = True,
) -> None:
    """Shade each part of the axes by the class that `predict` gives it, and outline the parts.

    Set the limits first, with `frame`. `classes` may simply be y. Islands narrower than
    1/`detail` of the axes can be missed.
    """
    classes = np.unique(classes)
    labels = _label_image(ax, predict, classes, detail)
    # A border of nothing, just out of sight, closes the outlines that run off the axes.
    pad = 3
    labels = np.pad(np.pad(labels, pad - 1, mode="edge"), 1, constant_values=-1)
    steps = (np.arange(len(labels)) - pad) / (len(labels) - 2 * pad - 1)
    x1, x2 = (low + steps * (high - low) for low, high in (ax.get_xlim(), ax.get_ylim()))
    for c in np.unique(labels)[1:]:
        inside = uniform_filter((labels == c).astype(np.float32), 3)  # rounds off the staircase
        tracer = contour_generator(x1, x2, inside, fill_type="ChunkCombinedCode")
        (vertices,), (codes,) = tracer.filled(0.5, 2)  # type: ignore[misc]
        if vertices is not None:
            fill = to_rgba(color(c), 0.18 if shade else 0)
            outline = Path(vertices, codes)  # type: ignore[arg-type]
            ax.add_artist(PathPatch(outline, facecolor=fill, edgecolor=GRAY, lw=0.8, zorder=0.5))


def _label_image(
    ax: Axes, predict: Callable[[Floats], ArrayLike], classes: NDArray[Any], n: int, zoom: int = 3
) -> NDArray[np.int16]:
    """Predict on a coarse grid, then on a fine one only where neighbors disagree."""

    def label(X: Floats) -> NDArray[np.int16]:
        predicted = np.asarray(predict(X))
        if predicted.shape != (len(X),) or not np.isin(predicted, classes).all():
            raise ValueError(
                f"predict must return one of the classes {classes.tolist()} for each of its "
                f"{len(X)} rows, but it returned {np.array2string(predicted, threshold=6)}."
            )
        return np.searchsorted(classes, predicted).astype(np.int16)

    def enlarge(image: NDArray[Any]) -> NDArray[Any]:
        return image.repeat(zoom, axis=0).repeat(zoom, axis=1)

    fine = grid(ax, n * zoom).reshape(n * zoom, n * zoom, 2)
    coarse = label(fine[zoom // 2 :: zoom, zoom // 2 :: zoom].reshape(-1, 2)).reshape(n, n)
    labels = enlarge(coarse)
    border = enlarge(maximum_filter(coarse, 3) != minimum_filter(coarse, 3))
    if border.any():
        labels[border] = label(fine[border])
    return labels


def _by_class(
    X: ArrayLike, y: ArrayLike, classes: ArrayLike | None
) -> Iterator[tuple[int, str, Floats]]:
    X, y = _in_plane(X), np.asarray(y)
    for c, label in enumerate(np.unique(y if classes is None else classes)):
        if (y == label).any():
            yield c, literal(label) if isinstance(label, str) else f"class {label}", X[y == label]


def _markers(ax: Axes, X: Floats, **style: Any) -> None:
    # A line without a stroke draws several times faster than a scatter plot.
    ax.add_line(Line2D(X[:, 0], X[:, 1], linestyle="none", **style))
    if ax.get_autoscale_on():
        ax.autoscale_view()


def _in_plane(X: ArrayLike) -> Floats:
    X = as_points(X)
    if X.shape[1] != 2:
        raise ValueError(
            f"A picture of the plane needs 2 features, but X has {X.shape[1]}. Choose two, as in "
            "X[:, [0, 1]]."
        )
    return X
