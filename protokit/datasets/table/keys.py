"""The columns that say which rows belong together, and in which order they came."""

import warnings
from datetime import date

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from protokit.datasets.table import layout, numerals
from protokit.datasets.table.account import Account
from protokit.datasets.table.cells import as_text

LEAST = 10  # groups or moments: the test needs two, and each fold one


def find(
    group: str | None, time: str | None, target: str, cells: pd.DataFrame, account: Account
) -> tuple[str | None, str | None]:
    """Return the two columns' names as the table spells them."""
    if group is not None and time is not None:
        raise ValueError("Folds go by group or by time, not both. Keep one of the two.")
    group, time = (
        None if n is None else layout.find([n], cells, account)[0] for n in (group, time)
    )
    if target in (group, time):
        raise ValueError(f"{target!r} is the target. Make the folds by another column.")
    return group, time


def groups(column: pd.Series) -> pd.Series:
    """Return each row's group as text."""
    return _enough(as_text(column))


def times(column: pd.Series, decimal: str, place: str) -> pd.Series:
    """Return each row's time as a number or a date."""
    return _enough(_moments(column, decimal, place))


def days(column: pd.Series, decimal: str, place: str) -> pd.Series:
    """Return dates as a feature: the days since the earliest, with NaN for gaps."""
    moments = _moments(column.dropna(), decimal, place, exact=True)
    if moments.dtype.kind == "M":
        moments = (moments - moments.min()) / pd.Timedelta(days=1)
    return moments.reindex(column.index)


def _moments(column: pd.Series, decimal: str, place: str, exact: bool = False) -> pd.Series:
    """Read times. Where they have two readings, the order must agree or, if `exact`, the dates."""
    text = as_text(column)
    readings = []
    if isinstance(column.iloc[0], date) or text.str.match(r"\d{4}-\d\d").any():
        forms = {"ISO8601"}
    else:
        with warnings.catch_warnings(action="ignore"):  # about an order that it had to swap
            forms = {guess_datetime_format(text.iloc[0], dayfirst=first) for first in (False, True)}
    if text.str.fullmatch(r"[-+]?\d*[.,]?\d*").all() or not any(forms):
        numbers = numerals.as_numbers(column, decimal, place)
        readings = [] if numbers is None else [numbers]
    else:
        readings = [pd.to_datetime(text, format=f, errors="coerce", utc=True) for f in forms if f]
    whole = [reading for reading in readings if reading.notna().all()]
    if not whole:
        row = min(readings, key=lambda r: r.isna().sum()).isna().idxmax() if readings else None
        row = text.index[0] if row is None else row
        raise ValueError(
            f"In {column.name!r}, {place} {row} has {text[row]!r}, which cannot be read as a time "
            "like the others. Write all as numbers, or all as dates like 2024-03-31."
        )
    if not (whole[0].equals(whole[-1]) if exact else whole[0].rank().equals(whole[-1].rank())):
        raise ValueError(
            f"The dates in {column.name!r} may have the day first or the month first, and it "
            "matters which. Write them like 2024-03-31."
        )
    return whole[0].rename(column.name)


def _enough(values: pd.Series) -> pd.Series:
    if values.nunique() < LEAST:
        raise ValueError(
            f"Folds by {values.name!r} need {LEAST} different values there, and it has "
            f"{values.nunique()}. Choose a finer column, or add rows."
        )
    return values
