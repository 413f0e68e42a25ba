"""From text to a grid. Python's `csv` splits the lines; this file chooses the separator."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice
from typing import Any, NamedTuple

from protokit.datasets.table.grid import Grid
from protokit.datasets.table.header import holds
from protokit.datasets.table.numerals import looks_numeric

USUAL = "\t;|,"  # A tie goes to the earlier one, which is less likely to stand inside a cell.
SAMPLE = 200  # lines
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)  # Excel's own first line


def read_text(
    data: bytes,
    skip_rows: int,
    separator: str | None,
    encoding: str,
    column: Any,
    tell: Callable[[float], None],
) -> tuple[Grid, list[str]]:
    """Return the cells and any notes. `column` is a name to expect; `tell` hears progress."""
    separator = "\t" if separator in ("tab", r"\t") else separator
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise ValueError(f"The separator must be one character or 'tab', but it is {separator!r}.")
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise ValueError(
            f"The file is not text in the encoding {encoding!r}. Save it as 'CSV UTF-8' or xlsx, "
            "or set the encoding: --encoding cp1252 for Excel's plain CSV in Western Europe and "
            "the Americas, --encoding utf-16 for its 'Unicode Text'."
        ) from None
    if declared := _DECLARED.match(text):
        separator, skip_rows = separator or declared[1], max(skip_rows, 1)
    stream = StringIO(text, newline="")
    notes: list[str] = []
    if separator is None:
        separator, notes = _choose_separator(stream, skip_rows, column)

    def lines() -> Iterator[tuple[int, list[str]]]:
        number = 0
        try:
            for number, line in enumerate(_split(stream, separator, skip_rows), skip_rows + 1):
                yield number, line
                if number % 1000 == 0:
                    tell(stream.tell() / len(text))
        except csv.Error as error:
            raise ValueError(
                f"Line {max(number, skip_rows) + 1} cannot be split into cells ({error}). Look "
                "there for a stray quotation mark, or name the separator (--separator ';')."
            ) from None

    return Grid.of(lines(), ragged=True), notes


def _split(stream: StringIO, separator: str, skip: int, strict: bool = True) -> Iterator[list[str]]:
    stream.seek(0)
    for _ in islice(csv.reader(stream, delimiter=separator), skip):
        pass  # A title's quotation marks need not be in order.
    yield from csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)


class _Fit(NamedTuple):
    """How well a mark splits the first lines. An earlier field outweighs all later ones."""

    mostly_even: bool = False
    gives_column: bool = False
    even_from_the_top: bool = False
    usual: bool = False
    numbers: int = 0
    share: float = 0


def _choose_separator(stream: StringIO, skip_rows: int, column: Any) -> tuple[str, list[str]]:
    """Take the mark that cuts the lines into equally many cells.

    `csv.Sniffer` is misled by apostrophes, titles and decimal commas, so it only adds a candidate.
    """

    def fit(mark: str) -> _Fit:
        lines: list[list[str]] = []
        with suppress(csv.Error):  # the full reading will name the line
            lines.extend(islice(filter(any, _split(stream, mark, skip_rows, False)), SAMPLE))
        lines = [line for line in lines if not line[0].startswith("#") or len(line) > 1]
        widths = Counter(len(line) for line in lines if len(line) > 1)
        width, count = max(widths.items(), key=lambda item: item[1], default=(0, 0))
        if count <= len(lines) / 2:
            return _Fit(usual=mark in USUAL, share=count / SAMPLE)
        even = [line for line in lines if len(line) == width]
        return _Fit(
            mostly_even=True,
            gives_column=column is not None and any(holds(line, column) for line in even[:3]),
            even_from_the_top=even[:10] == lines[:10],
            usual=mark in USUAL,
            numbers=sum(looks_numeric(cell) for line in even[-5:] for cell in line[:100]),
            share=count / len(lines),
        )

    stream.seek(0)
    first, marks = next(islice(stream, skip_rows, None), "")[:1000], USUAL + " "
    with suppress(csv.Error):
        marks += re.sub(r'[\w"\r\n.]', "", csv.Sniffer().sniff(first).delimiter)
    fits = {mark: fit(mark) for mark in dict.fromkeys(marks)}
    best = max(fits, key=lambda mark: fits[mark])
    rivals = [mark for mark in USUAL if mark != best and fits[mark].even_from_the_top]
    note = "Split the lines at {!r}, though {!r} would fit too (--separator CHAR)."
    return best, [note.format(best, rival) for rival in rivals[:1]]
