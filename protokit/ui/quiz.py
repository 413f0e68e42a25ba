"""A quiz in a notebook."""

from collections.abc import Callable, Collection
from os import PathLike
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets

from protokit import progress
from protokit.quizzes import html
from protokit.quizzes.files import load
from protokit.quizzes.model import Question, Quiz, Verdict
from protokit.ui.panel import Panel
from protokit.ui.poll import Poll

# Enter checks the answer. The arrow keys choose an option; JupyterLab would change the cell.
FORM = (
    '<form onsubmit="return false" onkeydown="'
    "if (event.key.startsWith('Arrow')) event.stopPropagation(); "
    "if (event.key === 'Enter') this.closest('.pk-question').querySelector('button').click()\">"
)


def quiz(name: str | int | PathLike[str]) -> "QuizView":
    """Return a chapter's quiz, as in `quiz("01")`, or the one in a file of your own."""
    return QuizView(load(name))


class Submit(anywidget.AnyWidget):
    """The Check button."""

    _esm = (Path(__file__).parent / "submit.js").read_text(encoding="utf-8")


class QuestionView(widgets.VBox):
    """One question, its Check button and the response. `on_marked` may return a notice."""

    def __init__(
        self, question: Question, number: int, on_marked: Callable[[Question, Verdict], str | None]
    ) -> None:
        self.question, self._on_marked = question, on_marked
        self.body = html.question(question, number)
        self.response = widgets.HTMLMath()
        self.submit = Submit()
        self.submit.on_msg(lambda _, message, __: self.answer(message["answer"]))
        form = widgets.HTMLMath(f"{FORM}{self.body}</form>")
        super().__init__([form, self.submit, self.response])
        self.add_class("pk-question")
        self._misses = 0

    def answer(self, given: str | Collection[int]) -> None:
        """Mark an answer and show the response."""
        try:
            verdict = self.question.mark(given)
        except ValueError as error:
            self._respond(html.notice(str(error)))
            return
        response = html.verdict(self.question, verdict)
        self._misses += not verdict.correct
        if not verdict.correct and self._misses >= 2:
            response += folded_solution(self.question)
        if notice := self._on_marked(self.question, verdict):
            response += html.notice(notice)
        self._respond(response)

    def _respond(self, response: str) -> None:
        self.response.value = f'<div role="alert">{response}</div>'


class QuizView(Panel):
    """All the questions of a quiz, with a running score. Answers are saved as progress."""

    def __init__(self, quiz: Quiz) -> None:
        self.quiz = quiz
        self.questions = {
            question.id: QuestionView(question, number, self._record)
            for number, question in enumerate(quiz.questions, start=1)
        }
        self.score = widgets.HTMLMath().add_class("pk-score")
        self._results: dict[str, list[bool]] = {}
        self._show_score()
        style = widgets.HTML(html.STYLE, layout={"display": "none"})
        understudy = Poll(quiz).add_class("pk-understudy")  # takes over on a slide
        super().__init__([style, *self.questions.values(), self.score, understudy])

    def still(self) -> tuple[dict[str, Any], dict[str, Any]]:
        questions = "".join(
            f'<div class="pk-question"><form onsubmit="return false">{view.body}</form>'
            f"{folded_solution(view.question)}</div>"
            for view in self.questions.values()
        )
        return {"text/html": html.STYLE + questions}, {}

    def _record(self, question: Question, verdict: Verdict) -> str | None:
        self._results.setdefault(question.id, []).append(verdict.correct)
        self._show_score()
        return progress.record("quiz", f"{self.quiz.name}/{question.id}", verdict.correct)

    def _show_score(self) -> None:
        right = sum(any(tries) for tries in self._results.values())
        at_once = sum(tries[0] for tries in self._results.values())
        self.score.value = (
            f"<b>{right} of {len(self.questions)} right</b> so far, {at_once} at the first try."
        )


def folded_solution(question: Question) -> str:
    """Return the solution, hidden until the reader asks for it."""
    return f"<details><summary>Show the answer</summary>{html.solution(question)}</details>"
