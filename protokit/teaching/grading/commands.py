"""`protokit teach init`, `release` and `grade`."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from protokit.teaching.grading.limits import Limits


def define(commands: Any) -> None:
    """Add the three commands to the subparsers of `protokit teach`."""

    def add(name: str, summary: str) -> ArgumentParser:
        parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        parser.add_argument("folder", metavar="FOLDER", type=_path, help="the class folder")
        if name != "init":
            parser.add_argument("set", metavar="SET", help="a problem set, such as ps1")
        return parser

    init = add("init", "make a class folder, which is a standard nbgrader course")
    init.add_argument(
        "--source",
        type=_path,
        help="a folder with one folder for each problem set (default: the course's own sets)",
    )
    init.set_defaults(run=_init)

    release = add("release", "write the students' version of a problem set")
    release.set_defaults(run=_release)

    grade = add("grade", "grade submissions, and write the grades and the feedback")
    grade.epilog = "Students' code runs with your rights. docs/grading.md says how to isolate it."
    grade.add_argument(
        "submissions", metavar="SUBMISSIONS", type=_path, help="a folder or a zip file"
    )
    for flag, value, default, meaning in [
        ("--timeout", "SECONDS", Limits.seconds, "the time that one cell may take"),
        ("--memory", "MB", Limits.megabytes, "the memory that one submission may use"),
        ("--jobs", "N", min(_cores(), 8), "how many submissions run at once"),
    ]:
        text = f"{meaning} (default: {default})"
        grade.add_argument(flag, metavar=value, type=_positive, default=default, help=text)
    grade.add_argument("--force", action="store_true", help="run unchanged submissions again")
    grade.set_defaults(run=_grade)


def _init(options: Namespace) -> None:
    _need_nbgrader()
    from protokit.teaching.grading.classroom import create

    added, kept = create(options.folder, options.source)
    print(f"The class is in {options.folder.resolve()}. Keep this folder from your students.")
    print(f"Problem sets added: {', '.join(added) or 'none'}.")
    if kept:
        print(f"Already there, and left as they are: {', '.join(kept)}.")


def _release(options: Namespace) -> None:
    _need_nbgrader()
    from protokit.teaching.grading.classroom import Classroom
    from protokit.teaching.grading.release import release

    print(f"Give your students {release(Classroom(options.folder), options.set)}")


def _grade(options: Namespace) -> None:
    _need_nbgrader()
    from protokit.teaching.grading.batch import grade
    from protokit.teaching.grading.classroom import Classroom

    room, limits = Classroom(options.folder), Limits(options.timeout, options.memory)
    print(grade(room, options.set, options.submissions, limits, options.jobs, options.force))


def _need_nbgrader() -> None:
    if find_spec("nbgrader") is None:
        raise ValueError(
            "Grading needs the teach extra. In a checkout of the course, run: "
            'python -m pip install -e ".[teach]"'
        )


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _positive(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 10**6:
        raise ArgumentTypeError(f"give a whole number from 1 to 1000000, not {text!r}")
    return int(text)
