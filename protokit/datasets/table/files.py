"""From a CSV, TSV or xlsx file to a grid of cells. pandas reads; this file words its errors."""

import csv
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias
from warnings import catch_warnings
from zipfile import BadZipFile, ZipFile

import pandas as pd

from protokit.core.validation import check_count
from protokit.datasets.table import limits
from protokit.datasets.table.account import quoted

File: TypeAlias = str | PathLike[str] | IO[bytes]
Source: TypeAlias = File | pd.DataFrame

ENCODING = "utf-8-sig"  # UTF-8, with or without the mark that Excel puts at the start
OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".json", ".zip", ".gz", ".xz")
# Cells stay as they were typed. One row past the limit is enough to refuse a table.
AS_TYPED = {"header": None, "dtype": object, "na_filter": False, "nrows": limits.MAX_ROWS + 2}


def read_grid(
    file: File, skip_rows: int, separator: str | None, encoding: str, sheet: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """Return the cells, indexed by line number, and any notes. A short line ends in None."""
    check_count("The number of rows to skip", skip_rows, 0)
    name, data = _load(file)
    suffix = Path(name).suffix.lower()
    if suffix in OTHER_FORMATS:
        raise ValueError(f"{suffix} files cannot be read. Save the table as CSV, TSV or xlsx.")
    if suffix in (".xlsx", ".xlsm"):
        grid, notes = _read_sheet(data, skip_rows, sheet)
    else:
        grid, notes = _read_text(data, skip_rows, separator, encoding), []
    limits.check_shape(len(grid) - 1, grid.shape[1])
    return grid.set_axis(grid.index + skip_rows + 1), notes


def _load(file: Any) -> tuple[str, bytes]:
    if isinstance(file, str | PathLike):
        with Path(file).expanduser().open("rb") as stream:
            return _load(stream)
    if not (hasattr(file, "read") and isinstance(data := file.read(limits.MAX_BYTES + 1), bytes)):
        raise ValueError(
            f"The table must be a path or a DataFrame, but it is a {type(file).__name__}. "
            "For arrays, pass pandas.DataFrame(X).assign(target=y)."
        )
    if not data.strip():
        raise ValueError("The file is empty. Save the table again.")
    limits.check_bytes(len(data))
    return str(getattr(file, "name", "")), data


def _read_text(data: bytes, skip_rows: int, separator: str | None, encoding: str) -> pd.DataFrame:
    separator = "\t" if separator in ("tab", r"\t") else separator
    if separator is not None and len(separator) != 1:
        raise ValueError(f"The separator must be one character or 'tab', but it is {separator!r}.")
    try:
        grid = pd.read_csv(
            BytesIO(data),
            sep=separator,  # Given None, pandas takes it from the first line.
            engine="python",
            encoding=encoding,
            skiprows=skip_rows,
            skipinitialspace=True,
            skip_blank_lines=False,
            **AS_TYPED,
        )
    except (UnicodeError, LookupError):
        raise ValueError(
            f"The file is not text in the encoding {encoding!r}. Save it as 'CSV UTF-8' or xlsx, "
            "or set the encoding: --encoding cp1252 for Excel's plain CSV in Western Europe and "
            "the Americas, --encoding utf-16 for its 'Unicode Text'."
        ) from None
    except (pd.errors.ParserError, pd.errors.EmptyDataError, csv.Error) as error:
        raise ValueError(
            f"The file cannot be split into cells: {error}. Look for a doubled separator or a "
            "stray quotation mark. If a title or an empty line stands above the table, skip it "
            "(--skip-rows N). If neither helps, name the separator (--separator ';')."
        ) from None
    # A first line such as `1,5;2,5` or `mass, kg;age` may have been split at the wrong mark.
    if separator is None and (left := [c for c in grid.iloc[0] if set(c or "") & set(";|\t")]):
        raise ValueError(
            f"Line {skip_rows + 1} can be split in more than one way: one cell would be "
            f"{left[0]!r}. Name the separator (--separator ';', ',', '|' or tab) or, if that line "
            "is a title, skip it (--skip-rows N)."
        )
    return grid


def _read_sheet(data: bytes, skip_rows: int, sheet: str | None) -> tuple[pd.DataFrame, list[str]]:
    try:
        # A workbook is a zip file, and its markup takes several times the space of the cells.
        unpacked = sum(part.file_size for part in ZipFile(BytesIO(data)).infolist())
        limits.check_bytes(unpacked, 2 * limits.MAX_BYTES)
        # The warnings are about styles and charts, which do not matter here.
        with catch_warnings(action="ignore"), pd.ExcelFile(BytesIO(data), "openpyxl") as book:
            names = book.sheet_names
            sheet = sheet or names[0]
            if sheet not in names:
                raise ValueError(f"There is no sheet {sheet!r}. The sheets are {quoted(names)}.")
            grid = pd.read_excel(book, sheet, skiprows=skip_rows, **AS_TYPED)
    except (BadZipFile, KeyError, OSError, SyntaxError):
        raise ValueError(
            "The file is not an xlsx workbook, or it is damaged or protected by a password. Open "
            "it in a spreadsheet program and save it again as xlsx or CSV."
        ) from None
    note = f"Read the sheet {sheet!r}, out of {quoted(names)} (--sheet NAME)."
    return grid.fillna("#N/A"), [note] * (len(names) > 1)  # pandas reads an error cell as NaN
