"""Work in blocks: bounded memory, and a progress bar if it turns out to be long."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

BLOCK = 2**20  # numbers that one step may hold: 8 MB
PATIENCE = 3.0  # seconds before a bar is shown


def with_bar(steps: Iterable[T], doing: str) -> Iterator[T]:
    """Yield the steps. Python is back in control between two, so Ctrl-C or Interrupt works."""
    yield from tqdm(steps, desc=doing, delay=PATIENCE, leave=False)


def blocks(count: int, size: int) -> list[slice]:
    """Cut range(count) into slices of `size` items, or of one item if `size` is 0."""
    size = max(1, size)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
