"""Going uphill on a function whose gradient is known."""

from collections.abc import Callable
from contextlib import closing
from itertools import count

import numpy as np
from scipy.optimize import minimize

from protokit.core.blocks import with_bar
from protokit.core.validation import Floats


def climb(
    height: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    max_steps: int,
    doing: str,
    tolerance: float = 1e-9,
) -> tuple[Floats, float, int]:
    """Return the highest point that L-BFGS finds, its height, and the number of steps.

    `height` returns the value and its gradient. A value of −∞ marks a place to step back from.
    The climb ends where it is level, or when a step gains less than `tolerance` of the height.

    Examples
    --------
    >>> hill = lambda x: (-((x[0] - 3) ** 2), -2 * (x - 3))
    >>> climb(hill, np.zeros(1), 10, "climbing")[0].round(6)
    array([3.])
    """
    best, top, steps, stumbled = start, -np.inf, 0, False

    def depth(flat: Floats) -> tuple[float, Floats]:
        nonlocal best, top, stumbled
        next(bar)
        point = flat.reshape(start.shape)
        value, gradient = height(point)
        if not (np.isfinite(value) and np.isfinite(gradient).all()):
            stumbled = True
            # SciPy gives up at an infinity, but shortens its step at a value that is merely bad.
            return (abs(top) - top + 1 if top > -np.inf else 0), np.zeros_like(flat)
        if value > top:
            best, top = point.copy(), value
        return -value, -gradient.ravel()

    if max_steps == 0:
        return start, height(start)[0], 0
    with closing(with_bar(count(), doing)) as bar:  # type: ignore[type-var]
        while steps < max_steps:
            before, stumbled = top, False
            options = {"maxiter": max_steps - steps, "ftol": tolerance}
            steps += minimize(depth, best.ravel(), jac=True, method="L-BFGS-B", options=options).nit
            if not (stumbled and top > before):  # a stumble can end a run early, so start afresh
                break
    return best, float(top), int(steps)
