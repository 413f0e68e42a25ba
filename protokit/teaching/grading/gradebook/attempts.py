"""Everything that one student handed in for one set, and the rule for which attempt counts."""

from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from protokit.core import saved
from protokit.teaching.grading.intake.senders import canvas_upload

VERSION = 2


@dataclass
class Attempt:
    """One file. docs/formats.md describes the fields, and those of a record."""

    file: str
    digest: str
    sender: str = ""
    handle: str = ""
    time: float | None = None
    clock: str = "file"
    refusal: str = ""
    blank: bool = False

    @property
    def upload(self) -> int:
        return canvas_upload(self.handle)[0]

    def is_same(self, other: "Attempt") -> bool:
        uploads = {self.upload, other.upload} - {0}
        named_alike = bool(self.digest) or self.file == other.file
        return self.digest == other.digest and named_alike and len(uploads) < 2


@dataclass
class Record:
    """A student's attempts, the oldest first, and their last run. Scores are in nbgrader."""

    id: str
    student: str
    number: str = ""
    person: str = ""
    attempts: list[Attempt] = field(default_factory=list)
    fingerprint: str = ""
    set_digest: str = ""
    file_notes: list[str] = field(default_factory=list)
    run_notes: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    question: dict[str, Any] = field(default_factory=dict)

    @property
    def counting(self) -> Attempt | None:
        """The newest readable attempt with any answer, or else the newest readable one."""
        readable = [attempt for attempt in self.attempts if not attempt.refusal]
        return ([None, *readable, *(a for a in readable if not a.blank)])[-1]

    def add(self, arrivals: list[Attempt], prefer: bool = False) -> None:
        """Take in files, the oldest first. One that was seen before keeps its place."""
        before, end = self.counting, len(self.attempts)
        for attempt in reversed(arrivals):
            place = next((i for i, old in enumerate(self.attempts) if old.is_same(attempt)), None)
            if place is not None:
                attempt = _seen_again(self.attempts.pop(place), attempt)
                end -= place < end
            if place is None or prefer:
                later = [
                    i for i, old in enumerate(self.attempts) if old.upload > attempt.upload > 0
                ]
                place = end if prefer else min([end, *later])
            self.attempts.insert(place, attempt)
            useless = attempt.refusal or attempt.blank
            end = end + (place < end) if useless else min(end, place)
        self.file_notes = []
        if getattr(self.counting, "digest", None) != getattr(before, "digest", None):
            self.fingerprint, self.run_notes = "", []

    @property
    def notes(self) -> list[str]:
        """Say which file counts, and why the others do not."""
        if self.file_notes:
            return self.file_notes
        counting, notes = self.counting, []
        age = "a later"
        for attempt in reversed(self.attempts):
            if attempt is counting:
                age = "an earlier"
                continue
            why = attempt.refusal or ("has no answers" if attempt.blank else "was also handed in")
            if counting and not (attempt.refusal or attempt.blank) and _is_later(attempt, counting):
                why += ", with a later date (--prefer makes it count)"
            alike = counting and attempt.file == counting.file
            notes.append(f"{age} {attempt.file} {why}" if alike else f"{attempt.file} {why}")
        if len(notes) > 3:
            notes[3:] = [f"{len(notes) - 3} more files were not graded"]
        if counting and notes:
            notes.insert(0, f"{counting.file} was graded, out of {len(self.attempts)} files")
        return notes


def keep(folder: Path, content: bytes) -> str:
    """Store a file under its digest, and return that."""
    digest = sha256(content).hexdigest()[:20]
    if not (folder / f"{digest}.ipynb").exists():
        saved.replace(folder / f"{digest}.ipynb", content)
    return digest


def _seen_again(old: Attempt, new: Attempt) -> Attempt:
    """Downloading a file again gives it a new date, so the first date stays."""
    dated = new if old.time is None or new.clock == "given" else old
    named = new if new.handle or not old.sender else old
    return replace(named, time=dated.time, clock=dated.clock, refusal=new.refusal, blank=new.blank)


def _is_later(attempt: Attempt, other: Attempt) -> bool:
    known = attempt.time and other.time and attempt.clock != "download" and not attempt.upload
    return bool(known) and (attempt.time or 0) > (other.time or 0) + 60
