"""From a CSV, TSV or xlsx file to named columns of cells, each row known by its line."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from io import BytesIO, StringIO
from itertools import islice
from pathlib import Path
from typing import Any
from warnings import catch_warnings
from zipfile import BadZipFile, ZipFile

import pandas as pd

from protokit.datasets.table_columns import looks_numeric

MAX_BYTES = 50_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000

Lines = dict[int, list[Any]]  # the cells on each line that is not empty


def check_bytes(size: int, limit: int = MAX_BYTES) -> None:
    """Refuse a file that is too large, before it is read."""
    if size > limit:
        raise ValueError(
            f"The file holds {size / 1e6:,.1f} MB, and the limit is {limit / 1e6:.0f} MB. Save a "
            "random sample of its rows as CSV."
        )


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table that is too large."""
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise ValueError(
            f"The table is too large. The limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells. Use a random sample of its rows, or fewer columns."
        )


def text_lines(data: bytes, encoding: str, skip_rows: int) -> tuple[Lines, str]:
    """Return the lines of a CSV or TSV file, and the character that separates its cells."""
    cure = (
        "Save it as 'CSV UTF-8' or xlsx, or set the encoding option: cp1252 for Excel's plain CSV "
        "in Western Europe and the Americas, utf-16 for its 'Unicode Text'."
    )
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"There is no text encoding called {encoding!r}. {cure}") from None
    except UnicodeError:
        raise ValueError(f"The file is not text in the encoding {encoding}. {cure}") from None
    if "\0" in text:
        raise ValueError(f"The file is not text in the encoding {encoding}. {cure}")

    def numbered(separator: str, strict: bool = True) -> Iterable[tuple[int, list[str]]]:
        lines = islice(StringIO(text, newline=None), skip_rows, None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        start = skip_rows + 1
        try:
            for cells in reader:
                yield start, cells
                start = skip_rows + reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise ValueError(
                    f"Line {start} cannot be split into cells ({error}). Look there for a "
                    "quotation mark that is stray or never closed."
                ) from None

    def regularity(separator: str) -> int:
        widths = Counter(len(cells) for _, cells in islice(numbered(separator, False), 100))
        return max((count for width, count in widths.items() if width > 1), default=0)

    separator = max("\t;|,", key=regularity)  # the comma loses a tie: it may be a decimal mark
    return _filled(numbered(separator)), separator


def sheet_lines(data: bytes, sheet: str | None, skip_rows: int, notes: list[str]) -> Lines:
    """Return the lines of one sheet of an xlsx workbook."""
    from openpyxl import load_workbook

    try:
        # A workbook is a zip file, and its markup takes several times the space of the cells.
        check_bytes(
            sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()), 2 * MAX_BYTES
        )
        with catch_warnings(action="ignore"):  # about styles and charts, which do not matter here
            book = load_workbook(BytesIO(data), read_only=True, data_only=True)
            names = [page.title for page in book.worksheets]
            if sheet is not None and sheet not in names:
                raise ValueError(f"There is no sheet {sheet!r}. The sheets are {quoted(names)}.")
            page = book[sheet or names[0]]
            if len(names) > 1:
                notes.append(
                    f"Read the sheet {page.title!r}, out of {quoted(names)} (--sheet NAME)."
                )
            page.reset_dimensions()  # some programs record them wrongly
            lines = _filled(islice(enumerate(page.values, 1), skip_rows, None))
    except (BadZipFile, KeyError, OSError, SyntaxError):
        raise ValueError(
            "The file is not an xlsx workbook, or it is damaged or protected by a password. Open "
            "it in a spreadsheet program and save it again as xlsx or CSV."
        ) from None
    width = max(map(_reach, lines.values()), default=0)  # a sheet does not store empty cells
    check_shape(len(lines) - 1, width)
    return {line: (cells + [""] * width)[:width] for line, cells in lines.items()}


def is_workbook(name: str) -> bool:
    """Tell a workbook from text by the file's name, and refuse the formats that are neither."""
    suffix = Path(name).suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".json", ".zip", ".gz", ".xz"):
        raise ValueError(f"{suffix} files cannot be read. Save the table as CSV, TSV or xlsx.")
    return suffix in (".xlsx", ".xlsm")


def to_columns(lines: Lines, header: bool | None, left_out: dict[str, list[int]]) -> pd.DataFrame:
    """Name the columns, and set aside the lines that are not rows of the table."""
    if len(lines) < 2:
        raise ValueError("The file has no rows of data. Check the file and the rows to skip.")
    width = Counter(map(len, lines.values())).most_common(1)[0][0]
    if width < 2:
        raise ValueError(
            "The table has only one column. In a text file, separate the cells with commas, "
            "semicolons or tabs."
        )
    top: list[Any] = [""] * width
    if header is not False:
        if header is None:
            _check_header(lines)
        top = lines.pop(next(iter(lines)))
        top = (top + [""] * width)[: max(width * (len(top) >= width), _reach(top))]
        width = len(top)

    rows = {}
    for line, cells in lines.items():
        if _reach(cells) > width:
            raise ValueError(
                f"Line {line} has {_reach(cells)} cells, but the table has {width} columns. Look "
                "there for a doubled separator or for one inside a cell that is not in quotes, "
                "and check that every column has a name."
            )
        if cells[: _reach(cells)] == top[: _reach(top)]:
            left_out.setdefault("the header again", []).append(line)
        elif len(cells) < _reach(top) or (header is False and len(cells) < width):
            left_out.setdefault("too few cells", []).append(line)
        else:
            rows[line] = (cells + [""] * width)[:width]
    check_shape(len(rows), width)
    names = [str(j + 1) for j in range(width)] if header is False else top
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=names, dtype=object)


def quoted(values: Iterable[Any], most: int = 60) -> str:
    """List names or values for a message."""
    values = list(values)
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(repr, values[:most])) + rest


def _filled(numbered: Iterable[tuple[int, Sequence[Any]]]) -> Lines:
    lines: Lines = {}
    for line, raw in numbered:
        cells = ["" if c is None else c.strip() if isinstance(c, str) else c for c in raw]
        if reach := _reach(cells):
            check_shape(len(lines), reach)
            lines[line] = cells[:MAX_COLUMNS]
    return lines


def _reach(cells: list[Any]) -> int:
    """Return the number of cells up to the last one that holds anything."""
    return next((j for j in range(len(cells), 0, -1) if cells[j - 1] != ""), 0)


def _check_header(lines: Lines) -> None:
    """Refuse a first line that is a title or a row of data."""
    filled = {n: [c for c in cells if c != ""] for n, cells in islice(lines.items(), 100)}
    usual = sorted(map(len, filled.values()))[len(filled) // 2]
    first = next(iter(filled))
    start = next(n for n, cells in filled.items() if len(cells) > usual / 2)
    if start != first:
        raise ValueError(
            f"Line {first} looks like a title, and the table seems to start on line {start}. Set "
            f"the rows to skip to {start - 1} (--skip-rows {start - 1}). If line {first} does "
            "name the columns, say so (--header)."
        )
    below = lines[list(filled)[1]]
    numeric = [a for a, b in zip(lines[first], below, strict=False) if a != "" and looks_numeric(b)]
    if numeric and all(map(looks_numeric, numeric)):
        raise ValueError(
            f"Line {first} holds numbers where the column names should be. If the table has no "
            "header, say so (--no-header): its columns are then called 1, 2, 3 and so on. If "
            "these are the names, say that (--header)."
        )
