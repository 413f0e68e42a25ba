"""Which line of a grid names the columns, and which lines are rows of data."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from protokit.datasets.table.account import Account, quoted
from protokit.datasets.table.cells import tidy
from protokit.datasets.table.numerals import looks_numeric

_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum|summe|gesamt|totale|average|mean", re.IGNORECASE)


def to_columns(grid: pd.DataFrame, header: bool | None, account: Account) -> pd.DataFrame:
    """Name the columns, and set aside the lines that are not rows of the table."""
    absent = grid.isna()
    grid = grid.mask(absent, "").map(lambda c: c.strip() if isinstance(c, str) else c)
    filled = grid != ""
    grid = grid.astype(object).loc[filled.any(axis=1), filled.any(axis=0)]
    if len(grid) < 2:
        raise account.refusal("The file has no rows of data. Check the file and the rows to skip.")
    short = absent.loc[grid.index, grid.columns].any(axis=1)
    if short.mean() > 0.5:
        raise ValueError(
            f"Most lines have fewer cells than line {grid.index[0]}. If that is a title, skip it "
            "(--skip-rows N). Otherwise name the separator (--separator ';'), and check that the "
            "table has more than one column."
        )
    if header is None:
        _refuse_false_header(grid, account)
    if header is False:
        names = [j + 1 for j in grid.columns]
    else:
        top, grid = grid.iloc[0], grid.iloc[1:]
        grid = account.leave_out(grid, (grid == top).all(axis=1), "the header again")
        names = [tidy(name) or f"unnamed {j + 1}" for j, name in top.items()]
    return named(account.leave_out(grid, short[grid.index], "too few cells"), names)


def named(cells: pd.DataFrame, names: Sequence[Any]) -> pd.DataFrame:
    """Return the cells under tidy and distinct names."""
    names = [tidy(name) or f"unnamed {j + 1}" for j, name in enumerate(names)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Several columns are called {quoted(repeated)}. Give each its own name.")
    return cells.set_axis(names, axis=1)


def find(wanted: Sequence[Any], cells: pd.DataFrame, account: Account) -> list[str]:
    """Return the columns meant. Spacing is ignored, and so is case where that leaves no doubt."""
    found = []
    for given in [wanted] if isinstance(wanted, str) else wanted:
        name = tidy(given)
        alike = [name] if name in cells else [c for c in cells if c.casefold() == name.casefold()]
        if len(alike) != 1:
            raise account.refusal(f"There is no column {given!r}. The columns are {quoted(cells)}.")
        found += alike
    return found


def is_total(cells: pd.DataFrame) -> pd.Series:
    """Mark rows at the foot of the table that start with a word like "Total", found only there."""
    foot = [
        row
        for row in cells.index[-3:]
        for name, cell in cells.loc[row].head(2).items()
        if _TOTAL.fullmatch(str(cell)) and (cells[name] == cell).sum() == 1
    ]
    return pd.Series(cells.index.isin(foot), cells.index)


def _refuse_false_header(grid: pd.DataFrame, account: Account) -> None:
    """A title or a row of data, taken for the names, would spoil the table without a word."""
    sizes = (grid.head(100) != "").sum(axis=1)
    first, start = sizes.index[0], (sizes > sizes.median() / 2).idxmax()
    if start != first:
        raise account.refusal(
            f"Line {first} looks like a title, and the table seems to start on line {start}. Set "
            f"the rows to skip to {start - 1} (--skip-rows {start - 1}). If line {first} does "
            "name the columns, say so (--header)."
        )
    above_numbers = grid.iloc[0][grid.iloc[1].map(looks_numeric) & (grid.iloc[0] != "")]
    if len(above_numbers) and above_numbers.map(looks_numeric).all():
        raise account.refusal(
            f"Line {first} holds numbers where the column names should be. If the table has no "
            "header, say so (--no-header): its columns are then called 1, 2, 3 and so on. If "
            "these are the names, say that (--header)."
        )
