"""An autograder zip for Gradescope, and the program that it runs there on each submission."""

import asyncio
import json
import re
import sys
from importlib.metadata import requires
from pathlib import Path
from typing import Any

import nbformat

from protokit.core import saved
from protokit.teaching.grading.gradebook.feedback import cause
from protokit.teaching.grading.gradebook.records import Records
from protokit.teaching.grading.intake.files import handed_in
from protokit.teaching.grading.intake.rebuild import rebuild
from protokit.teaching.grading.limits import Limits
from protokit.teaching.grading.lms.parcel import write_zip
from protokit.teaching.grading.outputs import points_earned
from protokit.teaching.grading.problem_set import ProblemSet, is_test, name_of
from protokit.teaching.grading.sandbox.kernel import OurFault
from protokit.teaching.grading.sandbox.runner import run
from protokit.teaching.grading.sandbox.walls import PACKAGE, Walls

VERSION = 1
SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd /autograder/source
apt-get update
apt-get install -y python3-venv
# The image's own Python may be too old for the course, so uv fetches one.
python3 -m venv /opt/uv
/opt/uv/bin/pip install uv
/opt/uv/bin/uv venv --python 3.12 /opt/course
/opt/uv/bin/uv pip install --python /opt/course/bin/python --compile-bytecode -r requirements.txt
"""
RUN = """\
#!/usr/bin/env bash
root=${AUTOGRADER:-/autograder}
cd "$root/source"
exec "${PYTHON:-/opt/course/bin/python}" -m protokit.teaching.grading.lms.gradescope "$root"
"""


def write_autograder(records: Records) -> str:
    problems, policy = records.problems, records.policy
    if not problems.has_tests:
        raise ValueError(f"{problems.name} has no tests, so it needs no autograder.")
    settings = {
        "version": VERSION,
        "set": {
            key: getattr(problems, key)
            for key in ("name", "notebook", "asked", "amended", "earlier")
        },
        "limits": [policy.seconds, policy.megabytes],
        "variables": records.term.room.variables,
    }
    wanted = [line for line in requires("protokit-course") or [] if _is_needed(line)]
    files: dict[str, Path | str] = {
        "setup.sh": SETUP,
        "run_autograder": RUN,
        "requirements.txt": "".join(f"{line.partition(';')[0].strip()}\n" for line in wanted),
        "set.json": json.dumps(settings),
        "master.ipynb": nbformat.writes(problems.master),
    }
    for top, folder in [("release", problems.folder), ("protokit", PACKAGE)]:
        for path in sorted(folder.rglob("*")):
            inside = path.relative_to(folder)
            if path.is_file() and {"__pycache__", "course_files"}.isdisjoint(inside.parts):
                files[f"{top}/{inside.as_posix()}"] = path
    path = records.root / "returns" / problems.name / "gradescope-autograder.zip"
    write_zip(path, files)
    tested = sum(problems.points[name_of(cell)] for cell in filter(is_test, problems.master.cells))
    return (
        f"Autograder, with the hidden tests and the class's seed: {path}\n"
        f"In Gradescope, set the autograder's points to {tested:g}. The other "
        f"{problems.most - tested:g} are for manual grading."
    )


def _is_needed(requirement: str) -> bool:
    ours = re.match(r"nbgrader|psutil|latex2mathml|charset.normalizer", requirement)
    return "extra ==" not in requirement or bool(ours and "teach" in requirement)


def grade_submission(root: Path) -> dict[str, Any]:
    """Return results.json. Without a score in it, Gradescope shows the run as failed, not as 0."""
    source = root / "source"
    settings = saved.read(source / "set.json", VERSION) or {}
    released = nbformat.read(source / f"release/{settings['set']['notebook']}.ipynb", 4)
    master = nbformat.read(source / "master.ipynb", 4)
    problems = ProblemSet(
        folder=source / "release", released=released, master=master, **settings["set"]
    )
    walls = Walls(problems.folder, settings["variables"], [root / "results", root / "submission"])
    walls.sandboxed = not walls.obstacle()
    try:
        rebuilt = _only_notebook(problems, root / "submission")
        caps = Limits(*settings["limits"])
        notes = rebuilt.notes + asyncio.run(run(problems, rebuilt.notebook, walls, caps))
    except (ValueError, OurFault) as error:
        return {"output": f"Not graded: {error}"}
    tests = [
        {
            "name": name_of(cell),
            "score": points_earned(cell),
            "max_score": problems.points[name_of(cell)],
            "output": cause(cell),
            "visibility": "visible" if problems.author(cell) == "given" else "after_published",
        }
        for cell in filter(is_test, rebuilt.notebook.cells)
    ]
    if unscored := [test["name"] for test in tests if test["score"] is None]:
        return {"output": f"Not graded: {unscored[0]} ended in a value that is no possible score."}
    # The notes may tell how a hidden test went.
    tests.append({"name": "Notes", "score": 0, "max_score": 0, "output": "\n".join(notes)})
    tests[-1]["visibility"] = "after_published"
    return {"tests": tests if notes else tests[:-1], "stdout_visibility": "hidden"}


def _only_notebook(problems: ProblemSet, folder: Path) -> Any:
    found, reasons = [], []
    with handed_in(folder) as files:
        for file in files:
            try:
                found.append(rebuild(problems, file.read()))
            except ValueError as reason:
                reasons.append(f"{file.parts[-1]} {reason}")
    found = [rebuilt for rebuilt in found if rebuilt.attempted] or found[:1]
    if len(found) != 1:
        raise ValueError("hand in one notebook only." if found else "; ".join(reasons[:3]))
    return found[0]


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    saved.replace(folder / "results/results.json", json.dumps(grade_submission(folder)))
