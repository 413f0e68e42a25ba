"""How large and how small a table may be. docs/own-data.md states these limits."""

MAX_BYTES = 50_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000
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


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table that is too large."""
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise ValueError(
            f"The table is too large. The limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells. Use a random sample of its rows, or fewer columns."
        )
