"""Which columns cannot serve as features, and why."""

import re
from datetime import date, time, timedelta

import numpy as np
import pandas as pd

from protokit.datasets.table.cells import is_gap

COUNTER = "an identifier, since it counts the rows"
_IDENTIFIER = re.compile(r"(?i:(.*[\s_.-])?(id|uuid)|id[\s_.-].*|index|unnamed: 0)|.*[a-z]I[dD]")
_DATE = re.compile(
    r"(?:\d{1,4}([-/.])\s?(?:\d{1,2}|[^\W\d]{3,9})\1\s?\d{1,4}|\d{1,2}:\d\d)(?:[\sT:].*)?"
    r"|(?:\d{1,2}\s[^\W\d]{3,9}\.?|[^\W\d]{3,9}\.?\s\d{1,2},)\s\d{4}"
)


def unusable(column: pd.Series) -> str:
    """Give the reason, if there is one, not even to read a column."""
    filled = column[~is_gap(column)]
    if filled.empty:
        return "it is empty"
    if len(filled) == 1 and str(column.name).startswith("unnamed "):
        return "a stray cell"
    if _IDENTIFIER.fullmatch(str(column.name)) and column.nunique() > len(column) / 2:
        return "an identifier, by its name"
    if are_dates(filled):
        return "dates or times"
    return ""


def uninformative(values: pd.Series) -> str:
    """Give the reason, if there is one, why a column that was read cannot help to predict."""
    if values.nunique() < 2:
        return "it has only one value"
    if values.dtype == object:
        filled = values[values != ""]
        if filled.nunique() > max(len(filled) / 2, 10):
            wordy = filled.head(200).str.count(" ").mean() >= 2
            cure = "; --embed uses its meaning" * bool(wordy)
            return f"an identifier or free text, since most of its values differ{cure}"
    elif str(values.name).startswith("unnamed ") and values.is_unique and not (values % 1).any():
        return "an identifier, since it has no name and a different whole number in each row"
    elif values.iloc[0] <= 1 and np.array_equal(np.diff(values), np.diff(values.index)):
        return COUNTER
    return ""


def are_dates(column: pd.Series) -> bool:
    """Tell whether most of the values are dates or times."""
    sample = column.dropna().head(200)
    dates = [isinstance(c, date | time | timedelta) or _DATE.fullmatch(str(c)) for c in sample]
    return sum(map(bool, dates)) > len(dates) / 2
