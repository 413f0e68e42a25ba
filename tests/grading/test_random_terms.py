"""Random terms, played against a simple model of what each student should have.

The small set's code runs in this process, since kernels would make a term take minutes.
"""

import itertools
import random
from contextlib import suppress
from dataclasses import dataclass, field

import nbformat
import pytest
from sqlalchemy.orm import Session

from protokit.core import saved
from protokit.teaching.grading import batch
from protokit.teaching.grading.outputs import Outputs
from tests.grading.classes import DOUBLE, SQUARE, answered, find, grades, mark, save, teach

STUDENTS = ["ann", "bob", "cy"]
DUE, PER_DAY = 10, 1.5


class Killed(BaseException):
    pass


@dataclass
class Student:
    """An attempt is (square, why, day). A mark is (points, the answer that the marker saw)."""

    attempts: list = field(default_factory=list)
    marks: dict = field(default_factory=dict)
    due: int = DUE

    @property
    def counting(self):
        return self.attempts[-1] if self.attempts else None

    def expected(self):
        """Return the score, or None while it must be held back."""
        square, why, day = self.counting
        points = {"square-hidden": 4 * (square == SQUARE), "why": None if why else 0}
        for name, (given, seen) in self.marks.items():
            if seen != (why if name == "why" else square):
                return None
            points[name] = given
        if None in points.values():
            return None
        return max(0, 6 + sum(points.values()) - PER_DAY * max(0, day - self.due))


async def run_here(problems, notebook, walls, caps):
    names = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            outputs = Outputs()
            try:
                exec(cell.source.replace('os.environ["PROTOKIT_CLASS_SEED"]', "5"), names)
            except Exception as error:
                outputs.fail(type(error).__name__, "")
            cell.outputs = outputs.kept
    return []


def killed_at(step, monkeypatch, *command):
    """Run a command that dies just before its `step`th write to a file or to the gradebook."""
    writes = itertools.count()

    def deadly(write):
        def wrapped(*arguments):
            if next(writes) >= step:
                raise Killed
            return write(*arguments)

        return wrapped

    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(saved, "replace", deadly(saved.replace))
        patch.setattr(Session, "commit", deadly(Session.commit))
        teach(*command)


def check(room, model, settled):
    """Before an interrupted command is repeated, a score may be held back but never wrong."""
    teach("return", room, "hw", "--to=canvas")
    rows = (room / "returns/hw/canvas-grades.csv").read_text().splitlines()[2:]
    sent = {row.split(",")[0]: float(row.split(",")[-1]) for row in rows}
    for name, student in model.items():
        allowed = [student.expected() if student.attempts else None]
        assert sent.get(name) in allowed + ([] if settled else [None]), name
        assert (grades(room)[name]["status"].partition(":")[0] == "graded") == (name in sent)


@pytest.mark.parametrize("seed", range(4))
def test_a_random_term(room, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(batch, "run", run_here)
    monkeypatch.setattr(batch.Walls, "obstacle", lambda _: "")
    rng, model, commands = random.Random(seed), {name: Student() for name in STUDENTS}, []
    listed = "".join(f"{name},{10 + i},{name},A\n" for i, name in enumerate(STUDENTS))
    (tmp_path / "list.csv").write_text(f"Student,ID,SIS Login ID,Section\n{listed}")
    teach("roster", room, tmp_path / "list.csv")
    teach("due", room, "hw", f"2020-10-{DUE}", "--late=10")
    for turn in range(25):
        name = rng.choice(STUDENTS)
        student, key = model[name], str(10 + STUDENTS.index(name))
        actions = ["hand in", "junk", "extend", "mark", "again", "force"]
        (action,) = rng.choices(actions, [4, 1, 1, 4, 1, 1]) if student.attempts else ["hand in"]
        command = ["grade", room, "hw"]
        if action in ("hand in", "junk"):
            square = rng.choice([SQUARE, "square = lambda x: 4"])
            attempt = (square, rng.choice([None, "One reason.", "Another."]), rng.randint(9, 13))
            notebook = answered(room, DOUBLE, *attempt[:2])
            if action == "junk":
                notebook = answered(room, None, None)
            notebook.metadata.saved = turn
            path = save(notebook, tmp_path / f"{turn}/late/{name}.ipynb")
            if action == "junk" and rng.random() < 0.5:
                path.rename(path.with_suffix(".pdf"))
            student.attempts += [attempt] * (action == "hand in")
            command += [path.parent.parent, f"--received=2020-10-{attempt[2]:02} 12:00"]
            commands.append(command)
            for cell, (points, seen) in student.marks.items():  # Once changed, it needs a look.
                if seen != student.counting[cell == "why"]:
                    student.marks[cell] = (points, "stale")
        elif action == "extend":
            student.due = rng.randint(DUE, 13)
            command = ["due", room, "hw", f"2020-10-{student.due}", "--student", name]
        elif action == "mark":
            cell, points = rng.choice(["why", "why", "square-hidden"]), rng.randint(0, 4)
            shown = nbformat.read(room / f"autograded/{key}/hw/hw.ipynb", 4)
            assert find(shown, "square-answer").source == student.counting[0]
            mark(room, key, cell, points)
            student.marks[cell] = (points, student.counting[cell == "why"])
        else:
            command = rng.choice(commands) + ["--force"] * (action == "force")
        if rng.random() < 0.4:
            killed_at(rng.randrange(14), monkeypatch, *command)
            if action in ("mark", "again", "force", "junk"):
                check(room, model, settled=False)
        teach(*command)
        check(room, model, settled=True)
    kept = {path.read_bytes() for path in room.glob("attempts/hw/*")}
    assert kept == {path.read_bytes() for path in tmp_path.glob("*/late/*.ipynb")}
