"""Reading a table of your own into features and a target, with an account of what was left out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd

from protokit.datasets import table_columns as columns
from protokit.datasets import table_file as files
from protokit.datasets.table_file import quoted
from protokit.validation import check_choice, check_count

MIN_ROWS = 20
MIN_CLASS = 6  # one row for the test set and one for each of five folds
MAX_CLASSES = 50

Source: TypeAlias = str | PathLike[str] | IO[bytes] | pd.DataFrame

_IDENTIFIER = re.compile(r"(?i:(.*[\s_.-])?(id|uuid)|id[\s_.-].*|index|unnamed: 0)|.*[a-z]I[dD]")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum|summe|gesamt|totale|average|mean", re.IGNORECASE)


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """A table that is ready for `compare`.

    Attributes
    ----------
    X : DataFrame
        The features: floats with NaN for gaps, or text with "" for gaps. Nothing is filled in or
        scaled yet. The index is each row's line in the file, or its position in a DataFrame.
    y : Series
        The target: text for classification, floats for regression.
    task : "classification" or "regression"
    notes : list of str
        What was read and what was left out, a sentence each.
    place : "line" or "row"
        What the index counts.
    """

    X: pd.DataFrame
    y: pd.Series
    task: str
    notes: list[str]
    place: str

    def __repr__(self) -> str:
        return "\n".join(self.notes)


def read_table(
    source: Source,
    target: str | int,
    *,
    task: str = "auto",
    drop: Sequence[str] = (),
    text: Sequence[str] = (),
    decimal: str | None = None,
    skip_rows: int = 0,
    header: bool | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Table:
    """Read a CSV, TSV or xlsx file, or a DataFrame. docs/own-data.md gives the rules and limits.

    Parameters
    ----------
    source : path, file opened as bytes, or DataFrame
    target : str
        The column to predict.
    task : "auto", "classification" or "regression"
        "auto" takes text, and up to 20 different whole numbers, as classes.
    drop, text : column names
        Columns to leave out, and columns to read as categories although they hold numbers.
    decimal : "." or ","
        The decimal mark. Needed only if the numbers do not show it.
    skip_rows : int
        Lines above the table.
    header : bool
        Whether the first line names the columns; if not, they are called 1, 2, 3 and so on. By
        default it does, and a first line that looks like a title or like data is refused.
    encoding : str
        Of a text file.
    sheet : str
        Of a workbook; by default the first.

    Examples
    --------
    >>> from protokit.datasets import penguins_table
    >>> table = read_table(penguins_table(), "sex")
    >>> table.X.shape, table.task
    ((333, 7), 'classification')
    """
    check_choice("task", task, ("auto", "classification", "regression"))
    check_choice("decimal", "." if decimal is None else decimal, (".", ","))
    notes: list[str] = []
    left_out: dict[str, list[int]] = {}
    cells, usual_mark = _cells(source, skip_rows, header, encoding, sheet, notes, left_out)
    place = "row" if isinstance(source, pd.DataFrame) else "line"
    (target,), drop, text = (_find(names, cells) for names in ([target], drop, text))
    if target in drop:
        raise ValueError(f"{target!r} is the target, so it cannot be left out.")

    def leave_out(rows: pd.Series, reason: str) -> pd.DataFrame:
        left_out.setdefault(reason, []).extend(rows.index[rows])
        return cells[~rows]

    cells = leave_out(_is_summary(cells), "a total of the other rows")
    cells = leave_out(columns.is_gap(cells[target]), "no target")
    unused = {
        name: reason
        for name in cells.columns.drop(target)
        if (reason := "as asked" if name in drop else name not in text and _unusable(cells[name]))
    }
    mark = decimal or columns.decimal_mark(cells.drop(columns=[*unused, *text]), usual_mark, place)
    if mark == ",":
        notes.append("Numbers were read with a decimal comma.")

    def read(name: str) -> pd.Series:
        numbers = None if name in text else columns.as_numbers(cells[name], mark, place)
        return columns.as_text(cells[name]) if numbers is None else numbers

    y = read(target)
    cells = leave_out(y.isna(), "no target")
    _check_enough(len(cells), left_out, place)
    y, task = _as_target(y.dropna(), task)
    if task == "classification":
        rare = y.map(y.value_counts()) < MIN_CLASS
        reason = f"a class with fewer than {MIN_CLASS} rows: {quoted(y[rare].unique(), 10)}"
        cells, y = leave_out(rare, reason), y[~rare]
        _check_enough(len(cells), left_out, place)
    if y.nunique() < 2:
        raise ValueError(
            f"The target {target!r} is the same in every usable row, so there is nothing to "
            f"predict. Choose another column. {' '.join(_row_notes(left_out, place))}".strip()
        )

    features = {name: read(name) for name in cells if name != target and name not in unused}
    unused |= {name: why for name, values in features.items() if (why := _uninformative(values))}
    dropped = [f"Left out column {name!r}: {reason}." for name, reason in unused.items()]
    X = pd.DataFrame({name: values for name, values in features.items() if name not in unused})
    if X.empty:
        raise ValueError(" ".join(["No column is left to predict from.", *dropped]))
    notes = _describe(X, y, task) + notes + dropped + _row_notes(left_out, place)
    return Table(X, y, task, notes, place)


def column_names(
    source: Source,
    skip_rows: int = 0,
    header: bool | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> list[str]:
    """Return the names that `read_table` would give the columns, under the same file options."""
    return list(_cells(source, skip_rows, header, encoding, sheet, [], {})[0])


def _cells(
    source: Source,
    skip_rows: int,
    header: bool | None,
    encoding: str,
    sheet: str | None,
    notes: list[str],
    left_out: dict[str, list[int]],
) -> tuple[pd.DataFrame, str | None]:
    """Return the cells under distinct names, and the decimal mark that the format suggests."""
    check_count("The number of rows to skip", skip_rows, 0)
    mark: str | None = "."
    if isinstance(source, pd.DataFrame):
        files.check_shape(*source.shape)
        cells = source.reset_index(drop=True)
        cells = cells.apply(lambda c: c if c.dtype.kind in "iuf" else c.astype(object))
    else:
        if isinstance(source, str | PathLike):
            path = Path(source).expanduser()
            files.check_bytes(path.stat().st_size)
            name, data = path.name, path.read_bytes()
        elif hasattr(source, "read") and isinstance(
            data := source.read(files.MAX_BYTES + 1), bytes
        ):
            name = str(getattr(source, "name", ""))
            files.check_bytes(len(data))
        else:
            raise ValueError(
                f"The table must be a path or a DataFrame, but it is a {type(source).__name__}. "
                "For arrays, pass pandas.DataFrame(X).assign(target=y)."
            )
        if files.is_workbook(name):
            lines = files.sheet_lines(data, sheet, skip_rows, notes)
        else:
            lines, separator = files.text_lines(data, encoding, skip_rows)
            mark = "." if separator == "," else None
        try:
            cells = files.to_columns(lines, header, left_out)
        except ValueError as error:  # the cause may be that the table is on another sheet
            raise ValueError(" ".join([str(error), *notes])) from None

    names = [columns.tidy(name) or f"unnamed {j + 1}" for j, name in enumerate(cells)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Several columns are called {quoted(repeated)}. Give each its own name.")
    return cells.set_axis(names, axis=1), mark


def _find(wanted: Sequence[Any], cells: pd.DataFrame) -> list[str]:
    """Return the columns meant. Spacing is ignored, and so is case where that leaves no doubt."""
    found = []
    for given in [wanted] if isinstance(wanted, str) else wanted:
        name = columns.tidy(given)
        alike = [name] if name in cells else [c for c in cells if c.casefold() == name.casefold()]
        if len(alike) != 1:
            raise ValueError(f"There is no column {given!r}. The columns are {quoted(cells)}.")
        found += alike
    return found


def _is_summary(cells: pd.DataFrame) -> pd.Series:
    """Mark rows at the foot of the table that start with a word like "Total", found only there."""
    foot = [
        row
        for row in cells.index[-3:]
        for name, cell in cells.loc[row].head(2).items()
        if _TOTAL.fullmatch(str(cell)) and (cells[name] == cell).sum() == 1
    ]
    return pd.Series(cells.index.isin(foot), cells.index)


def _unusable(column: pd.Series) -> str:
    """Give the reason, if there is one, not even to read a column."""
    if columns.is_gap(column).all():
        return "it is empty"
    if _IDENTIFIER.fullmatch(str(column.name)) and column.nunique() > len(column) / 2:
        return "an identifier, by its name"
    if columns.holds_dates(column):
        return "dates or times (turn them into numbers, such as the month, to use them)"
    return ""


def _uninformative(values: pd.Series) -> str:
    """Give the reason, if there is one, why a column that was read cannot help to predict."""
    if values.nunique() < 2:
        return "it has only one value"
    if values.dtype == object:
        filled = values[values != ""]
        if filled.nunique() > max(len(filled) / 2, 10):
            return "an identifier or free text, since most of its values differ"
    elif str(values.name).startswith("unnamed ") and values.is_unique and not (values % 1).any():
        return "an identifier, since it has no name and a different whole number in each row"
    elif values.iloc[0] <= 1 and np.array_equal(np.diff(values), np.diff(values.index)):
        return "an identifier, since it counts the rows"
    return ""


def _as_target(y: pd.Series, task: str) -> tuple[pd.Series, str]:
    distinct, numeric = y.nunique(), y.dtype != object
    if task == "auto":
        codes = numeric and not (y % 1).any() and distinct <= min(20, len(y) / MIN_CLASS)
        task = "classification" if not numeric or codes or distinct == 2 else "regression"
    if task == "regression" and not numeric:
        raise ValueError(
            f"Regression needs numbers, but the target {y.name!r} holds text such as "
            f"{y.iloc[0]!r}. Choose another target, or classification."
        )
    if task == "classification" and distinct > MAX_CLASSES:
        raise ValueError(
            f"The target {y.name!r} has {distinct:,} different values, such as "
            f"{quoted(y.unique().tolist()[:3])}, and the limit is {MAX_CLASSES} classes. Choose "
            "another target, merge classes or, if these are amounts, write them as plain numbers "
            "and use regression."
        )
    return columns.as_text(y) if task == "classification" else y, task


def _check_enough(rows: int, left_out: dict[str, list[int]], place: str) -> None:
    if rows < MIN_ROWS:
        problem = f"Only {rows} rows can be used, and a comparison needs {MIN_ROWS}. Add rows."
        raise ValueError(" ".join([problem, *_row_notes(left_out, place)]))


def _row_notes(left_out: dict[str, list[int]], place: str) -> list[str]:
    return [
        f"Left out {_count(len(rows), 'row')} ({reason}): {place}{'s' * (len(rows) > 1)} "
        f"{quoted(sorted(map(int, rows)), 20)}."
        for reason, rows in left_out.items()
        if rows
    ]


def _describe(X: pd.DataFrame, y: pd.Series, task: str) -> list[str]:
    notes = [f"Read {_count(len(X), 'row')} and {_count(X.shape[1], 'feature')}."]
    if task == "classification":
        sizes = y.value_counts().sort_index()
        listed = ", ".join(f"{label!r} {size:,}" for label, size in sizes.items())
        notes.append(f"Task: classification of {y.name!r}, {len(sizes)} classes ({listed}).")
    else:
        span = f"from {y.min():.6g} to {y.max():.6g}, mean {y.mean():.6g}"
        notes.append(f"Task: regression of {y.name!r}, {span}.")
    if worded := [name for name in X if X[name].dtype == object]:
        notes.append(f"Text features, read as categories: {quoted(worded)}.")
    for column in [y, *(X[name] for name in worded)]:
        values = pd.Series(column.unique() if column.dtype == object else [], dtype=object)
        plain = values.map(lambda value: normalize("NFKC", value).casefold().rstrip("."))
        if len(alike := values[plain.duplicated(keep=False)]):
            notes.append(
                f"Kept apart in {column.name!r}, though they look alike: {quoted(alike, 10)}."
            )
    gaps = (X.isna() | (X == "")).sum()
    if gaps.any():
        listed = ", ".join(f"{name!r} {count:,}" for name, count in gaps[gaps > 0].head(20).items())
        notes.append(f"Gaps: {gaps.sum():,} in {_count((gaps > 0).sum(), 'feature')} ({listed}).")
    if repeats := pd.concat([X, y], axis=1).duplicated().sum():
        notes.append(
            f"Kept {_count(repeats, 'row')} equal to an earlier one. Copies of one case make every "
            "score look better than it is."
        )
    return notes


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * int(number != 1)}"
