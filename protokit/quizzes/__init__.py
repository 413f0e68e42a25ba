"""Recap quizzes. The questions are data, in each chapter's ``quiz.toml``."""

import protokit
from protokit.quizzes.files import load

__all__ = ["load", "quiz"]


def __getattr__(name: str) -> object:
    if name == "quiz":  # a widget, which marking has no need to load
        return protokit.quiz
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
