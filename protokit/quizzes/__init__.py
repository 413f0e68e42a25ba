"""Recap quizzes. The questions are data, in the TOML files of ``questions/``."""

from os import PathLike

from protokit.quizzes.files import load
from protokit.quizzes.view import QuizView

__all__ = ["load", "quiz"]


def quiz(name: str | int | PathLike[str]) -> QuizView:
    """Return a chapter's quiz, as in `quiz("01")`, or the one in a file of your own."""
    return QuizView(load(name))
