"""How large and how small a table may be. docs/own-data.md states these limits."""

MAX_BYTES = 50_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000
MAX_SPAN = 50_000_000  # cells of a sheet, with the empty ones to the left of a used one
ABOVE = 100  # lines allowed for the header and all that stands above it
MAX_CLASSES = 50
MIN_ROWS = 20
MIN_CLASS = 6  # one row for the test set and one for each of five folds


def check_bytes(size: int, limit: int = MAX_BYTES) -> None:
    """Refuse a file that is too large, before it is parsed."""
    if size > limit:
        raise ValueError(
            f"The file is too large: the limit is {limit / 1e6:.0f} MB. Save a random sample of "
            "its rows as CSV."
        )


def check_span(cells: int) -> None:
    """Refuse a sheet whose rows reach far beyond its table, since each step there takes time."""
    if cells > MAX_SPAN:
        raise ValueError(
            f"The sheet's rows span more than {MAX_SPAN:,} cells, empty ones included. Delete the "
            "columns to the right of the table, or copy the table to a new workbook."
        )


def check_shape(rows: int, columns: int, cells: int | None = None) -> None:
    """Refuse a table that is too large. While it is being read, `cells` counts those so far."""
    cells = rows * columns if cells is None else cells
    if rows > MAX_ROWS or columns > MAX_COLUMNS or cells > MAX_CELLS:
        raise ValueError(
            f"The table is too large. The limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells. Use a random sample of its rows, or fewer columns."
        )
