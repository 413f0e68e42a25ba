"""What goes back to Canvas, Moodle and Gradescope, the feedback page, and the similarity report."""

import csv
import json
import os
import re
import subprocess
import sys
import zipfile

import pytest

from protokit.teaching.grading.gradebook.typeset import typeset
from protokit.teaching.grading.lms.moodle import Worksheet
from tests.grading.classes import (
    answered,
    contents,
    find,
    hand_in,
    mark,
    publish,
    save,
    scores,
    small_set,
    teach,
)
from tests.grading.test_term import CANVAS, MOODLE, enroll

WORKSHEET = """Identifier,"Full name","Email address",Status,Grade,"Maximum Grade",\
"Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 41","Ann Lee",lee@example.org,Done,,15.00,Yes,"Monday, 5 October 2020, 3:04 PM",-,
"Participant 42","Ann Lee",ann@example.org,Done,,15.00,Yes,"Tuesday, 6 October 2020, 9:00 AM",-,Hi
"Participant 43","José Díaz",jose@example.org,Done,,15.00,Yes,"Monday, 5 October 2020, 1:00 PM",-,
"""
GERMAN = """ID;Vollständiger Name;ID-Nummer;Status;Bewertung;Bestwertung;Änderbar;Zuletzt geändert
Teilnehmer/in41;Ann Lee;7;Abgegeben;;100,00;Ja;-
Teilnehmer/in42;Ann Lee;8;Abgegeben;;100,00;Ja;-
Teilnehmer/in43;José Díaz;9;Abgegeben;;100,00;Ja;-
"""


def returned(room, system):
    with (room / f"returns/hw/{system}-grades.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.reader(stream))
    with zipfile.ZipFile(room / f"returns/hw/{system}-feedback.zip") as archive:
        return rows, {name: archive.read(name).decode() for name in archive.namelist()}


def test_canvas_gets_finished_scores_and_feedback_under_its_own_names(room, capsys):
    enroll(room, CANVAS)
    files = {
        "leeann_12_900_my.hw.ipynb": answered(room, square=None),
        "leeann_LATE_77_901_hw.ipynb": answered(room, why="Because."),
    }
    hand_in(room, "in", files)
    teach("return", room, "hw", "--to", "canvas")
    rows, pages = returned(room, "canvas")
    assert rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework hw (55)"],
        ["    Points Possible", "", "", "", "", "30"],
        ["Lee, Ann", "12", "s012", "alee", "", "6"],
    ]
    assert list(pages) == ["leeann_12_900_my.hw.html"]
    assert re.search("scaled.*Left out.*Díaz.*77.*awaiting", capsys.readouterr().out, re.S)
    mark(room, "77", "why", 4.25)
    teach("due", room, "hw", "excused", "--student=13")
    teach("return", room, "hw", "--to", "canvas")
    rows, pages = returned(room, "canvas")
    assert {row[1]: row[5] for row in rows[2:]} == {"12": "6", "13": "EX", "77": "28.5"}
    assert "14.25 of 15" in pages["leeann_LATE_77_901_hw.html"]


def test_moodles_worksheet_tells_namesakes_and_times_and_is_filled_in(room, tmp_path):
    enroll(room, MOODLE)
    teach("due", room, "hw", "2020-10-05", "--late=10")
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(WORKSHEET, encoding="utf-8-sig")
    files = {
        "Ann Lee_41_assignsubmission_file_/hw.ipynb": answered(room, square=None),
        "Ann Lee_42_assignsubmission_file/hw.ipynb": answered(room),
        "José Díaz_43_assignsubmission_file/hw.ipynb": answered(room, why="Unmarked."),
    }
    rows = hand_in(room, "in", files, "--worksheet", sheet)
    assert {row["id"]: row["score"] for row in rows.values()} == {
        "lee@example.org": "3",
        "ann@example.org": "8.5",
        "0013": "10",
    }
    teach("return", room, "hw", "--to=moodle", "--worksheet", sheet)
    filled, pages = returned(room, "moodle")
    wanted = list(csv.reader(WORKSHEET.splitlines()))
    wanted[1][4], wanted[2][4] = "3", "8.5"
    assert filled == wanted
    assert {name.partition("/")[0] for name in pages} == {name[:-9] for name in list(files)[:2]}

    sheet.write_text(GERMAN, encoding="cp1252")
    teach("return", room, "hw", "--to=moodle", "--worksheet", sheet)
    assert [row[4] for row in returned(room, "moodle")[0]] == ["Bewertung", "20", "56,67", ""]
    teach("return", room, "hw", "--to=moodle")
    assert sorted(row[::2] for row in returned(room, "moodle")[0][1:]) == [
        ["Participant 41", "3"],
        ["Participant 42", "8.5"],
    ]
    sheet.write_text(WORKSHEET.replace("Participant 4", "Participant 9"), encoding="utf-8")
    with pytest.raises(ValueError, match="worksheet of this assignment"):
        teach("return", room, "hw", "--to=moodle", "--worksheet", sheet)


