"""Which outputs of an exported notebook are quizzes or polls, and with which questions.

The export's kernel loads this file as an extension, and each such widget then displays its
questions too. So it does not matter how a cell is written, or where its quiz came from.
"""

from typing import Any

from protokit.quizzes.model import Question
from protokit.quizzes.records import from_record, to_record

QUESTIONS = "application/vnd.protokit.questions+json"


def load_ipython_extension(shell: Any) -> None:
    from IPython.core.formatters import JSONFormatter

    formatter = JSONFormatter(parent=shell.display_formatter, print_method="_repr_questions_")
    formatter.for_type_by_name("protokit.ui.poll", "Poll", _describe)
    formatter.for_type_by_name("protokit.ui.quiz", "QuizView", _describe)
    shell.display_formatter.formatters[QUESTIONS] = formatter


def _describe(panel: Any) -> dict[str, Any]:
    records = [to_record(question) for question in panel.quiz.questions]
    return {"questions": records, "first": getattr(panel, "number", 1)}


def take(output: dict[str, Any]) -> list[tuple[int, Question]]:
    """Remove an output's questions, if it has any, and return them with their numbers.

    The one at which a poll opens comes first, and those before it come last.
    """
    found = output.get("data", {}).pop(QUESTIONS, {"questions": [], "first": 1})
    numbered = list(enumerate(map(from_record, found["questions"]), start=1))
    return numbered[found["first"] - 1 :] + numbered[: found["first"] - 1]
