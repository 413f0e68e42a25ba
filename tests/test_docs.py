"""The manual's examples run, and its links lead somewhere."""

import re
from functools import reduce
from pathlib import Path

import pytest

import protokit as pk

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def read(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    blocks = re.findall(r"^```python\n(.*?)^```", read(page), flags=re.MULTILINE | re.DOTALL)
    # The hub's settings need a hub, and the recipe for the data files needs their sources.
    return [block for block in blocks if "c.JupyterHub" not in block and "{src}" not in block]


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_examples_run(page):
    names = {"__name__": "__main__"}
    for block in examples(page):
        exec(block, names)
    assert len(names) > 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?://)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.+)$", read(target), flags=re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_library_page_lists_what_exists():
    rows = re.findall(r"^\| \d\d.*", read(ROOT / "docs/library.md"), flags=re.MULTILINE)
    names = re.findall(r"`([\w.]+)`", "".join(rows))
    assert all(callable(reduce(getattr, name.split("."), pk)) for name in names)
    assert {name for name in pk.__all__ if hasattr(getattr(pk, name), "fit")} <= set(names)
