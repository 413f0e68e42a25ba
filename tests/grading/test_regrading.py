import json
import os
import signal
import subprocess
import sys
import time

import nbformat
import pytest
from filelock import FileLock

from tests.grading.classes import (
    answered,
    cell,
    contents,
    feedback,
    find,
    gradebook,
    grades,
    save,
    teach,
)


def mark(room, student, name, points, comment=None):
    """Do what Formgrader does when a mark is typed."""
    with gradebook(room) as book:
        grade = book.find_grade(name, "hw", "hw", student)
        grade.manual_score, grade.needs_manual_grade = points, False
        if comment:
            book.find_comment(name, "hw", "hw", student).manual_comment = comment
        book.db.commit()


def test_marks_survive_regrading_and_a_changed_answer_is_flagged(room, tmp_path, capsys):
    save(answered(room, square=None, why="Because."), tmp_path / "in/ann.ipynb")
    teach("grade", room, "hw", tmp_path / "in")
    mark(room, "ann", "why", 3.5, "Say <b>why</b>.")
    mark(room, "ann", "square-visible", 1)
    for options, runs in [([], 0), (["--force"], 1)]:
        capsys.readouterr()
        teach("grade", room, "hw", tmp_path / "in", *options)
        assert f"Submissions run: {runs}." in capsys.readouterr().out
        assert list(grades(room)["ann"].values()) == ["ann", "7.5", "15", "graded", "3", "1", "3.5"]
        assert "Say &lt;b&gt;why&lt;/b&gt;." in feedback(room, "ann")

    save(answered(room, square=None, why="A better reason."), tmp_path / "in/ann.ipynb")
    for options in [[], ["--force"]]:
        teach("grade", room, "hw", tmp_path / "in", *options)
        assert grades(room)["ann"]["status"] == "awaiting marks: why changed after it was marked"
        assert grades(room)["ann"]["why"] == "3.5"
    assert len(list(room.glob("submitted/ann/hw/*"))) == 2
    mark(room, "ann", "why", 5)
    teach("grade", room, "hw", tmp_path / "in")
    assert (grades(room)["ann"]["score"], grades(room)["ann"]["status"]) == ("9", "graded")


def test_a_mended_test_regrades_and_a_late_file_joins_the_table(room, tmp_path):
    save(answered(room, why="Because."), tmp_path / "in/ann.ipynb")
    teach("grade", room, "hw", tmp_path / "in")
    mark(room, "ann", "why", 4)
    source = nbformat.read(room / "source/hw/hw.ipynb", 4)
    find(source, "square-visible").source = "1.5 if square(2) == 4 else 0"  # Partial credit.
    save(source, room / "source/hw/hw.ipynb")
    with pytest.raises(ValueError, match="changed since its release"):
        teach("grade", room, "hw", tmp_path / "in")
    teach("release", room, "hw")
    teach("grade", room, "hw", tmp_path / "in")
    save(answered(room, double=None), room / "submitted/bob/hw/hw.ipynb")
    before = contents(room / "submitted")
    teach("grade", room, "hw", room / "submitted")
    assert contents(room / "submitted") == before
    assert {name: row["score"] for name, row in grades(room).items()} == {
        "ann": "12.5",
        "bob": "5.5",
    }

    source.cells.append(cell("extra", "assert True", 1))
    save(source, room / "source/hw/hw.ipynb")
    with pytest.raises(ValueError, match="none can be added"):
        teach("release", room, "hw")
    with gradebook(room) as book:
        assert book.find_grade("why", "hw", "hw", "ann").score == 4


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C as a signal")
def test_an_interrupted_run_leaves_no_kernel_and_resumes(room, tmp_path, capsys):
    import psutil

    started, go = tmp_path / "started", tmp_path / "go"
    wait = f"open({str(started)!r}, 'w').write(str(os.getpid()))\n"
    wait += f"while not os.path.exists({str(go)!r}): pass"
    save(answered(room), tmp_path / "in/ann.ipynb")
    save(answered(room, square=f"{wait}\nsquare = lambda x: x * x"), tmp_path / "in/bob.ipynb")
    code = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from tests.grading.classes import teach; teach(*sys.argv[1:])"
    )
    command = [sys.executable, "-c", code, "grade", room, "hw", tmp_path / "in", "--jobs=1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as grader:
        while not (started.exists() and started.read_text()) and grader.poll() is None:
            time.sleep(0.05)
        grader.send_signal(signal.SIGINT)
    assert not psutil.pid_exists(int(started.read_text()))
    go.touch()
    teach("grade", room, "hw", tmp_path / "in")
    assert "Submissions run: 1. Unchanged since the last run: 1." in capsys.readouterr().out
    assert [row["score"] for row in grades(room).values()] == ["10", "10"]


def test_the_stored_format_of_version_1_is_read(room, tmp_path):
    record = {"id": "cy", "student": "cy", "number": "7", "fingerprint": "", "changed": []}
    record |= {"file_notes": ["cy.pdf is not a notebook (.ipynb)"], "run_notes": []}
    (room / "grades/hw-runs").mkdir(parents=True)
    (room / "grades/hw-runs/cy.json").write_text(json.dumps({"version": 1, "record": record}))
    (room / "protokit-class.json").write_text('{"version": 1, "seed": 5}')
    (tmp_path / "in").mkdir()
    (tmp_path / "in/di.ipynb").touch()
    teach("grade", room, "hw", tmp_path / "in")
    assert grades(room)["cy"]["status"] == "not graded: cy.pdf is not a notebook (.ipynb)"
    for text, message in [('{"version": 2}', "newer protokit"), ("{", "is damaged")]:
        for path in [room / "grades/hw-runs/cy.json", room / "protokit-class.json"]:
            kept = path.read_bytes()
            path.write_text(text)
            with pytest.raises(ValueError, match=f"{path.name}.*{message}"):
                teach("grade", room, "hw", tmp_path / "in")
            path.write_bytes(kept)


def test_mistaken_commands_name_their_cure(room, tmp_path):
    save(answered(room), tmp_path / "in/ann.ipynb")
    (tmp_path / "empty").mkdir()
    for arguments, message in [
        ((tmp_path, "hw", tmp_path / "in"), "protokit teach init"),
        ((room, "ps9", tmp_path / "in"), "This class has: hw"),
        ((room, "hw", tmp_path / "empty"), "no submissions"),
        ((room, "hw", tmp_path / "in/ann.ipynb"), "neither a folder nor a whole zip"),
        ((room, "hw", tmp_path), "Keep the submissions elsewhere"),
    ]:
        with pytest.raises(ValueError, match=message):
            teach("grade", *arguments)
    with FileLock(room / ".grading-hw.lock"), pytest.raises(ValueError, match="another command"):
        teach("grade", room, "hw", tmp_path / "in")
    (room / "release/hw/hw.ipynb").unlink()
    with pytest.raises(ValueError, match="protokit teach release"):
        teach("grade", room, "hw", tmp_path / "in")
