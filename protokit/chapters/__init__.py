"""A folder for each chapter, with all of it but its notebooks. `core.catalog` finds them."""

from protokit.core.catalog import CHAPTERS as CHAPTERS
