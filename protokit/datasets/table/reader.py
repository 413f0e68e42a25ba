"""The steps from a file or a DataFrame to features and a target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from protokit.core.validation import check_choice
from protokit.datasets.table import columns, files, keys, layout, limits, numerals
from protokit.datasets.table.account import Account, describe, quoted
from protokit.datasets.table.cells import as_text, is_gap, without_gaps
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
    name : str
        The file's name, or "" for a DataFrame.
    free_text : tuple of str
        The columns named by `embed`.
    """

    X: pd.DataFrame
    y: pd.Series
    task: str
    notes: list[str]
    place: str
    groups: pd.Series | None = None
    times: pd.Series | None = None
    name: str = ""
    free_text: tuple[str, ...] = ()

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
    keep: Sequence[str] = (),
    keep_rows: bool = False,
    gaps: Sequence[Any] | None = None,
    embed: Sequence[str] = (),
    progress: Callable[[float], None] | None = None,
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
        The decimal mark. By default the numbers tell; if all are like 1.234, the table is refused.
    skip_rows : int
        Lines above the table.
    header : bool
        Whether the first line names the columns; if not, they are called 1, 2, 3 and so on. By
        default titles and comments are passed over, and a line that looks like data is refused.
    separator : str
        Of a text file: one character, or "tab". By default the one that fits the lines.
    encoding : str
        Of a text file; by default UTF-8.
    sheet : str
        Of a workbook; by default the first that holds a table with the target.
    group, time : column name
        One that tells which rows belong together, or one of numbers or dates that orders them.
    keep : column names
        Columns to use although they look like identifiers, free text or dates.
    keep_rows : bool
        Use the lines that look like a total or a repeated header, or that have too few cells.
    gaps : list
        What stands for a gap, besides an empty cell, in place of "NA", "?" and the like.
    embed : column names
        Columns of free text. They are kept as text, and `compare` uses their meaning.
    progress : callable
        Called with the share of the work done.

    Examples
    --------
    >>> from protokit.datasets import penguins_table
    >>> table = read_table(penguins_table(), "sex")
    >>> table.X.shape, table.task
    ((333, 7), 'classification')
    """
    check_choice("task", task, ("auto", "classification", "regression"))
    check_choice("decimal", "." if decimal is None else decimal, (".", ","))
    tell = progress or (lambda share: None)
    options = skip_rows, header, separator, encoding, sheet, keep_rows
    cells, account = _cells(source, *options, target, lambda share: tell(share / 2))
    (target,), drop, text, keep, embed = (
        layout.find(names, cells, account) for names in ([target], drop, text, keep, embed)
    )
    group, time = keys.find(group, time, target, cells, account)
    if target in drop:
        raise ValueError(f"{target!r} is the target, so it cannot be left out.")
    if both := [name for name in keep if name in (*drop, group)]:
        raise ValueError(f"{quoted(both)} cannot be kept, and also be dropped or name the groups.")
    if both := [name for name in embed if name in (target, *drop, group, time)]:
        raise ValueError(
            f"{quoted(both)} cannot be embedded, and also be the target, be dropped, or name the "
            "groups or times. Give the column one of these roles."
        )
    text, keep = [*text, *embed], [*keep, *embed]

    if not keep_rows:
        total = layout.is_total(cells)
        cells = account.leave_out(cells, total, "a total of the other rows; --keep-rows")
    emptied, spellings = {}, {}
    for done, name in enumerate(cells):
        emptied[name], spellings[name] = without_gaps(cells[name], _listed(gaps))
        tell(0.5 + 0.1 * done / cells.shape[1])
    whole = cells = _usable_rows(pd.DataFrame(emptied), target, group or time, account)

    account.columns = dict.fromkeys(drop, "as asked")
    if group:
        account.columns[group] = "it names the groups"
    asked = len(account.columns)
    for name in cells.columns.drop([target, *account.columns, *text, *keep]):
        if reason := columns.unusable(cells[name]):
            account.columns[name] = reason
    cells = cells.drop(columns=list(account.columns))
    mark = decimal or numerals.decimal_mark(
        cells.drop(columns=text, errors="ignore"), account.place
    )
    if mark == "," and not decimal:
        account.notes.append("Took the comma as the decimal mark (--decimal MARK).")
    units = {}

    def read(name: str) -> pd.Series:
        tell(0.6 + 0.4 * len(features) / cells.shape[1])
        if name in text:
            return as_text(cells[name])
        if name in keep and name != target and columns.are_dates(cells[name]):
            account.notes.append(f"Read {name!r} as days since its earliest date (--text COLUMN).")
            return keys.days(cells[name], mark, account.place)
        if (numbers := numerals.as_numbers(cells[name], mark, account.place)) is None:
            return as_text(cells[name])
        if unit := numerals.unit(cells[name], numbers, mark):
            units[name] = unit
        return numbers

    features: dict[str, pd.Series] = {}
    y = read(target)
    worded = [target] * (y.dtype == object)
    y, task = _usable_target(y, task, cells[target] if target in units else None, account)
    if task == "classification":
        units.pop(target, None)
    cells = cells.loc[y.index]
    for name in cells.columns.drop(target):
        features[name] = read(name)
    X = _informative(features, keep, account)
    account.guessed = len(account.columns) > asked
    if X.empty:
        raise account.refusal("No column is left to predict from.")

    worded += [name for name in X if X[name].dtype == object] + [group] * bool(group)
    if doubtful := [
        f"{quoted(spellings[n])} in {n!r}" for n in worded if spellings[n] and not gaps
    ]:
        account.notes.append(
            f"Took as a gap: {'; '.join(doubtful[:10])}. If that is a value, say what does mark "
            "a gap (--gap TEXT, or --gap '' for empty cells only)."
        )
    if lost := [f"{unit!r} in {n!r}" for n, unit in units.items() if n not in account.columns]:
        account.notes.append(
            f"Read as numbers, without the unit: {', '.join(lost[:10])}. If such values are names, "
            "say so (--text COLUMN)."
        )
    groups = keys.groups(whole[group].loc[y.index]) if group else None
    times = keys.times(whole[time].loc[y.index], mark, account.place) if time else None
    notes = describe(X, y, task, embed) + account.sentences()
    tell(1)
    free_text = tuple(name for name in X if name in embed)
    return Table(X, y, task, notes, account.place, groups, times, files.name_of(source), free_text)


def column_names(
    source: Source,
    skip_rows: int = 0,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str = files.ENCODING,
    sheet: str | None = None,
    keep_rows: bool = False,
) -> list[str]:
    """Return the names that `read_table` would give the columns, under the same file options."""
    return list(_cells(source, skip_rows, header, separator, encoding, sheet, keep_rows)[0])


def _cells(
    source: Source,
    skip_rows: int,
    header: bool | None,
    separator: str | None,
    encoding: str,
    sheet: str | None,
    keep_rows: bool,
    target: Any = None,
    tell: Callable[[float], None] = lambda share: None,
) -> tuple[pd.DataFrame, Account]:
    if isinstance(source, pd.DataFrame):
        limits.check_shape(*source.shape)
        cells = layout.named(source.reset_index(drop=True), list(source))
        others = [name for name in cells if cells[name].dtype.kind not in "iuf"]
        return cells.astype(dict.fromkeys(others, object)), Account("row")
    named = None if header is False else target
    grid, notes = files.read_grid(source, skip_rows, separator, encoding, sheet, named, tell)
    account = Account("line", notes)
    return layout.to_columns(grid, header, keep_rows, account), account


def _listed(gaps: Any) -> list[Any] | None:
    return None if gaps is None else list(gaps) if pd.api.types.is_list_like(gaps) else [gaps]


def _usable_rows(
    cells: pd.DataFrame, target: str, key: str | None, account: Account
) -> pd.DataFrame:
    """Keep the rows that have a target and, if folds go by a column, a value there."""
    _check_enough(cells, account)
    for name in filter(None, (target, key)):
        empty = is_gap(cells[name])
        if (~empty).sum() < limits.MIN_ROWS <= empty.sum():
            raise account.refusal(
                f"Column {name!r} has no value in {empty.sum():,} of its {len(cells):,} rows. "
                "Fill it in, or choose another column."
            )
        cells = account.leave_out(cells, empty, "no target" if name == target else f"no {name!r}")
    _check_enough(cells, account)
    return cells


def _informative(features: dict[str, pd.Series], keep: list[str], account: Account) -> pd.DataFrame:
    """Return the features that can help to predict."""
    reasons = {n: columns.uninformative(v) for n, v in features.items() if n not in keep}
    reasons = {name: reason for name, reason in reasons.items() if reason}
    if len(reasons) == len(features):  # With nothing else to go on, x = 1, 2, 3, … is the input.
        for name in [name for name in reasons if reasons[name] == columns.COUNTER]:
            account.notes.append(f"Kept {name!r}, though it counts the rows: nothing else is left.")
            del reasons[name]
    account.columns |= reasons
    return pd.DataFrame({name: features[name] for name in features if name not in reasons})


def _usable_target(
    y: pd.Series, task: str, typed: pd.Series | None, account: Account
) -> tuple[pd.Series, str]:
    """Keep the rows whose target can be learned and tested."""
    y = account.leave_out(y, y.isna(), "no target")
    _check_enough(y, account)
    y, task = as_target(y, task, typed)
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
        lost = sum(map(len, account.rows.values()))
        cure = "Mend those left out." if len(rows) + lost >= limits.MIN_ROWS else "Add rows."
        raise account.refusal(f"{problem} {cure}")
