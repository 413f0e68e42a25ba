import re

import pytest

pytest.importorskip("myst_nb", reason="needs the teach extra")

from protokit.core.catalog import CHAPTERS
from protokit.quizzes import files
from protokit.teaching.materials import book, execution, reference
from tests.chapters.reader import prose

PICTURE = """from IPython.display import display
display({"text/html": '<img alt="a figure">'}, raw=True)  # plotting code"""


def test_slides_follow_the_slide_types_and_leave_the_notebook_alone(teach, course, tmp_path):
    folder = course(
        ("slide", "text", "# First $a_1 < b_1$ [next](02_k_nearest_neighbors.ipynb)"),
        ("skip", "code", "quiz = print  # set-up"),
        ("notes", "text", "Long prose."),
        (None, "code", "print('<b>', 6 * 7)"),
        ("slide", "code", PICTURE),
        ("slide", "code", 'quiz("01")'),
    )
    notebook = folder / "notebooks/01_nearest_neighbor.ipynb"
    before = notebook.read_bytes()
    teach("slides", tmp_path / "out", "--course", folder)
    page = (tmp_path / "out/01_nearest_neighbor.html").read_text(encoding="utf-8")
    first, picture, *poll = re.findall(r"<section>(.*?)<aside(.*?)</section>", page, re.DOTALL)
    assert r"\(a_1 &lt; b_1\)" in first[0]
    assert "&lt;b&gt; 42" in first[0]
    assert "Long prose." in first[1]
    assert "a figure" in picture[0]
    assert len(poll) == len(files.load("01").questions)
    assert not re.search(r"set-up|plotting code|\.ipynb|https?:", page)
    for name in re.findall(r'"(static/[^"]+)"', page):
        assert (tmp_path / "out" / name).is_file()
    assert notebook.read_bytes() == before


@pytest.mark.parametrize(
    ("source", "message"),
    [("1 / 0", "ZeroDivisionError"), ("import warnings; warnings.warn('old')", "gives a warning")],
)
def test_a_faulty_chapter_stops_the_export(teach, course, tmp_path, source, message):
    with pytest.raises(ValueError, match=f"(?s)01_nearest_neighbor.*{message}"):
        teach("slides", tmp_path / "out", "--course", course(("slide", "code", source)))
    assert not list((tmp_path / "out").glob("*.html"))


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b'{"cells": [', b"\xff\xfe"])
def test_a_damaged_notebook_is_named(teach, course, tmp_path, content):
    folder = course()
    (folder / "notebooks/01_nearest_neighbor.ipynb").write_bytes(content)
    with pytest.raises(ValueError, match=r"01_nearest_neighbor\.ipynb is not a readable"):
        teach("book", tmp_path / "out", "--course", folder)


def test_chapters_are_chosen_by_number(course, tmp_path):
    assert list(execution.find(course(), ["1"])) == ["01"]
    with pytest.raises(ValueError, match=r"no chapter 12\. Choose from 01"):
        execution.find(course(), ["12"])
    with pytest.raises(ValueError, match="no chapters in"):
        execution.find(tmp_path, None)


def test_broken_links_and_nothing_else_stop_the_book(teach, course, tmp_path, monkeypatch):
    # The whole reference is slow to build, and the browser test reads it.
    monkeypatch.setattr(reference, "page", lambda name: f"{name}\n{'=' * len(name)}\n")
    links = "[a](gone.ipynb) [b](#nowhere) [c](02_k_nearest_neighbors.ipynb) [d](../table.csv)"
    folder = course(("slide", "text", f"# Title\n\n{links} [e](../my%20task.ipynb)"))
    (folder / "my task.ipynb").write_text("{}")
    (folder / "table.csv").write_text("x,y")
    with pytest.raises(ValueError, match="The book was not written") as error:
        teach("book", tmp_path / "out", "--course", folder)
    assert "'gone.ipynb'" in str(error.value)
    assert "'nowhere'" in str(error.value)
    assert str(error.value).count("WARNING") == 2
    assert not (tmp_path / "out/index.html").exists()


def test_the_reference_has_the_methods_that_protokit_wrote():
    entry = reference.page("protokit").split(".. autoclass:: KNNClassifier")[1].split("\n..")[0]
    assert "automethod:: predict" in entry
    assert "get_params" not in entry


def test_the_glossary_is_in_alphabetical_order():
    text = book.pages(list(CHAPTERS))["glossary.md"]
    terms = re.findall(r"^(.+)\n: ", text, re.MULTILINE)
    assert len(terms) > 50
    assert terms == sorted(terms, key=str.lower)


def test_a_glossary_term_occurs_in_each_chapter_that_it_points_to():
    text = book.pages(list(CHAPTERS))["glossary.md"]
    absent = [
        (term, number)
        for term, meaning in re.findall(r"^(.+?)(?: \(.+\))?\n: (.+)$", text, re.MULTILINE)
        for number in re.findall(r"\[(\d\d)\]", meaning)
        # Stems, so that "overfitting" is found in "overfits".
        if not all(word[:7] in prose(number).lower() for word in term.lower().split())
    ]
    assert absent == []


@pytest.mark.parametrize("page", ["glossary.md", "formulas.md"])
def test_a_reference_page_uses_the_greek_letters_of_the_chapters(page):
    greek = (
        r"\\(?:var\w+|alpha|beta|gamma|eta|theta|kappa|lambda|mu|[Ss]igma|[Pp]hi|omega)(?![a-z])"
    )
    for line in book.pages(list(CHAPTERS))[page].splitlines():
        chapters = "".join(map(prose, re.findall(r"\[(\d\d)\]", line)))
        assert set(re.findall(greek, line)) <= set(re.findall(greek, chapters)), line
