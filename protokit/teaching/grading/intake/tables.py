"""The rows of a CSV or xlsx file, however a spreadsheet saved it."""

import csv
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from protokit.teaching.grading import limits


def readings(path: Path) -> Iterator[list[list[str]]]:
    """Yield the rows under each separator, or of each sheet. One of them has the header."""
    if path.stat().st_size > limits.TABLE_BYTES:
        raise ValueError(f"{path} is larger than {limits.TABLE_BYTES // limits.MB} MB. Check it.")
    try:
        for rows in _sheets(path) if zipfile.is_zipfile(path) else _splits(path):
            width = max(map(len, rows), default=0)
            yield [row + [""] * (width - len(row)) for row in rows]
    except (csv.Error, KeyError, zipfile.BadZipFile):
        raise ValueError(f"{path} is not a table. Save it as 'CSV UTF-8' or xlsx.") from None


def _splits(path: Path) -> Iterator[list[list[str]]]:
    encodings = ["utf_8", "utf_16", "cp1252"]
    text = from_bytes(path.read_bytes(), cp_isolation=encodings, threshold=1).best()
    if text is None:
        raise csv.Error
    for separator in ",;\t|":
        stream = io.StringIO(str(text), newline="")
        yield list(csv.reader(stream, delimiter=separator, skipinitialspace=True))


def _sheets(path: Path) -> Iterator[list[list[str]]]:
    from openpyxl import load_workbook

    for sheet in load_workbook(io.BytesIO(path.read_bytes()), data_only=True).worksheets:
        yield [["" if value is None else str(value) for value in row] for row in sheet.values]
