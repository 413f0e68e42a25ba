"""The learner's saved answers. The file is described in docs/formats.md.

Trouble with saving must never stop a lesson, so it comes back as a notice, not an exception.
"""

import os
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from platformdirs import user_data_dir

from protokit.core import saved
from protokit.core.saved import Damaged, Newer

__all__ = ["load", "path", "record"]

VERSION = 1
KINDS = ("quiz", "practice")
LOCK_SECONDS = 3.0


@dataclass(frozen=True)
class Record:
    """The history of one question or task. `last_time` is in ISO 8601, UTC."""

    attempts: int
    first_correct: bool
    ever_correct: bool
    last_correct: bool
    last_time: str


Records = dict[str, dict[str, Record]]


def _no_records() -> Records:
    return {kind: {} for kind in KINDS}


@dataclass(frozen=True)
class Progress:
    """What is saved, as `records[kind][item]`, and anything the learner should be told."""

    records: Records = field(default_factory=_no_records)
    notice: str | None = None


def path() -> Path:
    """Return the progress file: in PROTOKIT_HOME if set, or else in the user's data folder."""
    home = os.environ.get("PROTOKIT_HOME") or user_data_dir("protokit", appauthor=False)
    return Path(os.path.expanduser(home), "progress.json")  # noqa: PTH111 (Path's can raise)


def record(kind: Literal["quiz", "practice"], item: str, correct: bool) -> str | None:
    """Save one attempt, and return a notice for the learner if there is anything to report.

    Examples
    --------
    >>> record("quiz", "01/units", correct=False)
    >>> record("quiz", "01/units", correct=True)
    >>> saved = load().records["quiz"]["01/units"]
    >>> saved.attempts, saved.first_correct, saved.ever_correct
    (2, False, True)
    """
    if kind not in KINDS:
        raise ValueError(f"kind must be 'quiz' or 'practice', but it is {kind!r}.")
    file, correct, notice = path(), bool(correct), ""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with _lock(file):
            progress = _read_or_set_aside(file)
            notice = progress.notice or ""
            before = progress.records[kind].get(item)
            progress.records[kind][item] = Record(
                attempts=before.attempts + 1 if before else 1,
                first_correct=before.first_correct if before else correct,
                ever_correct=correct or (before.ever_correct if before else False),
                last_correct=correct,
                last_time=datetime.now(UTC).isoformat(timespec="seconds"),
            )
            saved.write(file, VERSION, progress.records)
    except (OSError, Newer) as error:
        return f"{notice} This answer was not saved. {_explain(error, file)}".strip()
    return notice or None


def load() -> Progress:
    """Return what is saved. If it cannot be read there are no records, and the notice says why."""
    file = path()
    try:
        try:
            return Progress(_read(file))  # Without the lock, which a read-only home cannot give.
        except Damaged:
            with _lock(file):
                return _read_or_set_aside(file)
    except (OSError, Newer) as error:
        return Progress(notice=f"Your progress could not be read. {_explain(error, file)}")


def _lock(file: Path) -> FileLock:
    return FileLock(file.with_suffix(".lock"), timeout=LOCK_SECONDS)


def _read_or_set_aside(file: Path) -> Progress:
    try:
        return Progress(_read(file))
    except Damaged:
        names = (file.with_name(f"progress-damaged-{number}.json") for number in count(1))
        aside = next(name for name in names if not os.path.lexists(name))
        file.rename(aside)
        return Progress(
            notice=f"Your progress file was damaged, so a new one starts now. The old one is kept "
            f"as {aside}."
        )


def _read(file: Path) -> Records:
    content = saved.read(file, VERSION)
    if content is None:
        return _no_records()
    try:
        return {
            kind: {item: _as_record(values) for item, values in content[kind].items()}
            for kind in KINDS
        }
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise Damaged from error


def _as_record(values: dict[str, Any]) -> Record:
    if any(type(values[part.name]) is not part.type for part in fields(Record)):
        raise Damaged
    if values["attempts"] < 1:
        raise Damaged
    datetime.fromisoformat(values["last_time"])
    return Record(**values)


def _explain(error: Exception, file: Path) -> str:
    if isinstance(error, Newer):
        return str(error)
    if isinstance(error, Timeout):
        return f"Another program is holding {error.lock_file}. Restart your other notebooks."
    return (
        f"The folder {file.parent} cannot be used ({getattr(error, 'strerror', None) or error}). "
        "Set the environment variable PROTOKIT_HOME to a folder that you can write to."
    )
