"""The Gram matrix as the SVM's solver sees it: a few rows at a time, in bounded memory."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from protokit.core.blocks import BLOCK, blocks, in_threads
from protokit.core.validation import Floats, Ints
from protokit.kernels.base import Examples, Kernel
from protokit.kernels.matrix import GaussianShortcut, KernelMatrix
from protokit.kernels.memory import fits

SMALL = 512  # examples, whose Gram matrix takes 2 MB
WIDE = 48  # features


class GramRows:
    """`row(i)` is row i of G. The latest rows are kept, up to so many megabytes."""

    def __init__(self, row: Callable[[int], Floats], diagonal: Floats, megabytes: float) -> None:
        self.diagonal, self.megabytes = diagonal, megabytes
        self.capacity = max(2, int(megabytes * 1e6 / (8 * len(diagonal))))
        self.row = lru_cache(self.capacity)(row)

    def among(self, chosen: Ints) -> "GramRows":
        """Return the Gram matrix of some of the examples."""
        row, diagonal = self.row, self.diagonal[chosen]
        return GramRows(lambda i: row(chosen.item(i)).take(chosen), diagonal, self.megabytes / 8)

    def combine(self, chosen: Ints, weights: Floats) -> Floats:
        """Return weights @ G[chosen]."""
        total = np.zeros(len(self.diagonal))
        for i, weight in zip(chosen.tolist(), weights, strict=True):
            total += weight * self.row(i)
        return total

    def square(self, chosen: Ints) -> Floats:
        """Return G[chosen][:, chosen] as an array."""
        return np.array([self.row(i).take(chosen) for i in chosen.tolist()])


class GaussianRows(GramRows):
    """G = exp(UV). Computing many such values at once is quicker than storing them."""

    def __init__(self, U: Floats, V: Floats, megabytes: float) -> None:
        super().__init__(lambda i: np.exp(U[i] @ V), np.ones(len(U)), megabytes)
        self.U, self.V = U, V

    def among(self, chosen: Ints) -> GramRows:
        if len(chosen) <= SMALL:
            return GramRows(self.square(chosen).__getitem__, np.ones(len(chosen)), self.megabytes)
        return self.lazily_among(chosen)

    def lazily_among(self, chosen: Ints) -> "GaussianRows":
        """Return the Gram matrix of some of the examples, with none of it computed yet."""
        return GaussianRows(self.U[chosen], self.V.take(chosen, axis=1), self.megabytes)

    def combine(self, chosen: Ints, weights: Floats) -> Floats:
        total, U = np.empty(len(self.U)), self.U[chosen]
        tiles = blocks(len(total), 2**15 // max(1, len(U)))

        def fill(some: slice) -> None:
            for columns in tiles[some]:
                exponent = U @ self.V[:, columns]
                total[columns] = weights @ np.exp(exponent, out=exponent)

        list(in_threads(fill, blocks(len(tiles), 16)))
        return total

    def square(self, chosen: Ints) -> Floats:
        exponent = self.U[chosen] @ self.V.take(chosen, axis=1)
        return np.exp(exponent, out=exponent)


def gaussian_rows(kernel: Kernel, X: Examples, megabytes: float) -> GaussianRows | None:
    """Return the rows by the Gaussian kernel's shortcut, if it applies."""
    shortcut = GaussianShortcut.to(kernel, X)
    if shortcut is None or (U := shortcut.extend(X)) is None:
        return None
    return GaussianRows(U, shortcut.V, megabytes)


def gram_rows(kernel: Kernel, X: Examples, megabytes: float) -> GramRows:
    """Compute G whole or, if that is too large or wasteful, each row when it is needed."""
    N = len(X)
    large, room = N * N > BLOCK, megabytes * 1e6 >= 8 * N * N and fits(N, N)
    # With many features, all the rows together cost less than some of them singly.
    if large and (X[0:1].size < WIDE or not room) and (rows := gaussian_rows(kernel, X, megabytes)):
        return rows
    if room:
        G = KernelMatrix(kernel, X, X).whole() if large else kernel.evaluate(X, X)
        return GramRows(G.__getitem__, G.diagonal().copy(), megabytes)
    return GramRows(lambda i: kernel.evaluate(X[i : i + 1], X)[0], kernel.diagonal(X), megabytes)
