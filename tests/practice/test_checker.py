"""What the checker rejects in any task, and what the learner sees and has saved."""

import re
from html import unescape

import numpy as np
import pytest

import protokit as pk
from protokit import practice, progress
from protokit.practice import view
from protokit.practice.checker import examine
from protokit.practice.diagnosis import CONSTANT
from protokit.practice.tasks import TASKS
from protokit.practice.trial import WRONG_VALUE

centroids, lvq_step = TASKS["centroids"], TASKS["lvq_step"]


@pytest.fixture
def shown(monkeypatch):
    cards = []
    monkeypatch.setattr(
        "protokit.practice.notebook.display", lambda card: cards.append(card._repr_html_())
    )
    return cards


@pytest.mark.parametrize(
    ("name", "spoil", "words"),
    [
        ("one_nn", lambda r: r[:, None], "shape (2, 1), but it should be an array of shape (2,)"),
        ("one_nn", lambda r: r[None], "broadcast"),
        ("distance", lambda r: [r], "should be a single number"),
        ("distance", lambda r: None, "`None`. End your function with `return`"),
        ("distance", str, "is a `str`"),
        ("distance", lambda r: r + 0j, "complex"),
        ("distance", lambda r: r * np.nan, "NaN"),
        ("distance", lambda r: r + 1e-3, "too high by 0.001"),
        ("centroids", np.zeros_like, CONSTANT),
        ("kernel_ridge", lambda r: (np.ones_like(r[0]), 1), CONSTANT),
        ("kernel_ridge", lambda r: r[1], "Return 2 things"),
        ("kernel_ridge", lambda r: (r[0], [r[1]]), "Part 2 of the result"),
        ("is_psd", lambda r: True, CONSTANT),
        ("is_psd", lambda r: False, CONSTANT),
        ("counterexample", np.zeros_like, CONSTANT),
        ("features_from_gram", lambda r: r[:, :1], WRONG_VALUE),
    ],
)
def test_rejects_in_plain_words(name, spoil, words):
    task = TASKS[name]
    found = examine(task, lambda *case: spoil(task(*case)))
    assert found.status == "failed"
    assert words in found.message


def test_a_changed_input_fails_though_the_result_is_right():
    def in_place(P, *rest):
        P[:] = lvq_step(P, *rest)
        return P

    assert "changed its input `P`" in examine(lvq_step, in_place).message


def test_a_changed_first_line_is_named():
    assert "`def centroids(X, y):`" in examine(centroids, lambda X: X).message


def test_an_exception_points_at_the_learners_deepest_line():
    def helper(X):
        return np.stack([X, X[0]])

    def attempt(X, y):
        return helper(X)

    line = helper.__code__.co_firstlineno + 1
    assert examine(centroids, attempt).detail.startswith(
        f"In helper, line {line} of its cell:\n    return np.stack([X, X[0]])\nValueError"
    )


def test_an_unwritten_earlier_task_is_named():
    def rbf_features():
        raise NotImplementedError

    found = examine(TASKS["rbf_ridge"], lambda *_: rbf_features())
    assert found.status == "not attempted"
    assert "`rbf_features`" in found.message


def test_an_endless_loop_can_be_interrupted():
    def interrupted(X, y):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        examine(centroids, interrupted)


def test_a_small_failing_input_is_shown_before_a_large_one():
    task = TASKS["kmeans_step"]
    found = examine(task, lambda X, P: task(X, P) + (len(X) == 40 or -9 in P))
    assert [len(part) for part in found.trial.case] == [5, 3]


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_the_input_shown_can_be_pasted(task):
    found = examine(task, lambda *_: None)
    code = re.search(r"Input</b><pre.*?>(.*?)</pre>", view.finding(task, found).html, re.DOTALL)
    names = {"np": np, "pk": pk}
    exec(unescape(code[1]), names)
    pasted = task(*(names[name] for name in task.parameters))
    np.testing.assert_equal(pasted, task(*found.trial.case))


def test_check_saves_attempts_but_not_a_stub(shown):
    def sigma_to_gamma(sigma):
        if factor is None:
            raise NotImplementedError
        return factor / sigma**2

    for factor in (None, 1, 0.5):  # noqa: B007 (read by the function above)
        practice.check(sigma_to_gamma)
    assert [re.search("gamma: (.*?)[.]", html)[1] for html in shown] == [
        "not attempted",
        "not yet",
        "right",
    ]
    assert practice.ready(sigma_to_gamma)
    record = progress.load().records["practice"]["06/sigma_to_gamma"]
    assert (record.attempts, record.first_correct, record.last_correct) == (2, False, True)


def test_a_check_that_cannot_be_saved_says_so(shown, progress_home):
    progress_home.write_text("a file, not a folder")
    practice.check(centroids.solution)
    assert "centroids: right" in shown[0]
    assert "was not saved" in shown[0]


def test_hints_are_folded_and_the_solution_shows_only_on_request(shown):
    def centroids(X, y):
        return X

    practice.check(centroids)
    practice.hint(centroids)
    practice.solution("centroids")
    assert [html.count("<details open>") for html in shown] == [0, 1, 0]
    assert [html.count("<summary>Hint") for html in shown] == [2, 2, 0]
    assert ["np.unique(y)" in html for html in shown] == [False, False, True]


def test_the_learners_text_stays_text_and_short(shown):
    def distance(x, z):
        print("<b>printed</b>" * 10_000)
        raise ValueError("<i>raised</i>")

    practice.check(distance)
    assert "&lt;b&gt;printed" in shown[0]
    assert "&lt;i&gt;raised" in shown[0]
    assert len(shown[0]) < 10_000


def test_a_wrong_call_says_how_to_make_it():
    with pytest.raises(TypeError, match="no quotes"):
        practice.check("distance")
    with pytest.raises(ValueError, match=r"no task called '<lambda>'.*all_distances"):
        practice.check(lambda x, z: 0)
