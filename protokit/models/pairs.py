"""Several classes by pairs: an SVM for every two of them, and a vote."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from protokit.core.blocks import blocks, with_bar
from protokit.core.validation import Floats, Ints
from protokit.kernels.base import Examples, Kernel
from protokit.kernels.memory import fits
from protokit.models.gram_rows import gaussian_rows, gram_rows
from protokit.models.smo import Solution, smo
from protokit.models.smo_batch import FEWEST, WORKING, head_starts


def all_pairs(C: int, N: int) -> Ints:
    """Return (0, 1), (0, 2), …, (C − 2, C − 1), unless their weights would exhaust the memory."""
    if not fits(C * (C - 1) // 2, N):
        raise ValueError(
            f"{C:,} classes make {C * (C - 1) // 2:,} pairs, too many for {N:,} rows. Use "
            'multiclass="rest", or call protokit.kernels.set_memory_limit(gigabytes).'
        )
    return np.array(list(combinations(range(C), 2)))


def votes(f: Floats, pairs: Ints) -> Floats:
    """Count each class's wins: the second of a pair wins if f > 0, and otherwise the first."""
    wins = np.zeros((len(f), pairs.max() + 1))
    np.add.at(wins, (np.arange(len(f))[:, None], np.where(f > 0, pairs[:, 1], pairs[:, 0])), 1.0)
    return wins


def solve_pairs(
    kernel: Kernel,
    X: Examples,
    labels: Ints,
    pairs: Ints,
    megabytes: float,
    C: float,
    tolerance: float,
    max_steps: int,
) -> Iterator[tuple[Ints, Solution]]:
    """Yield each pair's rows of X and its solution."""
    gaussian = gaussian_rows(kernel, X, megabytes) if len(pairs) >= FEWEST else None
    # A problem in a batch holds its examples, a dozen vectors, and its working set's matrices.
    numbers = 2 * int(np.bincount(labels).max()) * (X[:1].size + 14) + WORKING**2
    for batch in with_bar(
        blocks(len(pairs), min(200, int(megabytes * 1e6 / 8 / numbers)) if gaussian else 1),
        "pairs of classes",
    ):
        members = [np.flatnonzero((labels == a) | (labels == b)) for a, b in pairs[batch]]
        problems = [
            (rows, np.where(labels[rows] == b, 1.0, -1.0))
            for rows, b in zip(members, pairs[batch, 1], strict=True)
        ]
        starts = head_starts(gaussian, problems, C, tolerance, max_steps) if gaussian else [None]
        for (rows, y), start in zip(problems, starts, strict=True):
            G = gaussian.lazily_among(rows) if gaussian else gram_rows(kernel, X[rows], megabytes)
            yield rows, smo(G, y, C, tolerance, max_steps, start=start)
