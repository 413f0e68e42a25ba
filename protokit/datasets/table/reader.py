"""The steps from a file or a DataFrame to features and a target."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from protokit.core.validation import check_choice
from protokit.datasets.table import columns, files, keys, layout, limits, numerals
from protokit.datasets.table.account import Account, describe, quoted
from protokit.datasets.table.cells import as_text, is_gap
from protokit.datasets.table.files import Source
from protokit.datasets.table.target import as_target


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
    groups, times : Series or None
        The columns named by `group` and `time`: text, and numbers or dates.
    """

    X: pd.DataFrame
    y: pd.Series
    task: str
    notes: list[str]
    place: str
    groups: pd.Series | None = None
    times: pd.Series | None = None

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
    separator: str | None = None,
    encoding: str = files.ENCODING,
    sheet: str | None = None,
    group: str | None = None,
    time: str | None = None,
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
        The decimal mark. By default a point, and a table with only numbers like 1.234 is refused.
    skip_rows : int
        Lines above the table.
    header : bool
        Whether the first line names the columns; if not, they are called 1, 2, 3 and so on. By
        default it does, and a first line that looks like a title or like data is refused.
    separator : str
        Of a text file: one character, or "tab". By default pandas takes it from the first line.
    encoding : str
        Of a text file; by default UTF-8.
    sheet : str
        Of a workbook; by default the first.
    group, time : column name
        One that tells which rows belong together, or one of numbers or dates that orders them.

    Examples
    --------
    >>> from protokit.datasets import penguins_table
    >>> table = read_table(penguins_table(), "sex")
    >>> table.X.shape, table.task
    ((333, 7), 'classification')
    """
    check_choice("task", task, ("auto", "classification", "regression"))
    check_choice("decimal", "." if decimal is None else decimal, (".", ","))
    cells, account = _cells(source, skip_rows, header, separator, encoding, sheet)
    (target,), drop, text = (layout.find(names, cells, account) for names in ([target], drop, text))
    if target in drop:
        raise ValueError(f"{target!r} is the target, so it cannot be left out.")

    cells = account.leave_out(cells, layout.is_total(cells), "a total of the other rows")
    cells = account.leave_out(cells, is_gap(cells[target]), "no target")
    group, time = keys.find(group, time, target, cells, account)
    for key in filter(None, (group, time)):
        cells = account.leave_out(cells, is_gap(cells[key]), f"no {key!r}")
    _check_enough(cells, account)
    whole = cells
    account.columns = dict.fromkeys(drop, "as asked")
    if group:
        account.columns[group] = "it names the groups"
    for name in cells.columns.drop([target, *account.columns, *text]):
        if reason := columns.unusable(cells[name]):
            account.columns[name] = reason
    cells = cells.drop(columns=list(account.columns))
    if decimal is None:
        numerals.refuse_unclear_mark(cells.drop(columns=text, errors="ignore"), account.place)

    def read(name: str) -> pd.Series:
        if name in text:
            return as_text(cells[name])
        numbers = numerals.as_numbers(cells[name], decimal or ".", account.place)
        return as_text(cells[name]) if numbers is None else numbers

    y, task = _usable_target(read(target), task, account)
    cells = cells.loc[y.index]
    features = {name: read(name) for name in cells.columns.drop(target)}
    for name, values in features.items():
        if reason := columns.uninformative(values):
            account.columns[name] = reason
    X = pd.DataFrame({name: features[name] for name in features if name not in account.columns})
    if X.empty:
        raise account.refusal("No column is left to predict from.")
    groups = keys.groups(whole[group].loc[y.index]) if group else None
    times = keys.times(whole[time].loc[y.index], decimal or ".", account.place) if time else None
    notes = describe(X, y, task) + account.sentences()
    return Table(X, y, task, notes, account.place, groups, times)


def column_names(
    source: Source,
    skip_rows: int = 0,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str = files.ENCODING,
    sheet: str | None = None,
) -> list[str]:
    """Return the names that `read_table` would give the columns, under the same file options."""
    return list(_cells(source, skip_rows, header, separator, encoding, sheet)[0])


def _cells(
    source: Source,
    skip_rows: int,
    header: bool | None,
    separator: str | None,
    encoding: str,
    sheet: str | None,
) -> tuple[pd.DataFrame, Account]:
    if isinstance(source, pd.DataFrame):
        limits.check_shape(*source.shape)
        cells = layout.named(source.reset_index(drop=True), list(source))
        others = [name for name in cells if cells[name].dtype.kind not in "iuf"]
        return cells.astype(dict.fromkeys(others, object)), Account("row")
    grid, notes = files.read_grid(source, skip_rows, separator, encoding, sheet)
    account = Account("line", notes)
    return layout.to_columns(grid, header, account), account


def _usable_target(y: pd.Series, task: str, account: Account) -> tuple[pd.Series, str]:
    """Keep the rows whose target can be learned and tested."""
    y = account.leave_out(y, y.isna(), "no target")
    _check_enough(y, account)
    y, task = as_target(y, task)
    if task == "classification":
        rare = y.map(y.value_counts()) < limits.MIN_CLASS
        reason = f"a class with fewer than {limits.MIN_CLASS} rows: {quoted(y[rare].unique(), 10)}"
        y = account.leave_out(y, rare, reason)
        _check_enough(y, account)
    if y.nunique() < 2:
        raise account.refusal(
            f"The target {y.name!r} is the same in every usable row, so there is nothing to "
            "predict. Choose another column."
        )
    return y, task


def _check_enough(rows: pd.DataFrame | pd.Series, account: Account) -> None:
    if len(rows) < limits.MIN_ROWS:
        problem = f"Only {len(rows)} rows can be used, and a comparison needs {limits.MIN_ROWS}."
        raise account.refusal(f"{problem} Add rows.")
