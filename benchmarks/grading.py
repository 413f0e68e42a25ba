"""Grade 30 submissions of ps1: `protokit teach grade` against plain `nbgrader autograde`.

Run from the top of the checkout:  python -m benchmarks.grading [--students N]

A third of the class is perfect, a third answers the first two questions, and a third is blank.
Each grader gets its own copy of the class. Ours also writes the feedback pages and the reports.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import nbformat

from protokit.teaching.grading.classroom import Classroom, create
from protokit.teaching.grading.release import release

TARGET = 1.5


def make_class(folder: Path, students: int) -> None:
    create(folder)
    released = release(Classroom(folder), "ps1") / "ps1.ipynb"
    model = nbformat.read(folder / "source/ps1/ps1.ipynb", 4)
    for number in range(students):
        notebook, answered = nbformat.read(released, 4), [("q",), ("q1", "q2"), ()][number % 3]
        for cell, solved in zip(notebook.cells, model.cells, strict=True):
            role = cell.metadata.nbgrader
            if role.solution and role.grade_id.startswith(answered):
                cell.source = solved.source
        path = folder / f"submitted/student{number:02}/ps1/ps1.ipynb"
        path.parent.mkdir(parents=True)
        nbformat.write(notebook, path)


def timed(folder: Path, *arguments: str) -> tuple[float, float, dict[str, float]]:
    """Return the seconds on the clock, the seconds of CPU, and every student's score."""
    start, cpu = perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, "-m", *arguments], cwd=folder, check=True, capture_output=True)
    seconds, cpu = perf_counter() - start, sum(os.times()[2:4]) - cpu
    with Classroom(folder).gradebook() as book:
        return seconds, cpu, {s.student_id: s.score for s in book.assignment_submissions("ps1")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=30)
    students = parser.parse_args().students
    with TemporaryDirectory() as scratch:
        ours, peer = Path(scratch, "ours"), Path(scratch, "peer")
        make_class(ours, students)
        shutil.copytree(ours, peer)
        grade = ["protokit", "teach", "grade", ".", "ps1", "submitted", "--jobs=2"]
        runs = {
            "nbgrader autograde": timed(peer, "nbgrader", "autograde", "ps1"),
            "protokit teach grade": timed(ours, *grade),
            "the same, unchanged": timed(ours, *grade),
        }
    baseline, _, scores = runs["nbgrader autograde"]
    if list(map(scores.get, sorted(scores))) != ([60, 34, 0] * students)[:students]:
        sys.exit(f"nbgrader's scores are not the expected ones: {scores}")
    if any(run[2] != scores for run in runs.values()):
        sys.exit("The graders disagree.")
    print(f"{students} submissions of ps1, with equal scores. Target: {TARGET}× on two idle cores.")
    print(f"{'':<22}{'seconds':>8}{'of CPU':>8}{'speed':>8}")
    for name, (seconds, cpu, _) in runs.items():
        print(f"{name:<22}{seconds:8.1f}{cpu:8.1f}{baseline / seconds:7.1f}×")


if __name__ == "__main__":
    main()
