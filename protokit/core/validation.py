"""Checks on what a user passes in. Every message names the cause and the cure."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Seed = int | np.random.RandomState | None


def as_points(X: ArrayLike, name: str = "X") -> Floats:
    """Return X as a finite (N, D) array of float64, in which uint8 differences cannot wrap."""
    points = as_numbers(X, name)
    if points.ndim != 2:
        raise ValueError(
            f"{name} needs one row per example and one column per feature, but its shape is "
            f"{points.shape}. Reshape your data: np.reshape({name}, (-1, 1)) if each number is an "
            f"example, [{name}] if it is a single example, or np.reshape({name}, (len({name}), -1))"
            " to flatten images."
        )
    if points.size == 0:
        missing = "sample(s)" if len(points) == 0 else "feature(s)"
        raise ValueError(
            f"{name} is empty: 0 {missing} (shape={points.shape}) while a minimum of 1 is "
            "required. Check the filter or slice that produced it."
        )
    return points


def as_strings(X: ArrayLike, name: str = "X") -> NDArray[np.object_]:
    """Return a list of strings, or a table with one column of them, as an array of shape (N,)."""
    strings = np.asarray(X, dtype=object)
    if strings.ndim == 2 and strings.shape[1] == 1:
        strings = strings[:, 0]
    if strings.ndim != 1 or not len(strings):
        raise ValueError(f"{name} must be a list of one or more strings, such as ['GATTACA'].")
    for row, string in enumerate(strings):
        if not isinstance(string, str):
            raise ValueError(
                f"This kernel compares strings, but row {row} of {name} is {string!r}. Drop such "
                "rows, or use a kernel on vectors."
            )
    return strings


def as_examples(X: ArrayLike, name: str = "X") -> NDArray[Any]:
    """Return X as strings if it is one column that starts with a string, and else as points."""
    first = np.asarray(X[:1] if isinstance(X, list | tuple) else X)
    is_text = first.size > 0 and first.shape[1:] in ((), (1,)) and isinstance(first.flat[0], str)
    return as_strings(X, name) if is_text else as_points(X, name)


def as_numbers(values: ArrayLike, name: str) -> Floats:
    """Return values as a finite float64 array of any shape."""
    if issparse(values):
        raise TypeError(f"{name} is a sparse matrix. Pass {name}.toarray() instead.")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(
            f"The rows of {name} differ in length. Give every example the same features."
        ) from error
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported. Pass {name}.real, or both parts as columns.")
    if array.dtype == object:
        array = np.where(pd.isna(array), np.nan, array)
    try:
        numbers = array.astype(np.float64, copy=False)
    except ValueError as error:
        raise ValueError(
            f"{name} must hold numbers ({error}). Drop the text, or encode it with "
            "pandas.get_dummies."
        ) from error
    # The extremes show any NaN or infinity without a mask as large as the data.
    if numbers.size and not (np.isfinite(numbers.min()) and np.isfinite(numbers.max())):
        row = np.argwhere(~np.isfinite(np.atleast_1d(numbers)))[0][0]
        raise ValueError(
            f"{name} has a missing or infinite value (NaN or inf) in row {row}. Drop such rows, or "
            "fill the gaps with sklearn.impute.SimpleImputer."
        )
    return numbers


def check_count(name: str, value: Any, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, but it is {value!r}.")


def check_positive(name: str, value: Any, allow_zero: bool = False) -> None:
    """Refuse anything but a finite number above zero (or equal to it, if allowed)."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and value < np.inf and (value > 0 or (allow_zero and value == 0))):
        bound = "0 or more" if allow_zero else "above 0"
        raise ValueError(f"{name} must be a finite number, {bound}, but it is {value!r}.")


def check_finite(name: str, value: Any) -> None:
    """Refuse anything but a finite number."""
    if not isinstance(value, Real) or not np.isfinite(float(value)):
        raise ValueError(f"{name} must be a finite number, but it is {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    """Refuse anything but one of the named choices."""
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}, but it is {value!r}.")
