"""What chapter 04 says about its results, cell by cell, and the keys of its quiz."""

import numpy as np
import pytest

import protokit as pk
from protokit import datasets, labs
from protokit.quizzes import load
from tests.chapters.reader import run

QUIZ = load("04")


@pytest.fixture
def chapter():
    return run("04")


def test_halves():
    assert pk.kernels.RBF(2)([[0]], [[0], [2], [4], [6]]).round(2).tolist() == [
        [1, 0.61, 0.14, 0.01]
    ]


def test_numpy(chapter):
    v = chapter.after("numpy")
    assert v.rbf_features(v.x, v.P, 1)[0] == pytest.approx(np.exp([0, -0.5, -4]))
    chapter.says(f"approx {(v.rbf_features(v.x, v.P, 1) @ [2, -1, 5]).item() + 0.5:.1f}$")


def test_lab_bumps(chapter):
    def fitted_error(sigma, bumps=4):
        lab = labs.bumps(sigma=sigma, bumps=bumps)
        lab.controls["fit"].click()
        return float(lab.readout.split()[-1])

    chapter.says(
        f"an error of {fitted_error(0.5):.2f}", f"eight reach {fitted_error(0.5, bumps=8):.2f}"
    )
    assert min(fitted_error(0.1), fitted_error(3)) > 3 * fitted_error(0.5)


def test_fit(chapter):
    v = chapter.after("fit")
    assert np.allclose(v.ours, v.network.predict(v.grid))
    chapter.says(f"from {v.errors[0]:.3f} to {v.errors[1]:.3f}")


def test_lab_landmarks():
    X, y = datasets.xor(160)
    model = pk.RBFNetworkClassifier(prototypes=[[-1.4, 1.4], [1.4, -1.4]], sigma=1.2).fit(X, y)
    assert model.score(*datasets.xor(1000, seed=1)) > 0.95
    one = pk.RBFNetworkClassifier(prototypes=[[0, 0]], sigma=1.2).fit(*datasets.rings(160))
    assert one.score(*datasets.rings(1000, seed=1)) > 0.95


def test_islands(chapter):
    v = chapter.after("islands")
    bumps, low, high = (model.score(v.X_test, v.y_test) for model in v.models.values())
    assert bumps > high > 0.88 > low
    assert bumps - high < 0.02
    assert "degree 10: 65 terms" in v.models
    middle = [model.predict(v.centers[[2]]).item() for model in v.models.values()]
    assert middle == [1, 0, 1]


def test_gradient(chapter):
    rng = np.random.default_rng(0)
    X, y, P, w = (rng.normal(size=shape) for shape in [(20, 2), 20, (3, 2), 3])
    sigma, delta = 0.8, np.zeros((3, 2))
    delta[1] = 1e-7 * rng.normal(size=2)
    Phi = chapter.rbf_features(X, P, sigma)
    r, moved = y - Phi @ w, y - chapter.rbf_features(X, P + delta, sigma) @ w
    downhill = 2 / sigma**2 * (r * w[1] * Phi[:, 1]) @ (X - P[1])
    assert moved @ moved - r @ r == pytest.approx(-downhill @ delta[1], rel=1e-4)


def test_placements(chapter):
    v = chapter.after("placements")
    assert min(v.scores["learned"], v.scores["all"]) > 0.94
    assert max(v.scores["sample"], v.scores["kmeans"]) < 0.9
    chapter.says(f"reach {v.scores['sample']:.2f} and {v.scores['kmeans']:.2f}")
    chapter.says(f"for {v.scores['learned']:.2f}")
    chapter.says(f"gets {v.scores['all']:.2f}")


def test_flexibility(chapter):
    v = chapter.after("flexibility")
    assert min(v.errors, key=v.errors.get) == (0.6, 1)


def test_digits(chapter):
    v = chapter.after("digits")
    logistic = [pk.LinearClassifier().fit(A, a).score(B, b) for A, B, a, b in v.splits]
    assert np.mean(v.scores["linear"]) < np.mean(logistic)
    assert min(v.scores["RBF"]) > max(v.scores["linear"])
    assert v.searches["RBF"].best_params_["penalty"] == min(v.penalties)
    chapter.says(f"from {np.mean(v.scores['linear']):.2f} to {np.mean(v.scores['RBF']):.2f}")
    chapter.says(f"about {pk.kernels.median_heuristic(v.digits.X):.0f} apart")


def test_quiz_keys():
    phi = pk.RBFFeatures([[1, 2]], sigma=2).fit_transform([[3, 4]]).item()
    assert QUIZ["feature"].answer == pytest.approx(phi, abs=5e-4)
    X = np.random.default_rng(0).normal(size=(500, 8))
    assert QUIZ["count"].answer == pk.RBFFeatures(X[:20]).fit_transform(X).shape[1]
    settings = [option.settings for option in QUIZ["sum"].options]
    assert QUIZ["sum"].key == [settings.index({"p": [-2, 1], "w": [2, -1], "b": 1})]
