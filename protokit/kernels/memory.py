"""Refusing a kernel matrix that would exhaust the memory, before any of it is computed."""

from protokit.core.validation import check_positive

_gigabytes = 2.0


def set_memory_limit(gigabytes: float) -> float:
    """Set the size of the largest kernel matrix that may be formed, and return the old limit.

    It starts at 2 GB, a Gram matrix of about 15,800 rows. A solver needs up to four times as much.

    Examples
    --------
    >>> old = set_memory_limit(8)
    >>> set_memory_limit(old)
    8.0
    """
    global _gigabytes
    check_positive("gigabytes", gigabytes)
    old, _gigabytes = _gigabytes, float(gigabytes)
    return old


def fits(rows: int, columns: int) -> bool:
    """Return whether a matrix of that shape, at 8 bytes an entry, is within the limit."""
    return 8 * rows * columns <= _gigabytes * 1e9


def check_memory(rows: int, columns: int) -> None:
    """Refuse a matrix past the limit."""
    if not fits(rows, columns):
        raise ValueError(
            f"A {rows:,} × {columns:,} matrix takes {8 * rows * columns / 1e9:.3g} GB, and the "
            f"limit is {_gigabytes:g} GB. Use NystromRidge, Nystrom or FourierFeatures with a few "
            "hundred columns, use fewer rows, or call protokit.kernels.set_memory_limit(gigabytes)."
        )
