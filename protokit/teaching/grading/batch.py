"""Grade a set: file what was handed in, run what has not been run, and write the reports."""

import asyncio
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from nbgrader.api import Grade, SubmittedAssignment
from tqdm import tqdm

from protokit.teaching.grading.classroom import PUBLIC_SETS, Classroom
from protokit.teaching.grading.gradebook import reports
from protokit.teaching.grading.gradebook.arrivals import take_in
from protokit.teaching.grading.gradebook.attempts import Record
from protokit.teaching.grading.gradebook.filing import assign, file_all
from protokit.teaching.grading.gradebook.records import Records, opened
from protokit.teaching.grading.intake.rebuild import rebuild
from protokit.teaching.grading.limits import Limits
from protokit.teaching.grading.lms.moodle import Worksheet
from protokit.teaching.grading.sandbox.kernel import OurFault
from protokit.teaching.grading.sandbox.runner import run
from protokit.teaching.grading.sandbox.walls import Walls


@dataclass
class Options:
    """The flags of `protokit teach grade`. A limit of None is the one last used for the set."""

    jobs: int = 1
    seconds: int | None = None
    megabytes: int | None = None
    force: bool = False
    prefer: bool = False
    sandbox: str = "auto"
    worksheet: Path | None = None
    assign: list[tuple[str, str]] = field(default_factory=list)
    received: list[tuple[str, datetime]] = field(default_factory=list)


def grade(room: Classroom, name: str, submissions: Path | None, options: Options) -> str:
    """Return the summary."""
    if submissions is None and (options.prefer or any(not who for who, _ in options.received)):
        raise ValueError("--prefer and --received WHEN apply to files. Give SUBMISSIONS too.")
    with opened(room, name) as term:
        records = term.records(name)
        walls = _walls(records, submissions, options.sandbox)
        _file(records, submissions, options)
        policy = records.policy
        policy.seconds = options.seconds or policy.seconds
        policy.megabytes = options.megabytes or policy.megabytes
        room.save_policy(name, policy)
        in_place = bool(
            submissions and submissions.resolve().is_relative_to(room.root / "submitted")
        )
        batch = _Batch(records, walls, Limits(policy.seconds, policy.megabytes), in_place)
        counted = [r for r in records.by_id.values() if r.counting and not r.question]
        waiting = counted if options.force else batch.outdated(counted)
        if len(waiting) > 2 * options.jobs and walls.sandboxed and records.problems.has_tests:
            walls.compile_libraries()
        asyncio.run(batch.grade_all(waiting, options.jobs))
        same = len(counted) - len(waiting)
        counts = f"Submissions run: {len(waiting)}. Unchanged since the last run: {same}."
        return f"{counts}\n\n{reports.write_all(records)[1]}"


def _walls(records: Records, submissions: Path | None, wish: str) -> Walls:
    room = records.term.room
    private = [room.root, PUBLIC_SETS, *filter(None, [submissions])]
    walls = Walls(records.problems.folder, room.variables, private)
    if not records.problems.has_tests:
        return walls
    if obstacle := "it was turned off" if wish == "off" else walls.obstacle():
        if wish == "require":
            raise ValueError(f"Nothing was graded, because there is no sandbox: {obstacle}.")
        print(f"No sandbox ({obstacle}): students' code runs with your rights.", flush=True)
        walls.sandboxed = False
    return walls


def _file(records: Records, submissions: Path | None, options: Options) -> None:
    people = records.term.people
    sheet = Worksheet(options.worksheet) if options.worksheet else None
    arrivals = take_in(records, submissions) if submissions else []
    for arrival in arrivals:
        for moment in (moment for who, moment in options.received if not who):
            arrival.attempt.time, arrival.attempt.clock = moment.timestamp(), "given"
    if sheet:
        known = [attempt for record in records.by_id.values() for attempt in record.attempts]
        sheet.check(known + [arrival.attempt for arrival in arrivals])
    file_all(records, arrivals, sheet.emails() if sheet else {}, options.prefer)
    for label, target in options.assign:
        assign(records, label, target)
    if sheet:
        sheet.date_attempts(records)
    for who, moment in options.received:
        if who:
            record = records.of(people.one(who))
            if not (attempt := record.counting):
                raise ValueError(f"{who} has handed in no notebook for {records.problems.name}.")
            attempt.time, attempt.clock = moment.timestamp(), "given"
            records.save(record)


@dataclass
class _Batch:
    records: Records
    walls: Walls
    limits: Limits
    in_place: bool

    def outdated(self, counted: list[Record]) -> list[Record]:
        query = self.records.rows(Grade, SubmittedAssignment.student_id).distinct()
        stored = {student for (student,) in query}
        return [
            record
            for record in counted
            if record.fingerprint != self._fingerprint(record)
            or not (record.id in stored and self.records.is_shown(record))
        ]

    async def grade_all(self, records: list[Record], jobs: int) -> None:
        waiting = iter(records)

        async def work() -> None:
            for record in waiting:
                await self._grade(record)
                self.records.save(record)
                bar.update()

        with tqdm(total=len(records), desc="Grading", unit="student", disable=not records) as bar:
            await asyncio.gather(*(work() for _ in range(min(jobs, len(records)))))

    def _fingerprint(self, record: Record) -> str:
        digest = record.counting.digest if record.counting else ""
        return sha256(f"{self.records.set_digest} {self.limits} {digest}".encode()).hexdigest()

    async def _grade(self, record: Record) -> None:
        records, problems = self.records, self.records.problems
        assert record.counting
        record.fingerprint = ""
        try:
            content = records.content(record.counting)
            rebuilt = rebuild(problems, content)
            record.run_notes = rebuilt.notes
            if problems.has_tests:
                record.run_notes += await run(problems, rebuilt.notebook, self.walls, self.limits)
        except Exception as error:  # Whatever one notebook causes, the class goes on.
            said = str(error) if isinstance(error, OurFault | ValueError) else repr(error)[:200]
            record.run_notes = [f"the grader failed ({said}), so grade again"]
            return
        if not self.in_place:
            records.show_submission(record, content)
        records.store(record, rebuilt.notebook)
        record.fingerprint, record.set_digest = self._fingerprint(record), records.set_digest
