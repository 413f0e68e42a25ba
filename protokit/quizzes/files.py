"""Reading a quiz file, and telling its author what is wrong with it."""

import math
import re
import tomllib
from os import PathLike
from pathlib import Path
from typing import Any

from protokit.core.catalog import CHAPTERS
from protokit.quizzes.model import LETTERS, Mistake, Option, Question, Quiz
from protokit.quizzes.pictures import is_drawing

KINDS = ("single", "multiple", "numeric", "picture")
TYPES: dict[str, tuple[type, ...]] = {
    "text": (str,),
    "a number": (int, float),
    "true or false": (bool,),
}
TYPES |= {"a list of [[…]] tables": (list,), "a table": (dict,)}
TEXT, NUMBER, FLAG, TABLES, TABLE = TYPES


def names() -> list[str]:
    """Return the names of the course's own quizzes."""
    return [n for n, chapter in CHAPTERS.items() if (chapter.folder / "quiz.toml").is_file()]


def load(name: str | int | PathLike[str]) -> Quiz:
    """Read a quiz of the course, by its chapter number, or a TOML file.

    >>> load("01").title
    'Nearest neighbor'
    """
    label = str(name).zfill(2)
    path = CHAPTERS[label].folder / "quiz.toml" if label in names() else Path(str(name))
    if not path.is_file():
        raise ValueError(
            f"There is no quiz {str(name)!r}. Give one of {', '.join(names())}, or the path of "
            "a .toml file."
        )
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ValueError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise ValueError(
            f"{path.name} is not valid TOML: {error}. Put text between straight single quotes, "
            "'''like this''', and write numbers with a decimal point."
        ) from error
    _check(table, path.name, {"title": TEXT, "question": TABLES})
    questions = [
        _question(entry, f"{path.name}, question {number}", path.parent)
        for number, entry in enumerate(table["question"], start=1)
    ]
    ids = [question.id for question in questions]
    if twins := [id for id in ids if ids.count(id) > 1]:
        raise ValueError(f"{path.name}: two questions have the id {twins[0]!r}. Rename one.")
    # A file of one's own called 01.toml must not overwrite the progress of chapter 01.
    return Quiz(label if label in names() else path.name, table["title"], tuple(questions))


def _question(entry: Any, where: str, folder: Path) -> Question:
    kind = entry.get("kind") if isinstance(entry, dict) else None
    if kind not in KINDS:
        raise ValueError(f"{where}: set kind to one of {', '.join(KINDS)}. It is {kind!r}.")
    required = {"id": TEXT, "kind": TEXT, "prompt": TEXT, "reread": TEXT}
    if kind == "numeric":
        required |= {"answer": NUMBER, "tolerance": NUMBER, "why": TEXT}
        _check(entry, where, required, {"chapter": TEXT, "mistake": TABLES})
        mistakes = entry.pop("mistake", [])
        if entry["tolerance"] < 0:
            raise ValueError(f"{where}: tolerance is negative. Use 0 for an exact answer.")
        for mistake in mistakes:
            _check(mistake, f"{where}, mistake", {"value": NUMBER, "why": TEXT}, {"reread": TEXT})
            if abs(mistake["value"] - entry["answer"]) <= entry["tolerance"]:
                raise ValueError(
                    f"{where}: the mistake {mistake['value']} would count as right. Lower the "
                    "tolerance."
                )
        return Question(**entry, mistakes=tuple(Mistake(**mistake) for mistake in mistakes))

    _check(entry, where, required | {"option": TABLES}, {"chapter": TEXT})
    if not 2 <= len(entry["option"]) <= len(LETTERS):
        raise ValueError(f"{where}: give from 2 to {len(LETTERS)} options.")
    options = tuple(
        _option(option, f"{where}, option {letter}", kind, folder)
        for letter, option in zip(LETTERS, entry.pop("option"), strict=False)
    )
    right = sum(option.correct for option in options)
    if right == 0 or (right > 1 and kind != "multiple"):
        wanted = "at least one option" if kind == "multiple" else "exactly one option"
        raise ValueError(f"{where}: {wanted} must have correct = true, but {right} have.")
    return Question(**entry, options=options)


def _option(entry: Any, where: str, kind: str, folder: Path) -> Option:
    required, optional = {"text": TEXT, "why": TEXT}, {"correct": FLAG, "reread": TEXT}
    if kind != "picture":
        _check(entry, where, required, optional)
        return Option(**entry)
    _check(entry, where, required | {"picture": TEXT}, optional | {"settings": TABLE})
    picture = entry.pop("picture")
    if picture.lower().endswith(".png") and (folder / picture).is_file():
        return Option(**entry, picture=folder / picture)
    if not is_drawing(picture):
        raise ValueError(
            f"{where}: there is no picture {picture!r}. Name a .png file beside the quiz file, or "
            "a function in a chapter's pictures.py, such as 'ch01.boundary'."
        )
    return Option(**entry, picture=picture)


def _check(
    entry: Any, where: str, required: dict[str, str], optional: dict[str, str] | None = None
) -> None:
    """Refuse a table with a field that is unknown, missing or of the wrong type."""
    known = required | (optional or {})
    if not isinstance(entry, dict):
        raise ValueError(f"{where} must be a table with the fields {', '.join(required)}.")
    for name, value in entry.items():
        if name not in known:
            raise ValueError(f"{where}: unknown field {name!r}. Use {', '.join(known)}.")
        if type(value) not in TYPES[known[name]] or (
            isinstance(value, float) and not math.isfinite(value)
        ):
            raise ValueError(f"{where}: {name} must be {known[name]}, but it is {value!r}.")
        # Between double quotes TOML reads the \f of \frac and the \t of \times as controls.
        if isinstance(value, str) and re.search(r"[\b\f\r]|\S\t|\t[a-z]+[^$]*\$(?!\w)", value):
            raise ValueError(
                f"{where}: {name} holds a tab or another control character, perhaps from a "
                "backslash between double quotes. Use single quotes around formulas."
            )
    if missing := [name for name in required if entry.get(name) in (None, "", [])]:
        raise ValueError(f"{where}: add {missing[0]}, which must be {known[missing[0]]}.")
