"""Grade a class: choose each student's file, run those not yet run, and write the reports."""

import asyncio
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from protokit.teaching.grading import reports
from protokit.teaching.grading.classroom import Classroom
from protokit.teaching.grading.intake import handed_in
from protokit.teaching.grading.limits import Limits
from protokit.teaching.grading.problem_set import ProblemSet
from protokit.teaching.grading.rebuild import Rebuilt, rebuild
from protokit.teaching.grading.records import Record, Records
from protokit.teaching.grading.runner import run
from protokit.teaching.grading.students import Student, group, is_late


def grade(
    room: Classroom, name: str, submissions: Path, limits: Limits, jobs: int, force: bool = False
) -> str:
    """Grade every submission, and return the summary."""
    problems = ProblemSet(room, name)
    where = submissions.resolve()
    written = [room.root / step for step in ("autograded", "feedback", "grades")]
    if room.root.is_relative_to(where) or any(map(where.is_relative_to, written)):
        raise ValueError(f"Grading writes into {submissions}. Keep the submissions elsewhere.")
    in_place = where.is_relative_to(room.root / "submitted")
    try:
        lock = FileLock(room.root / f".grading-{name}.lock").acquire(timeout=0)
    except Timeout:
        raise ValueError(f"{name} is being graded by another command. Let it finish.") from None
    with lock, handed_in(submissions) as files, room.gradebook() as book:
        if all(file.refusal.startswith("is not a notebook") for file in files):
            raise ValueError(f"{submissions} holds no notebook (.ipynb). Check the path.")
        records = Records(room, problems, book)
        known = [Student(record.student, record.number) for record in records.by_id.values()]
        students = group(files, name, known)
        batch = _Batch(records, limits, force, in_place)
        asyncio.run(batch.grade_all(students, jobs))
        counts = f"Submissions run: {batch.ran}. Unchanged since the last run: {batch.reused}."
        return f"{counts}\n\n{reports.write_all(records)}"


class _Batch:
    def __init__(self, records: Records, limits: Limits, force: bool, in_place: bool) -> None:
        self.records, self.limits, self.force, self.in_place = records, limits, force, in_place
        self.ran = self.reused = 0

    async def grade_all(self, students: list[Student], jobs: int) -> None:
        waiting = iter(students)

        async def work() -> None:
            for student in waiting:
                self.records.save(await self._grade(student))
                bar.update()

        with tqdm(total=len(students), desc="Grading", unit="student") as bar:
            await asyncio.gather(*(work() for _ in range(min(jobs, len(students)))))

    async def _grade(self, student: Student) -> Record:
        records, problems, seed = self.records, self.records.problems, self.records.room.seed
        record = Record(student.id, student.name, student.number)
        last = records.by_id.get(student.id, record)
        record.changed = last.changed
        content, rebuilt, record.file_notes = _choose(problems, student)
        if rebuilt is None:
            return record
        conditions = f"{problems.digest} {seed} {self.limits.seconds} {self.limits.megabytes}"
        fingerprint = sha256(conditions.encode() + content).hexdigest()
        if fingerprint == last.fingerprint and records.is_stored(student.id) and not self.force:
            record.fingerprint, record.run_notes = fingerprint, last.run_notes
            self.reused += 1
            return record
        record.run_notes = rebuilt.notes
        try:
            if problems.has_tests:
                record.run_notes += await run(rebuilt.notebook, problems.folder, seed, self.limits)
        except Exception as error:  # Whatever one notebook causes, the class goes on.
            record.run_notes = [f"the kernel failed ({type(error).__name__}), so grade again"]
            return record
        if not self.in_place:
            records.keep_submission(student.id, content)
        records.store(record, rebuilt.notebook)
        record.fingerprint = fingerprint
        self.ran += 1
        return record


def _choose(problems: ProblemSet, student: Student) -> tuple[bytes, Rebuilt | None, list[str]]:
    """Take the newest readable copy of the set, preferring one with answers to a blank one."""
    chosen, content, best, passed_over = None, b"", None, {}
    for place, file in enumerate(student.files):
        passed_over[place] = "was also handed in"
        try:
            candidate = file.read()
            rebuilt = rebuild(problems, candidate)
        except ValueError as reason:
            passed_over[place] = str(reason)
            continue
        if best is None or (rebuilt.attempted and not best.attempted):
            chosen, content, best = place, candidate, rebuilt
    names = ["/".join(file.parts[-2:]) for file in student.files]
    notes = [f"{names[place]} {why}" for place, why in passed_over.items() if place != chosen]
    if len(notes) > 3:
        notes[3:] = [f"{len(notes) - 3} more files were not graded"]
    if chosen is not None and notes:
        notes.insert(0, f"{names[chosen]} was graded, out of {len(names)} files")
    if chosen is not None and is_late(student.files[chosen]):
        notes.append("Canvas marked it late")
    return content, best, notes
