"""Whose file is whose, from the names that people, Canvas and Moodle give to files."""

import re
from dataclasses import dataclass, field
from hashlib import sha256

from protokit.teaching.grading.intake import File

CANVAS = re.compile(r"(?P<name>[^_]+)_(?P<late>(?i:late)_)?(?P<id>\d+)_(?P<upload>\d+)_.+")
MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_.*")
COPY = re.compile(r"(?: ?\((\d+)\)|-Copy(\d+)|(?: -)? [Cc]opy)$")


@dataclass
class Student:
    """`number` is the id from Canvas or Moodle, if any. `files` has the newest first."""

    name: str
    number: str
    files: list[File] = field(default_factory=list)

    @property
    def id(self) -> str:
        """The name in a form that is safe as a folder, in a URL and in Formgrader's pages."""
        safe = re.sub(r"[^\w.@ -]|^[ .-]|[ .]$", "_", self.name[:50])
        return safe if safe == self.name else f"{safe}-{sha256(self.name.encode()).hexdigest()[:6]}"


def group(files: list[File], set_name: str, known: list[Student]) -> list[Student]:
    """Sort files by student. A student who is `known` from an earlier run keeps their name."""
    depth = 0
    while _is_wrapper(files, depth, set_name):
        depth += 1
    students: dict[tuple[str, str], Student] = {}
    for file in sorted(files, key=_age, reverse=True):
        name, number = _owner(file.parts[depth], is_file=len(file.parts) == depth + 1)
        students.setdefault((name.casefold(), number), Student(name, number)).files.append(file)

    taken = {student.name.casefold(): student for student in known}
    result: dict[str, Student] = {}
    for (key, number), student in sorted(students.items()):
        namesake = taken.get(key)
        if namesake and number and namesake.number not in ("", number):
            student.name += f" {number}"
        first = taken.setdefault(student.name.casefold(), student)
        merged = result.setdefault(first.name, Student(first.name, first.number or number))
        first.number = merged.number
        merged.files = sorted(merged.files + student.files, key=_age, reverse=True)
    return list(result.values())


def is_late(file: File) -> bool:
    return bool((match := CANVAS.fullmatch(file.parts[-1])) and match["late"])


def _owner(part: str, is_file: bool) -> tuple[str, str]:
    if match := MOODLE.fullmatch(part) or CANVAS.fullmatch(part):
        return match["name"], match["id"]
    return COPY.sub("", _stem(part) if is_file else part).strip() or part, ""


def _age(file: File) -> tuple[object, ...]:
    """Canvas numbers its uploads, and browsers their copies. Both outlast a file's date."""
    upload, copy = CANVAS.fullmatch(file.parts[-1]), COPY.search(_stem(file.parts[-1]))
    number = int(copy[1] or copy[2] or 1) if copy else 0
    return int(upload["upload"]) if upload else 0, number, file.time, file.parts


def _is_wrapper(files: list[File], depth: int, set_name: str) -> bool:
    """Tell a folder around the whole class from the folder of its only student."""
    tops = {file.parts[depth] for file in files}
    if len(tops) > 1 or any(len(file.parts) == depth + 1 for file in files):
        return False
    (top,) = tops
    if MOODLE.fullmatch(top):
        return False
    inside = {file.parts[depth + 1] for file in files}
    if top == set_name or any(MOODLE.fullmatch(part) or CANVAS.fullmatch(part) for part in inside):
        return True
    if any(COPY.sub("", _stem(part)) == set_name for part in inside):
        return False
    notebooks = [file.parts[depth + 1 :] for file in files if not file.refusal]
    return len(notebooks) > 1 or any(len(parts) > 1 for parts in notebooks)


def _stem(name: str) -> str:
    return re.sub(r"(\.ipynb)?\.[A-Za-z0-9]+$", "", name)