@pytest.mark.parametrize(
    ("text", "message"),
    [(MOODLE, "not a Moodle grading worksheet"), (WORKSHEET.replace("15.00", "Pass"), "to points")],
)
def test_what_is_no_worksheet_in_points_is_refused(tmp_path, text, message):
    (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        Worksheet(tmp_path / "sheet.csv")


@pytest.mark.skipif(os.name != "posix", reason="runs a shell script")
def test_the_gradescope_autograder_grades_from_its_zip_alone(room, tmp_path):
    teach("return", room, "hw", "--to=gradescope")
    root = tmp_path / "autograder"
    with zipfile.ZipFile(room / "returns/hw/gradescope-autograder.zip") as archive:
        archive.extractall(root / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    assert "x + x" not in (root / "source/master.ipynb").read_text()
    needed = (root / "source/requirements.txt").read_text()
    assert "nbgrader" in needed and "numpy" in needed and "protokit" not in needed
    subprocess.run(["bash", "-n", root / "source/setup.sh"], check=True)

    def results():
        environment = os.environ | {"AUTOGRADER": str(root), "PYTHON": sys.executable}
        subprocess.run(["bash", root / "source/run_autograder"], env=environment, check=True)
        return json.loads((root / "results/results.json").read_text())

    path = save(answered(room, square="square = lambda x: 4"), root / "submission/mine.ipynb")
    assert [(test["score"], test["visibility"]) for test in results()["tests"]] == [
        (1, "visible"),
        (2, "after_published"),
        (3, "visible"),
        (0, "after_published"),
    ]
    path.write_text("{")
    assert list(results()) == ["output"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("**so** $0<p<1/2$", "<mn>0</mn><mo>&lt;</mo><mi>p</mi><mo>&lt;</mo>"),
        ("$$\\begin{aligned} a &= b \\\\ &= c \\end{aligned}$$", "<mtable"),
        ("It costs $5 or $6.", "$5 or $6"),
        ("\\begin{equation}x^2\\end{equation}", "<msup>"),
        ("$\\text{<script>x</script>}$", "&lt;script&gt;"),
        ("$\\href{javascript:x}{a}$ [b](javascript:x) <script>", "&lt;script&gt;"),
        ("$x^a^b<script>$", "&lt;script&gt;"),
        ("![](http://example.org/a.png) ![](data:image/png;base64,AAAA)", 'src="data:image/png'),
    ],
)
def test_text_is_typeset_and_stays_text(text, wanted):
    html = typeset(text)
    assert wanted in html
    assert not re.search(r'<script|href=|src="http|&amp;', html)


MODEL = """def square(x):
    ### BEGIN SOLUTION
    total, steps = 0, [abs(x)] * min(abs(x), 10)
    for step in sorted(steps, reverse=True):
        total = total + step if step > 0 else total - step
    return total + abs(x) * max(abs(x) - 10, 0)
    ### END SOLUTION"""
SHARED = """def square(x):
    parts = {"low": x % 256, "high": x // 256}
    result = parts["low"] ** 2 + 2 * 256 * parts["low"] * parts["high"]
    while False or None: pass
    return result + (256 * parts["high"]) ** 2"""
GIVEN = """def double(x):
    assert isinstance(x, (int, float)) and not (x != x or x in [None, ...]), x
"""


def test_the_similarity_report_finds_copies_and_not_the_given_code(room):
    notebook = small_set()
    find(notebook, "square-answer").source = MODEL
    find(notebook, "double-answer").source = f"{GIVEN}    ### BEGIN SOLUTION\n    ### END SOLUTION"
    publish(room, notebook)
    squares = {
        "ann": SHARED,
        "bob": SHARED.replace("parts", "halves").replace("    while", "    # <script>\n    while"),
        "cy": MODEL.replace("total", "sum_so_far"),
        "dee": "square = lambda x: x * x",
        "eve": "def square(x):\n    return x**2",
    }
    files = {
        f"{n}.ipynb": answered(room, f"{GIVEN}    return 2 * x", s) for n, s in squares.items()
    }
    assert set(scores(hand_in(room, "in", files)).values()) == {"10"}
    before = contents(room / "grades")
    teach("similar", room, "hw")
    page = (room / "grades/hw-similarity.html").read_text(encoding="utf-8")
    assert re.findall(r"<summary>(.*?):", page) == ["cy and the model answers", "ann and bob"]
    assert "<mark>" in page and "<script" not in page
    assert before.items() <= contents(room / "grades").items()
