"""The chapters as reveal.js slides, with still pictures for the labs."""

import re
import shutil
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from protokit.chapters.course import SOURCE
from protokit.core.catalog import CHAPTERS
from protokit.quizzes import files, html
from protokit.teaching.materials import site
from protokit.ui import poll

REVEAL = ["dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js", "LICENSE"]


@dataclass
class Slide:
    """The HTML that the class sees, and that which only the speaker does."""

    shown: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def export(out: Path, only: list[str] | None = None, course: Path | None = None) -> Path:
    """Run the chapters, write a deck for each, and return the index page."""
    reveal = site.package("sphinx_revealjs") / "_static/revealjs"
    site.package("nbclient")
    from protokit.teaching.materials import execution

    chapters = execution.find(course or SOURCE, only)
    with site.staged(out, "slides") as folder:
        site.copy_mathjax(folder / "static")
        (folder / "static/reveal").mkdir()
        for name in REVEAL:
            shutil.copyfile(reveal / name, folder / "static/reveal" / Path(name).name)
        links = []
        for number, notebook in execution.run_all(chapters).items():
            name, title = f"{CHAPTERS[number][0]}.html", f"{number} · {CHAPTERS[number].label}"
            (folder / name).write_text(_deck(title, split(notebook)), encoding="utf-8")
            links.append(f'<p><a href="{name}">{escape(title)}</a></p>')
        keys = "<p>The arrow keys turn the slides, F fills the screen and S opens the notes.</p>"
        body = f"<h1>Slides</h1>{''.join(links)}{keys}"
        index = site.page("Slides", body, site.style("paper.css"))
        (folder / "index.html").write_text(index, encoding="utf-8")
    return out / "index.html"


def split(notebook: NotebookNode, markdown: Render) -> list[Slide]:
    """Group the cells of a notebook that has run into slides, as jupyterlab-deck does."""
    slides = [Slide()]
    for cell in notebook.cells:
        kind = cell.metadata.get("slideshow", {}).get("slide_type")
        if kind == "skip" or cell.cell_type == "raw":
            continue
        if kind in ("slide", "subslide") and slides[-1].shown:
            slides.append(Slide())
        first, *others = [markdown(cell)] if cell.cell_type == "markdown" else _code(cell)
        if kind == "notes":
            slides[-1].notes += [first, *others]
            continue
        slides[-1].shown.append(FRAGMENT.format(first) if kind == "fragment" else first)
        slides += [Slide([question]) for question in others]
    return slides


def _code(cell: NotebookNode) -> list[str]:
    """Return what a cell shows, and a further part for each question after its first."""
    parts, questions = [""], 0
    for output in cell.outputs:
        numbered = asked.take(output)
        for number, question in numbered:
            parts += [""] * (questions > 0)
            parts[-1] += (
                f'<div class="poll">{html.question(question, number, inputs=False)}'
                f"{FRAGMENT.format(poll.answer(question))}</div>"
            )
            questions += 1
        parts[-1] += "" if numbered else _output(output)
    if questions or "<img" in parts[0]:  # The class should look at these, and not at their code.
        return parts
    return [str(highlight(cell.source, PythonLexer(), HtmlFormatter())) + parts[0]]


def _output(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        content = data["text/html"]
    elif "image/png" in data:
        alt = escape(data.get("text/plain", ""))
        content = f'<img src="data:image/png;base64,{data["image/png"]}" alt="{alt}">'
    elif output.get("name") == "stderr":  # progress bars
        return ""
    else:
        content = f"<pre>{escape(output.get('text') or data.get('text/plain', ''))}</pre>"
    return f'<div class="output">{content}</div>'


def _markdown(cell: NotebookNode) -> str:
    def formula(tex: str, options: dict[str, Any]) -> str:
        return rf"\[{escape(tex)}\]" if options["display_mode"] else rf"\({escape(tex)}\)"

    def link(renderer: Any, tokens: Any, i: int, *rest: Any) -> str:
        if "://" not in tokens[i].attrs["href"]:  # Notebooks do not travel with the slides.
            del tokens[i].attrs["href"]
        return str(renderer.renderToken(tokens, i, *rest))

    markdown = MarkdownIt("commonmark").enable("table")
    markdown.use(dollarmath_plugin, renderer=formula, double_inline=True, allow_labels=False)
    markdown.add_render_rule("link_open", link)
    text = str(markdown.render(cell.source))
    for name, bundle in cell.get("attachments", {}).items():  # pictures pasted into the cell
        for mime, data in bundle.items():
            text = text.replace(f"attachment:{name}", f"data:{mime};base64,{data}")
    return text


def _deck(title: str, slides: list[Slide]) -> str:
    sections = "\n".join(
        f'<section><div class="content">{"".join(slide.shown)}</div>'
        f'<aside class="notes">{"".join(slide.notes)}</aside></section>'
        for slide in slides
    )
    head = (
        f'<link rel="stylesheet" href="static/reveal/reveal.css">{html.STYLE}'
        f"<style>{HtmlFormatter().get_style_defs('.highlight')}</style>"
        f"{site.style('slides.css')}{site.formulas()}"
    )
    scripts = (
        '<script src="static/reveal/reveal.js"></script>'
        '<script src="static/reveal/notes.js"></script>'
        f"<script>{(site.HERE / 'slides.js').read_text(encoding='utf-8')}</script>"
    )
    body = f'<div class="reveal"><div class="slides">\n{sections}\n</div></div>{scripts}'
    return site.page(title, body, head)
