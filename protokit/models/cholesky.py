"""The factorization behind both kernel ridge and Gaussian processes."""

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack

from protokit.core.validation import Floats


def factorize(G: Floats, penalty: float) -> Floats:
    """Return the lower triangular L with L Lᵀ = G + λI. If there is none, raise `LinAlgError`."""
    shifted = G.copy()
    shifted[np.diag_indices_from(G)] += penalty
    return cholesky(shifted.T, overwrite_a=True).T  # LAPACK stores by column, and so needs no copy


def solve(L: Floats, t: Floats) -> Floats:
    """Return α with L Lᵀα = t, by two triangular solves."""
    return cho_solve((L.T, False), t)


def invert(L: Floats) -> Floats:
    """Return (L Lᵀ)⁻¹, in a third of the time of solving for each column."""
    half = lapack.dpotri(L.T)[0]  # only the upper triangle is filled
    inverse = half.T + half
    np.fill_diagonal(inverse, half.diagonal())
    return inverse
