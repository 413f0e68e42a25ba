"""The chapters as a website that works from disk, built by Sphinx."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode

from protokit.chapters.course import SOURCE
from protokit.core.catalog import CHAPTERS
from protokit.teaching.materials import reference, site

PAGES = site.HERE / "pages"
LOCAL_LINK = re.compile(r"\[([^\]\n]+)\]\((?!\w+:|#)([^)\s#]+)(#[^)\s]*)?\)")
SETTINGS = {
    "project": "Prototype and kernel methods",
    "html_title": "Prototype and kernel methods",
    "author": "the protokit authors",
    "extensions": ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"],
    # Any other notebook that a chapter links to is offered as a download.
    "include_patterns": ["*.md", "api/*.rst", "notebooks/[0-9][0-9]_*.ipynb"],
    "nb_execution_mode": "off",
    "nb_ipywidgets_js": {},
    "nb_output_stderr": "remove",  # progress bars; a warning has already stopped the build
    "myst_enable_extensions": ["dollarmath", "deflist"],
    "myst_heading_anchors": 3,
    "myst_dmath_double_inline": True,
    "myst_update_mathjax": False,  # which would leave the formulas in quizzes alone
    "mathjax_path": "mathjax.js",
    "mathjax3_config": site.MATHJAX_SETTINGS,
    "default_role": "code",
    "autodoc_typehints": "none",
    "autodoc_member_order": "bysource",
    "autodoc_inherit_docstrings": False,
    "napoleon_custom_sections": [("Attributes", "params_style")],  # keeps the _ of coef_
    "toc_object_entries_show_parents": "hide",
    "napoleon_use_rtype": False,
    "html_theme": "sphinx_book_theme",
    "html_theme_options": {
        "use_download_button": False,
        "use_fullscreen_button": False,
        "navbar_persistent": [],
    },
    "html_context": {"default_mode": "auto"},
    "html_static_path": ["static"],
    "html_css_files": ["book.css"],
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_show_search_summary": False,  # A page opened from disk may not read other pages.
}


def export(out: Path, only: list[str] | None = None, course: Path | None = None) -> Path:
    """Run the chapters, build the book, and return its front page."""
    for name in ("myst_nb", "sphinx_book_theme"):
        site.package(name)
    from protokit.teaching.materials import execution

    chapters = execution.find(course or SOURCE, only)
    with site.staged(out, "book") as folder, TemporaryDirectory(prefix="protokit-") as scratch:
        source = Path(scratch).resolve() / "source"
        site.copy_mathjax(source / "static")
        shutil.copyfile(site.HERE / "book.css", source / "static/book.css")
        (source / "notebooks").mkdir()
        for number, notebook in execution.run_all(chapters).items():
            _prepare(notebook, chapters[number].parent, source, list(chapters))
            nbformat.write(notebook, source / "notebooks" / chapters[number].name)
        _write_pages(source, list(chapters))
        _run_sphinx(source, folder)
    return out / "index.html"


def _prepare(notebook: NotebookNode, home: Path, source: Path, included: list[str]) -> None:
    """Fold away long plotting code, and bring along the files that the chapter links to."""
    chapters = {f"{name}.ipynb": number for number, (name, _) in CHAPTERS.items()}

    def follow(link: re.Match[str]) -> str:
        target = unquote(link[2])
        if target in chapters:
            return link[0] if chapters[target] in included else link[1]
        copy = (source / "notebooks" / target).resolve()
        if (home / target).is_file() and copy.is_relative_to(source):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(home / target, copy)
            return f"[{link[1]}](path:{link[2]})"  # a download, even if it is a notebook
        return link[0]  # If it leads nowhere, Sphinx says so.

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = LOCAL_LINK.sub(follow, cell.source)
        elif "plots.show(" in cell.source and cell.source.count("\n") > 3:
            cell.metadata["tags"] = [*{*cell.metadata.get("tags", []), "hide-input"}]


def pages(included: list[str]) -> dict[str, str]:
    """Return the front page, the glossary and the formula sheet of these chapters, as Markdown."""
    facts = {number: CHAPTERS[number].facts for number in included}
    meanings = {t: text for c in CHAPTERS.values() for t, text in c.facts["terms"].items()}
    places = {
        term: [f"[{n}]" for n, own in facts.items() if term in [*own["terms"], *own["revisits"]]]
        for term in sorted(meanings, key=str.lower)
    }
    lists = {
        "CHAPTERS": [f"notebooks/{CHAPTERS[number].notebook}" for number in included],
        "TERMS": [f"{t}\n: {meanings[t]} ({', '.join(at)})\n" for t, at in places.items() if at],
        "FORMULAS": [
            f"| {name} | {formula} | [{n}] |"
            for n, own in facts.items()
            for name, formula in own["formulas"].items()
        ],
    }
    texts = {page.name: page.read_text(encoding="utf-8") for page in PAGES.glob("*.md")}
    marks = re.compile("|".join(lists))
    return {name: marks.sub(lambda m: "\n".join(lists[m[0]]), text) for name, text in texts.items()}


def _write_pages(source: Path, included: list[str]) -> None:
    # The glossary and the formula sheet write [03] for a link to chapter 03.
    links = "".join(f"[{n}]: notebooks/{CHAPTERS[n].notebook}.ipynb\n" for n in included)
    for name, text in pages(included).items():
        (source / name).write_text(f"{text}\n{links}", encoding="utf-8")
    reference.write(source / "api")
    settings = "".join(f"{name} = {value!r}\n" for name, value in SETTINGS.items())
    # Sphinx cannot see formulas in outputs, and would leave MathJax off a page with no others.
    settings += "def setup(app): app.set_html_assets_policy('always')\n"
    (source / "conf.py").write_text(settings, encoding="utf-8")


def _run_sphinx(source: Path, folder: Path) -> None:
    built = source.parent / "html"  # myst-nb leaves working files beside the folder it builds in.
    command = [sys.executable, "-X", "utf8", "-m", "sphinx", "--quiet", "--no-color"]
    command += ["--fail-on-warning", "--doctree-dir", str(source.parent / "doctrees")]
    result = subprocess.run([*command, source, built], capture_output=True, encoding="utf-8")
    if result.returncode:
        report = result.stderr.replace(str(source), "").strip()
        report = re.sub(r"\.ipynb:(\d+)\d{4}:", r".ipynb, cell \1:", report)
        raise ValueError(f"The book was not written. Mend these and build again:\n{report}")
    shutil.copytree(built, folder, dirs_exist_ok=True)
