"""Inputs and pictures that several tasks share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

import protokit as pk
from protokit.core.validation import Floats, Ints


def floats(*rows: Any) -> Floats:
    return np.array(rows, dtype=float)


def cloud(rng: Generator, *shape: int) -> Floats:
    """Random coordinates: short enough to read if they are few, and else long enough not to tie."""
    return rng.normal(0.3, 1.5, shape).round(2 if np.prod(shape) <= 12 else 5)


def labeled(rng: Generator, N: int, D: int, classes: int = 2) -> tuple[Floats, Ints]:
    """Overlapping classes 0, 1, … of unequal sizes, none of them empty."""
    y = rng.permutation(np.append(np.arange(classes), rng.integers(classes, size=N - classes)))
    return cloud(rng, N, D) + y[:, None], y


def noisy_curve(rng: Generator, N: int, D: int = 1) -> tuple[Floats, Floats]:
    """A regression problem whose targets are far from averaging 0."""
    X = cloud(rng, N, D)
    return X, (4 + 2 * np.sin(2 * X[:, 0]) + rng.normal(0, 0.5, N)).round(2)


def pairs_of_clouds(rng: Generator) -> Iterator[tuple[Floats, Floats]]:
    yield floats([0, 0], [1, 0]), floats([3, 4], [1, 2], [0, 0])
    for N, M, D in [(1, 1, 2), (3, 3, 3), (6, 2, 1), (12, 7, 5)]:
        yield cloud(rng, N, D), cloud(rng, M, D)


def draw_matrix(ax: Any, matrix: Floats, *_: Any) -> None:
    ax.imshow(matrix, aspect="auto")
    ax.locator_params(integer=True, min_n_ticks=1)
    ax.set(xlabel="column", ylabel="row")


def draw_values(ax: Any, values: Floats, *_: Any) -> None:
    ax.plot(values, "o-")
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.set(xlabel="position in the result", ylabel="value")


def draw_centers(ax: Any, centers: Floats, X: Floats, *_: Any) -> None:
    """The first two features of some examples, and of the centers computed from them."""
    X, centers = (np.pad(A, [(0, 0), (0, 1)]) for A in (X, centers))  # in case there is only one
    pk.plots.frame(ax, np.vstack([X, centers])[:, :2], equal=False)
    ax.plot(*X[:, :2].T, ".", color=pk.plots.GRAY, label="input", zorder=6)
    pk.plots.prototypes(ax, centers[:, :2], np.arange(len(centers)))
    for j, line in enumerate(ax.lines[1:]):
        line.set_label(f"row {j}")


def gram_of(features: Floats) -> Floats:
    return features @ features.T
