"""What a column holds. A column of numbers is read as numbers, or refused with a reason."""

import re
from datetime import date, time, timedelta
from numbers import Real
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

GAPS = {"", "na", "n/a", "nan", "null", "?", "#n/a", "<na>"}
# These could be the names of classes, so they count as gaps only among numbers.
NUMERIC_GAPS = GAPS | {"-", "--", "–", "—", ".", "none", "missing", "n.a.", "#div/0!", "#value!"}
LARGEST = 1e100  # squared distances must not overflow

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|(?:USD|EUR|GBP|CHF)\s)"
_PARTS = re.compile(
    rf"(?P<sign>[-+]?)\s*(?P<before>{_CURRENCY}?)\s*(?P<digits>[-+]?[.,]?\d(?:[\d.,'’\s]*\d)?"
    r"[.,]?(?:[eE][-+]?\d+)?)\s*(?P<after>\D{0,12})"
)
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:\d*|[1-9]\d{{0,2}}(?:[{other}'’\s]\d{{3}})+)(?:[{mark}]\d*)?"
        r"(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_DATE = re.compile(
    r"(?:\d{1,4}([-/.])\s?(?:\d{1,2}|[^\W\d]{3,9})\1\s?\d{1,4}|\d{1,2}:\d\d)(?:[\sT:].*)?"
    r"|(?:\d{1,2}\s[^\W\d]{3,9}\.?|[^\W\d]{3,9}\.?\s\d{1,2},)\s\d{4}"
)


def looks_numeric(cell: Any) -> bool:
    """Tell whether a cell is a number under either decimal mark."""
    return any(_parse(cell, mark) for mark in ".,")


def is_gap(column: pd.Series, gaps: set[str] = GAPS) -> pd.Series:
    """Mark the cells that hold no value."""
    spellings = [c for c in column.unique() if isinstance(c, str) and c.strip().lower() in gaps]
    return column.isna() | column.isin(spellings)


def holds_dates(column: pd.Series) -> bool:
    """Tell whether most of a column's values are dates or times."""
    sample = column[~is_gap(column)].head(200)
    dates = [isinstance(c, date | time | timedelta) or _DATE.fullmatch(str(c)) for c in sample]
    return sum(map(bool, dates)) > len(dates) / 2


def tidy(value: Any) -> str:
    """Return text with single spaces, and with each accented letter spelled one way."""
    return " ".join(normalize("NFC", str(value)).split())


def as_text(column: pd.Series) -> pd.Series:
    """Return a column as tidy strings, with gaps as empty strings."""

    def spell(cell: Any) -> str:
        whole = isinstance(cell, float) and cell.is_integer()
        return tidy(int(cell) if whole else cell)

    return column.astype(object).map(spell).where(~is_gap(column), "").astype(object)


def decimal_mark(cells: pd.DataFrame, usual: str | None, place: str) -> str:
    """Return the only decimal mark that fits the table's numbers, or `usual` if both do."""
    proof: dict[str, str] = {}
    doubt = ""
    for name, column in cells.items():
        spelled = column[[isinstance(c, str) and ("," in c or "." in c) for c in column]]
        if spelled.empty or not _mostly_numbers(column):
            continue
        for row, cell in spelled.drop_duplicates().head(1000).items():
            fits = [mark for mark in ".," if _parse(cell, mark)]
            where = f"{cell!r} (column {name!r}, {place} {row})"
            if len(fits) == 1:
                proof.setdefault(fits[0], where)
            elif fits and not (usual and usual in cell):
                doubt = doubt or where
    if len(proof) == 2:
        raise ValueError(
            f"The table mixes decimal marks: {proof['.']} and {proof[',']}. Use one throughout. "
            "If one of these columns holds codes, read it as text (--text COLUMN)."
        )
    if doubt and not proof:
        raise ValueError(
            f"{doubt} could have a decimal mark or a thousands separator. Set the decimal mark "
            "(--decimal . or --decimal ,)."
        )
    return next(iter(proof), usual or ".")


def as_numbers(column: pd.Series, mark: str, place: str) -> pd.Series | None:
    """Return a column as floats with NaN for gaps, or None if it holds text."""
    if column.dtype.kind in "iuf":
        numbers = column.astype(float)
    elif _mostly_numbers(column):
        filled = column[~is_gap(column, NUMERIC_GAPS)]
        parsed = {cell: _parse(cell, mark) for cell in filled.unique()}
        # "12 kg" and "15 kg" are numbers, and so is 0 among them, but "12 kg" and "15 g" are not.
        units = filled.map({cell: found[1] for cell, found in parsed.items() if found})
        unit = units[filled.map({c: bool(f and f[0]) for c, f in parsed.items()})].mode().get(0, "")
        values = {c: f[0] for c, f in parsed.items() if f and (f[1] == unit or f == (0, ""))}
        if len(values) < len(parsed):
            row = filled.index[~filled.isin(list(values))][0]
            raise ValueError(
                f"Column {column.name!r} holds numbers, but {place} {row} has {filled[row]!r}, "
                f"which is not a number like the others with the decimal mark {mark!r}. Correct "
                "or empty that cell, read the column as text (--text COLUMN), or leave it out "
                "(--drop COLUMN)."
            )
        numbers = filled.map(values).astype(float).reindex(column.index)
    else:
        return None
    if (huge := numbers.index[numbers.abs() > LARGEST]).size:
        raise ValueError(
            f"Column {column.name!r} has {numbers[huge[0]]} on {place} {huge[0]}, which is too "
            "large to compute with. Correct or empty that cell."
        )
    return numbers


def _mostly_numbers(column: pd.Series) -> bool:
    """Count by rows and by different values, so that neither a typo nor a common word decides."""
    counts = column[~is_gap(column, NUMERIC_GAPS)].value_counts().head(2000)
    found = [_parse(cell, ".") or _parse(cell, ",") for cell in counts.index]
    units = [number[1] for number in found if number]
    if "" not in units and len(set(units)) > len(units) / 2:
        return False  # names such as 1st, 2nd and 3rd
    numeric = np.array([number is not None for number in found])
    return (
        bool(numeric.mean() > 0.5 or counts[numeric].sum() >= counts.sum() / 2) if units else False
    )


def _parse(cell: Any, mark: str) -> tuple[float, str] | None:
    """Return a cell's value and its unit, such as "%" or "", or None if it is not a number."""
    if not isinstance(cell, str):
        return (float(cell), "") if isinstance(cell, Real) and not isinstance(cell, bool) else None
    text = cell.strip().lstrip("'").replace("−", "-")
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus sign
        text = f"-{text[1:-1]}"
    parts = _PARTS.fullmatch(text) if len(text) < 80 else None
    if not (parts and _NUMBER[mark].fullmatch(parts["digits"])):
        return None
    value = float(re.sub(rf"[^-+\deE{mark}]", "", parts["digits"]).replace(",", "."))
    negative = parts["sign"] == "-" or parts["after"] == "-"
    return -value if negative else value, parts["before"].strip() + parts["after"].strip("-")
