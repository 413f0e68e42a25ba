"""A short quiz of what is due, mixed across the chapters."""

from dataclasses import replace
from random import Random

from protokit import progress
from protokit.core.validation import check_count
from protokit.progress import schedule
from protokit.quizzes.model import Quiz
from protokit.ui.quiz import QuizView


def review(questions: int = 8) -> QuizView | None:
    """Return the quiz questions that are due today, with fresh numbers and shuffled options.

    A question comes back a day after a miss, and after longer and longer gaps while you keep
    getting it right at the first try. The most overdue come first, up to `questions` of them.
    """
    check_count("questions", questions)
    saved = progress.load()
    due = schedule.due(saved.records["quiz"])
    if not due:
        print(saved.notice or schedule.outlook(saved.records["quiz"]))
        return None
    if len(due) > questions:
        print(f"{len(due)} questions are due. After these {questions}, run this cell again.")
    chosen = [replace(question, id=question.item) for question in due[:questions]]
    Random(0).shuffle(chosen)
    return QuizView(Quiz("review", "Review", tuple(chosen)), reviewing=True)
