"""The subcommands `protokit teach quiz`, `exam`, `progress`, `slides`, `book` and `site`."""

import re
import secrets
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from protokit.core.catalog import CHAPTERS


def define(commands: Any) -> None:
    """Add the subcommands to the subparsers of `protokit teach`."""

    def add(name: str, summary: str, **inputs: str) -> ArgumentParser:
        parser: ArgumentParser = commands.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        for argument, meaning in inputs.items():
            parser.add_argument(argument, type=_path, metavar=argument.upper(), help=meaning)
        parser.add_argument(
            "out", type=_path, metavar="OUT", help="a new folder, or one from an earlier export"
        )
        return parser

    quiz = add("quiz", "export printable quiz sheets, their keys, and files for Moodle and Canvas")
    quiz.add_argument(
        "--only",
        nargs="+",
        metavar="QUIZ",
        help="chapter numbers, or quiz files of your own (default: every chapter)",
    )
    quiz.set_defaults(run=_quiz)

    exam = add("exam", "draw printable versions of an exam, each with its key and rubric")
    exam.add_argument("--chapters", nargs="+", required=True, metavar="NN", help="as 00-04 06")
    for flag, default, meaning in [
        ("--versions", 2, "how many versions (default: 2)"),
        ("--questions", None, "short questions (default: 12, or one for each chapter)"),
        ("--written", None, "written questions (default: 3)"),
        ("--seed", None, "repeats an earlier draw (default: a new one, which is printed)"),
    ]:
        exam.add_argument(flag, type=int, default=default, metavar="N", help=meaning)
    exam.add_argument("--title", default="Exam", help="the heading of each paper")
    exam.set_defaults(run=_exam)

    survey = add(
        "progress",
        "sum up students' progress files: completion, and the commonest misconceptions",
        download="a folder or zip of the files, or a Canvas or Moodle download",
    )
    survey.add_argument("--chapters", nargs="+", metavar="NN", help="default: all that were begun")
    survey.set_defaults(run=_progress)

    for name, summary, run in [
        ("slides", "run the chapters and export them as slides that work offline", _slides),
        ("book", "run the chapters and build a book that opens from disk", _book),
        ("site", "build the book and the notebooks as a site, with nothing to install", _site),
    ]:
        parser = add(name, summary)
        parser.add_argument(
            "--only", nargs="+", metavar="NN", help="chapter numbers (default: every chapter)"
        )
        parser.add_argument(
            "--course",
            type=_path,
            metavar="FOLDER",
            help="take the chapters from your edited copy of the course, such as my-course",
        )
        parser.set_defaults(run=run)
    parser.add_argument(
        "--pyodide",
        type=_path,
        metavar="FOLDER",
        help="put this copy of Pyodide in the site, which then makes no outside request",
    )


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _chapters(typed: list[str]) -> list[str]:
    """Read chapter numbers and ranges, such as "1,2" or "03-05"."""
    chosen: set[str] = set()
    for part in re.sub(r"\s*[-–]\s*", "-", " ".join(typed).replace(",", " ")).split() or [""]:
        ends = [end.zfill(2) for end in part.split("-") if end]
        if len(ends) != part.count("-") + 1 or not {*ends} <= {*CHAPTERS} or ends != sorted(ends):
            raise ValueError(
                f"{part!r} names no chapters. Give numbers from {min(CHAPTERS)} to "
                f"{max(CHAPTERS)}, or a range such as 01-05."
            )
        chosen |= {number for number in CHAPTERS if ends[0] <= number <= ends[-1]}
    return sorted(chosen)


def _exam(options: Namespace) -> None:
    from protokit.teaching.materials import exam

    # With a fixed default, any student could print the same papers and their keys.
    seed = secrets.randbelow(10**9) if options.seed is None else options.seed
    chapters = _chapters(options.chapters)
    papers = exam.draw(chapters, options.versions, seed, options.questions, options.written)
    index = exam.export(options.out, papers, options.title, seed)
    print(f"{papers[0].points} points, about {papers[0].minutes} minutes, from --seed {seed}.")
    print(f"Done. Open {index}")


def _progress(options: Namespace) -> None:
    from protokit.teaching import survey_page

    only = options.chapters and _chapters(options.chapters)
    for student in survey_page.export(options.download, options.out, only):
        for note in student.notes:
            print(f"{student.name}: {note}")
    print(f"Done. Open {options.out / 'index.html'}")


def _quiz(options: Namespace) -> None:
    from protokit.teaching.materials import sheets

    print(f"Done. Open {sheets.export(options.out, options.only)}")


def _slides(options: Namespace) -> None:
    from protokit.teaching.materials import slides

    print(f"Done. Open {slides.export(options.out, options.only, options.course)}")


def _book(options: Namespace) -> None:
    from protokit.teaching.materials import book

    print(f"Done. Open {book.export(options.out, options.only, options.course)}")


def _site(options: Namespace) -> None:
    from protokit.teaching.materials import book

    book.export(options.out, options.only, options.course, live=True, pyodide=options.pyodide)
    print(f"Done. Put {options.out} on any web host. To look at it here, run")
    print(f"  python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(options.out))}")
