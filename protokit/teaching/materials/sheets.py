"""Quizzes on paper: a sheet for the class, and a separate key."""

from html import escape
from pathlib import Path
from urllib.parse import quote

from protokit.core import markup
from protokit.quizzes import files, html
from protokit.quizzes.model import LETTERS, Question, Quiz
from protokit.teaching.materials import gift, site


def export(out: Path, only: list[str] | None = None) -> Path:
    """Write a sheet, a key and a GIFT file for each quiz, and return the index page."""
    quizzes: dict[str, Quiz] = {}
    for name in only or files.names():
        quiz = files.load(name)
        stem = Path(quiz.name).stem
        if quizzes.setdefault(stem, quiz) != quiz:
            raise ValueError(f"Two of the quizzes would both be saved as {stem}. Rename one.")
    with site.staged(out, "quiz") as folder:
        site.copy_mathjax(folder / "static")
        rows = []
        for stem, quiz in quizzes.items():
            links = ""
            for label, name, text in [
                ("Sheet", f"{stem}-sheet.html", sheet(quiz)),
                ("Key", f"{stem}-key.html", key(quiz)),
                ("GIFT for Moodle", f"{stem}.gift.txt", gift.convert(quiz)),
            ]:
                (folder / name).write_text(text, encoding="utf-8")
                links += f'<td><a href="{quote(name)}">{label}</a></td>'
            rows.append(f"<tr><th>{escape(_title(quiz))}</th>{links}</tr>")
        body = f'<h1>Quizzes</h1><table class="index">{"".join(rows)}</table>'
        index = site.page("Quizzes", body, site.style("paper.css"))
        (folder / "index.html").write_text(index, encoding="utf-8")
    return out / "index.html"


def sheet(quiz: Quiz) -> str:
    """Return the questions, with room for the answers and no trace of the key."""
    questions = [
        html.question(question, number, inputs=False) + '<p class="blank">Answer:</p>'
        for number, question in enumerate(quiz.questions, start=1)
    ]
    return _page(f"Quiz: {_title(quiz)}", '<p class="blank name">Name:</p>', questions)


def key(quiz: Quiz) -> str:
    """Return the answers in one line, and then the reasons for each."""
    numbered = list(enumerate(quiz.questions, start=1))
    short = " ".join(f"<span><b>{n}.</b> {_answer(question)}</span>" for n, question in numbered)
    reasons = [
        f"<p><b>Question {n}.</b></p>{markup.block(question.prompt)}"
        f'<div class="pk-verdict">{html.solution(question)}</div>'
        for n, question in numbered
    ]
    return _page(f"Key: {_title(quiz)}", f'<p class="answers">{short}</p>', reasons)


def _answer(question: Question) -> str:
    if question.kind != "numeric":
        return ", ".join(LETTERS[i] for i in question.key)
    margin = f" ± {question.tolerance:.12g}" if question.tolerance else ""
    return f"{question.answer:.12g}{margin}"


def _title(quiz: Quiz) -> str:
    return f"{quiz.name} · {quiz.title}" if quiz.name.isdigit() else quiz.title


def _page(title: str, top: str, parts: list[str]) -> str:
    body = "\n".join(f'<section class="pk-question">{part}</section>' for part in parts)
    head = html.STYLE + site.style("paper.css") + site.formulas()
    return site.page(title, f"<h1>{markup.plain(title)}</h1>{top}\n{body}", head)
