"""A progress bar that appears only if the work turns out to be long."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

PATIENCE = 3.0  # seconds before a bar is shown


def with_bar(steps: Iterable[T], doing: str) -> Iterator[T]:
    """Yield the steps. Python is back in control between two, so Ctrl-C or Interrupt works."""
    yield from tqdm(steps, desc=doing, delay=PATIENCE, leave=False)
