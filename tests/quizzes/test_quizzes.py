import pytest

from protokit import plots, progress, quiz
from protokit.plots.figures import to_png
from protokit.quizzes import load
from protokit.quizzes.model import parse_number
from protokit.quizzes.variants import draws

FILE = r"""
title = 'Mine'
[[question]]
id = 'third'
kind = 'numeric'
prompt = 'What is $\frac38$, in $ or <b>€</b>?'
reread = 'Fractions'
answer = 0.375
tolerance = 0.005
why = 'Divide.'
[[question.mistake]]
value = 2.667
why = 'Upside down.'

[[question]]
id = 'even'
kind = 'multiple'
prompt = 'Which are even?'
reread = 'Parity'
option = [
    { text = '2', correct = true, why = 'Twice one.' },
    { text = '3', why = 'Odd.', reread = 'Odd numbers' },
    { text = '4', correct = true, why = 'Twice two.' },
]
"""


@pytest.fixture
def save(tmp_path):
    def write(text=FILE, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return tmp_path / "mine.toml"

    return write


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[
            (text, 0.375)
            for text in ["0.375", "0,375", "3/8", " 3 / 8 ", ".375", "1,5/4", "375e-3"]
        ],
        *[("−0,091", -0.091), ("+2", 2), ("1347", 1347), ("12,5", 12.5), ("3\u00a0", 3)],
    ],
)
def test_numbers_are_read_as_people_type_them(text, value):
    assert parse_number(text) == pytest.approx(value)


@pytest.mark.parametrize("text", ["", "a", "1/0", "nan", "1e999", "1/2/3", "1 1/2", "1,2.3", "5%"])
def test_other_text_is_not_an_answer(text):
    with pytest.raises(ValueError, match="Type one number"):
        parse_number(text)


def test_an_ambiguous_comma_is_asked_about():
    with pytest.raises(ValueError, match=r"1347 or 1\.347"):
        parse_number("1,347")


def test_marking(save):
    number, choice = load(save()).questions
    marks = [number.mark(text).correct for text in ["0.37", "0,38", "3/8", "0.369"]]
    assert marks == [True, True, True, False]
    assert number.mark("8/3").remarks == ["Upside down."]
    assert [choice.mark(c).correct for c in ([0, 2], [0], [0, 1, 2])] == [True, False, False]
    assert choice.mark([0, 1, 2]).reread == ["Odd numbers"]


