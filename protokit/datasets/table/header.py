"""Which line names the columns, below any titles, comments and headings of column groups."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from protokit.datasets.table.cells import tidy
from protokit.datasets.table.grid import Grid
from protokit.datasets.table.limits import ABOVE
from protokit.datasets.table.numerals import NUMERIC_GAPS, looks_numeric


def first_line(grid: Grid) -> int:
    """Return the number of the line on which the table starts."""
    top = grid.cells.head(2 * ABOVE)
    filled = top != ""
    sizes = filled.sum(axis=1)
    comment = top.iloc[:, 0].map(lambda cell: str(cell).startswith("#"))
    # A header may start with "#" too, but then it is as long as the rows.
    lengths = sizes if grid.lengths is None else grid.lengths[top.index]
    usual = lengths.mode().iloc[-1]
    possible = (sizes > sizes.median() / 2) & ~(comment & ~lengths.isin([usual, usual + 1]))
    if grid.lengths is not None:
        possible &= lengths >= sizes.median()
    start = int(possible.idxmax())

    # A wide line is still no header if it has a flaw and a flawless one stands below it.
    used = top.loc[start:, filled.mean() > 0.5]
    for line in used.index[:ABOVE]:
        names = used.loc[line]
        flawed = comment[line] or (names == "").any() or not names.is_unique
        if not (flawed or (grid.lengths is not None and lengths[line] != usual)):
            return int(line) if _names_numbers(names, used.loc[line + 1 :]) else start
    return start


def has_column(grid: Grid, name: Any) -> bool:
    """Tell whether the line that starts the table holds this name."""
    return not grid.cells.empty and holds(grid.cells.loc[first_line(grid)], name)


def holds(line: Iterable[Any], name: Any) -> bool:
    """Tell whether a cell of the line is this name, whatever its case and spacing."""
    return tidy(name).casefold() in {tidy(cell).casefold() for cell in line}


def is_data(line: pd.Series, below: pd.Series) -> bool:
    """Tell whether a line has numbers wherever the next one has."""
    above_numbers = line[below.map(looks_numeric) & (line != "")]
    return bool(len(above_numbers) and above_numbers.map(looks_numeric).all())


def _names_numbers(line: pd.Series, below: pd.DataFrame) -> bool:
    """Tell whether a line is all words, and some of them stand above numbers."""
    if below.empty or any(looks_numeric(c) or str(c).lower() in NUMERIC_GAPS for c in line):
        return False
    return bool(below.head(10).map(looks_numeric).mean().max() > 0.5)
