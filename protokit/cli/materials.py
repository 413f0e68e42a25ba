"""The subcommands `protokit teach quiz`, `slides`, `book` and `site`."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any


def define(commands: Any) -> None:
    """Add the subcommands to the subparsers of `protokit teach`."""

    def add(name: str, summary: str) -> ArgumentParser:
        parser: ArgumentParser = commands.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        parser.add_argument(
            "out", type=_path, metavar="OUT", help="a new folder, or one from an earlier export"
        )
        return parser

    quiz = add("quiz", "export printable quiz sheets, their keys, and GIFT files for Moodle")
    quiz.add_argument(
        "--only",
        nargs="+",
        metavar="QUIZ",
        help="chapter numbers, or quiz files of your own (default: every chapter)",
    )
    quiz.set_defaults(run=_quiz)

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
