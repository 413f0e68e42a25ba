"""Running a chapter, so that a test can hold its text against its results."""

import io
import re
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import nbformat

from protokit.core.catalog import CHAPTERS

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def cells(number):
    return nbformat.read(NOTEBOOKS / f"{CHAPTERS[number][0]}.ipynb", as_version=4).cells


def prose(number):
    return "\n\n".join(cell.source for cell in cells(number) if cell.cell_type == "markdown")


def headings(number):
    return re.findall(r"^#+ (.+)$", prose(number), flags=re.MULTILINE)


class Chapter:
    """A chapter that has run. Its variables are attributes; `after(id)` has those of one cell."""

    def __init__(self, number):
        self._text = " ".join(prose(number).split())
        self._variables, self._after = {"__name__": "__main__"}, {}
        with patch("protokit.plots.figures.display"), redirect_stdout(io.StringIO()):
            for cell in cells(number):
                if cell.cell_type == "code":
                    exec(compile(cell.source, f"{number}:{cell.id}", "exec"), self._variables)
                    self._after[cell.id] = SimpleNamespace(**self._variables)

    def __getattr__(self, name):
        return self._variables[name]

    def after(self, cell_id):
        return self._after[cell_id]

    def says(self, *phrases):
        """Assert that the text holds each phrase. Build the phrases from computed results."""
        missing = [phrase for phrase in phrases if " ".join(phrase.split()) not in self._text]
        assert not missing, f"the chapter does not say: {missing}"


run = cache(Chapter)
