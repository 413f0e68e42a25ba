"""Sequential minimal optimization: solving the SVM's dual problem two weights at a time.

With αᵢ carrying the sign of y⁽ⁱ⁾, the problem is

    minimize ½ αᵀGα − yᵀα,  subject to  Σ αᵢ = 0  and  0 ≤ y⁽ⁱ⁾αᵢ ≤ C.

Pairs are chosen as in Fan, Chen and Lin, "Working set selection using second order information for
training support vector machines", JMLR 6, 2005.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from protokit.core.blocks import with_bar
from protokit.core.validation import Floats
from protokit.kernels.base import Examples, Kernel
from protokit.kernels.memory import fits
from protokit.kernels.resolution import EPS
from protokit.models.kernel_ridge import center_gram

Row = Callable[[int], Floats]


@dataclass(frozen=True)
class Solution:
    """The weights of all N examples, and how the search for them ended."""

    alpha: Floats
    b: float
    objective: float
    steps: int
    converged: bool


def smo(
    row: Row, diagonal: Floats, y: Floats, C: float, tolerance: float, max_steps: int
) -> Solution:
    """Solve the dual problem for targets y of ±1. `row(i)` returns row i of the Gram matrix."""
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    alpha, r = np.zeros(len(y)), y.copy()  # r = y − Gα, the residuals without the bias
    # Adding these to r hides the weights that cannot rise, or cannot fall.
    no_rise, no_fall = np.where(alpha < high, 0, -np.inf), np.where(alpha > low, 0, np.inf)
    flat = 1e-12 * np.abs(diagonal).max() + 1e-100

    for step in with_bar(range(max_steps + 1), "SVM steps, at most"):
        # Raising αᵢ and lowering αⱼ by as much keeps Σα = 0, and helps if rᵢ > rⱼ.
        rising = r + no_rise
        i = int(rising.argmax())
        gap = rising[i] - (r + no_fall)
        violation = gap.max()
        if violation < tolerance or step == max_steps:  # the first is the KKT conditions
            break
        G_i = row(i)
        curvature = np.maximum(diagonal[i] + diagonal - 2 * G_i, flat)  # ‖φ(x⁽ⁱ⁾) − φ(x⁽ʲ⁾)‖²
        j = int((gap * np.abs(gap) / curvature).argmax())  # the partner that gains the most

        room_i, room_j = high[i] - alpha[i], alpha[j] - low[j]
        t = min(gap[j] / curvature[j], room_i, room_j)
        alpha[i] = high[i] if t == room_i else alpha[i] + t  # lands on a bound exactly
        alpha[j] = low[j] if t == room_j else alpha[j] - t
        r -= t * (G_i - row(j))
        for m in (i, j):
            no_rise[m] = 0 if alpha[m] < high[m] else -np.inf
            no_fall[m] = 0 if alpha[m] > low[m] else np.inf
        if step > 10_000 + 10 * len(y) and step % 200 == 0:
            move_free_weights(row, alpha, r, low, high)
            no_rise, no_fall = np.where(alpha < high, 0, -np.inf), np.where(alpha > low, 0, np.inf)

    # An example strictly between its bounds lies on the margin, where f(x) = y and so b = r.
    free = (low < alpha) & (alpha < high)
    b = r[free].mean() if free.any() else rising[i] - violation / 2
    objective = -alpha @ (y + r) / 2
    blurred = EPS * np.abs(diagonal).max() * np.linalg.norm(alpha) > max(tolerance, 0.01)
    converged = violation < tolerance and not blurred  # r may be no more than rounding error
    return Solution(alpha, float(b), float(objective), step, bool(converged))


def move_free_weights(row: Row, alpha: Floats, r: Floats, low: Floats, high: Floats) -> None:
    """Move all the weights that lie between their bounds at once, by Newton's method, in place.

    With unscaled features, the way down is a narrow valley along which three or more weights must
    move together. Pairs only zigzag across it.
    """
    free = np.flatnonzero((low < alpha) & (alpha < high))
    if not 2 < len(free) <= 200:
        return
    rows = np.array([row(i) for i in free.tolist()])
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


def gram_rows(kernel: Kernel, X: Examples, megabytes: float) -> tuple[Row, Floats]:
    """Return a function that gives the Gram matrix's rows in bounded memory, and its diagonal."""
    N = len(X)
    rows_that_fit = int(megabytes * 1e6 / (8 * N))
    if rows_that_fit >= N and fits(N, N):
        G = kernel.evaluate(X, X)
        return G.__getitem__, G.diagonal().copy()

    @lru_cache(maxsize=max(2, rows_that_fit))
    def row(i: int) -> Floats:
        return kernel.evaluate(X[i : i + 1], X)[0]

    return row, kernel.diagonal(X)
