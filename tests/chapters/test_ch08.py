"""What chapter 08 says about its results, cell by cell, and the keys of its quiz."""

import numpy as np
import pytest
from sklearn.svm import SVC

from protokit import labs, pairwise_distances
from protokit.quizzes import load
from tests.chapters.reader import run

QUIZ = load("08")


@pytest.fixture
def chapter():
    return run("08")


def test_many(chapter):
    v = chapter.after("many")
    assert all(perceptron.score(v.X, v.y) == 1 for perceptron in v.perceptrons)


def test_lab_margin(chapter):
    (wide, many), (narrow, few) = (
        (words[3].rstrip("."), words[4])
        for words in (labs.margin(C=C).readout.split() for C in (0.1, 100))
    )
    chapter.says(f"from {narrow} to {wide}", f"from {few} to {many}")


def test_smo_code(chapter):
    v = chapter.after("smo-code")
    assert [*v.alpha, v.b] == pytest.approx([0, -0.5, 0.5, 0, -2], abs=1e-4)


def test_agree_code(chapter):
    v = chapter.after("agree-code")
    assert np.abs(v.difference).max() < 1e-4
    reference = SVC(C=1, gamma=0.5, tol=1e-6).fit(v.X, v.y).decision_function(v.queries)
    assert v.model.decision_function(v.queries) == pytest.approx(reference, abs=1e-3)


def test_kkt_picture(chapter):
    v = chapter.after("kkt-picture")
    size = np.abs(v.alpha)
    assert v.scores[size == 0].min() > 0.999
    assert v.scores[size == 1].max() < 1.001
    assert v.scores[(size > 0) & (size < 1)] == pytest.approx(1, abs=1e-3)
    gap = np.where(v.y[:, None] != v.y, pairwise_distances(v.X), np.inf).min(axis=1)
    assert np.mean(gap[size > 0] < 0.6) > 0.5
    assert size[gap.argmax()] > 0


def test_the_kkt_conditions_as_bounds_on_the_bias(chapter):
    v = chapter.after("agree-code")
    r = v.y - v.RBF(1)(v.X) @ v.alpha
    can_rise, can_fall = v.alpha < np.maximum(0, v.y), v.alpha > np.minimum(0, v.y)
    assert r[can_rise].max() - 1e-6 < v.b < r[can_fall].min() + 1e-6


def test_removal(chapter):
    v = chapter.after("removal")
    assert v.change < 1e-4


def test_restarts(chapter):
    v = chapter.after("restarts")
    assert not np.ptp(v.predictions["SVM"], axis=0).any()
    chapter.says(f"{np.count_nonzero(np.ptp(v.predictions['LVQ'], axis=0))} of them")


def test_lab_tuning(chapter):
    def seen(C, sigma):
        words = labs.svm_tuning(C=C, sigma=sigma).readout.split()
        return words[0], words[-4].rstrip(","), words[-1]

    kept, training, validation = seen(1, 0.1)
    assert labs.svm_tuning().readout.split()[1:3] == ["of", "100"]
    chapter.says(f"{kept} support vectors, a training accuracy of {training}", f"of {validation}.")
    chapter.says(f"both reach {seen(1, 1)[2]}", f"both reach {seen(1000, 3)[2]}")
    chapter.says(f"{seen(1000, 3)[0]} support vectors against {seen(1, 1)[0]}")
    assert seen(1000, 1)[1] > seen(1, 1)[1]


def test_digits(chapter):
    v = chapter.after("digits")
    assert v.search.score(v.X_test, v.y_test) > v.baseline.score(v.X_test, v.y_test) + 0.015
    chapter.says(
        f"{v.baseline.score(v.X_test, v.y_test):.3f}"
        f" for logistic regression and {v.search.score(v.X_test, v.y_test):.3f} for the SVM"
    )


def test_search_map(chapter):
    v = chapter.after("search-map")
    f = v.search.decision_function(v.X_test[:1]).max()
    assert v.why.contributions.sum() + v.why.bias == pytest.approx(f)
    table = v.search.cv_results_["mean_test_score"].reshape(4, 3)
    assert table[2:].min() > table.max() - 0.02
    assert table[2] == pytest.approx(table[3], abs=0.01)


def test_cancer_code(chapter):
    v = chapter.after("cancer-code")
    difference = np.mean(v.results["SVM"]) - np.mean(v.results["linear"])
    assert abs(difference) < max(np.std(scores) for scores in v.results.values())


def test_quiz_keys():
    from protokit.chapters.ch08.pictures import fitted

    assert QUIZ["margin"].answer == pytest.approx(1 / np.linalg.norm([3, 4]))
    losses = np.maximum(0, 1 - np.array([1, 1, -1]) * [2.5, 0.25, 0.5])
    assert QUIZ["hinge"].answer == losses.sum()
    Cs = [option.settings["C"] for option in QUIZ["smallest-c"].options]
    assert (
        QUIZ["smallest-c"].key
        == [np.argmin(Cs)]
        == [np.argmax([len(fitted(C).support_) for C in Cs])]
    )
