"""The `protokit` command. Each subcommand imports its code only when it runs."""

import io
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from protokit.comparison import command as comparison
from protokit.teaching.grading import commands as grading
from protokit.teaching.materials import commands as materials


def main(arguments: list[str] | None = None) -> None:
    """Run a subcommand. Bad input ends it with one message and a status other than 0."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A Windows pipe cannot encode σ.
    parser = ArgumentParser("protokit", description="A course on prototype and kernel methods.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary, define in [
        ("lab", "copy the course to a folder of your own and open it", _define_lab),
        ("progress", "quizzes and practice done, and what to review", _define_progress),
        ("compare", "compare the course's methods on a table of your own", comparison.define),
        ("teach", "slides, quiz sheets, the book, problem sets and grades", _define_teach),
    ]:
        define(commands.add_parser(name, help=summary, description=summary, allow_abbrev=False))
    options, unknown = parser.parse_known_args(arguments)
    if options.run is _lab:
        options.jupyter += unknown
        for flag in unknown:
            following = arguments[arguments.index(flag) + 1 :][:1]
            if "=" not in flag and following == [options.folder]:
                parser.error(f"write {flag}={options.folder}, or put FOLDER before {flag}")
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        options.run(options)
    except ValueError as error:
        sys.exit(f"protokit: {error}")
    except OSError as error:
        sys.exit(
            f"protokit: cannot use {error.filename}: {error.strerror}. Check the path."
            if error.filename
            else f"protokit: {error}"
        )
    except KeyboardInterrupt:
        print("protokit: stopped.", file=sys.stderr)
        sys.exit(130)


def _define_teach(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    materials.define(commands)
    grading.define(commands)


def _define_progress(parser: ArgumentParser) -> None:
    parser.set_defaults(run=_progress)


def _progress(_: Namespace) -> None:
    from protokit.progress_report import show_progress

    print(show_progress())


def _define_lab(parser: ArgumentParser) -> None:
    parser.epilog = "Other options go to JupyterLab. Write them as --name=value."
    parser.add_argument(
        "folder",
        nargs="?",
        metavar="FOLDER",
        default=os.environ.get("PROTOKIT_FOLDER", "my-course"),
        help="where you work; no file in it is ever overwritten (default: my-course)",
    )
    parser.add_argument("--copy-only", action="store_true", help="do not open JupyterLab")
    parser.add_argument("--port", type=int, help="the port for JupyterLab")
    parser.add_argument(
        "--no-browser",
        dest="jupyter",
        action="append_const",
        const="--no-browser",
        default=[],
        help="print the address and open no browser",
    )
    parser.set_defaults(run=_lab)


def _lab(options: Namespace) -> None:
    from protokit import course

    folder = Path(options.folder).expanduser()
    copied, outdated = course.copy_course(folder)
    print(f"Your course is in {folder.resolve()}. New files copied: {len(copied)}.", flush=True)
    if outdated:
        print("The course has another version of these files. Yours were kept:")
        print(*(f"  {name}" for name in outdated), sep="\n")
        print("To get the new version of one, rename yours and run this again.", flush=True)
    if not options.copy_only:
        print("Starting JupyterLab. To stop it, save your work and press Ctrl-C here.", flush=True)
        port = [] if options.port is None else [f"--port={options.port}"]
        course.open_lab(folder, [*options.jupyter, *port])
