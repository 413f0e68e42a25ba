"""The learner's own copy of the course, and JupyterLab opened on it."""

import json
import os
import sys
import sysconfig
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

PACKAGE = Path(__file__).resolve().parent
#: A wheel carries the course inside the package; a checkout has it alongside.
SOURCE = PACKAGE / "course_files" if (PACKAGE / "course_files").is_dir() else PACKAGE.parent
PARTS = ("notebooks", "exercises/practice", "exercises/graded/release")
FIRST_CHAPTER = "notebooks/00_linear_baseline.ipynb"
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
        draft = folder / f"{MANIFEST}.{os.getpid()}"
        draft.write_text(json.dumps({"version": VERSION, "files": hashes}, indent=1))
        draft.replace(folder / MANIFEST)
    return copied, outdated


def open_lab(folder: Path, options: list[str]) -> None:
    """Run JupyterLab on `folder`, at the first chapter, until Ctrl-C."""
    with TemporaryDirectory(prefix="protokit-") as data:
        # The notebooks ask for the kernel "python3", which may be another Python on this
        # machine. JUPYTER_PATH is searched first, so this one wins and nothing is installed.
        kernel = Path(data, "kernels/python3/kernel.json")
        kernel.parent.mkdir(parents=True)
        spec = {
            "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
            "display_name": "Python 3 (protokit)",
            "language": "python",
            "metadata": {"debugger": True},
        }
        kernel.write_text(json.dumps(spec))
        _put_first("JUPYTER_PATH", data)
        use_own_programs()

        from jupyterlab.labapp import LabApp

        LabApp.launch_instance(
            [
                f"--ServerApp.root_dir={folder.resolve()}",
                f"--LabApp.default_url=/lab/tree/{FIRST_CHAPTER}",
                "-y",  # One Ctrl-C is enough.
                "--allow-root",  # In a container, root is often the only account.
                *options,
            ]
        )


def use_own_programs() -> None:
    """Let child processes find this environment's commands, even if it was never activated."""
    _put_first("PATH", sysconfig.get_path("scripts"))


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
        saved = json.loads(path.read_bytes())
        return ({}, True) if saved["version"] > VERSION else (dict(saved["files"]), False)
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return {}, False


def _put_first(variable: str, folder: str) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [folder, os.environ.get(variable)]))
