import json
from datetime import UTC, date, datetime, timedelta

import pytest

import protokit as pk
from protokit import progress
from protokit.cli import main
from protokit.progress import schedule
from protokit.progress.history import Attempt, summarize
from protokit.quizzes import load


def ago(days):
    noon = datetime.now().replace(hour=12) - timedelta(days)
    return noon.astimezone(UTC).isoformat()


def answered(history):
    """Save {item: [(days ago, correct), …]} as the learner's progress."""
    logs = {item: [Attempt(ago(d), right) for d, right in log] for item, log in history.items()}
    quiz = {item: summarize(log).saved() for item, log in logs.items()}
    progress.path().parent.mkdir(exist_ok=True)
    progress.path().write_text(json.dumps({"version": 2, "quiz": quiz, "practice": {}}))


def gap(*log):
    record = summarize([Attempt(ago(days), right) for days, right in log])
    return (schedule.due_date(record) - date.today()).days


def test_gaps_grow_with_each_success_and_shrink_after_a_miss():
    assert 1 == gap((0, False)) < gap((0, True)) < gap((2, True), (0, True))
    assert gap((12, True), (10, True), (0, True)) > 2 * gap((2, True), (0, True))
    assert gap((12, True), (10, True), (0, False)) <= 3


def test_getting_it_right_after_the_feedback_is_not_remembering():
    assert gap((0, False), (0, True), (0, True)) == gap((0, False))


def test_a_review_mixes_what_is_due_with_fresh_numbers_and_saves_under_the_chapter(capsys):
    old = [(9, True)]
    answered({"01/manhattan": old, "01/cosine": old, "09/cosine": old, "02/ties": [(0, True)]})
    main(["progress"])
    assert "3 questions are due" in capsys.readouterr().out
    views = pk.review().questions
    assert set(views) == {"01/manhattan", "01/cosine", "09/cosine"}
    assert views["01/manhattan"].question.answer != load("01")["manhattan"].answer
    assert all(view.response.value == "" for view in views.values())
    views["09/cosine"].answer(views["09/cosine"].question.key)
    views["01/manhattan"].answer("1000")
    assert "in chapter 01" in views["01/manhattan"].response.value
    assert progress.load().records["quiz"]["09/cosine"].attempts == 2
    assert set(pk.review().questions) == {"01/cosine"}


def test_a_long_backlog_comes_in_short_quizzes_with_the_most_overdue_first():
    items = [question.item for question in load("11").questions]
    answered({item: [(10 + i, True)] for i, item in enumerate(items)} | {"01/gone": [(99, True)]})
    assert set(pk.review(3).questions) == set(items[-3:])
    with pytest.raises(ValueError, match="questions must be"):
        pk.review(0)


def test_with_nothing_due_it_says_when(capsys):
    assert pk.review() is None
    answered({"02/ties": [(0, False)]})
    assert pk.review() is None
    assert f"{date.today() + timedelta(1):%A}" in capsys.readouterr().out


def test_answers_from_version_1_are_scheduled(progress_home):
    entry = dict.fromkeys(["first_correct", "ever_correct", "last_correct"], True) | {"attempts": 1}
    quiz = {"01/units": entry | {"last_time": ago(30)}, "02/ties": entry | {"last_time": ago(0)}}
    progress_home.mkdir()
    progress.path().write_text(json.dumps({"version": 1, "quiz": quiz, "practice": {}}))
    assert set(pk.review().questions) == {"01/units"}
