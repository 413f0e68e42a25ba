"""The folds that every method is scored on: at random, by group or by time."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import model_selection as splitters
from sklearn.base import clone

from protokit.comparison.scores import holds_classes
from protokit.core.validation import Ints, check_count


class Fold(NamedTuple):
    """Rows to fit on and rows to score on, in the order that `train_test_split` returns them."""

    X_train: Any
    X_val: Any
    y_train: Any
    y_val: Any


def folds(
    X: Any,
    y: ArrayLike,
    n: int = 5,
    *,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
    prepare: Any = None,
    seed: int = 0,
) -> list[Fold]:
    """Cut the rows into n folds. Make them once, and give the same ones to every method.

    Parameters
    ----------
    X : array, DataFrame or list, with one row for each example
    y : array of shape (N,)
        Floats are measurements. Anything else is a class, which the folds share evenly.
    groups : array of shape (N,), optional
        Rows with the same value, such as one patient's, are never on both sides of a fold.
    times : array of shape (N,), optional
        Numbers or dates. Each fold is scored on a period that follows all its training rows.
    prepare : transformer, optional
        Such as a scaler. In each fold it is fitted on the training rows and applied to both sides.

    Examples
    --------
    >>> years = np.arange(2001.0, 2007)
    >>> for fold in folds(years[:, None], years, n=2, times=years):
    ...     print(fold.y_train, fold.y_val)
    [2001. 2002.] [2003. 2004.]
    [2001. 2002. 2003. 2004.] [2005. 2006.]
    """
    y = np.asarray(y)
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} rows but y has {len(y)}. Give one target for each row.")
    rows = X.iloc if isinstance(X, pd.DataFrame) else np.asarray(X)
    made = []
    for train, val in fold_rows(y, n, groups, times, seed):
        A, B = rows[train], rows[val]
        if prepare is not None:
            fitted = clone(prepare).fit(A, y[train])
            A, B = fitted.transform(A), fitted.transform(B)
        made.append(Fold(A, B, y[train], y[val]))
    return made


def fold_rows(
    y: np.ndarray, n: int, groups: ArrayLike | None, times: ArrayLike | None, seed: int
) -> list[tuple[Ints, Ints]]:
    """Return the numbers of each fold's training rows and validation rows."""
    check_count("n", n, 2)
    if groups is not None and times is not None:
        raise ValueError("Folds go by group or by time, not both. Keep one of the two.")
    if times is not None:
        # Split the moments and not the rows, so that one date is never on both sides.
        moment = _numbered("times", times, len(y), least=n + 1)
        periods = splitters.TimeSeriesSplit(n).split(np.unique(moment))
        return [
            (np.flatnonzero(moment <= past[-1]), np.flatnonzero(np.isin(moment, later)))
            for past, later in periods
        ]
    classes = holds_classes(y)
    if groups is not None:
        groups = _numbered("groups", groups, len(y), least=n)
        kind = splitters.StratifiedGroupKFold if classes else splitters.GroupKFold
    else:
        kind = splitters.StratifiedKFold if classes else splitters.KFold
    with warnings.catch_warnings():
        # A rare class that misses a fold misses it for every method alike.
        warnings.filterwarnings("ignore", "The least populated class")
        return list(kind(n, shuffle=True, random_state=seed).split(y, y, groups))


def _numbered(name: str, values: Any, N: int, least: int) -> Ints:
    """Replace each value by its place among the different values, in rising order."""
    numbers, different = pd.factorize(np.asarray(values).ravel(), sort=True)
    if len(numbers) != N or (numbers < 0).any():
        raise ValueError(f"{name} needs one value for each of the {N} rows, with no gaps.")
    if len(different) < least:
        raise ValueError(
            f"These folds need at least {least} different {name}, and there are {len(different)}. "
            "Add more, or ask for fewer folds."
        )
    return numbers
