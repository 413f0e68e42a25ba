"""What chapter 11 says about its results, and the keys of the final quiz."""

import numpy as np
import pytest

import protokit as pk
from protokit import datasets
from protokit.kernels import RBF
from protokit.quizzes import load
from tests.chapters.reader import run

QUIZ = {question.id: question for question in load("11").questions}


@pytest.fixture
def chapter():
    return run("11")


def test_by_hand(chapter):
    P, alpha = np.c_[[0, 3, 4]], [1, -1, -1]
    assert chapter.f([[1]], P, chapter.nearest_only, alpha) == 1
    for sigma in (1, 3):
        cells = " | ".join(f"{K:.3f}" for K in RBF(sigma)([[1]], P)[0])
        chapter.says(f"{cells} | ${chapter.f([[1]], P, RBF(sigma), alpha).item():+.3f}$")


def test_one_formula_is_four_models(chapter):
    v = chapter.after("one-formula")
    for name, model in v.models.items():
        assert np.array_equal(v.f(v.Q, *v.choices[name]) > 0, model.predict(v.Q))


def test_where_each_method_wins(chapter):
    rings, noisy, raw, scaled = (scores.mean() for scores in chapter.trials.values())
    similar = ["k-NN", "SVM"]
    assert rings["linear"] < 0.6 < 0.97 < rings[similar].min()
    assert (noisy[similar] - noisy["linear"]).max() < (rings["SVM"] - rings["linear"]) / 2
    assert raw["linear"] > raw[similar].max() + 0.15
    assert np.ptp(scaled) < 0.06


def test_a_link_cannot_bend_the_log_odds(chapter):
    v = chapter.after("glm-plot")
    p = v.glm.predict_proba(v.line)[:, 1]
    steps = np.diff(np.log(p / (1 - p)))
    assert steps[0] > 0
    assert np.allclose(steps, steps[0])
    assert v.both.predict([[3], [21], [34]]).tolist() == [False, True, False]


def test_attention_is_the_kernel_smoother(chapter):
    v = chapter.after("attention-code")
    smoother = pk.KernelSmoother(RBF(0.5)).fit(v.keys, v.values)
    assert np.allclose(v.attention(v.queries, v.keys, v.values, 0.25), smoother.predict(v.queries))


def test_the_project(chapter):
    assert len(datasets.penguins_table()) - len(chapter.table) == 11
    searches = chapter.searches.values()
    means = [search.best_score_ for search in searches]
    spreads = [search.cv_results_["std_test_score"][search.best_index_] for search in searches]
    assert np.ptp(means) < min(spreads)
    assert min(means) > 0.85
    assert chapter.winner == "linear"
    chapter.says(f"only {len(chapter.right)} of them")


def test_the_mistake(chapter):
    assert chapter.alike["sex"].tolist() == ["male"] + 4 * ["female"]
    assert len(chapter.alike[["species", "island"]].drop_duplicates()) == 1


def test_body_mass(chapter):
    result = chapter.result
    errors = result.scores["score"]
    assert "Left out 2 rows (no target)" in str(result)
    assert len(errors.drop("constant guess")) == len(chapter.check.scores) - 1 == 6
    assert result.scores["points"]["k-NN"] == pytest.approx(0.8 * 0.8 * 342, abs=1)
    assert errors.iloc[1:].max() < errors["constant guess"] / 2
    assert errors["linear"] < 1.1 * errors[result.winner]


def test_shuffled_targets(chapter):
    assert chapter.check.scores["score"].max() > 0.55
    assert not chapter.check.beats_guess


def test_numeric_keys(chapter):
    P, alpha, x = np.array([[0, 0], [3, 1]]), np.array([2, -1]), [[1, 1]]
    d = pk.pairwise_distances(x, P)[0]
    question = QUIZ["one-formula"]
    assert question.mark(f"{chapter.f(x, P, RBF(1), alpha, 0.5).item():.2f}").correct
    slips = [np.exp(-d / 2) @ alpha + 0.5, np.exp(-(d**2)) @ alpha + 0.5, RBF(1)(x, P)[0] @ alpha]
    for slip, mistake in zip(slips, question.mistakes, strict=True):
        assert question.mark(f"{slip:.2f}").remarks == [mistake.why]
    output = chapter.attention(np.ones((1, 1)), np.log([[3], [1]]), np.array([10, 30]), 1)
    assert QUIZ["attention"].answer == pytest.approx(output.item())


def test_the_key_for_units():
    X, y = datasets.moons(60)
    Q = datasets.moons(100, seed=1)[0]
    models = [pk.LinearRegressor(), pk.KNNClassifier(), pk.NearestCentroid(), pk.KernelRidge(RBF())]
    changed = [
        not np.allclose(m.fit(X, y).predict(Q), m.fit(X * [1000, 1], y).predict(Q * [1000, 1]))
        for m in models
    ]
    assert QUIZ["units"].key == np.flatnonzero(changed).tolist()


def test_the_key_for_support_vectors():
    X, y = datasets.moons(200)
    full = pk.SVM(RBF(), tolerance=1e-6).fit(X, y)
    again = pk.SVM(RBF(), tolerance=1e-6).fit(X[full.support_], y[full.support_])
    assert np.allclose(again.decision_function(X), full.decision_function(X), atol=1e-4)
    assert "stays" in QUIZ["support"].options[QUIZ["support"].key[0]].text


def test_the_sizes_in_the_question_on_a_budget():
    sizes = [
        f"{8 * 2e6 * 30 / 1e6:.0f} MB",
        f"{8 * 500 * 31 / 1e3:.0f} kB",
        f"{8 * 2e6**2 / 1e12:.0f} TB",
    ]
    assert all(size in o.why for size, o in zip(sizes, QUIZ["latency"].options, strict=True))
