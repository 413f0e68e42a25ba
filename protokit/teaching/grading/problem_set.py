"""A released set as the grader sees it: the students' notebook with the hidden tests put back."""

import re
from copy import deepcopy
from hashlib import sha256
from typing import Any

from protokit.teaching.grading.classroom import Classroom

Cell = Any  # nbformat's NotebookNode


def role(cell: Cell) -> dict[str, Any]:
    """Return a cell's nbgrader metadata, which is empty for an ordinary cell."""
    return dict(cell.metadata.get("nbgrader", {}))


def is_test(cell: Cell) -> bool:
    return bool(cell.cell_type == "code" and role(cell).get("grade") and not is_answer(cell))


def is_answer(cell: Cell) -> bool:
    return bool(role(cell).get("solution"))


def question_of(grade_id: str) -> str:
    """Name the question that a cell belongs to.

    >>> question_of("q1_gower-hidden-gaps"), question_of("q2_proof")
    ('q1_gower', 'q2_proof')
    """
    return re.sub(r"-(answer|visible|hidden)(-.*)?$", "", grade_id)


class ProblemSet:
    """`released` is what students got, and `master` is what their answers are graded in."""

    def __init__(self, room: Classroom, name: str) -> None:
        import nbformat
        from nbgrader.api import MissingEntry

        source = room.source(name)
        self.name, self.notebook = name, source.stem
        self.folder = room.root / "release" / name
        cure = f"Run: protokit teach release {room.root} {name}"
        try:
            self.released = nbformat.read(self.folder / source.name, 4)
            with room.gradebook() as book:
                cells = book.find_notebook(self.notebook, name).source_cells
                stored = {cell.name: (cell.source, cell.checksum) for cell in cells}
        except (FileNotFoundError, MissingEntry):
            raise ValueError(f"{name} has not been released. {cure}") from None
        self.master = deepcopy(self.released)
        for cell in filter(role, self.master.cells):
            if role(cell)["grade_id"] not in stored:
                raise ValueError(f"release/{name} does not match the gradebook. {cure}")
            cell.source, cell.metadata.nbgrader.checksum = stored[role(cell)["grade_id"]]
        if _scoring(nbformat.read(source, 4)) != _scoring(self.master):
            raise ValueError(f"The tests or points of {name} changed since its release. {cure}")

        #: The most that each scored cell can earn, in the notebook's order.
        self.points = {key: points for key, (points, _) in _scoring(self.master).items()}
        self.questions: dict[str, list[str]] = {}
        for key in self.points:
            self.questions.setdefault(question_of(key), []).append(key)
        self.has_tests = any(map(is_test, self.master.cells))
        digest = sha256(repr([(cell.source, role(cell)) for cell in self.master.cells]).encode())
        for path in sorted(self.folder.rglob("*")):
            if path.is_file() and path.suffix != ".ipynb":
                digest.update(path.read_bytes())
        self.digest = digest.hexdigest()


def _scoring(notebook: Any) -> dict[str, tuple[float, str]]:
    """Map each scored cell to its points and, if it is a test, its code."""
    return {
        role(cell)["grade_id"]: (float(role(cell)["points"]), cell.source if is_test(cell) else "")
        for cell in notebook.cells
        if role(cell).get("grade") or role(cell).get("task")
    }
