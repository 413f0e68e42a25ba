"""A kernel on strings, where there is no vector to start from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from protokit.core.validation import Floats, as_strings, check_count
from protokit.kernels.base import Examples, Kernel


@dataclass(eq=False)
class Spectrum(Kernel):
    """K(s, t) = Σ (count of u in s) · (count of u in t), over all strings u of `length` letters.

    Occurrences may overlap, and case matters. With `normalize`, K is divided by √(K(s, s) K(t, t)),
    so that long strings do not look similar to everything.

    Examples
    --------
    >>> Spectrum(length=2)(["banana"], ["ananas", "kiwi"])
    array([[8., 0.]])
    """

    length: int = 3
    normalize: bool = False

    def matrix(self, X: Examples, Z: Examples) -> Floats:
        strings = [*X, *Z]
        if max(map(len, strings)) < self.length:
            return np.zeros((len(X), len(Z)))
        # Only substrings that occur get a column, out of all (alphabet size)^length.
        counts = CountVectorizer(analyzer=self.substrings, dtype=float).fit_transform(strings)
        if self.normalize:
            counts = normalize(counts)
        return (counts[: len(X)] @ counts[len(X) :].T).toarray()  # K = Σ_u count_u(s) count_u(t)

    def substrings(self, s: str) -> list[str]:
        """Return every run of `length` letters in s."""
        return [s[i : i + self.length] for i in range(len(s) - self.length + 1)]

    def check(self, X: ArrayLike, name: str = "X") -> Examples:
        check_count("length", self.length)
        return as_strings(X, name)
