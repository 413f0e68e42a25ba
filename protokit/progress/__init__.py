"""The learner's saved answers. The file is described in docs/formats.md.

Trouble with saving must never stop a lesson, so it comes back as a notice, not an exception.
"""

import os
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Literal

from platformdirs import user_data_dir
from voluptuous import Invalid

from protokit.core import browser, saved
from protokit.core.saved import Damaged, Newer
from protokit.progress import history
from protokit.progress.history import Attempt, Record

__all__ = ["export", "load", "merge", "path", "record"]

VERSION = 2
KINDS = ("quiz", "practice")
LOCK_SECONDS = 3.0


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


def record(
    kind: Literal["quiz", "practice"], item: str, correct: bool, slips: Iterable[str] = ()
) -> str | None:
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
            attempt = Attempt(datetime.now(UTC).isoformat(), correct, tuple(slips))
            log, earlier = (before.log, before.earlier) if before else ((), None)
            progress.records[kind][item] = history.summarize([*log, attempt], earlier)
            _write(file, progress.records)
    except (OSError, Newer) as error:
        return f"{notice} This answer was not saved. {_explain(error, file)}".strip()
    return notice or None


def load() -> Progress:
    """Return what is saved. If it cannot be read there are no records, and the notice says why."""
    file = path()
    try:
        try:
            return Progress(read(file))  # Without the lock, which a read-only home cannot give.
        except Damaged:
            with _lock(file):
                return _read_or_set_aside(file)
    except (OSError, Newer) as error:
        return Progress(notice=f"Your progress could not be read. {_explain(error, file)}")


def export(file: str | os.PathLike[str]) -> None:
    """Write your progress to a file, to hand in or to `merge` somewhere else."""
    target, progress = Path(file).expanduser(), load()
    if progress.notice:
        raise ValueError(progress.notice)
    if target.exists():
        raise ValueError(f"{target} is there already. Give the name of a new file.")
    _write(target, progress.records)


def merge(file: str | os.PathLike[str]) -> int:
    """Add the attempts in an exported file to your progress, and return how many were new."""
    source, target = Path(file).expanduser(), path()
    if not source.is_file():
        raise ValueError(f"There is no file {source}. Check the path.")
    try:
        other = read(source)
    except Damaged:
        raise ValueError(f"{source} is not a whole progress file. Export it again.") from None
    target.parent.mkdir(parents=True, exist_ok=True)
    with _lock(target):
        before = _read_or_set_aside(target).records
        _write(target, after := combined(before, other))
    return _attempts(after) - _attempts(before)


def combined(mine: Records, other: Records) -> Records:
    """Return the attempts of both. One that is in both counts once."""
    return {
        kind: mine[kind]
        | {i: history.combine(mine[kind].get(i), r) for i, r in other[kind].items()}
        for kind in KINDS
    }


def _attempts(records: Records) -> int:
    return sum(record.attempts for kind in KINDS for record in records[kind].values())


def _lock(file: Path) -> AbstractContextManager[object]:
    if sys.platform == "emscripten":  # Each Python in a browser has a file of its own.
        return nullcontext()
    from filelock import FileLock

    return FileLock(file.with_suffix(".lock"), timeout=LOCK_SECONDS)


def _read_or_set_aside(file: Path) -> Progress:
    try:
        return Progress(read(file))
    except Damaged:
        names = (file.with_name(f"progress-damaged-{number}.json") for number in count(1))
        aside = next(name for name in names if not os.path.lexists(name))
        file.rename(aside)
        return Progress(
            notice=f"Your progress file was damaged, so a new one starts now. The old one is kept "
            f"as {aside}."
        )


def read(file: Path) -> Records:
    """Return the records in a progress file of any version so far."""
    try:
        return parse(file.read_bytes(), str(file))
    except FileNotFoundError:
        return _no_records()


def parse(data: bytes, name: str) -> Records:
    """Return the records in the content of such a file."""
    content = saved.parse(data, name, VERSION)
    try:
        return {
            kind: {i: history.read(entry, content["version"]) for i, entry in content[kind].items()}
            for kind in KINDS
        }
    except (Invalid, LookupError, AttributeError, OverflowError) as error:
        raise Damaged(f"{name} is damaged.") from error


def _write(file: Path, records: Records) -> None:
    content = {kind: {item: r.saved() for item, r in records[kind].items()} for kind in KINDS}
    saved.write(file, VERSION, content)
    browser.announce(file)


def _explain(error: Exception, file: Path) -> str:
    if isinstance(error, Newer):
        return str(error)
    if isinstance(error, TimeoutError):
        return f"Another program is holding {file}. Restart your other notebooks."
    return (
        f"The folder {file.parent} cannot be used ({getattr(error, 'strerror', None) or error}). "
        "Set the environment variable PROTOKIT_HOME to a folder that you can write to."
    )
