"""Gaps and text in a column of cells."""

from typing import Any
from unicodedata import normalize

import pandas as pd

GAPS = {"", "na", "n/a", "nan", "null", "?", "#n/a", "<na>"}


def is_gap(column: pd.Series, gaps: set[str] = GAPS) -> pd.Series:
    """Mark the cells that hold no value."""
    spellings = [c for c in column.unique() if isinstance(c, str) and c.strip().lower() in gaps]
    return column.isna() | column.isin(spellings)


def tidy(value: Any) -> str:
    """Return text with single spaces, and with each accented letter spelled one way."""
    return " ".join(normalize("NFC", str(value)).split())


def as_text(column: pd.Series) -> pd.Series:
    """Return a column as tidy strings, with gaps as empty strings."""

    def spell(cell: Any) -> str:
        whole = isinstance(cell, float) and cell.is_integer()
        return tidy(int(cell) if whole else cell)

    return column.astype(object).map(spell).where(~is_gap(column), "").astype(object)
