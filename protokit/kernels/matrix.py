"""Large kernel matrices: a block of rows at a time, on every core, by the quickest exact route."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from protokit.core.blocks import BLOCK, blocks, in_threads, with_bar
from protokit.core.validation import Floats
from protokit.distances.euclidean import central_point
from protokit.kernels.base import Examples, Kernel
from protokit.kernels.standard import RBF

R = TypeVar("R")

TILE = BLOCK // 4  # entries that stay in the processor's cache between two passes
REACH = 200  # the largest ‖u‖² / 2 for which the Gaussian's shortcut keeps 13 digits


@dataclass
class KernelMatrix:
    """The matrix of K(x, z) for x in X and z in Z. `@` computes it a block at a time."""

    kernel: Kernel
    X: Examples
    Z: Examples

    def __matmul__(self, weights: Floats) -> Floats:
        product = np.zeros((len(self.X), *weights.shape[1:]))
        if len(self.Z):
            for rows, part in self.map(lambda _, K: K @ weights, "predicting"):
                product[rows] = part
        return product

    def whole(self) -> Floats:
        """Return all of it as an array."""
        K = np.empty((len(self.X), len(self.Z)))
        for _ in self.map(K.__setitem__, "kernel values"):
            pass
        return K

    def map(
        self, use: Callable[[slice, Floats], R], doing: str, size: int = TILE
    ) -> Iterator[tuple[slice, R]]:
        """Yield `rows` and use(rows, K[rows]) for one block after another."""
        X, Z = self.X, self.Z
        large = len(X) * len(Z) > BLOCK
        shortcut = GaussianShortcut.to(self.kernel, Z) if large else None

        def work(rows: slice) -> R:
            if shortcut and (U := shortcut.extend(X[rows])) is not None:
                return use(rows, shortcut.values(U))
            return use(rows, self.kernel.evaluate(X[rows], Z))

        # Other routes prepare Z anew for each block, and products need some height to be quick.
        height = (
            max(size // len(Z), min(Z[0].size, BLOCK // len(Z))) if shortcut else BLOCK // len(Z)
        )
        parts = blocks(len(X), height)
        results = (in_threads if large and _is_ours(self.kernel) else map)(work, parts)
        yield from zip(with_bar(parts, doing), results, strict=True)


class GaussianShortcut:
    """The Gaussian kernel against fixed rows Z, as one matrix product and one exponential.

    With u = x/σ and v = z/σ, the exponent is uᵀv − ½‖u‖² − ½‖v‖², the dot product of (u, −½‖u‖², 1)
    and (v, 1, −½‖v‖²). Its rounding error grows with the norms, so far-flung rows are turned down.
    """

    def __init__(self, origin: Floats, sigma: Floats) -> None:
        self.origin, self.sigma = origin, sigma
        self.V = np.empty((0, 0))

    @classmethod
    def to(cls, kernel: Kernel, Z: Examples) -> "GaussianShortcut | None":
        """Return the shortcut to Z, if it applies."""
        if type(kernel) is not RBF:  # a subclass may have another formula
            return None
        shortcut = cls(central_point(Z), np.asarray(kernel.sigma, dtype=float))
        if (V := shortcut.extend(Z)) is None:
            return None
        V[:, -2:] = V[:, :-3:-1].copy()
        shortcut.V = np.ascontiguousarray(V.T)
        return shortcut

    def extend(self, X: Floats) -> Floats | None:
        """Return the rows (u, −½‖u‖², 1), unless one is out of reach."""
        with np.errstate(over="ignore"):
            U = (X - self.origin) / self.sigma
            half = np.einsum("ij,ij->i", U, U) / 2
        return np.column_stack([U, -half, np.ones(len(U))]) if half.max() <= REACH else None

    def values(self, U: Floats) -> Floats:
        """Return the kernel's values for one extended row, or for several."""
        exponent = U @ self.V
        return np.exp(exponent, out=exponent)


def _is_ours(kernel: Kernel) -> bool:
    """Return whether no learner's code is in the kernel. That may not be safe in threads."""
    parts = [kernel, *filter(callable, kernel.get_params().values())]
    return all(type(part).__module__.startswith("protokit.kernels.") for part in parts)
