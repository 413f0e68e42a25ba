import numpy as np
import pytest
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from protokit import datasets

GENERATORS = [*datasets.SHAPES.values(), datasets.wave, datasets.motif_sequences]


@pytest.mark.parametrize("make", GENERATORS)
def test_the_seed_decides_the_data(make):
    assert np.array_equal(make(n=31, seed=1)[0], make(n=31, seed=1)[0])
    assert not np.array_equal(make(n=31, seed=1)[0], make(n=31, seed=2)[0])
    assert [len(part) for part in make(n=31)] == [31, 31]
    for name, value in [("n", 0), ("noise", -1), ("seed", 0.5)]:
        with pytest.raises(ValueError, match=f"{name} must be"):
            make(**{name: value})


@pytest.mark.parametrize("name", datasets.SHAPES)
def test_shapes_are_centered_balanced_and_learnable(name):
    X, y = datasets.SHAPES[name](n=1000)
    assert np.bincount(y).tolist() == [500, 500]
    assert np.abs(X.mean(axis=0)).max() < 0.15
    assert np.mean(np.abs(X) < 3) > 0.99
    assert cross_val_score(KNeighborsClassifier(), X, y).mean() > 0.95
    linear = cross_val_score(LogisticRegression(), X, y).mean()
    low, high = {"blobs": (0.95, 1), "moons": (0.8, 0.92)}.get(name, (0, 0.65))
    assert low < linear <= high


def test_wave_scatters_around_its_curve():
    X, y = datasets.wave(n=5000, noise=0.2)
    assert np.std(y - datasets.wave_curve(X[:, 0])) == pytest.approx(0.2, rel=0.05)


def test_letter_counts_do_not_give_the_motif_away():
    sequences, y = datasets.motif_sequences(n=2000)
    counts = [[sequence.count(letter) for letter in "ACGT"] for sequence in sequences]
    assert cross_val_score(LogisticRegression(), counts, y).mean() < 0.54
    assert sorted(datasets.MOTIFS[0]) == sorted(datasets.MOTIFS[1])


@pytest.mark.parametrize(
    ("load", "shape"),
    [
        (datasets.penguins, (342, 4)),
        (datasets.wine, (178, 13)),
        (datasets.breast_cancer, (569, 30)),
        (datasets.digits, (1797, 64)),
        (datasets.co2, (521, 1)),
        (datasets.flights, (159_882, 5)),
    ],
)
def test_real_data_is_complete(load, shape):
    data = load()
    assert data.X.shape == (len(data.y), len(set(data.feature_names))) == shape
    assert data.X.dtype == float and data.X.flags.writeable and np.isfinite(data.X).all()


def test_penguins_by_name():
    data = datasets.penguins(["body mass (g)", "bill depth (mm)"])
    assert np.array_equal(data.X, datasets.penguins().X[:, [3, 1]])
    assert np.unique(data.y, return_counts=True)[1].tolist() == [151, 68, 123]
    assert datasets.penguins_table()["sex"].isna().sum() == 11
    with pytest.raises(ValueError, match="'bill length"):
        datasets.penguins(["beak"])


def test_flights_are_in_time_order_and_reward_a_kernel():
    data = datasets.flights()
    assert np.all(np.diff(data.X[:, 3] * 24 + data.X[:, 4]) >= 0)
    X, y = data.X[::10], data.y[::10]
    test = X[:, 3] % 5 == 0

    def error(*steps):
        model = make_pipeline(StandardScaler(), *steps).fit(X[~test], y[~test])
        return np.sqrt(np.mean((model.predict(X[test]) - y[test]) ** 2))

    assert error(Nystroem(gamma=0.02, random_state=0), Ridge(1e-3)) < 0.9 * error(Ridge())
