"""How predictions are scored, and how much of a score may be luck."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import t

from protokit.core.validation import Floats, Ints

ERROR = "RMS error"
UNEQUAL = 1.5  # the largest class over the smallest, beyond which accuracy misleads
CHANCE = 0.01  # a lead counts if luck would give it less often than this


def holds_classes(y: NDArray[Any]) -> bool:
    """Floats are measurements; integers, truth values and text are classes."""
    return y.dtype.kind != "f"


def choose_measure(y: NDArray[Any]) -> str:
    """Name the score that suits the target."""
    if not holds_classes(y):
        return ERROR
    sizes = pd.Series(y).value_counts()
    return "balanced accuracy" if sizes.max() > UNEQUAL * sizes.min() else "accuracy"


def score(measure: str, y: NDArray[Any], predicted: NDArray[Any]) -> float:
    """Return the RMS error, or the share of predictions that are right."""
    if measure == ERROR:
        return float(np.sqrt(np.mean((y - predicted) ** 2)))
    return float(np.average(y == predicted, weights=_row_weights(measure, y)))


def standard_error(
    measure: str, y: NDArray[Any], predicted: NDArray[Any], units: Ints | None = None
) -> float:
    """Return how much the score would vary from one test set of this size to another.

    Rows that share a number in `units`, such as one patient's, count as one piece of evidence.
    """
    if units is not None:
        error = _error_of_mean(_losses(measure, y, predicted), _row_weights(measure, y), units)
        if measure == ERROR and error:
            error /= 2 * score(measure, y, predicted)  # from the mean square to its root
        return max(error, standard_error(measure, y, predicted))
    if measure == ERROR:
        squares = (y - predicted) ** 2
        rms = np.sqrt(squares.mean())
        return float((squares / (2 * rms)).std(ddof=1) / np.sqrt(len(y))) if rms else 0.0
    groups = pd.Series(y == predicted).groupby(np.zeros(len(y)) if measure == "accuracy" else y)
    # One hit and one miss are added, or a class with a single row would claim to be certain.
    n = groups.size() + 2
    p = (groups.sum() + 1) / n
    return float(np.sqrt(np.sum(p * (1 - p) / n)) / len(n))


def beats_guess(
    measure: str,
    y: NDArray[Any],
    predicted: NDArray[Any],
    guess: NDArray[Any],
    units: Ints | None = None,
) -> bool:
    """Tell whether the predictions lead the constant guess by more than luck would."""
    if units is not None:
        gains = _losses(measure, y, guess) - _losses(measure, y, predicted)
        weights, count = _row_weights(measure, y), len(np.unique(units))
        if not weights @ gains > t.isf(CHANCE, count - 1) * _error_of_mean(gains, weights, units):
            return False
    if measure == ERROR:
        gains = (y - guess) ** 2 - (y - predicted) ** 2
        return bool(gains.mean() > t.isf(CHANCE, len(y) - 1) * gains.std(ddof=1) / np.sqrt(len(y)))
    if score(measure, y, predicted) <= score(measure, y, guess):
        return False
    # A permutation test: the same predictions, dealt to the rows at random.
    rng = np.random.default_rng(0)
    y, predicted = pd.factorize(np.concatenate([y, predicted]))[0].reshape(2, -1)
    weights = _row_weights(measure, y)
    lucky = np.array([weights @ (y == rng.permutation(predicted)) for _ in range(999)])
    return bool((1 + np.sum(lucky >= weights @ (y == predicted) - 1e-12)) / 1000 <= CHANCE)


def _losses(measure: str, y: NDArray[Any], predicted: NDArray[Any]) -> Floats:
    return (y - predicted) ** 2 if measure == ERROR else (y != predicted).astype(float)


def _error_of_mean(values: Floats, weights: Floats, units: Ints) -> float:
    """The standard error of a weighted mean, if only rows of different units are independent."""
    sums = pd.Series(weights * (values - weights @ values)).groupby(units).sum()
    return float(np.sqrt(len(sums) * sums.var()))


def _row_weights(measure: str, y: NDArray[Any]) -> NDArray[Any]:
    """Weigh the rows equally or, for balanced accuracy, the classes."""
    if measure != "balanced accuracy":
        return np.full(len(y), 1 / len(y))
    labels = pd.factorize(y)[0]
    sizes = np.bincount(labels)
    return 1 / (len(sizes) * sizes[labels])
