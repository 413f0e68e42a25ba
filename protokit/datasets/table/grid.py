"""The cells of a file, held in proportion to its content."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from protokit.datasets.table import limits


@dataclass(frozen=True)
class Grid:
    """`cells` has the lines (from 1) and the columns (from 0) that hold anything.

    `lengths` counts the cells of each line of a text file, empty ones too. A sheet has none.
    """

    cells: pd.DataFrame
    lengths: pd.Series | None

    @classmethod
    def of(cls, lines: Iterable[tuple[int, Sequence[Any]]], ragged: bool) -> "Grid":
        """Collect numbered lines. A stray cell far away adds one line and one column."""
        lengths, sizes, columns, values = {}, [], array("i"), []
        spare = limits.ABOVE * limits.MAX_COLUMNS
        for number, line in lines:
            cells = [cell.strip() if isinstance(cell, str) else cell for cell in line]
            if filled := [j for j, cell in enumerate(cells) if cell is not None and cell != ""]:
                lengths[number] = len(cells)
                sizes.append(len(filled))
                columns.extend(filled)
                values += [cells[j] for j in filled]
                limits.check_shape(len(sizes) - limits.ABOVE, len(filled), len(values) - spare)
        used, column = np.unique(columns, return_inverse=True)
        limits.check_shape(len(sizes) - limits.ABOVE, len(used))
        dense = np.full((len(sizes), len(used)), "", dtype=object)
        dense[np.repeat(np.arange(len(sizes)), sizes), column] = np.array(values, dtype=object)
        frame = pd.DataFrame(dense, list(lengths), used.tolist(), dtype=object)
        return cls(frame, pd.Series(lengths, dtype=int) if ragged else None)
