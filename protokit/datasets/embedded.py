"""Words and pictures that have been through a trained model, so that no lesson needs the model.

Every vector has 384 numbers and length 1. scripts/bundle_embeddings.py makes the files.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from protokit.core.browser import data_file
from protokit.core.validation import Floats
from protokit.datasets.bundled import FILES, Dataset, digits

WORDNET = "WordNet 3.0, © 2006 Princeton University, WordNet license. Through all-MiniLM-L6-v2."
CLOTHES = ["T-shirt", "trousers", "pullover", "dress", "coat"]
CLOTHES += ["sandal", "shirt", "sneaker", "bag", "ankle boot"]


@dataclass(frozen=True, repr=False, eq=False)
class Embedded(Dataset):
    """A data set whose row X[i] is the embedding of items[i], a text or a picture."""

    items: NDArray[Any]


def nouns() -> Embedded:
    """4,228 English nouns in alphabetical order; y is one of ten categories, such as "food".

    Examples
    --------
    >>> data = nouns()
    >>> data.X.shape, str(data.y[data.items == "oak"][0])
    ((4228, 384), 'plant')
    """
    stored = _read("nouns")
    return _embedded(stored, _lines(stored["y"]), WORDNET, _lines(stored["texts"]))


def definitions() -> Embedded:
    """The definition of each of the `nouns`, row for row, embedded without the noun itself.

    Examples
    --------
    >>> str(definitions().items[nouns().items == "dentist"][0])
    'a person qualified to practice dentistry'
    """
    stored = _read("definitions")
    return _embedded(stored, _lines(stored["y"]), WORDNET, _lines(stored["texts"]))


def phrases(texts: Sequence[str]) -> Floats:
    """The embeddings of some texts that chapter 13 uses, comparable with those of the `nouns`.

    Examples
    --------
    >>> phrases(["he", "she"]).shape
    (2, 384)
    """
    stored = _read("phrases")
    known = _lines(stored["texts"]).tolist()
    wanted = [texts] if isinstance(texts, str) else list(texts)
    for text in wanted:
        if text not in known:
            raise ValueError(
                f"Only the texts of chapter 13 come with the course, and {str(text)!r} is not one. "
                "pk.embed embeds any text, if the extra `embed` is installed."
            )
    return _unit(stored["codes"][[known.index(text) for text in wanted]])


def clothes() -> Embedded:
    """3,000 pictures of clothes, 28 × 28 with levels from 0 to 255; y is one of ten kinds.

    Examples
    --------
    >>> data = clothes()
    >>> data.items.shape, str(data.y[0])
    ((3000, 28, 28), 'ankle boot')
    """
    stored = _read("clothes")
    source = "Fashion-MNIST: Xiao, Rasul and Vollgraf, © 2017 Zalando SE, MIT. Through DINOv2."
    return _embedded(stored, np.array(CLOTHES)[stored["y"]], source, stored["pictures"])


def embedded_digits() -> Embedded:
    """The first 500 of the `digits`, through the same model as the `clothes`.

    Examples
    --------
    >>> embedded_digits().items.shape
    (500, 8, 8)
    """
    stored, plain = _read("digits"), digits()
    N = len(stored["codes"])
    source = f"{plain.source} Through DINOv2."
    return _embedded(stored, plain.y[:N], source, plain.X[:N].reshape(N, 8, 8))


def _read(name: str) -> dict[str, NDArray[Any]]:
    with np.load(data_file(FILES / f"{name}.npz")) as stored:
        return dict(stored)


def _embedded(stored: dict[str, Any], y: NDArray[Any], source: str, items: Any) -> Embedded:
    X = _unit(stored["codes"])
    return Embedded(X, y, [f"coordinate {j}" for j in range(X.shape[1])], source, items)


def _unit(codes: NDArray[np.int8]) -> Floats:
    X = codes.astype(np.float64)
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def _lines(utf8: NDArray[np.uint8]) -> NDArray[np.str_]:
    return np.array(utf8.tobytes().decode().split("\n"))
