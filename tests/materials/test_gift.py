"""GIFT files are read back here by the format's rules, and compared with the quiz."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from protokit.core import markup
from protokit.quizzes import files
from protokit.teaching.materials import gift

TEXT = r"(?:\\.|[^\\~=#{}:\n])*"  # no special character without its backslash
QUESTION = rf"::({TEXT})::\[html\]({TEXT})\{{(#?)\n(.*)\n####\[html\]{TEXT}\n\}}"
ANSWER = rf"([=~])(?:%(-?[\d.]+)%)?(?:\[html\]({TEXT})|([^:]+):([^#]+))#\[html\]({TEXT})"


def restore(text):
    return re.sub(r"\\(.)", lambda m: "\n" if m[1] == "n" else m[1], text)


def read(text):
    category, *blocks = text.rstrip().split("\n\n")
    assert re.fullmatch(r"\$CATEGORY: protokit/([^/\n]|//)+", category)
    for block in blocks:
        _, prompt, numeric, lines = re.fullmatch(QUESTION, block, re.DOTALL).groups()
        answers = [re.fullmatch(ANSWER, line).groups() for line in lines.split("\n")]
        yield restore(prompt), bool(numeric), answers


def assert_same(quiz):
    for question, (prompt, numeric, answers) in zip(
        quiz.questions, read(gift.convert(quiz)), strict=True
    ):
        assert prompt == markup.block(question.prompt).strip()
        assert numeric == (question.kind == "numeric")
        credits = [float(share or 100 * (mark == "=")) for mark, share, *_ in answers]
        if numeric:
            assert (float(answers[0][3]), float(answers[0][4])) == (
                question.answer,
                question.tolerance,
            )
            assert credits == [100] + [0] * len(question.mistakes)
            continue
        assert [i for i, credit in enumerate(credits) if credit > 0] == question.key
        assert sum(credit for credit in credits if credit > 0) == pytest.approx(100, abs=1e-3)
        # Moodle shows check boxes only if no answer begins with "=".
        assert any(mark == "=" for mark, *_ in answers) == (question.kind != "multiple")
        for option, (_, _, text, _, _, why) in zip(question.options, answers, strict=True):
            assert restore(why) == markup.block(option.why).strip()
            if option.picture:
                assert restore(text).startswith('<img src="data:image/png;base64,')
            else:
                assert restore(text) == markup.inline(option.text)


@pytest.mark.parametrize("name", files.names())
def test_a_quiz_of_the_course_survives(name):
    assert_same(files.load(name))


def test_special_characters_survive(awkward_quiz):
    quiz = files.load(awkward_quiz)
    assert_same(quiz)
    text = gift.convert(quiz)
    assert r"\\(\\\{x \: x \\neq 0\\\}\\)" in text
    assert "~%33.33333%[html]1#" in text
    assert "~%-100%[html]2#" in text
    assert "<script>" not in text


@settings(derandomize=True, deadline=None)
@given(st.text("\\~=#{}:n\n%/σ a"))
def test_any_text_comes_back_from_one_line(text):
    assert re.fullmatch(TEXT, gift.protect(text))
    assert restore(gift.protect(text)) == text.strip()
