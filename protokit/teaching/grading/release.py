"""The students' version of a set, made by nbgrader and then checked for leaks."""

import logging
import re
import shutil
from logging.handlers import BufferingHandler
from pathlib import Path

from protokit.teaching.grading.classroom import Classroom

#: nbgrader knows one spelling of each marker, and hands out what a misspelled one encloses.
MARKER = re.compile(r"^\W*(begin|end)[ _-]*(solution|hidden|mark)\w*( \w+)?\W*$", re.I | re.M)


def release(room: Classroom, name: str) -> Path:
    """Write release/NAME, store the tests in the gradebook, and return the folder."""
    import nbformat
    from nbgrader.converters import GenerateAssignment, NbGraderException

    source, folder = room.source(name), room.root / "release" / name
    log, errors = logging.Logger("release", logging.ERROR), BufferingHandler(capacity=1000)
    log.addHandler(errors)
    directory = room.directory(assignment_id=name)
    try:
        GenerateAssignment(directory, config=room.config, force=True, log=log).start()
    except NbGraderException as error:
        messages = [record.getMessage().strip() for record in errors.buffer]
        causes = [text.splitlines()[-1] for text in messages if text.startswith("Traceback")]
        raise ValueError(
            f"nbgrader cannot release {source}: {(causes or [error])[0]}\n"
            "Mend the notebook and release it again. Once a set has been graded, its cells can "
            "be edited, but none can be added, removed or renamed."
        ) from error
    for number, cell in enumerate(nbformat.read(folder / source.name, 4).cells, 1):
        if marker := MARKER.search(cell.source):
            shutil.rmtree(folder)
            raise ValueError(
                f"Cell {number} of {source} would give away what follows {marker[0].strip()!r}. "
                "Spell the markers BEGIN SOLUTION, END SOLUTION, BEGIN HIDDEN TESTS and "
                "END HIDDEN TESTS."
            )
    return folder