def test_a_file_saved_on_windows_is_the_same_quiz(save):
    assert load(save(FILE.replace("\n", "\r\n"), "utf-8-sig")) == load(save())
    with pytest.raises(ValueError, match="Save it again as UTF-8"):
        load(save(encoding="cp1252"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.375", "0,375", "not valid TOML.*line 8"),
        ("0.375", "'0.375'", "question 1: answer must be a number"),
        ("0.375", "nan", "answer must be a number"),
        ("tolerance", "tolerence", "unknown field 'tolerence'"),
        ("0.005", "5", "would count as right"),
        ("0.375\ntolerance = 0.005", "4e-14\ntolerance = 1e-9", "0 would count as right"),
        ("0.005", "-1", "tolerance must be a number, 0 or more"),
        ("{ text = '3', why = 'Odd.', reread = 'Odd numbers' }", "3", "option B: .*a table"),
        ("why = 'Divide.'", "", "add why"),
        ("'Divide.'", r'"Take $\frac38$."', "single quotes"),
        ("'Divide.'", r'"Take $3 \times 8$."', "single quotes"),
        ("'numeric'", "'number'", "set kind to one of"),
        ("'multiple'", "'single'", "question 2: exactly one option"),
        ("correct = true", "correct = false", "at least one option"),
        ("correct = true", "correct = 'false'", "option A: correct must be true or false"),
        ("'even'", "'third'", "two questions have the id 'third'"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place_and_the_cure(save, old, new, message):
    with pytest.raises(ValueError, match=message):
        load(save(FILE.replace(old, new)))


def test_pictures_may_be_files_beside_the_quiz(save, tmp_path):
    text = FILE.replace("'multiple'", "'picture'").replace("'4', correct = true", "'4'")
    path = save(text.replace("{ text", "{ picture = 'a.png', text"))
    with pytest.raises(ValueError, match=r"no picture 'a\.png'"):
        load(path)
    (tmp_path / "a.png").write_bytes(to_png(plots.figure()[0]))
    assert quiz(path).questions["even"].body.count("<img") == 3


def test_an_unknown_quiz_lists_the_known_ones():
    assert load(1) == load("01")
    with pytest.raises(ValueError, match=r"no quiz '99'.*01"):
        quiz("99")


def test_text_stays_text_and_formulas_stay_formulas(save):
    body = quiz(save()).questions["third"].body
    assert r"\(\frac38\)" in body
    assert "<span>$</span> or &lt;b&gt;€" in body


def test_answers_are_saved_but_non_answers_are_not(save):
    view = quiz(save())
    question = view.questions["third"]
    question.answer("three")
    assert "Type one number" in question.response.value
    question.answer("1")
    assert "Reread “Fractions”" in question.response.value
    assert "Divide" not in question.response.value
    question.answer("2")
    assert "Show the answer" in question.response.value
    question.answer("3/8")
    assert "1 of 2 right</b> so far, 0 at the first try" in view.score.value
    assert progress.load().records["quiz"]["mine.toml/third"].attempts == 3


def test_a_home_that_cannot_be_written_does_not_stop_the_quiz(save, monkeypatch):
    monkeypatch.setenv("PROTOKIT_HOME", str(save() / "below a file"))
    question = quiz(save()).questions["third"]
    question.answer("3/8")
    assert "Right." in question.response.value
    assert "PROTOKIT_HOME" in question.response.value


def test_a_tiny_key_is_not_met_by_0(save):
    question = load(save(FILE.replace("0.375", "4e-14").replace("0.005", "0")))["third"]
    assert [question.mark(text).correct for text in ["0", "1e-13", "4e-14"]] == [False, False, True]


DRAWN = FILE.replace("answer = 0.375", "answer = '3 / n'\nnumbers = { n = [8, 0, 4, -5] }").replace(
    "Divide.", "Divide by <<(n)>>."
)


def test_a_file_of_ones_own_can_draw_numbers(save):
    question = load(save(DRAWN))["third"]
    assert question.answer == 0.375
    assert {(q.answer, q.why) for q in draws(question)} == {
        (0.375, "Divide by 8."),
        (0.75, "Divide by 4."),
        (-0.6, "Divide by (-5)."),
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3 / n", "3 / m", "question 1: '3 / m' cannot be computed"),
        ("3 / n", "3 /", "cannot be computed"),
        ("3 / n", "open(n)", "cannot be computed"),
        ("3 / n", "9**9**9**9", "cannot be computed"),
        ("3 / n", "n > 1", "must give a number"),
        ("<<(n)>>", "<<k>>", "'k' cannot be computed"),
        ("[8, 0, 4, -5]", "[]", "numbers.n must be a list"),
        ("numbers =", "require = 'n < 0'\nnumbers =", "require fails"),
    ],
)
def test_a_faulty_recipe_is_refused_when_the_file_loads(save, old, new, message):
    with pytest.raises(ValueError, match=message):
        load(save(DRAWN.replace(old, new)))


def test_a_second_try_gets_new_numbers_and_a_double_click_is_one_attempt(save):
    view = quiz(save(DRAWN)).questions["third"]
    for answer in ["1", "1"]:
        view.answer(answer)
    assert progress.load().records["quiz"]["mine.toml/third"].attempts == 1
    assert "Show the answer" not in view.response.value
    view.answer("2")
    assert view.submit.renewing
    assert quiz(save(DRAWN)).questions["third"].question.answer != 0.375


def test_a_reopened_quiz_agrees_with_what_is_saved(save):
    view = quiz(save())
    view.questions["third"].answer("3/8")
    for answer in ([1], [0, 2]):
        view.questions["even"].answer(answer)
    assert quiz(save()).score.value == view.score.value
    assert "2 of 2" in view.score.value
    assert progress.load().records["quiz"]["mine.toml/even"].log[0].slips == ("B",)
