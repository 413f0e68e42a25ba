import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

import protokit as pk
from protokit.kernels import RBF, Linear, Polynomial, Sigmoid, gamma_to_sigma

KERNELS = [Linear(), Polynomial(2), RBF(0.7)]


@given(seed=st.integers(0, 999), kernel=st.sampled_from(KERNELS), C=st.sampled_from([0.01, 1, 30]))
def test_the_kkt_conditions_hold(seed, kernel, C):
    X, labels = pk.datasets.moons(40, 0.5, seed)
    model, y = pk.SVM(kernel, C).fit(X, labels), 2 * labels - 1
    a = np.zeros(len(X))
    a[model.support_] = model.dual_coef_ * y[model.support_]
    margins = y * model.decision_function(X)
    assert 0 <= a.min() <= a.max() <= C
    assert a @ y == pytest.approx(0, abs=1e-9)
    assert np.all(margins[a < C] > 1 - 1e-3)
    assert np.all(margins[a > 0] < 1 + 1e-3)
    assert model.dual_objective_ == pytest.approx((a * y) @ kernel(X) @ (a * y) / 2 - a.sum())


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("classes", [2, 4])
def test_agrees_with_libsvm(kernel, classes):
    X, y = pk.datasets.blobs(80, 1.0, classes=classes)
    theirs = OneVsRestClassifier(SVC(C=2, kernel="precomputed", tol=1e-8)).fit(kernel(X), y)
    ours = pk.SVM(kernel, 2, tolerance=1e-8).fit(X, y)
    assert_allclose(ours.decision_function(X), theirs.decision_function(kernel(X)), atol=1e-3)


def test_memory_is_bounded_and_the_answer_is_the_same():
    X, y = pk.datasets.moons(2000, 0.5)
    tracemalloc.start()
    small = pk.SVM(RBF(), cache_megabytes=1).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3e6  # the Gram matrix has 32 MB
    assert_allclose(small.decision_function(X), pk.SVM(RBF()).fit(X, y).decision_function(X))


@pytest.mark.parametrize("unit", [1e2, 1e3, 1e4, 1e5])
def test_unscaled_data_gets_the_right_answer(unit):
    model = pk.SVM(Linear(), 1).fit(unit * np.arange(4)[:, None], [0, 1, 0, 1])
    assert model.dual_coef_ @ model.support_vectors_ == pytest.approx(2 / 3 / unit, rel=2e-3)


def test_raw_measurements_reach_the_optimum():
    X, labels = pk.datasets.wine().X, pk.datasets.wine().y == pk.datasets.wine().y[70]
    model, y = pk.SVM(Linear()).fit(X, labels), 2 * labels - 1
    w = model.dual_coef_ @ model.support_vectors_
    primal = w @ w / 2 + np.maximum(0, 1 - y * model.decision_function(X)).sum()
    assert primal == pytest.approx(-model.dual_objective_, rel=2e-3)


@pytest.mark.parametrize(("unit", "max_steps"), [(1e4, 50), (1e8, 20_000)])
def test_what_has_not_converged_says_to_scale(unit, max_steps):
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        model = pk.SVM(Linear(), max_steps=max_steps).fit(
            unit * np.arange(4)[:, None], [0, 1, 0, 1]
        )
    assert not model.converged_


def test_an_invalid_kernel_conflicting_duplicates_and_one_class():
    assert pk.SVM(Sigmoid()).fit(*pk.datasets.moons()).converged_
    assert pk.SVM(Linear(), 3).fit([[0], [0]], [0, 1]).dual_coef_.tolist() == [-3, 3]
    with pytest.raises(ValueError, match="only one class"):
        pk.SVM(RBF()).fit([[0], [1]], [1, 1])


@pytest.mark.parametrize(
    ("scaled", "C", "gamma", "right", "objective"),
    [(False, 1, 0.25, 2677, -1061.53), (True, 1, 0.25, 3846, -507.31), (True, 2, 2, 3875, None)],
)
def test_published_svmguide1(reference, scaled, C, gamma, right, objective):
    (X, y), (X_test, y_test) = reference("svmguide1_train"), reference("svmguide1_test")
    if scaled:
        X, X_test = map(MinMaxScaler((-1, 1)).fit(X).transform, (X, X_test))
    model = pk.SVM(RBF(gamma_to_sigma(gamma)), C).fit(X, y)
    assert abs(np.sum(model.predict(X_test) == y_test) - right) <= 2
    assert objective is None or model.dual_objective_ == pytest.approx(objective, abs=0.01)
