"""Many small SVM problems with a Gaussian kernel, stepped together in one array.

On a few hundred numbers, a NumPy call costs more than its arithmetic. Here each call serves every
problem: row p of each array belongs to problem p. The steps are those of `smo.py`.
"""

from functools import partial

import numpy as np

from protokit.core.blocks import blocks, in_threads, with_bar
from protokit.core.validation import Floats, Ints
from protokit.models.gram_rows import GaussianRows
from protokit.models.smo import Start
from protokit.search.screen import Singles

WORKING = 128  # the most examples of each problem that a round works on
STEPS = 48  # the most steps in a round
FEWEST = 6  # problems that are worth stepping together
HIDDEN = 1e300  # stands for infinity, which marks the examples already chosen


def head_starts(
    G: GaussianRows, problems: list[tuple[Ints, Floats]], C: float, tolerance: float, max_steps: int
) -> list[Start]:
    """Nearly solve the problems, each given as its rows of G and their targets of ±1."""
    n = max(len(rows) for rows, _ in problems)
    examples, y = np.zeros((len(problems), n), dtype=np.intp), np.zeros((len(problems), n))
    for p, (rows, signs) in enumerate(problems):  # the padding has y = 0, so its α stays 0
        examples[p, : len(rows)], y[p, : len(rows)] = rows, signs
    low, high, alpha, r = np.minimum(0, C * y), np.maximum(0, C * y), np.zeros_like(y), y.copy()
    U_all, V_all = G.U.astype(np.float32), G.V.T.astype(np.float32, order="C")
    V = np.ascontiguousarray(V_all[examples].transpose(0, 2, 1))
    steps, live = np.zeros(len(y), dtype=np.intp), np.arange(len(y))

    for turn in with_bar(range(min(max_steps, 10 * n) // STEPS), "SVM rounds, at most"):
        a, residuals = alpha[live], r[live]
        rising = np.where(a < high[live], residuals, -HIDDEN)
        falling = np.where(a > low[live], residuals, HIDDEN)
        unsolved = rising.max(axis=1) - falling.min(axis=1) >= tolerance
        if not unsolved.all():
            live, rising, falling = live[unsolved], rising[unsolved], falling[unsolved]
        if len(live) < FEWEST:
            break
        # The working set: the highest r that can rise, and the lowest of the others that can fall.
        # It starts small, since easy problems end in a few rounds.
        half = min(24 + 4 * turn, WORKING // 2, n // 2)
        up = np.argpartition(rising, -half, axis=1)[:, -half:]
        np.put_along_axis(falling, up, np.inf, axis=1)
        down = np.argpartition(falling, half - 1, axis=1)[:, :half]
        S = n * live[:, None] + np.hstack([up, down])

        U, moved = U_all[examples.take(S)], alpha.take(S)
        G_S = U @ V_all[examples.take(S)].transpose(0, 2, 1).copy()
        bounds = low.take(S), high.take(S)
        steps[live] += _move_pairs(np.exp(G_S, out=G_S), moved, r.take(S), *bounds, tolerance)
        combine = partial(_combine, U, V, live, (moved - alpha.take(S)).astype(np.float32))
        alpha.put(S, moved)
        r[live] -= np.vstack(list(in_threads(combine, blocks(len(live), 24))))

    def start(p: int) -> Start:
        # Single precision was enough to steer by. The finish needs r to all its digits.
        rows, signs = problems[p]
        a = alpha[p, : len(rows)]
        return a, signs - G.lazily_among(rows).combine(a.nonzero()[0], a[a != 0]), int(steps[p])

    return list(in_threads(start, range(len(problems))))


def _combine(U: Singles, V: Singles, live: Ints, change: Singles, part: slice) -> Singles:
    """Return change @ exp(UV) for some of the problems."""
    total = np.empty((part.stop - part.start, V.shape[2]), dtype=np.float32)
    for out, U_p, p, d in zip(total, U[part], live[part], change[part], strict=True):
        moved = d.nonzero()[0]
        exponent = U_p[moved] @ V[p]
        np.dot(d[moved], np.exp(exponent, out=exponent), out=out)
    return total


def _move_pairs(
    G: Singles, alpha: Floats, r: Floats, low: Floats, high: Floats, goal: float
) -> Ints:
    """Improve every row of α in place, and return the steps that each took."""
    P, n = alpha.shape
    first, steps = n * np.arange(P), np.zeros(P, dtype=np.intp)  # flat indices are the quickest
    rising, falling = np.where(alpha < high, r, -np.inf), np.where(alpha > low, r, np.inf)
    G = G.reshape(P * n, n)
    a, low, high, up, down = (A.reshape(-1) for A in (alpha, low, high, rising, falling))
    for _ in range(min(STEPS, n // 2)):
        i = first + rising.argmax(axis=1)
        G_i, r_i = G.take(i, axis=0).astype(float), up[i]
        curvature = np.abs(2 - 2 * G_i) + 1e-6  # single precision blurs anything smaller
        gap = r_i[:, None] - falling
        j = first + (gap * np.abs(gap) / curvature).argmax(axis=1)
        room_i, room_j = high[i] - a[i], a[j] - low[j]
        t = np.minimum(gap.take(j) / curvature.take(j), np.minimum(room_i, room_j))
        going = gap.take(first + gap.argmax(axis=1)) >= goal
        if not going.any():
            break
        t = np.where(going, t, 0)  # a problem that is done stands still
        G_i -= G.take(j, axis=0)
        G_i *= t[:, None]
        rising -= G_i
        falling -= G_i
        i, j, t, room_i, room_j = (A[going] for A in (i, j, t, room_i, room_j))
        a[i] = np.where(t == room_i, high[i], a[i] + t)
        a[j] = np.where(t == room_j, low[j], a[j] - t)
        down[i], up[j] = up[i], down[j]
        up[i[a[i] >= high[i]]], down[j[a[j] <= low[j]]] = -np.inf, np.inf
        steps += going
    return steps
