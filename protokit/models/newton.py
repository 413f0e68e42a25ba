"""Two ways to move many of an SVM's weights at once, where pairs would take many steps.

If it were known which weights end at their bounds, the other, free ones would follow from linear
equations: each of their examples lies on the margin, where r = b.
"""

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from protokit.core.validation import Floats
from protokit.kernels.resolution import EPS
from protokit.models.gram_rows import GramRows
from protokit.models.kernel_ridge import center_gram


def leap(
    G: Floats, alpha: Floats, r: Floats, low: Floats, high: Floats, goal: float
) -> Floats | None:
    """Return the best α, or nearly, by guessing which weights are free and correcting the guess.

    This is the primal-dual active set method. It is quick near the answer, but it need not settle,
    and then the result is None.
    """
    a, r, free = alpha.copy(), r.copy(), (low < alpha) & (alpha < high)
    singles, wrong_before = G.astype(np.float32), len(a)  # d may be rough, since r stays exact
    for _ in range(10):
        if not (F := np.flatnonzero(free)).size:
            break
        G_FF = singles[F].take(F, axis=1)
        try:
            factor = cho_factor(G_FF.T, lower=True, overwrite_a=True, check_finite=False)
        except LinAlgError:
            break
        # The change d solves G_FF d + b = r_F, where b is chosen so that Σα stays as it was.
        sides = np.column_stack([r[F], np.ones(len(F))]).astype(np.float32)
        u, v = cho_solve(factor, sides, check_finite=False).T.astype(float)
        b, d = (u.sum() + a.sum() - alpha.sum()) / v.sum(), np.zeros(len(a))
        d[F] = u - b * v
        a, r = a + d, r - G @ d
        outside = (a < low) | (a > high)
        held_back = ~free & (np.where(a == low, r - b, b - r) > goal / 2)
        if not (wrong := int(np.count_nonzero(outside | held_back))):
            return a if abs(a.sum() - alpha.sum()) < 1e-12 * np.abs(a).sum() else None
        if wrong > wrong_before + 5 or wrong > len(F) / 2:
            break
        inside = np.clip(a, low, high)
        r -= (inside - a)[outside] @ G[outside]
        a, free, wrong_before = inside, (free & ~outside) | held_back, wrong
    return None


def move_free_weights(gram: GramRows, alpha: Floats, r: Floats, low: Floats, high: Floats) -> None:
    """Move all the weights that lie between their bounds at once, by Newton's method, in place.

    With unscaled features, the way down is a narrow valley along which three or more weights must
    move together. Pairs only zigzag across it.
    """
    free = np.flatnonzero((low < alpha) & (alpha < high))
    if not 2 < len(free) <= 200:
        return
    rows = np.array([gram.row(i) for i in free.tolist()])
    while len(free) > 2:
        G = rows[:, free]
        s, V = np.linalg.eigh(center_gram(G))  # centering keeps Σα = 0
        curvature = np.maximum(s, EPS * len(G) * np.abs(G).max() + 1e-100)
        d = V @ ((r[free] - r[free].mean()) @ V / curvature)
        d -= d.mean()
        bound = np.where(d > 0, high[free], low[free])
        room = np.divide(bound - alpha[free], d, out=np.full(len(d), np.inf), where=d != 0)
        t = min(1, room.min())
        alpha[free] = np.where(
            room == t, bound, np.clip(alpha[free] + t * d, low[free], high[free])
        )
        r -= t * d @ rows
        if t == 1:
            return
        free, rows = free[room > t], rows[room > t]
