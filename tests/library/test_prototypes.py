"""The linear baselines, class prototypes and RBF networks."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from sklearn import cluster, linear_model, neighbors
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale

import protokit as pk
from protokit.models.kmeans import kmeans
from protokit.models.lvq import lvq_step
from protokit.models.rbf_network import center_gradient

WINE = pk.datasets.wine()


@pytest.mark.parametrize("penalty", [0, 3])
def test_ridge_agrees_with_scikit_learn(penalty):
    X, y = WINE.X[:, 1:], WINE.X[:, 0]
    ours, theirs = pk.LinearRegressor(penalty).fit(X, y), linear_model.Ridge(penalty).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_, rtol=1e-6)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)


@pytest.mark.parametrize("y", [WINE.y, WINE.y == "cultivar 2"])
def test_logistic_regression_agrees_with_scikit_learn(y):
    X = scale(WINE.X)
    theirs = linear_model.LogisticRegression(tol=1e-10).fit(X, y)  # its penalty is ½‖w‖²
    ours = pk.LinearClassifier(penalty=0.5).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)


def test_centroids_agree_with_scikit_learn():
    theirs = neighbors.NearestCentroid().fit(WINE.X, WINE.y)
    ours = pk.NearestCentroid().fit(WINE.X, WINE.y)
    assert_allclose(ours.centroids_, theirs.centroids_)
    assert_array_equal(ours.predict(WINE.X), theirs.predict(WINE.X))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_a_centroid_is_the_mean_and_the_top_score_is_the_prediction(metric):
    model = pk.NearestCentroid(metric).fit([[-1, -10], [1, 10], [3, 0], [5, 20]], list("aabb"))
    assert model.centroids_.tolist() == [[0, 0], [4, 10]]
    assert model.predict([[0, 9]]) == ["b"]
    assert model.decision_function([[0, 9]]) > 0


def test_kmeans_ends_where_scikit_learn_would_stay():
    X = scale(WINE.X)
    centers = kmeans(X, 4)
    assert_allclose(cluster.KMeans(4, init=centers, n_init=1).fit(X).cluster_centers_, centers)


def test_two_prototypes_mend_a_class_of_two_clusters():
    X, y = pk.datasets.two_clusters()
    assert pk.NearestCentroid().fit(X, y).score(X, y) < 0.65
    assert pk.KMeansPrototypes(2).fit(X, y).score(X, y) > 0.97


def test_lvq_pulls_a_right_prototype_and_pushes_a_wrong_one():
    P = [[0, 0], [10, 0]]
    assert lvq_step(P, ["a", "b"], [2, 4], "a", 0.25)[0].tolist() == [[0.5, 1], [10, 0]]
    assert lvq_step(P, ["a", "b"], [2, 4], "b", 0.25)[0].tolist() == [[-0.5, -1], [10, 0]]


def test_lvq_starts_at_kmeans_and_mends_its_mistakes_on_rings():
    X, y = pk.datasets.rings()
    start = pk.KMeansPrototypes(3).fit(X, y)
    assert_array_equal(pk.LVQ(3, epochs=0).fit(X, y).prototypes_, start.prototypes_)
    assert pk.LVQ(3).fit(X, y).score(X, y) > start.score(X, y) + 0.05


@pytest.mark.parametrize("shape", pk.datasets.SHAPES.values())
def test_condensing_keeps_few_rows_and_gets_all_right(shape):
    X, y = shape()
    model = pk.CondensedNN().fit(X, y)
    assert model.score(X, y) == 1
    assert len(model.prototypes_) < len(X) / 4
    assert_array_equal(X[model.indices_], model.prototypes_)


def test_condensing_ends_on_conflicting_duplicates():
    assert pk.CondensedNN().fit([[0], [0], [5]], list("abb")).predict([[0], [5]]).tolist() == [
        "a",
        "b",
    ]


@pytest.mark.parametrize("prototypes", ["kmeans", "sample", "all", "learned", [[-1], [0], [2]]])
def test_an_rbf_network_is_ridge_on_rbf_features(prototypes):
    X, y = pk.datasets.wave(60)
    model = pk.RBFNetworkRegressor(5, 0.8, 0.1, prototypes).fit(X, y)
    Phi = rbf_kernel(X, model.prototypes_, gamma=1 / 1.28)
    assert_allclose(pk.RBFFeatures(model.prototypes_, 0.8).fit_transform(X), Phi)
    assert_allclose(model.predict(X), linear_model.Ridge(0.1).fit(Phi, y).predict(Phi))


def test_the_gradient_for_the_centers_matches_finite_differences():
    X, Y, P = (np.random.default_rng(n).normal(size=(n, 2)) for n in (20, 21, 3))
    numeric = approx_fprime(P.ravel(), lambda p: center_gradient(X, Y[1:], p.reshape(3, 2), 0.1)[0])
    assert_allclose(center_gradient(X, Y[1:], P, 0.1)[1].ravel(), numeric, atol=1e-4)


def test_a_learned_center_finds_the_bump():
    X = np.linspace(-3, 3, 50)[:, None]
    y = np.exp(-((X[:, 0] - 1.2) ** 2) / 2)
    model = pk.RBFNetworkRegressor(1, 1.0, 1e-9, "learned").fit(X, y)
    assert model.prototypes_.item() == pytest.approx(1.2, abs=1e-3)
