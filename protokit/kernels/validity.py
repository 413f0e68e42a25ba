"""Testing a similarity for validity. An experiment can refute a kernel, but never prove one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from protokit.core.validation import Floats, as_points, check_count, check_positive
from protokit.kernels.base import Examples, KernelLike, KernelOverflow, as_kernel

POINTS = 12  # in each data set that the search tries
CLEAR = 1e-6  # the search reports only faults this large, relative to the matrix


@dataclass(frozen=True, repr=False)
class GramCheck:
    """What `check_gram` found. `eigenvalues` ascend, and `v` is the first one's eigenvector."""

    symmetric: bool
    eigenvalues: Floats
    v: Floats
    tolerance: float

    @property
    def psd(self) -> bool:
        """Whether the matrix is symmetric and positive semi-definite, up to rounding."""
        return self.symmetric and bool(self.eigenvalues[0] >= -self.tolerance)

    def __bool__(self) -> bool:
        return self.psd

    def __repr__(self) -> str:
        if not self.symmetric:
            return "This matrix is not symmetric."
        return (
            f"This matrix is symmetric {'and' if self.psd else 'but not'} PSD: its smallest "
            f"eigenvalue is {self.eigenvalues[0]:.3g} (tolerance {self.tolerance:.1g})."
        )


def check_gram(G: ArrayLike, rtol: float | None = None) -> GramCheck:
    """Test one matrix for symmetry and for negative eigenvalues.

    Rounding errors grow with the matrix, so the tolerance is `rtol` times the size of its largest
    eigenvalue. By default `rtol` is 1e-10, or more if G has fewer digits than float64.

    Examples
    --------
    >>> check_gram([[1, 2], [2, 1]])
    This matrix is symmetric but not PSD: its smallest eigenvalue is -1 (tolerance 3e-10).
    """
    gram = as_points(G, "G")
    if gram.shape[0] != gram.shape[1]:
        raise ValueError(f"G must be square, but its shape is {gram.shape}. Pass kernel(X).")
    if rtol is None:
        given = np.asarray(G).dtype
        rtol = max(1e-10, len(gram) * float(np.finfo(given if given.kind == "f" else float).eps))
    check_positive("rtol", rtol, allow_zero=True)
    eigenvalues, vectors = np.linalg.eigh(gram / 2 + gram.T / 2)
    tolerance = rtol * float(np.abs(eigenvalues).max()) + 1e-300  # below that, digits underflow
    symmetric = bool(np.abs(gram - gram.T).max() <= tolerance)
    return GramCheck(symmetric, eigenvalues, vectors[:, 0], tolerance)


@dataclass(frozen=True, repr=False)
class Search:
    """What `find_counterexample` found, after trying `trials` data sets.

    If `found`, then `gram` is the Gram matrix G of `points`, and either `v` has vᵀGv = `value` < 0,
    or `v` is None because G is not even symmetric.
    """

    trials: int
    points: Examples | None = None
    gram: Floats | None = None
    v: Floats | None = None
    value: float | None = None

    @property
    def found(self) -> bool:
        """Whether the kernel was refuted."""
        return self.points is not None

    def __bool__(self) -> bool:
        return self.found

    def __repr__(self) -> str:
        if self.points is None or self.gram is None:
            return f"Tried {self.trials} data sets: no counterexample found. That is not a proof."
        where = f"Not a kernel. On the points {self.points.tolist()}"
        if self.v is None:
            return f"{where},\nG = {self.gram.round(6).tolist()} is not symmetric."
        return f"{where},\nv = {self.v.round(3).tolist()} gives vᵀGv = {self.value:.3g} < 0."


def find_counterexample(
    kernel: KernelLike,
    X: ArrayLike | None = None,
    *,
    dimension: int = 2,
    trials: int = 100,
    random_state: int = 0,
) -> Search:
    """Look for a few points whose Gram matrix is not symmetric and positive semi-definite.

    Parameters
    ----------
    kernel : a Kernel, or a function of two examples
    X : examples, optional
        Draw the points from these: for strings, or for a kernel meant for positive numbers only.
        By default they are random vectors of `dimension` numbers, at scales from 0.001 to 1,000.
    trials : int
        The number of data sets to try.

    Examples
    --------
    >>> search = find_counterexample(lambda x, z: np.linalg.norm(x - z))
    >>> search.found, len(search.points)
    (True, 2)
    """
    similarity = as_kernel(kernel)
    check_count("dimension", dimension)
    check_count("trials", trials)
    pool = None if X is None else similarity.check(X)
    tried = 0
    for points in _data_sets(pool, dimension, trials, np.random.default_rng(random_state)):
        try:
            G = similarity(points)
        except KernelOverflow:
            continue  # too large for a float says nothing about validity
        tried += 1
        if not check_gram(G, CLEAR):
            keep = _shrink(G)
            points, G = points[keep], G[np.ix_(keep, keep)]
            verdict = check_gram(G, CLEAR)
            if not verdict.symmetric:
                return Search(tried, points, G)
            return Search(tried, points, G, verdict.v, float(verdict.v @ G @ verdict.v))
    if not tried:
        raise KernelOverflow("The kernel overflows on every data set tried. Pass smaller X.")
    return Search(tried)


def _data_sets(
    pool: Examples | None, D: int, trials: int, rng: np.random.Generator
) -> Iterator[Examples]:
    for trial in range(trials):
        if pool is not None:
            yield pool[rng.choice(len(pool), min(POINTS, len(pool)), replace=False)]
            continue
        # Round numbers at ordinary scales come first, so that the result can be checked by hand.
        power = (0, 1, -1, 2, -2, 3, -3)[trial // 3 % 7]
        spread = (2, 1, 4)[trial % 3]
        yield np.round(rng.normal(0, spread, (POINTS, D)) * 10.0**power, 1 - power) + 0.0


def _shrink(G: Floats) -> list[int]:
    """Drop points, keeping the fault as large as possible, until each one left is needed."""
    keep = list(range(len(G)))
    while len(keep) > 1:
        subsets = [keep[:i] + keep[i + 1 :] for i in range(len(keep))]
        verdicts = [(check_gram(G[np.ix_(s, s)], CLEAR), s) for s in subsets]
        faulty = [(check.eigenvalues[0] / check.tolerance, s) for check, s in verdicts if not check]
        if not faulty:
            break
        keep = min(faulty)[1]
    return keep
