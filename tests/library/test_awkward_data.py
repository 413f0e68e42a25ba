"""On awkward data, each result is right or is refused with its cause."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.base import clone, is_classifier
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import protokit as pk
from protokit.distances.metrics import Minkowski
from protokit.kernels import RBF, Linear, Polynomial, set_memory_limit
from protokit.models.lvq import lvq_step
from tests.library.test_estimators import MODELS, answer, data, each

A = np.random.default_rng(0).normal(size=(60, 2))
y = 2 * A[:, 1] + 1
STAMPS = A * [1e7, 1] + [1.7e9, 0]
LINEAR = [
    pk.KernelRidge(Linear(), 0.01),
    pk.KernelRidge(np.dot, 0.01),
    pk.KernelRidge(Linear() + 1, 0.01),
    pk.NystromRidge(Linear(), 20, 0.01),
    make_pipeline(pk.Nystrom(Linear(), 20), pk.LinearRegressor(0.01)),
    make_pipeline(pk.KernelPCA(Linear(), 2), pk.LinearRegressor(0.01)),
]
shifts = st.sampled_from([0, *10.0 ** np.arange(2, 13)])
scales = st.sampled_from(10.0 ** np.arange(0, 10))


@contextmanager
def unless_told_to_scale():
    try:
        yield
    except ValueError as error:
        assert "StandardScaler" in str(error)


@each(LINEAR)
@given(shift=shifts, scale=scales, column=st.integers(0, 1))
def test_shifting_or_rescaling_a_column_is_right_or_refused(model, shift, scale, column):
    X = A.copy()
    X[:, column] = X[:, column] * scale + shift
    with unless_told_to_scale():
        wanted = pk.LinearRegressor(0.01).fit(X, y).predict(X)
        assert_allclose(clone(model).fit(X, y).predict(X), wanted, atol=0.02)


@each([*LINEAR, pk.SVM(Linear()), pk.KernelRidge(Polynomial(2))])
def test_timestamps_are_refused_and_the_cure_works(model):
    target = y > 1 if is_classifier(model) else y
    with pytest.raises(ValueError, match=r"column 1 .*StandardScaler"):
        clone(model).fit(STAMPS, target)
    assert (
        make_pipeline(StandardScaler(), clone(model)).fit(STAMPS, target).score(STAMPS, target)
        > 0.95
    )
    assert (
        clone(model).fit(A * [30, 1] + [100, 0], target).score(A * [30, 1] + [100, 0], target) > 0.9
    )


def test_a_lost_difference_of_columns_and_lost_powers_are_refused():
    start_and_end = np.column_stack([STAMPS[:, 0], STAMPS[:, 0] + 60 * y])
    with pytest.raises(ValueError, match="column 1"):
        pk.KernelRidge(Linear()).fit(start_and_end, y)
    with pytest.raises(ValueError, match="lost in rounding"):
        pk.KernelRidge(Polynomial(3)).fit(2000 + 10 * A[:, :1], y)


def test_what_rounding_does_not_harm_is_not_refused():
    assert pk.KernelRidge(Linear()).fit(A * 1e9, y).score(A * 1e9, y) > 0.999
    scaling = Linear().on(lambda x: (x - [1.7e9, 0]) / [1e7, 1])
    assert pk.KernelRidge(scaling, 0).fit(STAMPS, y).score(STAMPS, y) > 0.999
    assert pk.KernelRidge(RBF(1e7), 0.1).fit(STAMPS, A[:, 0]).score(STAMPS, A[:, 0]) > 0.9
    first = pk.KernelPCA(Linear(), 1).fit_transform(STAMPS)
    assert_allclose(abs(first), abs(PCA(1, svd_solver="full").fit_transform(STAMPS)), rtol=1e-6)
    with_total = np.column_stack([A, A.sum(axis=1)]).astype(np.float32)
    assert pk.KernelRidge(Linear(), 0).fit(with_total, y).score(with_total, y) > 0.999
    raw = pk.datasets.breast_cancer()
    assert pk.KernelRidge(Linear()).fit(raw.X, raw.X[:, 0]).score(raw.X, raw.X[:, 0]) > 0.99


DAYS = pd.Series(pd.to_datetime(["2024-01-01", "2024-01-02", None]))


@pytest.mark.parametrize(
    "times",
    [
        DAYS,
        DAYS[:2],
        DAYS.dt.tz_localize("UTC"),
        DAYS - DAYS[0],
        DAYS.dt.date,
        DAYS.dt.to_period("D"),
    ],
)
def test_dates_and_durations_are_refused(times):
    numbers = np.arange(len(times))
    for X in (times.to_frame(), times.to_frame("t").assign(n=numbers), times.to_numpy()[:, None]):
        with pytest.raises(ValueError, match="dates or durations"):
            pk.KNNRegressor(1).fit(X, numbers)
    with pytest.raises(ValueError, match="y holds dates"):
        pk.KNNRegressor(1).fit(numbers[:, None], times)


def test_masked_values_and_integers_that_a_float_would_merge_are_refused():
    with pytest.raises(ValueError, match=r"missing .* row 1"):
        pk.pairwise_distances(np.ma.masked_equal([[1], [-999]], -999))
    with pytest.raises(ValueError, match="Subtract"):
        pk.pairwise_distances([[2**60], [2**60 + 3]])
    assert pk.pairwise_distances([[2**60], [2**61]])[0, 1] == 2**60


@each(MODELS)
@pytest.mark.parametrize("dtype", ["uint8", "int32", "float16", "float32", object, "Int64"])
def test_the_dtype_changes_nothing(model, dtype):
    X, labels = data()
    X = np.round(3 * (X - X.min()))
    table = pd.DataFrame(X).astype(dtype)
    found = answer(clone(model).fit(table, pd.Series(labels).astype(dtype)), table)
    assert_allclose(found, answer(clone(model).fit(X, labels), X), atol=1e-6)


def test_labels_stored_as_objects():
    X, labels = data(classes=2)
    for kind in (int, bool, float):
        model = pk.KNNClassifier(1).fit(X, labels.astype(kind).astype(object))
        assert_array_equal(model.predict(X), labels)
    assert pk.choose_k(A, y.astype(object), [1, 3]).task == "regression"
    for unclear in (pd.cut(X[:, 0], 2), np.array([1, "a", 2] * 15, dtype=object)):
        with pytest.raises(ValueError, match=r"y.astype\(str\)"):
            pk.KNNClassifier().fit(X, unclear)


WITH_TWO_TABLES = [
    lambda X, Z: pk.nearest(X, Z)[0],
    lambda X, Z: pk.pairwise_distances(X, Z),
    lambda X, Z: RBF()(X, Z),
    lambda X, Z: pk.RBFFeatures(Z).fit_transform(X),
    lambda X, Z: pk.RBFNetworkRegressor(prototypes=Z).fit(X, X.sum(axis=1)).coef_,
    lambda X, Z: pk.NystromRidge(RBF(), landmarks=Z).fit(X, X.sum(axis=1)).dual_coef_,
    lambda X, Z: pk.KNNRegressor(1).fit(X, X.sum(axis=1)).predict(Z),
    lambda X, Z: pk.pairwise_distances(Z, metric=pk.Mahalanobis.from_data(X)),
    lambda X, Z: pk.NearestCentroid(pk.Mahalanobis(X.cov())).fit(Z, [0, 1] * 3).centroids_,
    lambda X, Z: pk.Mahalanobis(np.eye(3))(X.iloc[0], Z.iloc[1]),
    lambda X, Z: lvq_step(X, range(6), Z.iloc[0] + 1, 0, 0.1)[0],
]


@pytest.mark.parametrize("use", WITH_TWO_TABLES)
@given(order=st.permutations(range(3)), names=st.sampled_from(["hwd", range(3)]))
def test_reordered_columns_are_refused(use, order, names):
    X = pd.DataFrame(A[:9].reshape(6, 3), columns=list(names))
    if order == [0, 1, 2]:
        assert np.isfinite(use(X, X.iloc[:, order])).all()
    else:
        with pytest.raises(ValueError, match="same order"):
            use(X, X.iloc[:, order])


@given(p=st.sampled_from([1, 1.5, 2, 3, 7, np.inf]), scale=st.sampled_from([1e-100, 1, 1e100]))
def test_every_minkowski_distance(p, scale):
    X = np.vstack([A, -A])
    wanted = cdist(X, X, "minkowski", p=p)
    assert_allclose(pk.pairwise_distances(X * scale, metric=Minkowski(p)) / scale, wanted)
    assert_allclose(
        pk.nearest(X * scale, X * scale, 3, Minkowski(p))[0] / scale, np.sort(wanted)[:, :3]
    )


def test_minkowski_by_hand_and_below_one():
    assert Minkowski(3)([0, 0], [3, 4]) == pytest.approx(91 ** (1 / 3))
    for p in (0.5, np.nan, "3"):
        with pytest.raises(ValueError, match="1 or more"):
            Minkowski(p)


def test_the_memory_limit_reaches_workers_that_are_already_running():
    grid = {"penalty": [0.1, 1]}
    search = GridSearchCV(
        pk.KernelRidge(RBF()), grid, cv=2, n_jobs=2, refit=False, error_score="raise"
    )
    search.fit(A, y)
    old = set_memory_limit(1e-6)
    try:
        with pytest.raises(ValueError, match="limit is 1e-06 GB"):
            search.fit(A, y)
    finally:
        set_memory_limit(old)
    assert np.isfinite(search.fit(A, y).best_score_)
