"""A class folder: a standard nbgrader course, plus the class's private seed."""

import json
import secrets
import shutil
from pathlib import Path
from typing import Any

from protokit.course import SOURCE, use_own_programs

PUBLIC_SETS = SOURCE / "exercises/graded/source"
SETTINGS = "protokit-class.json"
SEED_VARIABLE = "PROTOKIT_CLASS_SEED"
VERSION = 1

CONFIG = f"""\
import json
import os
from pathlib import Path

c = get_config()
folder = Path(__file__).resolve().parent
c.CourseDirectory.root = str(folder)
c.CourseDirectory.course_id = "protokit"
c.Exchange.root = str(folder / "exchange")

# The rest is for nbgrader's own commands and buttons; `protokit teach grade` does not need it.
os.environ["{SEED_VARIABLE}"] = str(json.loads((folder / "{SETTINGS}").read_text())["seed"])
c.OverwriteCells.add_missing_cells = True
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbgrader.preprocessors.ClearMarkScheme",
    "nbgrader.preprocessors.ClearOutput",  # A traceback quotes the hidden test that failed.
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
"""


def create(folder: Path, source: Path | None = None) -> tuple[list[str], list[str]]:
    """Add what `folder` lacks, overwriting nothing. Return the sets added and the sets kept."""
    if source is None and not PUBLIC_SETS.is_dir():
        raise ValueError(
            "An installed course holds no solutions or hidden tests. Clone the course's "
            "repository and add --source CLONE/exercises/graded/source, or give --source a "
            "folder of your own sets."
        )
    if set(str(folder.resolve())) & set("[*?"):  # nbgrader reads its own path as a pattern.
        raise ValueError(
            f"nbgrader cannot work in {folder.resolve()}. Choose a path without [, * or ?."
        )
    source = source or PUBLIC_SETS
    sets = _sets_in(source)
    if not sets:
        raise ValueError(
            f"{source} holds no problem set. --source takes a folder with one folder for each "
            "set, as in SOURCE/ps1/ps1.ipynb."
        )
    if any(folder.resolve().is_relative_to((source / name).resolve()) for name in sets):
        raise ValueError(f"{folder} is inside a problem set. Put the class folder elsewhere.")
    for name in ("source", "exchange"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    settings = json.dumps({"version": VERSION, "seed": secrets.randbits(63)})
    for name, text in [(SETTINGS, settings), ("nbgrader_config.py", CONFIG)]:
        if not (folder / name).exists():
            write(folder / name, text)
    kept = [name for name in sets if (folder / "source" / name).exists()]
    added = [name for name in sets if name not in kept]
    for name in added:
        hidden = shutil.ignore_patterns(".*", "__pycache__")
        shutil.copytree(
            source / name, folder / "source" / name, ignore=hidden, copy_function=shutil.copyfile
        )
    return added, kept


class Classroom:
    """A class folder that `create` has made."""

    def __init__(self, folder: Path) -> None:
        from traitlets.config import PyFileConfigLoader

        self.root = folder.resolve()
        if not (self.root / SETTINGS).is_file():
            raise ValueError(
                f"{folder} is not a class folder. Make it one with: protokit teach init {folder}"
            )
        self.seed: int = read_versioned(self.root / SETTINGS).get("seed", -1)
        if not isinstance(self.seed, int) or self.seed < 0:
            raise ValueError(
                f"{folder / SETTINGS} is damaged. Restore it, or delete it and run "
                "`protokit teach init` again to draw a new seed."
            )
        use_own_programs()  # nbgrader runs `alembic` by name when it makes the gradebook.
        self.config = PyFileConfigLoader("nbgrader_config.py", str(self.root)).load_config()

    def directory(self, **traits: str) -> Any:
        """Return nbgrader's description of this course."""
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config, root=str(self.root), **traits)

    def gradebook(self) -> Any:
        from nbgrader.api import Gradebook

        directory = self.directory()
        return Gradebook(directory.db_url, directory.course_id)

    def source(self, name: str) -> Path:
        """Return the instructor's notebook of a set."""
        sets = _sets_in(self.root / "source")
        if name not in sets:
            raise ValueError(f"There is no set {name!r}. This class has: {', '.join(sets)}.")
        notebooks = sorted((self.root / "source" / name).glob("[!.]*.ipynb"))
        if len(notebooks) > 1:
            raise ValueError(
                f"A set is one notebook, but source/{name} holds "
                f"{', '.join(path.name for path in notebooks)}. Move the others out."
            )
        return notebooks[0]


def read_versioned(path: Path) -> dict[str, Any]:
    """Read one of our JSON files. A missing or damaged one is empty; a newer one is refused."""
    try:
        saved = json.loads(path.read_bytes())
        newer = saved["version"] > VERSION
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return {}
    if newer:
        raise ValueError(f"{path} was written by a newer protokit. Update the course to use it.")
    return dict(saved)


def write(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that an interruption never leaves half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    draft.replace(path)


def _sets_in(folder: Path) -> list[str]:
    return sorted({path.parent.name for path in folder.glob("[!.]*/[!.]*.ipynb")})
