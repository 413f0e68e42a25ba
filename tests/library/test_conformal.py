"""Conformal prediction keeps its promise, whatever the model."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

import protokit as pk
from protokit.kernels import RBF, Spectrum

ZERO = DummyRegressor(strategy="constant", constant=0).fit([[0]], [0])


def assert_mean(rates, wanted, at_least=False):
    """Allow three standard errors, which must be too few to hide a rank that is off by one."""
    margin = 3 * np.std(rates) / len(rates) ** 0.5
    assert margin < 0.03
    assert wanted - margin < np.mean(rates) < (np.inf if at_least else wanted + margin)


@pytest.mark.parametrize("model", [pk.KNNRegressor(k=1), pk.GaussianProcess(RBF(9.0), 1e-3)])
def test_intervals_cover_as_promised_even_for_a_bad_model(model):
    rates = []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(156, 1))
        y = np.sin(3 * X[:, 0]) + X[:, 0] * rng.standard_t(2, 156)
        low, high = pk.Conformal(model, 0.8).fit(X[:56], y[:56]).predict_interval(X[56:]).T
        rates.append(np.mean((low <= y[56:]) & (y[56:] <= high)))
    assert_mean(rates, 0.8)  # 14 rows are held out, and 0.8 × 15 is whole


@pytest.mark.parametrize(
    ("model", "classes", "ties"),
    [
        (pk.LinearClassifier(), 3, False),
        (SVC(), 2, False),
        (pk.LinearClassifier(loss="squared"), 3, False),
        (pk.NearestCentroid(), 3, True),
    ],
)
def test_sets_cover_as_promised(model, classes, ties):
    rates = []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        labels = rng.integers(classes, size=156)
        X, y = rng.normal(size=(156, 2)) + labels[:, None], np.array(["z", "a", "m"])[labels]
        conformal = pk.Conformal(model, 0.8).fit(X[:56], y[:56])
        rates.append(conformal.predict_set(X[56:])[y[56:, None] == conformal.classes_].mean())
    assert_mean(rates, 0.8, at_least=ties)


@pytest.mark.parametrize(
    ("n", "coverage", "rank"), [(9, 0.9, 9), (10, 0.9, 10), (19, 0.9, 18), (99, 0.07, 7)]
)
def test_the_threshold_has_the_exact_rank(n, coverage, rank):
    conformal = pk.Conformal(ZERO, coverage).calibrate(np.zeros((n, 1)), -np.arange(1, n + 1))
    assert conformal.predict_interval([[0]]).tolist() == [[-rank, rank]]


def test_too_few_rows_rule_nothing_out_and_say_so():
    conformal = pk.Conformal(ZERO, 0.9).calibrate(np.zeros((8, 1)), np.ones(8))
    with pytest.warns(UserWarning, match="needs 9 .* were 8"):
        assert conformal.predict_interval([[0]]).tolist() == [[-np.inf, np.inf]]


def test_the_warning_is_about_the_coverage_that_was_calibrated():
    X, y = np.zeros((8, 1)), np.ones(8)
    enough, too_few = (pk.Conformal(ZERO, coverage).calibrate(X, y) for coverage in (0.5, 0.9))
    assert enough.set_params(coverage=0.9).predict_interval([[0]]).tolist() == [[-1, 1]]
    with pytest.warns(UserWarning, match="0.9 needs 9"):
        too_few.set_params(coverage=0.5).predict_interval([[0]])


def test_a_new_calibration_keeps_nothing_of_the_last():
    X, y = pk.datasets.blobs(60)
    conformal = pk.Conformal(pk.KNNClassifier()).fit(X, y)
    assert not hasattr(conformal.set_params(model=ZERO).calibrate(X, y), "classes_")


def test_a_class_that_the_model_never_saw_counts_as_missed():
    model = pk.LinearClassifier().fit([[0], [1]], ["b", "c"])
    X = np.zeros((19, 1))
    rare = pk.Conformal(model).calibrate(X, ["a"] + ["b"] * 18)
    assert rare.classes_[rare.predict_set([[0]])[0]].tolist() == ["b"]
    assert pk.Conformal(model).calibrate(X, ["a"] * 2 + ["b"] * 17).predict_set([[0]]).all()


def test_the_model_decides_what_x_may_be():
    y = pd.Series([1.0, 5.0] * 20, index=range(140, 100, -1))
    table = pd.DataFrame({"kind": ["abab", "cdcd"] * 20}, index=y.index)
    encoded = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), pk.KNNRegressor())
    for model, X in [(encoded, table), (pk.KernelRidge(Spectrum(2), 1e-6), list(table.kind))]:
        intervals = pk.Conformal(model).fit(X, y).predict_interval(X[:2])
        assert_array_equal(intervals.round(3), [[1, 1], [5, 5]])


def test_a_failed_calibration_changes_nothing():
    X, y = pk.datasets.wave(n=40)
    model = pk.KNNRegressor().fit(X[::2], y[::2])
    conformal = pk.Conformal(model).calibrate(X[1::2], y[1::2])
    before = conformal.predict_interval(X)
    model.fit(X, -y)
    with pytest.raises(ValueError, match="features"):
        conformal.calibrate(np.hstack([X, X]), y)
    assert_array_equal(conformal.predict_interval(X), before)


def test_misuse_names_the_cure():
    X, y = pk.datasets.blobs(60, classes=3)
    with pytest.raises(ValueError, match="predict_set"):
        pk.Conformal(pk.KNNClassifier()).fit(X, y).predict_interval(X)
    with pytest.raises(ValueError, match="predict_interval"):
        pk.Conformal(pk.KNNRegressor()).fit(X, y).predict_set(X)
    with pytest.raises(NotFittedError, match="other rows"):
        pk.Conformal(pk.KNNRegressor()).calibrate(X, y)
    with pytest.raises(ValueError, match="ovr"):
        pk.Conformal(SVC(decision_function_shape="ovo")).fit(X, y)
    with pytest.raises(ValueError, match="below 1"):
        pk.Conformal(pk.KNNRegressor(), coverage=90).fit(X, y)
    with pytest.raises(ValueError, match=r"y has labels such as '.'"):
        pk.Conformal(pk.KNNClassifier().fit(X, y)).calibrate(X, y.astype(str))
    for model in (pk.KNNRegressor, pk.KernelPCA(RBF()), "knn"):
        with pytest.raises(ValueError, match="regressor or a classifier"):
            pk.Conformal(model).fit(X, y)
