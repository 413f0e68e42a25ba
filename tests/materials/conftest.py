import argparse

import nbformat
import pytest

from protokit.cli.materials import define

AWKWARD = r"""
title = "Sets / <i>braces</i> & more"

[[question]]
id = "a::b"
kind = "single"
prompt = '''Is $\{x : x \neq 0\}$ open? <script>alert(1)</script>

// It costs \$5 ~ #1 = 100%.'''
reread = "Sets"

[[question.option]]
text = '%50% = $\frac{1}{2}$'
correct = true
why = 'SECRET: $\nabla f = 0$ #### σ'

[[question.option]]
text = '[plain]a -> b'
why = 'SECRET too.'

[[question]]
id = "third"
kind = "numeric"
prompt = "A third of -1234567?"
reread = "Thirds"
answer = -411522.333
tolerance = 0.001
why = "SECRET sum."

[[question]]
id = "many"
kind = "multiple"
prompt = "Which are odd?"
reread = "Odd"
option = [
    { text = "1", correct = true, why = "SECRET" },
    { text = "2", why = "SECRET" },
    { text = "3", correct = true, why = "SECRET" },
    { text = "5", correct = true, why = "SECRET" },
]
"""


@pytest.fixture
def awkward_quiz(tmp_path):
    """A quiz file full of characters that mean something in HTML, TeX or GIFT."""
    path = tmp_path / "my quiz.toml"
    path.write_text(AWKWARD, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def teach():
    """Run a subcommand of `protokit teach`."""
    parser = argparse.ArgumentParser()
    define(parser.add_subparsers())

    def run(*arguments):
        options = parser.parse_args(map(str, arguments))
        options.run(options)

    return run


@pytest.fixture
def course(tmp_path):
    """Make a course whose chapter 01 has the given (slide type, kind, source) cells."""

    def make(*cells):
        new = {"text": nbformat.v4.new_markdown_cell, "code": nbformat.v4.new_code_cell}
        notebook = nbformat.v4.new_notebook(
            cells=[
                new[kind](source, metadata={"slideshow": {"slide_type": part}} if part else {})
                for part, kind, source in cells
            ],
            metadata={"kernelspec": {"name": "another-python", "display_name": "Another"}},
        )
        folder = tmp_path / "my course"
        (folder / "notebooks").mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, folder / "notebooks/01_nearest_neighbor.ipynb")
        return folder

    return make
