"""What holds for every quiz of the course. The keys are computed in tests/chapters."""

from collections import Counter

import pytest

from protokit import quiz
from protokit.core.catalog import CHAPTERS
from protokit.quizzes import load, pictures
from tests.chapters.reader import headings

each_quiz = pytest.mark.parametrize("name", CHAPTERS)


@each_quiz
def test_has_five_questions_and_every_kind(name):
    questions = load(name).questions
    assert len(questions) >= 5
    assert {q.kind for q in questions} == {"single", "multiple", "numeric", "picture"}
    assert any(q.id.startswith("apply-") for q in questions)  # a case that the chapter lacks
    for q in questions:
        assert q.mistakes if q.kind == "numeric" else len(q.options) in (3, 4)


@each_quiz
def test_feedback_points_to_sections_that_exist(name):
    for q in load(name).questions:
        sections = {q.reread} | {part.reread for part in q.options + q.mistakes if part.reread}
        assert sections <= set(headings(q.chapter or name))


@each_quiz
def test_every_option_has_its_own_reason_and_its_own_picture(name):
    for q in load(name).questions:
        assert len({option.why for option in q.options}) == len(q.options)
        if q.kind == "picture":
            assert len({pictures.render(o.picture, o.settings) for o in q.options}) == len(
                q.options
            )


@each_quiz
def test_the_key_is_not_given_away_by_its_place(name):
    questions = load(name).questions
    places = Counter(q.key[0] for q in questions if q.kind in ("single", "picture"))
    assert max(places.values()) <= (places.total() + 1) / 2


@each_quiz
def test_the_keys_score_full_marks_and_every_wrong_answer_is_explained(name):
    view = quiz(name)
    for q in view.quiz.questions:
        wrong = [([i], o.why) for i, o in enumerate(q.options) if not o.correct]
        for answer, why in wrong + [(str(m.value), m.why) for m in q.mistakes]:
            verdict = q.mark(answer)
            assert not verdict.correct
            assert why in verdict.remarks[0]
        view.questions[q.id].answer(q.key or str(q.answer))
    assert "{0} of {0} right".format(len(view.questions)) in view.score.value
