"""Every task against its right answers and its known mistakes."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from protokit.practice import view
from protokit.practice.checker import READABLE, examine, size
from protokit.practice.diagnosis import CONSTANT
from protokit.practice.tasks import TASKS
from tests.practice import other_answers

each_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
MISTAKES = [
    pytest.param(task, *mistake, id=f"{task.name}-{i}")
    for task in TASKS.values()
    for i, mistake in enumerate(task.mistakes)
]


@each_task
def test_the_solution_passes(task):
    assert examine(task, task.solution).status == "passed"


@each_task
def test_another_right_answer_passes(task):
    found = examine(task, getattr(other_answers, task.name))
    assert found.status == "passed", found


@each_task
def test_has_stepped_hints_and_two_diagnoses(task):
    assert len(task.hints) in (2, 3)
    assert len({diagnosis for diagnosis, _ in task.mistakes}) >= 2


@pytest.mark.parametrize(("task", "diagnosis", "behavior"), MISTAKES)
def test_a_known_mistake_gets_its_own_diagnosis(task, diagnosis, behavior):
    found = examine(task, behavior)
    assert (found.status, found.message) == ("failed", diagnosis)


@each_task
def test_the_first_input_can_be_followed_by_hand(task):
    assert size(task.inputs()[0]) <= READABLE


@each_task
def test_a_memorized_answer_fails(task):
    for case in task.inputs():
        answer = task(*case)
        assert examine(task, lambda *_, answer=answer: answer).status == "failed"


@each_task
def test_the_last_answer_given_to_every_input_is_called_constant(task):
    answer = task(*task.inputs()[-1])
    assert examine(task, lambda *_: answer).message == CONSTANT


@each_task
def test_no_strange_result_breaks_the_check_or_its_display(task):
    ragged = [[1], [1, 2]]
    for result in [None, ..., "text", {0: 1}, (), [], (None, None), 1j, np.nan, 10**400, ragged]:
        found = examine(task, lambda *_, result=result: result)
        assert found.status == "failed"
        assert "not yet" in view.finding(task, found)._repr_html_()


@pytest.mark.parametrize("name", [name for name, task in TASKS.items() if task.draw])
def test_a_wrong_value_is_drawn_beside_the_wanted_one(name):
    task = TASKS[name]

    def one_too_high(*case):
        result = task(*case)
        return (result[0], result[1] + 1) if isinstance(result, tuple) else result + 1

    assert "<img" in view.finding(task, examine(task, one_too_high))._repr_html_()


def z(X, reference):
    return (X - reference.mean(0)) / reference.std(0)


@pytest.mark.parametrize(
    ("name", "attempt", "words"),
    [
        ("distance", lambda x, z: (x - z) @ (x - z), "squared distance"),
        ("all_distances", lambda X, Z: np.linalg.norm(X[:, None] - Z, axis=1), "wrong axis"),
        ("one_nn", lambda X, y, Q: [y[np.argsort(d)[-1]] for d in cdist(Q, X)], "farthest"),
        # These two have a second fault: they also divide by 0 on one input.
        ("standardize", lambda A, B: (z(A, A), z(B, B)), "their own statistics"),
        ("standardize", lambda A, B: [z(X, np.r_[A, B]) for X in (A, B)], "test rows helped"),
        ("rbf_features", lambda X, P, s: np.exp(-cdist(X, P) / 2 / s**2), "its square belongs"),
        ("rbf_features", lambda X, P, s: np.exp(-((cdist(X, P) / s) ** 2)), "has 2σ²"),
        ("quadratic_map", lambda X: [[a * a, b * b, a * b] for a, b in X], "√2 is missing"),
        ("is_psd", lambda G: (G == G.T).all() and min(np.linalg.eigvalsh(G)) > -1e-6, "fixed"),
        ("is_psd", lambda G: (G == G.T).all() and min(np.linalg.eigvalsh(G)) >= 0, "rounding"),
        ("is_psd", lambda G: (G == G.T).all() and (G >= 0).all(), "the entries"),
        ("is_psd", lambda G: min(np.linalg.eigvalsh(G)) >= 0, "symmetry"),
    ],
)
def test_mistakes_are_recognized_however_they_are_written(name, attempt, words):
    assert words in examine(TASKS[name], attempt).message
