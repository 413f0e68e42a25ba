"""A class's progress files, summed up for the instructor."""

import csv
import json
import shutil
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import pytest

from protokit.core.catalog import CHAPTERS
from protokit.quizzes import files
from protokit.teaching import survey
from protokit.teaching.materials import site

SECOND = count()


def exported(*answers):
    """A progress file with these answers to chapter 01's question on the Manhattan distance."""
    verdicts = map(files.load("01")["manhattan"].mark, answers)
    log = [
        {
            "time": f"2026-01-01T00:00:00.{next(SECOND):06}+00:00",
            "correct": v.correct,
            "slips": v.slips,
        }
        for v in verdicts
    ]
    return json.dumps({"version": 2, "quiz": {"01/manhattan": {"log": log}}, "practice": {}})


def download(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    "pattern",
    [
        "{name}.json",
        "{name}/protokit-progress.json",
        "week 3/{name}-progress.json",
        "{name}_4{n}_90{n}_protokit-progress.json",
        "{name}_4{n}_assignsubmission_file/protokit-progress.json",
        "protokit-progress ({n}).json",
        "{name}-protokit-progress.json",
        "protokit-progress_{name}.json.txt",
        "NAME ({n}).json",
        "my_progress({n}).json",
        "week 3/progress ({n}).json",
    ],
)
@pytest.mark.parametrize("packed", [False, True])
def test_each_student_counts_once_however_the_files_are_named(pattern, packed, tmp_path):
    answers = {"ann": ["5", "5", "7"], "bob": ["5"], "cy": ["7"], "dee": ["123"]}
    contents = {
        pattern.format(name=name, n=n): exported(*answers[name]) for n, name in enumerate(answers)
    }
    place = download(tmp_path / "in", contents)
    students = survey.read(Path(shutil.make_archive(place, "zip", place)) if packed else place)
    assert len(students) == 4 and not any(student.notes for student in students)
    assert "{name}" not in pattern or [s.name.split()[0] for s in students] == list(answers)
    top, other = survey.misconceptions(students, ["01", "02"])
    assert (top.wrong.value, top.tried, top.gave, top.still) == (5, 4, 2, 1)
    assert (other.wrong, other.gave, other.still) == (None, 1, 1)


@pytest.mark.skipif(not find_spec(site.MATHJAX), reason="needs the teach extra")
def test_the_report_merges_one_senders_files_and_names_what_it_could_not_use(teach, tmp_path):
    contents = {
        "ann/browser.json": exported("5"),
        "ann/laptop.json": "\ufeff" + exported("7"),
        "=bob <b>.json": (same := exported("5")),
        "cy.json": same,
        "dee.json": same[:40],
        "eve.pdf": "",
        "fay.json": '{"version": 99}',
        "gus.json": (Path(__file__).parents[1] / "fixtures/progress_v1.json").read_text(),
    }
    teach("progress", download(tmp_path / "in", contents), tmp_path / "out", "--chapters", "1")
    with (tmp_path / "out/completion.csv").open(encoding="utf-8-sig") as stream:
        rows = {row.pop("Student (self-reported)"): row for row in csv.DictReader(stream)}
    assert [rows[name]["Quiz 01"] for name in ("ann", "'=bob <b>", "dee")] == [
        "1 of 7",
        "0 of 7",
        "",
    ]
    for name, words in {
        "cy": "same attempts",
        "dee": "whole",
        "eve": "not a",
        "fay": "newer",
    }.items():
        assert words in rows[name]["Notes"]
    assert [rows[name]["Practice 01"] for name in ("ann", "dee")] == ["not begun", ""]
    assert rows["gus"]["Quiz 01"] and not rows["gus"]["Notes"]
    page = (tmp_path / "out/index.html").read_text(encoding="utf-8")
    assert "bob <b>" not in page and "Self-reported" in page and "labs." in page
    assert "Quiz 01, question 1" in page and "who tried</b> gave 5." in page


def test_a_name_that_holds_a_default_one_is_still_a_persons(tmp_path):
    names = ["Jasmine", "Kaya", "Mine Kaya"]
    students = survey.read(download(tmp_path, {f"{name}.json": exported("5") for name in names}))
    assert [student.name for student in students] == names


def test_a_folder_with_no_progress_says_how_to_get_it(tmp_path):
    with pytest.raises(ValueError, match="protokit progress --export"):
        survey.read(download(tmp_path, {"ann.ipynb": "{}"}))


@pytest.mark.parametrize("number", CHAPTERS)
def test_every_wrong_answer_leads_to_a_lab_of_its_chapter(number):
    for question in files.load(number).questions:
        for wrong in [None, *question.options, *question.mistakes]:
            m = survey.Misconception(question, wrong, 1, 1, 1)
            assert m.lab.removeprefix("labs.").partition("(")[0] in CHAPTERS[m.chapter].labs
