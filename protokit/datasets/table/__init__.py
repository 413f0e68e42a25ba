"""Reading a table of your own into features and a target, with an account of what was left out."""

from protokit.datasets.table.files import Source
from protokit.datasets.table.reader import Table, column_names, read_table

__all__ = ["Source", "Table", "column_names", "read_table"]
