"""Distances, search, k-NN and the choice of k."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import protokit as pk

SCIPY = {
    "euclidean": "euclidean",
    "manhattan": "cityblock",
    "chebyshev": "chebyshev",
    "cosine": "cosine",
}
seeds = st.integers(0, 10_000)


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize("metric", SCIPY)
@pytest.mark.parametrize("D", [2, 30])
def test_distances_agree_with_scipy(metric, D):
    X, Z = normal(0, 40, D), normal(1, 25, D)
    assert_allclose(pk.pairwise_distances(X, Z, metric), cdist(X, Z, SCIPY[metric]), atol=1e-12)


@pytest.mark.parametrize("offset", [1.7e9, -3e12])
@pytest.mark.parametrize("D", [1, 12])
def test_a_large_offset_costs_no_digits_even_in_two_far_clusters(offset, D):
    X = np.round(8 * normal(0, 200, D))
    X[::2] += offset
    assert_allclose(pk.pairwise_distances(X), cdist(X, X), rtol=1e-12)
    assert_allclose(pk.kernels.RBF(9)(X), np.exp(-(cdist(X, X) ** 2) / 162), atol=1e-12)
    assert_array_equal(pk.nearest(X, X, 3)[1], cdist(X, X).argsort(kind="stable")[:, :3])


def test_timestamps():
    o = 1.7e9
    assert pk.pairwise_distances([[o], [o + 3]])[0, 1] == 3
    assert pk.kernels.RBF(1)([[o], [o + 3]])[0, 1] == pytest.approx(np.exp(-4.5))
    assert pk.KNNClassifier(k=1).fit([[o], [o + 3]], ["a", "b"]).predict([[o + 2]]) == ["b"]


@pytest.mark.parametrize(
    ("dtype", "a", "b"), [("uint8", 10, 250), ("int8", -100, 100), ("float32", 20000, 20003)]
)
def test_narrow_types_do_not_wrap_or_round(dtype, a, b):
    X = np.array([[a], [b]], dtype=dtype)
    assert pk.pairwise_distances(X)[0, 1] == b - a
    assert pk.kernels.Linear()(X)[0, 1] == a * b


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@given(seed=seeds, D=st.sampled_from([1, 3, 20]), k=st.integers(1, 12))
def test_every_route_of_the_search_is_exact_and_gives_ties_to_the_earlier_row(metric, seed, D, k):
    X, queries = np.round(normal(seed, 300, D)), np.round(normal(seed + 1, 20, D))
    table = cdist(queries, X, SCIPY[metric])
    distances, indices = pk.nearest(X, queries, k, metric)
    assert_array_equal(indices, table.argsort(kind="stable")[:, :k])
    assert_allclose(distances, np.sort(table)[:, :k])


def test_search_does_not_hold_the_table_of_distances():
    X, queries = normal(0, 20_000, 10), normal(1, 2000, 10)
    tracemalloc.start()
    pk.nearest(X, queries, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) * len(queries) / 5


def test_a_learners_own_metric():
    def second_feature(x, z):
        return abs(x[1] - z[1])

    model = pk.KNNClassifier(1, second_feature).fit([[0, 5], [9, 0]], ["a", "b"])
    assert model.predict([[0, 1]]) == ["b"]
    with pytest.raises(ValueError, match="returned None"):
        pk.pairwise_distances([[1]], metric=lambda x, z: None)


def test_mahalanobis_agrees_with_scipy_and_ignores_units():
    X = normal(0, 50, 3) @ normal(1, 3, 3)
    wanted = cdist(X, X, "mahalanobis", VI=np.linalg.inv(np.cov(X.T)))
    for A in (X, X * [1, 1e6, 1e-3]):
        assert_allclose(pk.pairwise_distances(A, metric=pk.Mahalanobis.from_data(A)), wanted)
    with pytest.raises(ValueError, match="shrinkage"):
        pk.Mahalanobis.from_data(X[:, [0, 0]])


def test_the_shift_aware_distance_forgives_one_pixel_and_not_two():
    dots = np.eye(25)[[12, 13, 18, 14]]
    table = pk.pairwise_distances(dots, metric=pk.ShiftAware((5, 5)))
    assert_array_equal(table[0], [0, 0, 0, 1])
    assert_array_equal(table, table.T)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_knn_agrees_with_scikit_learn(weights):
    X, queries, y = normal(0, 120, 4), normal(1, 60, 4), normal(2, 120)
    ours, theirs = pk.KNNRegressor(4, weights=weights), KNeighborsRegressor(4, weights=weights)
    assert_allclose(ours.fit(X, y).predict(queries), theirs.fit(X, y).predict(queries))
    ours, theirs = pk.KNNClassifier(4, weights=weights), KNeighborsClassifier(4, weights=weights)
    labels = np.digitize(y, [-0.5, 0.5])
    assert_array_equal(ours.fit(X, labels).predict(queries), theirs.fit(X, labels).predict(queries))
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))


def test_renaming_the_classes_changes_only_tied_votes():
    (X, y), queries = pk.datasets.blobs(90, 1.5, classes=3), normal(0, 300, 2)
    model = pk.KNNClassifier(4).fit(X, y)
    shares = np.sort(model.predict_proba(queries))
    changed = model.predict(queries) != 2 - pk.KNNClassifier(4).fit(X, 2 - y).predict(queries)
    assert changed.any()
    assert_array_equal(changed, shares[:, -1] == shares[:, -2])


def test_neighbors_at_distance_zero_share_the_say():
    model = pk.KNNRegressor(3, weights="distance").fit([[0], [0], [1]], [2, 4, 100])
    assert model.predict([[0]]) == [3]


def test_refusals_give_the_numbers():
    with pytest.raises(ValueError, match=r"k=5.*3"):
        pk.KNNClassifier(5).fit([[0], [1], [2]], [0, 1, 1])
    with pytest.raises(ValueError, match="row 1 of X is all zeros"):
        pk.pairwise_distances([[3, 4], [0, 0]], metric="cosine")
    with pytest.raises(ValueError, match="'euclidean'"):
        pk.nearest([[0]], [[0]], metric="euclidian")


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_choose_k_equals_refitting_without_each_row_even_with_duplicates(weights):
    X, y, ks = np.round(normal(0, 30, 2)), normal(1, 30), [1, 2, 7]

    def left_out(model, y):
        return cross_val_predict(model, X, y, cv=LeaveOneOut())

    errors = [np.mean((left_out(pk.KNNRegressor(k, weights=weights), y) - y) ** 2) for k in ks]
    assert_allclose(pk.choose_k(X, y, ks, weights=weights).errors, errors)
    y = y > 0
    errors = [np.mean(left_out(pk.KNNClassifier(k, weights=weights), y) != y) for k in ks]
    choice = pk.choose_k(X, y, ks, weights=weights)
    assert_allclose(choice.errors, errors)
    assert choice.k == ks[np.argmin(errors)]


def test_published_optdigits(reference):
    (X, y), (X_test, y_test) = reference("optdigits_train"), reference("optdigits_test")
    right = [np.sum(pk.KNNClassifier(k).fit(X, y).predict(X_test) == y_test) for k in range(1, 12)]
    assert right == [1761, 1750, 1758, 1754, 1759, 1757, 1755, 1755, 1756, 1753, 1759]


def test_published_vowel(reference):
    X_test, y_test = reference("vowel_test")
    model = pk.KNNClassifier(1).fit(*reference("vowel_train"))
    assert np.sum(model.predict(X_test) == y_test) == 260


def test_published_mixture(reference):
    X, y = reference("mixture_train")
    assert np.mean(pk.KNNClassifier(15).fit(X, y).predict(X) != y) == 0.155
    assert np.mean(pk.LinearClassifier("squared").fit(X, y).predict(X) != y) == 0.270
    assert np.mean(pk.LinearClassifier("squared", 0).fit(X, y).predict(X) != y) == 0.270
