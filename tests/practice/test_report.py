"""`protokit progress`, and the same in a notebook."""

import re

import protokit as pk
from protokit import progress
from protokit.cli import main
from protokit.core.catalog import CHAPTERS
from protokit.practice.tasks import TASKS
from protokit.quizzes import files

FIRST, SECOND, *_ = QUESTIONS = files.load("01").questions


def answer(quiz):
    for question in files.load(quiz).questions:
        progress.record("quiz", f"{quiz}/{question.id}", True)


def test_a_newcomer_is_sent_to_the_first_chapter(progress_home):
    report = pk.show_progress()
    assert len(report.rows) == len(CHAPTERS)
    assert report.advice == ["Take chapter 00 and its quiz."]
    assert not progress_home.exists()


def test_terminal_and_notebook_show_the_counts_and_what_to_review(capsys):
    progress.record("quiz", f"01/{FIRST.id}", False)
    answer("01")
    progress.record("quiz", f"01/{SECOND.id}", False)
    progress.record("quiz", "01/a-question-since-removed", True)
    progress.record("practice", "01/distance", True)
    progress.record("practice", "01/one_nn", False)
    report, n = pk.show_progress(), len(QUESTIONS)
    assert report.rows[1] == ("01 Nearest neighbor", f"{n - 1} of {n}", f"{n - 1}", "1 of 4")
    assert report.advice == [
        f'Reread "{SECOND.reread}" in chapter 01, then try quiz 01 again.',
        "Finish one_nn in practice 01.",
        "Try all_distances, standardize in practice 01.",
        f'Reread "{FIRST.reread}" in chapter 01: a question on it took more than one try.',
    ]
    main(["progress"])
    for text in (capsys.readouterr().out, report._repr_html_()):
        assert re.search(rf"01 Nearest neighbor\D+{n - 1} of {n}\D+{n - 1}\D+1 of 4", text)
        assert "Finish one_nn" in text


def test_someone_who_skipped_ahead_is_sent_onward():
    answer("02")
    for task in TASKS.values():
        if task.chapter == "02":
            progress.record("practice", task.id, True)
    assert pk.show_progress().advice == ["Take chapter 03 and its quiz."]


def test_an_optional_chapter_waits_for_a_skipped_one_unless_that_part_is_begun(monkeypatch):
    def finish(*numbers):
        for number in numbers:
            answer(number)
        for task in TASKS.values():
            if task.chapter in numbers:
                progress.record("practice", task.id, True)
        return pk.show_progress().advice

    for number in ("10", "11"):
        monkeypatch.setitem(CHAPTERS[number].facts, "optional", True)
    assert finish("09") == ["Take chapter 00 and its quiz."]
    assert finish("10") == ["If you want more, take the optional chapter 11 and its quiz."]


def test_many_failures_leave_room_for_the_way_onward():
    for task in TASKS.values():
        progress.record("practice", task.id, False)
    advice = pk.show_progress().advice
    assert (len(advice), advice[-1]) == (5, "Take chapter 01 and its quiz.")


def test_the_end_of_the_course():
    for quiz in files.names():
        answer(quiz)
    for task in TASKS.values():
        progress.record("practice", task.id, True)
    assert pk.show_progress().advice == ["Every quiz and practice task is done."]


def test_a_damaged_file_is_reported(progress_home, capsys):
    progress_home.mkdir()
    progress.path().write_text("{")
    main(["progress"])
    assert "damaged" in capsys.readouterr().out
