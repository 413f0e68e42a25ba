"""Split conformal prediction: intervals and sets that cover the truth as often as promised."""

import math
import warnings
from copy import deepcopy
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.utils import Tags, _safe_indexing, check_random_state, get_tags, indexable
from sklearn.utils.validation import check_is_fitted

from protokit.core.base import Classifier, Estimator, Regressor, _one_target_per_row
from protokit.core.validation import Floats, Seed, as_numbers


class Conformal(Estimator):
    """Measure a model's errors on rows that it has not seen, and allow that much for new rows.

    If the held-out rows and a new one are exchangeable, as independent draws from one source are,
    the new y is covered with a probability of at least `coverage`. That is an average over rows
    and over splits. It does not hold for each x or each class, nor for the future of a time series.

    Parameters
    ----------
    model : any regressor or classifier, or a pipeline that ends in one
        A regressor's error is ``|y − f(x)|``. A classifier's is 1 − p(y) or, if it has no
        probabilities, minus the score of y. With neither it is 0 or 1, and sets are coarse.
    coverage : float between 0 and 1
    held_out : float between 0 and 1
        The share of the rows, drawn at random, on which errors are measured.

    Attributes
    ----------
    model_ : a copy of the model, fitted on the other rows
    errors_ : the n held-out errors, in rising order
    threshold_ : q, the ⌈(n + 1) · coverage⌉-th of them, or infinity if there are too few
    classes_ : for a classifier, the class of each column of `predict_set`

    Examples
    --------
    >>> from protokit import KNNRegressor
    >>> zero = KNNRegressor(k=1).fit([[0]], [0])
    >>> conformal = Conformal(zero, coverage=0.6).calibrate([[1], [2], [3], [4]], [1, -2, 3, 9])
    >>> conformal.predict_interval([[5]])
    array([[-3.,  3.]])
    """

    def __init__(
        self, model: Any, coverage: float = 0.9, held_out: float = 0.25, random_state: Seed = 0
    ) -> None:
        self.model = model
        self.coverage = coverage
        self.held_out = held_out
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the model on some rows, and `calibrate` on the n = ⌈held_out · N⌉ others."""
        X, y = self._check_data(X, y)
        n = math.ceil(round(self.held_out * len(y), 9))
        if not 0 < n < len(y):
            raise ValueError(
                f"Some rows must fit the model and others measure it, but n_samples={len(y)} and "
                f"held_out={self.held_out}. Give more rows, or a share nearer to a half."
            )
        held, rest = np.split(check_random_state(self.random_state).permutation(len(y)), [n])
        self.model_ = clone(self.model).fit(_safe_indexing(X, rest), y[rest])
        return self._calibrate(_safe_indexing(X, held), y[held])

    def calibrate(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Use `model` as it is, already fitted, and measure it on rows that it has never seen."""
        X, y = self._check_data(X, y)
        cure = "Fit it on other rows first, or call Conformal's fit(X, y), which splits them."
        check_is_fitted(self.model, msg=f"The %(name)s has not been fitted. {cure}")
        # Work on a copy, so that a failure cannot leave a new model with an old threshold.
        new = Conformal(**self.get_params(deep=False))
        new.model_ = deepcopy(self.model)
        self.__dict__ = new._calibrate(X, y).__dict__
        return self

    def _calibrate(self, X: ArrayLike, y: NDArray[Any]) -> Self:
        if is_classifier(self.model_):
            known = self.model_.classes_
            if isinstance(y[0], str) != isinstance(known[0], str):
                raise ValueError(
                    f"y has labels such as {y.tolist()[0]!r}, but the model's are such as "
                    f"{known.tolist()[0]!r}. Write the classes in the same way in both."
                )
            self.classes_ = np.union1d(known, y)
            errors = self._class_errors(X)[np.arange(len(y)), np.searchsorted(self.classes_, y)]
        else:
            errors = np.abs(y - np.ravel(self.model_.predict(X)))
        # A new error is as likely to take any of the n + 1 places among these n as any other.
        rank = max(1, math.ceil(round((len(y) + 1) * self.coverage, 9)))  # 100 × 0.07 exceeds 7
        self.errors_, self._coverage = np.sort(errors), self.coverage
        self.threshold_ = float(self.errors_[rank - 1]) if rank <= len(y) else np.inf
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the model's own prediction."""
        return self._fitted().predict(X)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the model's own score."""
        return self._fitted().score(X, y)

    def predict_interval(self, X: ArrayLike) -> Floats:
        """Return every y with ``|y − f(x)| ≤ q``, as rows (low, high) of shape (N, 2)."""
        if is_classifier(self._fitted()):
            raise ValueError("A classifier has no intervals. Call predict_set(X).")
        f, q = np.ravel(self.model_.predict(X)), self._threshold()
        return np.column_stack([f - q, f + q])

    def predict_set(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Return whether error(x, c) ≤ q for each class c, of shape (N, classes).

        `classes_[row]` names the members of a row's set. A set may be empty.
        """
        if not is_classifier(self._fitted()):
            raise ValueError("A regressor has no sets of classes. Call predict_interval(X).")
        return np.less_equal(self._class_errors(X), self._threshold())

    def _class_errors(self, X: ArrayLike) -> Floats:
        """Return the error that each row would have if it were of each class."""
        model = self.model_
        if hasattr(model, "predict_proba"):
            known = 1 - model.predict_proba(X)
        elif hasattr(model, "decision_function"):
            if "ovo" in [v for v in model.get_params().values() if isinstance(v, str)]:
                raise ValueError('Sets need a score for each class. Use "ovr" in place of "ovo".')
            f = model.decision_function(X)
            known = np.column_stack([f, -f]) if f.ndim == 1 else -f
        else:
            known = model.predict(X)[:, None] != model.classes_
        errors = np.full((len(known), len(self.classes_)), np.inf)  # for a class it never saw
        errors[:, np.searchsorted(self.classes_, model.classes_)] = known
        return errors

    def _threshold(self) -> float:
        needed = math.ceil(round(self._coverage / (1 - self._coverage), 6))
        if len(self.errors_) < needed:
            warnings.warn(
                f"A coverage of {self._coverage} needs {needed} held-out rows, but there were "
                f"{len(self.errors_)}, so nothing can be ruled out. Give more rows, or lower the "
                "coverage.",
                stacklevel=3,
            )
        return self.threshold_

    def _fitted(self) -> Any:
        check_is_fitted(self, msg="This %(name)s has not been fitted. Call fit(X, y) on it first.")
        return self.model_

    def _check_data(self, X: Any, y: ArrayLike) -> tuple[Any, NDArray[Any]]:
        """Check the settings and y. X is the model's to judge: it may take text, or gaps."""
        for name, share in [("coverage", self.coverage), ("held_out", self.held_out)]:
            if not (isinstance(share, Real) and 0 < share < 1):
                raise ValueError(f"{name} must be above 0 and below 1, but it is {share!r}.")
        if not (is_classifier(self) or is_regressor(self)):
            raise ValueError(
                "model must be a regressor or a classifier, such as pk.KNNRegressor(k=5), with its "
                f"parentheses, but it is {self.model!r}."
            )
        if isinstance(self.model, Classifier | Regressor):
            clone(self.model)._check_training_data(X, y)  # while rows have the user's numbers
        [X] = indexable(X)
        y = _one_target_per_row(y, X.shape[0] if hasattr(X, "shape") else len(X))
        if is_regressor(self):
            return X, as_numbers(y, "y")
        if (gaps := np.flatnonzero(pd.isna(y))).size:
            raise ValueError(f"y has a missing label (NaN) in row {gaps[0]}. Drop such rows.")
        return X, y

    @property
    def n_features_in_(self) -> int:
        return self.model_.n_features_in_

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        return self.model_.feature_names_in_

    def __sklearn_tags__(self) -> Tags:
        if not isinstance(self.model, BaseEstimator):
            return super().__sklearn_tags__()
        tags = deepcopy(get_tags(self.model))  # a classifier if the model is one, and so on
        tags.target_tags.multi_output, tags.transformer_tags = False, None
        return tags
