"""The kernel perceptron, kernel ridge, the smoother and kernel PCA."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import decomposition, linear_model
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import protokit as pk
from protokit.kernels import RBF, Linear, Polynomial, Sigmoid, Spectrum

seeds = st.integers(0, 10_000)


@given(seed=seeds, degree=st.integers(1, 3), penalty=st.sampled_from([0, 0.01, 5]))
def test_kernel_ridge_equals_ridge_on_the_explicit_features(seed, degree, penalty):
    (X, y), (queries, _) = pk.datasets.moons(30, seed=seed), pk.datasets.xor(9, seed=seed)
    phi = pk.PolynomialFeatures(degree).fit(X).transform
    primal = pk.LinearRegressor(penalty).fit(phi(X), y).predict(phi(queries))
    dual = pk.KernelRidge(Polynomial(degree), penalty).fit(X, y).predict(queries)
    assert_allclose(dual, primal, atol=1e-6)


@given(seed=seeds)
def test_the_kernel_perceptron_equals_the_perceptron_on_the_explicit_features(seed):
    X, y = pk.datasets.moons(30, seed=seed)
    Phi = pk.PolynomialFeatures(2).fit_transform(X)
    primal = linear_model.Perceptron(shuffle=False, tol=None, max_iter=7).fit(Phi, y)
    dual = pk.KernelPerceptron(Polynomial(2), epochs=7).fit(X, y)
    assert_allclose(dual.decision_function(X), primal.decision_function(Phi), atol=1e-8)
    assert dual.converged_ == (dual.score(X, y) == 1)


@pytest.mark.parametrize("kernel", [RBF(0.5), Sigmoid()])
def test_kernel_ridge_solves_its_equations(kernel):
    X, y = pk.datasets.wave(12)
    model = pk.KernelRidge(kernel, 0.1).fit(X, y)
    alpha = model.dual_coef_
    assert_allclose(kernel(X) @ alpha + 0.1 * alpha + model.intercept_, y, atol=1e-6)
    assert alpha.sum() == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("penalty", [0, 1e-300, 1e-15, 1e-12, 1e-9])
def test_a_singular_gram_matrix_averages_the_duplicates(penalty):
    model = pk.KernelRidge(RBF(), penalty).fit([[0], [0], [1]], [1, 3, 5])
    assert_allclose(model.predict([[0], [1]]), [2, 5], atol=1e-5)


def test_the_bias_is_fitted_and_is_not_the_mean():
    assert pk.KernelRidge(RBF(), 1).fit([[0], [10]], [100, 100]).predict([[5]]) == 100
    # The two copies of 0 count as one point with half the penalty: b = 3 · (1/2) / (2/3 + 1/2).
    model = pk.KernelRidge(RBF(), 1).fit([[0], [0], [100]], [0, 0, 3])
    assert model.intercept_ == pytest.approx(9 / 7)


def test_choose_ridge_equals_refitting_without_each_row():
    X, y = pk.datasets.wave(20)
    X[1], y = X[0], y + 100
    sigmas, penalties = [0.01, 0.7, 50], [1e-4, 0.1, 100]

    def error(sigma, penalty):
        model = pk.KernelRidge(RBF(sigma), penalty)
        return np.mean((cross_val_predict(model, X, y, cv=LeaveOneOut()) - y) ** 2)

    choice = pk.choose_ridge(X, y, sigmas, penalties)
    assert_allclose(choice.errors, [[error(s, p) for p in penalties] for s in sigmas], rtol=1e-6)
    assert error(choice.sigma, choice.penalty) == pytest.approx(choice.errors.min())
    with pytest.raises(ValueError, match="above 0"):
        pk.choose_ridge(X, y, [1], [0])


def test_the_smoother_is_a_weighted_average():
    near, far = np.exp(-0.5), np.exp(-2)
    model = pk.KernelSmoother(RBF(1)).fit([[0], [3]], [3, 7])
    assert model.predict([[1]]) == pytest.approx((3 * near + 7 * far) / (near + far))


@pytest.mark.parametrize(
    "kernel", [RBF(0.7), RBF(1e-200), 2 * RBF(0.7), RBF(0.7) + RBF(0.1), RBF(0.7) ** 2]
)
def test_when_all_weights_underflow_the_nearest_example_answers(kernel):
    assert pk.KernelSmoother(kernel).fit([[0], [1]], [3, 7]).predict([[50]]) == pytest.approx(7)


def test_the_smoother_refuses_what_is_no_average():
    with pytest.raises(ValueError, match="never negative"):
        pk.KernelSmoother(Linear()).fit([[-1], [1]], [3, 7]).predict([[1]])
    with pytest.raises(ValueError, match="wider"):
        pk.KernelSmoother(lambda x, z: abs(x - z)[0] < 1).fit([[0]], [3]).predict([[5]])


def test_kernel_pca_agrees_with_scikit_learn_up_to_sign():
    (X, _), (queries, _) = pk.datasets.rings(60), pk.datasets.moons(20)
    theirs = decomposition.KernelPCA(3, kernel="rbf", gamma=0.5).fit(X).transform(queries)
    ours = pk.KernelPCA(RBF(1), 3).fit(X).transform(queries)
    assert_allclose(ours * np.sign(ours[0] * theirs[0]), theirs, atol=1e-8)
    spectrum = decomposition.KernelPCA(3, kernel="rbf", gamma=0.5).fit(X).eigenvalues_
    assert_allclose(pk.KernelPCA(RBF(1), 3).fit(X).eigenvalues_, spectrum)
    assert not pk.KernelPCA(Linear(), 3).fit_transform(X)[:, 2].any()


@pytest.mark.parametrize(
    "kind", [pk.SVM, pk.KernelPerceptron, pk.KernelRidge, pk.KernelSmoother, pk.NystromRidge]
)
def test_kernel_models_take_strings(kind):
    strings, y = pk.datasets.motif_sequences(200, noise=0)
    model = kind(Spectrum(6)).fit(list(strings[:150]), y[:150])
    assert np.mean((model.predict(strings[150:]) > 0.5) == y[150:]) > 0.95
    assert model.explain(strings[150]).query == strings[150]
