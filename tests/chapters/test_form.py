"""What holds for every chapter."""

import re

import pytest

from protokit.core.catalog import CHAPTERS
from tests.chapters.reader import NOTEBOOKS, cells, headings, prose

each_chapter = pytest.mark.parametrize("number", CHAPTERS)


def code(number):
    return [cell.source for cell in cells(number) if cell.cell_type == "code"]


def test_every_notebook_is_a_listed_chapter():
    assert {path.stem for path in NOTEBOOKS.glob("*.ipynb")} == {n for n, _ in CHAPTERS.values()}


@each_chapter
def test_is_stored_without_outputs(number):
    for cell in cells(number):
        assert not cell.get("outputs")
        assert cell.get("execution_count") is None


@each_chapter
def test_has_the_parts_of_a_chapter(number):
    assert headings(number)[0] == f"{number} · {CHAPTERS[number][1]}"
    assert {"Summary", "Recap quiz", "Where next"} <= set(headings(number))
    assert f"{CHAPTERS[number].facts['minutes']} minutes" in prose(number)[:2500]
    assert f'quiz("{number}")' in code(number)
    assert len(prose(number).split()) >= 1500


@each_chapter
def test_opens_each_of_its_labs_in_one_line(number):
    own = CHAPTERS[number].labs
    assert own
    for name in own:
        assert any(re.fullmatch(rf"labs\.{name}\(.*\)", source) for source in code(number))


@each_chapter
def test_links_lead_somewhere(number):
    for target in re.findall(r"\]\((?!https://)([^)]+)\)", prose(number)):
        assert (NOTEBOOKS / target).is_file()


@each_chapter
def test_uses_nothing_that_depends_on_the_viewer_or_the_machine(number):
    assert not re.search(r"\\newcommand|\\def\b|(?<!\\)\\[(\[]", prose(number))
    assert not re.search(r"^\s*[!%]|sys\.path|pyplot", "\n".join(code(number)), flags=re.MULTILINE)


@each_chapter
def test_every_figure_is_shown_with_alt_text(number):
    for source in code(number):
        assert source.count("plots.figure(") == source.count("plots.show(")


@each_chapter
def test_is_a_deck_of_15_to_30_slides(number):
    kinds = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in cells(number)]
    assert kinds[0] == "slide"
    assert 15 <= kinds.count("slide") <= 30
    assert set(kinds) <= {"slide", "notes", "skip", None}
