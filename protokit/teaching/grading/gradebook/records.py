"""The stored state of one set: attempts in small files, and scores in nbgrader's gradebook."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import BaseCell, Grade, Notebook, SubmittedAssignment, SubmittedNotebook

from protokit.core import saved
from protokit.teaching.grading.classroom import Classroom, reading
from protokit.teaching.grading.gradebook.attempts import VERSION, Attempt, Record, keep
from protokit.teaching.grading.gradebook.marks import changed_answers
from protokit.teaching.grading.intake.people import People, Person, squash
from protokit.teaching.grading.outputs import points_earned
from protokit.teaching.grading.problem_set import (
    ProblemSet,
    is_answer,
    is_scored,
    is_test,
    name_of,
)


@dataclass
class Term:
    """A class that one command has to itself."""

    room: Classroom
    book: Any
    people: People

    def records(self, name: str, check: bool = True) -> "Records":
        return Records(self, ProblemSet.load(self.room, name, self.book, check))

    def all_records(self) -> Iterator[tuple[Path, Record]]:
        for path in sorted(self.room.root.glob("grades/*-runs/*.json")):
            yield path, _read(path)


@contextmanager
def opened(room: Classroom, name: str = "") -> Iterator[Term]:
    with room.lock(name), room.gradebook() as book:
        term = Term(room, book, People(room))
        _upgrade(term)
        yield term


class Records:
    def __init__(self, term: Term, problems: ProblemSet) -> None:
        self.term, self.problems, self.root = term, problems, term.room.root
        self.folder = self.root / "grades" / f"{problems.name}-runs"
        self.kept = self.root / "attempts" / problems.name
        self.by_id = {r.id: r for r in map(_read, sorted(self.folder.glob("*.json")))}
        self.policy = term.room.policy(problems.name)
        #: What a score depends on, besides the attempt and the limits.
        self.set_digest = sha256(f"{problems.digest} {term.room.seed}".encode()).hexdigest()[:20]
        self.assignment = term.book.find_assignment(problems.name)

    def of(self, person: Person) -> Record:
        """Return a person's record, which may be a new one."""
        for record in self.by_id.values():
            if record.person == person.id:
                return record
        key = person.id
        while key in self.by_id:
            key += "_"
        return Record(key, person.name, person=person.id)

    def path(self, step: str, student: str, suffix: str = ".ipynb") -> Path:
        """Where nbgrader keeps a student's file: `step` is submitted, autograded or feedback."""
        name = self.problems.notebook + suffix
        return self.root / step / student / self.problems.name / name

    def is_shown(self, record: Record) -> bool:
        return self.path("autograded", record.id).exists()

    def content(self, attempt: Attempt) -> bytes:
        return (self.kept / f"{attempt.digest}.ipynb").read_bytes()

    def save(self, record: Record) -> None:
        saved.write(self.folder / f"{record.id}.json", VERSION, {"record": record})
        self.by_id[record.id] = record

    def delete(self, record: Record) -> None:
        (self.folder / f"{record.id}.json").unlink(missing_ok=True)
        self.by_id.pop(record.id, None)

    def show_submission(self, record: Record, content: bytes) -> None:
        """Copy a file to where Formgrader looks for it. An earlier one is kept as an attempt is."""
        path = self.path("submitted", record.id)
        if path.exists():
            keep(self.kept, path.read_bytes())
        saved.replace(path, content)

    def rows(self, table: Any, *columns: Any) -> Any:
        """Query this set's grades or comments. nbgrader's own look-ups add up the whole class."""
        query = self.term.book.db.query(*columns).select_from(table)
        query = query.join(BaseCell, BaseCell.id == table.cell_id)
        query = query.join(SubmittedNotebook, SubmittedNotebook.id == table.notebook_id)
        query = query.join(
            SubmittedAssignment, SubmittedAssignment.id == SubmittedNotebook.assignment_id
        )
        query = query.join(Notebook, Notebook.id == SubmittedNotebook.notebook_id)
        return query.filter(Notebook.assignment_id == self.assignment.id)

    def store(self, record: Record, notebook: Any) -> None:
        """Enter the scores of a notebook that has run. Marks and comments are left alone.

        The steps are ordered so that a mark is never taken as checked after an interruption.
        """
        book, path = self.term.book, self.path("autograded", record.id)
        seen = nbformat.read(path, 4) if path.exists() else None  # what the marker was shown
        edited = changed_answers(self.problems, seen, notebook)
        query = self.rows(Grade, BaseCell.name, Grade)
        query = query.filter(SubmittedAssignment.student_id == record.id)
        if not (grades := dict(query.all())):
            book.update_or_create_student(record.id)
            with book.db.no_autoflush:  # Or SQLAlchemy warns of nbgrader's half-built rows.
                book.update_or_create_submission(self.problems.name, record.id)
            grades = dict(query.all())
        unresolved, record.changed = record.changed, []
        for cell in filter(is_scored, notebook.cells):
            grade, name = grades[name_of(cell)], name_of(cell)
            blank = is_answer(cell) and cell.source in self.problems.handed_out
            grade.auto_score = points_earned(cell) if is_test(cell) else 0 if blank else None
            if is_test(cell) and grade.auto_score is None:
                record.run_notes.append(f"{name} ended in a value that is no possible score")
            pending = name in unresolved and grade.needs_manual_grade
            if (grade.manual_score is not None or grade.extra_credit) and (
                name in edited or pending
            ):
                record.changed.append(name)
            waits = grade.auto_score is None and grade.manual_score is None
            grade.needs_manual_grade = waits or name in record.changed
        record.fingerprint = ""
        self.save(record)
        book.db.commit()
        saved.replace(path, nbformat.writes(notebook))


def _read(path: Path) -> Record:
    cure = "Delete it, and grade that student's files again. Their marks stay."
    with reading(path, VERSION, cure) as content:
        record = Record(**content["record"])
        record.attempts = [Attempt(**fields) for fields in content["record"].get("attempts", [])]
        return record


def _upgrade(term: Term) -> None:
    """Give each record of version 1 its person, and its attempts from submitted/."""
    old = [(path, r) for path, r in term.all_records() if not (r.person or r.question)]
    for path, record in old:
        name, root = path.parent.name.removesuffix("-runs"), term.room.root
        record.person = _person_of(term.people, record).id
        folder = root / "submitted" / record.id / name
        files = sorted(folder.glob("*.ipynb.*.old"), key=lambda file: file.stat().st_mtime)
        graded = list((root / "autograded" / record.id / name).glob("*.ipynb"))[:1]
        files += [folder / f.name if (folder / f.name).exists() else f for f in graded]
        attempts = [Attempt(f.name, keep(root / "attempts" / name, f.read_bytes())) for f in files]
        earlier = [attempt for attempt in attempts if attempt.digest != attempts[-1].digest]
        record.attempts = earlier + attempts[-1:]
    if old:
        term.people.save(term.book)
    for path, record in old:
        saved.write(path, VERSION, {"record": record})


def _person_of(people: People, record: Record) -> Person:
    """Version 1 knew people by name, so namesakes may have had each other's ids in other sets."""
    name = record.student.removesuffix(f" {record.number}")
    canvas = record.number if name == squash(name) else ""  # Moodle's names are not squashed.
    person = next(iter(people.with_id(canvas)), None) or people.get(record.id)
    if person is None or (canvas and person.canvas not in ("", canvas)):
        shown = record.student if person is None else f"{name} {canvas}"
        person = people.add(Person(record.id, shown, aliases=[name]), record.number)
    person.canvas = person.canvas or canvas
    people.changed()
    return person
