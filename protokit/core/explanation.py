"""What one prediction rests on."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from protokit.core.validation import Floats, Ints


@dataclass(frozen=True, repr=False)
class Explanation:
    """The reference points behind one prediction, the most influential first.

    `model.explain(x)` returns one, and `protokit.plots.explanation` draws it.

    Attributes
    ----------
    query, prediction
        The input x, and what the model predicts for it.
    references
        The stored examples or prototypes, one to a row.
    indices
        Each reference's row in the training data or, for prototypes, in `prototypes_`.
    labels
        Each reference's class or target, or None where it has none.
    measure, closeness
        How x was compared with the references, and the value for each.
    weights
        Each reference's weight: its share of a vote, or its α or w.
    contributions, bias
        For a model that predicts with a sum, its terms: f(x) = contributions.sum() + bias.
        A model that votes or picks the closest has no contributions.
    rival
        Where pairs of classes vote, the class against which f scores the predicted one.
    """

    query: Any
    prediction: Any
    references: NDArray[Any]
    indices: Ints
    labels: NDArray[Any] | None
    measure: Literal["distance", "similarity"]
    closeness: Floats
    weights: Floats
    contributions: Floats | None = None
    bias: float = 0.0
    rival: Any = None

    def table(self) -> pd.DataFrame:
        """Return the numbers, one row per reference."""
        columns = {
            "label": self.labels,
            self.measure: self.closeness,
            "weight": self.weights,
            "contribution": self.contributions,
        }
        present = {name: values for name, values in columns.items() if values is not None}
        return pd.DataFrame(present, index=pd.Index(self.indices, name="reference"))

    def __repr__(self) -> str:
        lines = [f"prediction: {self.prediction}", self.table().to_string(max_rows=10)]
        if self.rival is not None:
            lines[0] += f" (f is its score against {self.rival}, its closest rival)"
        if self.contributions is not None:
            total = np.sum(self.contributions)
            lines.append(f"f(x) = {total:.4g} + bias {self.bias:.4g} = {total + self.bias:.4g}")
        return "\n".join(lines)
