"""A column of free text as features: its embedding, along the directions that vary most."""

from collections.abc import Callable
from os import PathLike
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from protokit.core.validation import Floats, Singles
from protokit.embedding import embed

DIRECTIONS = 64  # Boosted trees take time in proportion to these.
SAMPLE = 5_000  # rows that are enough to find them

#: From some of a column's texts to their vectors.
Lookup: TypeAlias = Callable[[pd.Series], Singles]


def embed_column(column: pd.Series, model: str | PathLike[str]) -> Lookup:
    """Embed each text once for all folds. A text's vector depends on no other row."""
    texts = pd.Index(column.unique())
    Z = embed(texts, model)
    return lambda some: Z[texts.get_indexer(some)]


class Meaning(TransformerMixin, BaseEstimator):
    """Project the vectors, and scale them so that their variances add up to `weight`.

    One factor serves all directions. Standardizing each would undo the model's idea of similarity.
    """

    def __init__(self, lookup: Lookup, weight: float) -> None:
        self.lookup = lookup
        self.weight = weight

    def fit(self, X: pd.DataFrame, y: None = None) -> Self:
        """Find the directions from the texts in the one column of X."""
        Z = self.lookup(X.iloc[:SAMPLE, 0]).astype(np.float64)
        self.mean_ = Z.mean(axis=0)
        variances, directions = np.linalg.eigh(np.cov(Z.T, bias=True))
        total = variances[-DIRECTIONS:].sum()
        scale = np.sqrt(self.weight / total) if total > 1e-12 else 0.0  # 0 if all texts are alike
        self.directions_ = scale * directions[:, -DIRECTIONS:]
        return self

    def transform(self, X: pd.DataFrame) -> Floats:
        """Return each text's coordinates."""
        return (self.lookup(X.iloc[:, 0]) - self.mean_) @ self.directions_

    def get_feature_names_out(self, input_features: Any) -> NDArray[Any]:
        """Give every direction the column's name, since none means anything alone."""
        return np.repeat(input_features, self.directions_.shape[1])
