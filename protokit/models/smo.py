"""Sequential minimal optimization: solving the SVM's dual problem two weights at a time.

With αᵢ carrying the sign of y⁽ⁱ⁾, the problem is

    minimize ½ αᵀGα − yᵀα,  subject to  Σ αᵢ = 0  and  0 ≤ y⁽ⁱ⁾αᵢ ≤ C.

Pairs are chosen as in Fan, Chen and Lin, "Working set selection using second order information for
training support vector machines", JMLR 6, 2005. `move_pairs` is the method itself; the rest saves
time on large or badly scaled problems.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import count

import numpy as np

from protokit.core.blocks import with_bar
from protokit.core.validation import Floats, Ints
from protokit.kernels.resolution import EPS
from protokit.models.gram_rows import GramRows
from protokit.models.newton import leap, move_free_weights

Start = tuple[Floats, Floats, int]  # α, r and the steps taken so far

FEW = 1000  # examples, up to which every round works on all of them
WORKING = 256  # examples drawn for a round, beside the worst violators
WORST = 64  # of those, on each side
NEAR = 0.9  # the violation below which most weights have found their side
LEAPS = range(150, 2500)  # numbers of free weights for which a leap is quicker than pairs


@dataclass(frozen=True)
class Solution:
    """The weights of all N examples, and how the search for them ended."""

    alpha: Floats
    b: float
    objective: float
    steps: int
    converged: bool


def smo(
    G: GramRows, y: Floats, C: float, tolerance: float, max_steps: int, start: Start | None = None
) -> Solution:
    """Solve the dual problem for targets y of ±1, in rounds of steps."""
    N, low, high = len(y), np.minimum(0, C * y), np.maximum(0, C * y)
    alpha, r, steps = start or (np.zeros(N), y.copy(), 0)  # r = y − Gα: residuals without the bias
    rng, leap_below = np.random.default_rng(0), NEAR
    patience = 10_000 + 10 * N  # steps, after which the pairs count as stuck

    for _ in with_bar(count(), "SVM rounds"):
        if steps >= patience:
            move_free_weights(G, alpha, r, low, high)
        # The KKT conditions: no weight that can rise has a higher r than one that can fall.
        can_rise, can_fall = alpha < high, alpha > low
        top, bottom = r[can_rise].max(), r[can_fall].min()
        if top - bottom < tolerance or steps == max_steps:
            break
        limit = min(max_steps - steps, max(min(patience - steps, 20_000), 200, N))
        if N <= FEW:
            steps += move_pairs(G, alpha, r, low, high, tolerance, limit)
            continue
        # A step's cost grows with the examples, so a round works on the most promising only.
        rising, falling = np.where(can_rise, r, -np.inf), np.where(can_fall, r, np.inf)
        S = np.flatnonzero((rising >= bottom) | (falling <= top))  # the others have no partner
        violation, free, moved = top - bottom, np.count_nonzero(can_rise & can_fall), None
        room = 4 * len(S) ** 2 < G.capacity * N  # a leap holds several matrices of that size
        slow = free in LEAPS and steps > 3 * free  # pairs keep coming back to the same weights
        if violation < leap_below and slow and len(S) < 2 * free and room:
            leap_below = violation / 10
            moved = leap(G.square(S), alpha[S], r[S], low[S], high[S], tolerance)
        elif len(S) > WORKING and (len(S) > 2 * free or violation > NEAR):
            S = working_set(S, rising, falling, rng)
        elif len(S) > 0.9 * N:  # too few are set aside to repay computing their rows anew
            steps += move_pairs(G, alpha, r, low, high, max(tolerance, violation / 5), limit)
            continue
        if moved is None:
            moved, goal = alpha[S], max(tolerance, violation / 5)
            steps += move_pairs(G.among(S), moved, r[S], low[S], high[S], goal, limit)
        changed = moved != alpha[S]
        r -= G.combine(S[changed], (moved - alpha[S])[changed])
        alpha[S] = moved

    # An example strictly between its bounds lies on the margin, where f(x) = y and so b = r.
    on_margin = can_rise & can_fall
    b = r[on_margin].mean() if on_margin.any() else top - (top - bottom) / 2
    objective = -alpha @ (y + r) / 2
    blurred = EPS * np.abs(G.diagonal).max() * np.linalg.norm(alpha) > max(tolerance, 0.01)
    converged = top - bottom < tolerance and not blurred  # r may be no more than rounding error
    return Solution(alpha, float(b), float(objective), steps, bool(converged))


def working_set(
    candidates: Ints, rising: Floats, falling: Floats, rng: np.random.Generator
) -> Ints:
    """Return the worst violators and a sample of the others.

    The worst lie close together, so that a few steps would mend them all and the round would end.
    """
    chosen = np.zeros(len(rising), dtype=bool)
    chosen[rng.choice(candidates, WORKING, replace=False)] = True
    chosen[np.argpartition(-rising, WORST)[:WORST]] = True
    chosen[np.argpartition(falling, WORST)[:WORST]] = True
    return np.flatnonzero(chosen)


def move_pairs(
    G: GramRows, alpha: Floats, r: Floats, low: Floats, high: Floats, goal: float, limit: int
) -> int:
    """Improve α and r in place until the KKT conditions hold within `goal`. Return the steps."""
    # Two copies of r, which hide the weights that cannot rise, or cannot fall.
    rising, falling = np.where(alpha < high, r, -np.inf), np.where(alpha > low, r, np.inf)
    a, lows, highs = alpha.tolist(), low.tolist(), high.tolist()  # lists are quicker to index
    row, half, K, work = G.row, G.diagonal / 2, G.diagonal.tolist(), np.empty(len(r))
    flat = float(1e-12 * np.abs(G.diagonal).max() + 1e-100)

    @lru_cache(max(2, G.capacity // 8))
    def nearness(i: int) -> Floats:
        """Return √2 / ‖φ(x⁽ⁱ⁾) − φ(x⁽ʲ⁾)‖ for every j."""
        squared = half - row(i)
        squared += K[i] / 2
        np.sqrt(np.maximum(squared, flat / 2, out=squared), out=squared)
        return np.reciprocal(squared, out=squared)

    steps = 0
    while steps < limit:
        # Raising αᵢ and lowering αⱼ by as much keeps Σα = 0, and helps if rᵢ > rⱼ.
        i = int(rising.argmax())
        r_i = rising.item(i)
        gain = np.multiply(np.subtract(r_i, falling, work), nearness(i), work)
        j = int(gain.argmax())
        r_j = falling.item(j)
        if r_i - r_j < goal and r_i - falling.item(falling.argmin()) < goal:
            break
        G_i = row(i)
        curvature = max(K[i] + K[j] - 2 * G_i.item(j), flat)
        room_i, room_j = highs[i] - a[i], a[j] - lows[j]
        t = min((r_i - r_j) / curvature, room_i, room_j)
        a[i] = highs[i] if t == room_i else a[i] + t  # lands on a bound exactly
        a[j] = lows[j] if t == room_j else a[j] - t
        change = np.multiply(np.subtract(G_i, row(j), work), t, work)
        rising -= change
        falling -= change
        falling[i], rising[j] = rising[i], falling[j]  # each can now move back
        if a[i] >= highs[i]:
            rising[i] = -np.inf
        if a[j] <= lows[j]:
            falling[j] = np.inf
        steps += 1
    alpha[:], r[:] = a, np.where(rising > -np.inf, rising, falling)
    return steps
