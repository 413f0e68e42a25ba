"""What is stored about each student: scores in nbgrader's gradebook, the rest in a small file."""

import json
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from protokit.teaching.grading.classroom import VERSION, Classroom, read_versioned, write
from protokit.teaching.grading.problem_set import ProblemSet, is_answer, role


@dataclass
class Record:
    """One student's last run. docs/grading.md describes the fields."""

    id: str
    student: str
    number: str
    fingerprint: str = ""
    file_notes: list[str] = field(default_factory=list)
    run_notes: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)


@dataclass
class Result:
    """A record with today's marks. A score of None awaits marking; no scores means not graded."""

    record: Record
    scores: dict[str, float | None] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    recheck: list[str] = field(default_factory=list)
    late_penalty: float = 0

    @property
    def total(self) -> float:
        return max(0, sum(score or 0 for score in self.scores.values()) - self.late_penalty)

    def points(self, cells: list[str]) -> float | None:
        scores = [self.scores[cell] for cell in cells]
        return None if None in scores else sum(score or 0 for score in scores)

    @property
    def state(self) -> str:
        if not self.record.fingerprint:
            return "not graded"
        return "awaiting marks" if self.recheck or None in self.scores.values() else "graded"

    @property
    def notes(self) -> list[str]:
        notes = self.record.file_notes + self.record.run_notes
        notes += [f"{cell} changed after it was marked" for cell in self.recheck]
        return notes + [f"late penalty of {self.late_penalty:g}"] * bool(self.late_penalty)


class Records:
    """The stored state of one set in one class."""

    def __init__(self, room: Classroom, problems: ProblemSet, book: Any) -> None:
        self.room, self.problems, self.book = room, problems, book
        self.folder = room.root / "grades" / f"{problems.name}-runs"
        self.by_id: dict[str, Record] = {}
        for path in self.folder.glob("*.json"):
            try:
                record = Record(**read_versioned(path)["record"])
            except (KeyError, TypeError):
                raise ValueError(
                    f"{path} is damaged. Delete it, and grade that student's file again."
                ) from None
            self.by_id[record.id] = record

    def path(self, step: str, student: str, suffix: str = ".ipynb") -> Path:
        """Where nbgrader keeps a student's file: `step` is submitted, autograded or feedback."""
        name = self.problems.notebook + suffix
        return self.room.root / step / student / self.problems.name / name

    def save(self, record: Record) -> None:
        text = json.dumps({"version": VERSION, "record": asdict(record)}, indent=1)
        write(self.folder / f"{record.id}.json", text)
        self.by_id[record.id] = record

    def keep_submission(self, student: str, content: bytes) -> None:
        """Copy a file to where Formgrader looks for it. An earlier one is renamed, not lost."""
        path = self.path("submitted", student)
        if path.exists() and (old := path.read_bytes()) != content:
            path.replace(path.with_name(f"{path.name}.{sha256(old).hexdigest()[:8]}.old"))
        write(path, content)

    def is_stored(self, student: str) -> bool:
        return self.path("autograded", student).exists() and self._submitted(student) is not None

    def store(self, record: Record, notebook: Any) -> None:
        """Enter the scores of a notebook that has run. Marks and comments are left alone."""
        import nbformat
        from nbgrader.utils import determine_grade

        path = self.path("autograded", record.id)
        before = _answers(nbformat.read(path, 4)) if path.exists() else {}
        now = _answers(notebook)
        self.book.update_or_create_student(record.id)
        with self.book.db.no_autoflush:  # Or SQLAlchemy warns of nbgrader's half-built rows.
            self.book.update_or_create_submission(self.problems.name, record.id)
        grades = {grade.name: grade for grade in self._submitted(record.id).grades}
        unresolved, record.changed = record.changed, []
        for cell in notebook.cells:
            if (grade := grades.get(role(cell).get("grade_id"))) is None:
                continue
            try:
                grade.auto_score = determine_grade(cell)[0] if role(cell)["grade"] else None
            except ValueError:
                grade.auto_score = None
                record.run_notes.append(f"{grade.name} returned more points than it is worth")
            edited = before.get(grade.name, now.get(grade.name)) != now.get(grade.name)
            pending = grade.name in unresolved and grade.needs_manual_grade
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None
            elif edited or pending:
                grade.needs_manual_grade = True
                record.changed.append(grade.name)
        self.book.db.commit()
        write(path, nbformat.writes(notebook))

    def results(self) -> list[Result]:
        records = sorted(self.by_id.values(), key=lambda record: record.student.casefold())
        self.book.db.expire_all()  # Formgrader may have been used since the scores were read.
        return [self._result(record) for record in records]

    def _result(self, record: Record) -> Result:
        if record.fingerprint and not self.is_stored(record.id):
            record.fingerprint = ""
            record.run_notes = ["the earlier result was removed, so grade this file again"]
        result = Result(record)
        if record.fingerprint:
            submitted = self._submitted(record.id)
            for grade in submitted.grades:
                waits = grade.auto_score is None and grade.manual_score is None
                result.scores[grade.name] = None if waits else grade.score
                if grade.needs_manual_grade and grade.name in record.changed:
                    result.recheck.append(grade.name)
            result.comments = {c.name: c.manual_comment or "" for c in submitted.comments}
            result.late_penalty = submitted.late_submission_penalty or 0
        return result

    def _submitted(self, student: str) -> Any:
        from nbgrader.api import MissingEntry

        try:
            return self.book.find_submission_notebook(
                self.problems.notebook, self.problems.name, student
            )
        except MissingEntry:
            return None


def _answers(notebook: Any) -> dict[str, object]:
    return {
        role(cell)["grade_id"]: (cell.source, cell.get("attachments"))
        for cell in notebook.cells
        if is_answer(cell)
    }
