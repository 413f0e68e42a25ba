"""What chapter 06 says about its results, cell by cell, and the keys of its quiz."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

import protokit as pk
from protokit import datasets, labs
from protokit.quizzes import load
from tests.chapters.reader import run

QUIZ = load("06")


@pytest.fixture
def chapter():
    return run("06")


def test_three(chapter):
    v = chapter.after("three")
    polynomial, gaussian = (pk.KernelRidge(k, 0.1).fit(v.X, v.y) for k in [*v.kernels.values()][1:])
    assert np.abs(polynomial.predict([[-4.5], [4.5]])).min() > 10
    assert gaussian.predict([[-9], [9]]) == pytest.approx(gaussian.intercept_)


def test_linear_code(chapter):
    v = chapter.after("linear-code")
    assert v.dual.dual_coef_ @ v.X == pytest.approx(v.primal.coef_)
    x, z, c = np.array([1, 2]), np.array([3, -1]), 1.5
    a, b = (
        [u * u, 2**0.5 * u * w, w * w, (2 * c) ** 0.5 * u, (2 * c) ** 0.5 * w, c] for u, w in (x, z)
    )
    assert np.dot(a, b) == pytest.approx(pk.kernels.Polynomial(2, c)([x], [z]).item())


def test_numpy(chapter):
    v = chapter.after("numpy")
    chapter.says(*(f"approx {v.gaussian(v.x, v.z, s).item():.3f}" for s in (1, 2)))
    chapter.says(f"get {np.exp(-(2**0.5) / 2):.2f} and {np.exp(-(2**0.5) / 8):.2f}")
    A = datasets.moons(9)[0]
    assert v.gaussian(A, A, 0.7) == pytest.approx(v.RBF(0.7)(A))
    assert v.polynomial(A, A, 3, 2) == pytest.approx(v.Polynomial(3, 2)(A))
    assert v.linear(A, A) == pytest.approx(v.Linear()(A))


def test_lab_bandwidth():
    assert labs.bandwidth().readout.endswith("0.368")
    assert labs.bandwidth(sigma=2).readout.endswith("0.779")


def test_gamma_code(chapter):
    v = chapter.after("gamma-code")
    assert rbf_kernel(v.x, v.z, v.gamma) == pytest.approx(v.gaussian(v.x, v.z, v.sigma))


def test_series_code(chapter):
    v = chapter.after("series-code")
    sums = [v.phi(1, n) @ v.phi(2, n) for n in (1, 2, 4, 8, 16)]
    assert sums == sorted(sums)
    assert sums[-1] == pytest.approx(np.exp(-0.5))


def test_lab_gallery(chapter):
    def validation(**settings):
        return labs.kernel_gallery(**settings).readout.split()[-1]

    assert "training accuracy 1.00" in labs.kernel_gallery(sigma=0.05).readout
    chapter.says(f"only {validation(sigma=0.05)} on new", f"$\\sigma = 1$ it is {validation()}")
    quadratic = {"kernel": "polynomial", "c": 0}
    chapter.says(
        f"rings ({validation(data='rings', **quadratic)})", f"moons ({validation(**quadratic)})"
    )


def test_resample(chapter):
    v = chapter.after("resample")
    assert v.variance.argmax() == 0
    assert v.bias2.argmax() == len(v.sigmas) - 1
    assert v.bias2[0] > 3 * v.bias2.min()
    chapter.says(f"$\\sigma = {v.sigmas[np.argmin(v.bias2 + v.variance)]:.1f}$")


def test_smoother_code(chapter):
    v = chapter.after("smoother-code")
    narrow = pk.KernelSmoother(v.RBF(1e-4)).fit(v.X, v.y).predict(v.grid)
    assert narrow == pytest.approx(pk.KNNRegressor(k=1).fit(v.X, v.y).predict(v.grid))
    chapter.says(f"is {np.exp(-3 / 2):.2f} at", f"and {np.exp(-6):.3f} at")
    ridge = pk.KernelRidge(v.RBF(1), 1e-9).fit([[0], [1], [2], [3]], [0, 1, 1, 0])
    chapter.says(f"predicts {ridge.predict([[1.5]]).item():.2f} at")


def test_median_code(chapter):
    v = chapter.after("median-code")
    assert v.median == pytest.approx(pk.kernels.median_heuristic(v.X))
    assert v.RBF(v.median / 10)(v.X)[v.pairs].max() < 0.15
    assert v.RBF(v.median * 10)(v.X)[v.pairs].min() > 0.98
    chapter.says(f"$\\sigma = {v.median:.0f}$")


def test_lab_map(chapter):
    def errors(**settings):
        words = labs.validation_map(**settings).readout.split()
        return words[4].rstrip(","), words[6]

    chapter.says("is {} and the leave-one-out error {}".format(*errors()))
    for sigma, penalty in [(0.7, 0.1), (1.5, 1e-4)]:
        chapter.says(f"both score {errors(sigma=sigma, penalty=penalty)[1]}")
    chapter.says(f"and {errors(sigma=1.5, penalty=1)[1]} with")
    best = [labs.validation_map(noise=noise).best.penalty for noise in (0.1, 0.3, 0.6)]
    assert best == sorted(set(best))


def test_choose_code(chapter):
    v = chapter.after("choose-code")
    assert np.mean(np.square(v.residuals)) == pytest.approx(v.choice.error)
    assert v.sigmas[0] < v.choice.sigma < v.sigmas[-1]


def test_penguins(chapter):
    v = chapter.after("penguins")
    assert max(v.errors["Gaussian"]) < min(v.errors["linear"])
    assert (
        np.mean(v.errors["Gaussian"])
        < np.mean(v.errors["polynomial"])
        < np.mean(v.errors["linear"])
    )
    chapter.says(f"from {np.mean(v.errors['linear']):.2f} to {np.mean(v.errors['Gaussian']):.2f}")
    birds = datasets.penguins(["flipper length (mm)", "bill depth (mm)"])
    groups = {name: birds.X[birds.y == name] for name in np.unique(birds.y)}
    assert np.corrcoef(birds.X.T)[0, 1] < 0 < min(np.corrcoef(g.T)[0, 1] for g in groups.values())
    means = np.array([g.mean(axis=0) for g in groups.values()])
    assert means[:, 0].argmax() == means[:, 1].argmin() == list(groups).index("Gentoo")


def test_quiz_keys():
    assert QUIZ["gamma"].answer == pk.kernels.sigma_to_gamma(0.5)
    value = pk.kernels.RBF(1)([[0, 0]], [[-1, -1]]).item()
    assert QUIZ["value"].answer == pytest.approx(value, abs=5e-4)
    assert QUIZ["median"].answer == pk.kernels.median_heuristic([[0], [1], [7]])
    settings = [option.settings["sigma"] for option in QUIZ["widest-gamma"].options]
    assert QUIZ["widest-gamma"].key == [np.argmax([pk.kernels.sigma_to_gamma(s) for s in settings])]
    wider = QUIZ["wider"]
    assert wider.options[wider.key[0]].text == f"{pk.kernels.RBF(2)([[0, 0]], [[1, 1]]).item():.2f}"
