"""The learner's own copy of the course."""

import os
import sysconfig
from hashlib import sha256
from pathlib import Path

from protokit.core import saved

PACKAGE = Path(__file__).resolve().parents[1]
#: A wheel carries the course inside the package; a checkout has it alongside.
SOURCE = PACKAGE / "course_files" if (PACKAGE / "course_files").is_dir() else PACKAGE.parent
PARTS = ("notebooks", "exercises/practice", "exercises/graded/release")
MANIFEST = ".protokit-course.json"
VERSION = 1


def copy_course(folder: Path) -> tuple[list[str], list[str]]:
    """Copy the files that `folder` lacks, and overwrite none.

    Returns the names copied, and the names of which the course now has another version.
    """
    if folder.resolve() == SOURCE.resolve():
        raise ValueError(
            f"{SOURCE} holds the course's originals. Name another folder to work in, such as "
            "my-course."
        )
    folder.mkdir(parents=True, exist_ok=True)
    hashes, newer = _read_manifest(folder / MANIFEST)
    before = dict(hashes)
    copied, outdated = [], []
    for name in _course_files():
        content, mine = (SOURCE / name).read_bytes(), folder / name
        digest = sha256(content).hexdigest()
        if _create(mine, content):
            copied.append(name)
        elif hashes.get(name) != digest and not (mine.is_file() and mine.read_bytes() == content):
            outdated.append(name)
            continue
        hashes[name] = digest
    if hashes != before and not newer:
        saved.write(folder / MANIFEST, VERSION, {"files": hashes})
    return copied, outdated


def use_own_programs() -> None:
    """Let child processes find this environment's commands, even if it was never activated."""
    put_first("PATH", sysconfig.get_path("scripts"))


def _course_files() -> list[str]:
    paths = (path.relative_to(SOURCE) for part in PARTS for path in (SOURCE / part).rglob("*"))
    return sorted(
        path.as_posix()
        for path in paths
        if (SOURCE / path).is_file()
        and not any(part.startswith((".", "__pycache__")) for part in path.parts)
    )


def _create(path: Path, content: bytes) -> bool:
    """Write a new file, and return False if something already has its name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if os.path.lexists(path):
        return False
    stream = path.open("xb")
    try:
        with stream:
            stream.write(content)
    except BaseException:
        path.unlink()  # Half a notebook would be taken for the learner's work next time.
        raise
    return True


def _read_manifest(path: Path) -> tuple[dict[str, str], bool]:
    """Return the hash of each file as it was copied, and whether a newer release wrote them."""
    try:
        return dict((saved.read(path, VERSION) or {})["files"]), False
    except (ValueError, TypeError, KeyError) as error:
        return {}, isinstance(error, saved.Newer)


def put_first(variable: str, folder: str) -> None:
    """Put a folder at the start of a search path, such as PATH."""
    os.environ[variable] = os.pathsep.join(filter(None, [folder, os.environ.get(variable)]))
