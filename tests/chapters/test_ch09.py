"""What chapter 09 says about its results, cell by cell, and the keys of its quiz."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import protokit as pk
from protokit import datasets, labs
from protokit.quizzes import load
from tests.chapters.reader import run

QUIZ = load("09")


@pytest.fixture
def chapter():
    return run("09")


def test_far(chapter):
    v = chapter.after("far")
    distances = {name: np.linalg.norm(v.x - z) for name, z in v.others.items()}
    assert distances["a nine"] < min(distances["moved"], distances["fainter"])
    assert v.digits.y[3] == 3


def test_cosine(chapter):
    v = chapter.after("cosine")
    assert min(v.scores["cosine"]) > max(v.scores["euclidean"])
    chapter.says(f"gets {np.mean(v.scores['euclidean']):.2f}")
    chapter.says(f"gets {np.mean(v.scores['cosine']):.2f}")


def test_ellipses(chapter):
    v = chapter.after("ellipses")
    assert v.mahalanobis(v.X, [0, 0]) == pytest.approx(
        pk.pairwise_distances(v.X, [[0, 0]], pk.Mahalanobis.from_data(v.X)).ravel()
    )


def test_wine_metrics(chapter):
    v = chapter.after("wine-metrics")
    means = [np.mean(scores) for scores in v.scores.values()]
    assert means == sorted(means)
    chapter.says(
        f"from {np.mean(v.scores['Euclidean']):.2f} to {np.mean(v.scores['standardized']):.2f}"
    )
    chapter.says(f"on to {np.mean(v.scores['Mahalanobis, pooled']):.2f}")


def test_scaling_code(chapter):
    v = chapter.after("scaling-code")
    untuned, tuned, scaled, linear = (np.mean(scores) for scores in v.scores.values())
    assert untuned < tuned < scaled - 0.05
    assert abs(scaled - linear) < 0.02
    chapter.says(
        f"gets {np.mean(v.scores['raw, untuned']):.2f}"
        f", and nine settings to choose from raise that to {np.mean(v.scores['raw, tuned']):.2f}"
    )
    chapter.says(f"gets {np.mean(v.scores['scaled, tuned']):.2f}")
    chapter.says(f"with {np.mean(v.scores['scaled, linear']):.2f}")


def test_a_far_larger_search_recovers_more_on_raw_wines(chapter):
    v = chapter.after("scaling-code")
    search = GridSearchCV(SVC(), {"C": [1e2, 1e4, 1e6], "gamma": [1e-7, 1e-6, 1e-5]}, cv=3)
    scores = [search.fit(A, a).score(B, b) for A, B, a, b in v.splits[:3]]
    assert np.mean(scores) > np.mean(v.scores["raw, tuned"]) + 0.05


def test_lab_digit():
    assert (
        "Euclidean 5, Manhattan 5, cosine 5, shift-aware 8"
        in labs.digit_neighbors(move="left").readout
    )
    faint = labs.digit_neighbors(ink=0.2).readout
    assert "Euclidean 1, Manhattan 1, cosine 8" in faint
    assert "shift-aware 8" not in faint


def test_shift(chapter):
    v = chapter.after("shift")
    chapter.says(
        f"from {np.mean(v.scores['Euclidean', 'still']):.2f}"
        f" to {np.mean(v.scores['Euclidean', 'moved']):.2f}"
    )
    chapter.says(f"holds at {np.mean(v.scores['shift-aware', 'moved']):.2f}")
    assert (
        np.mean(v.scores["Euclidean", "moved"])
        < 0.75
        < 0.97
        < np.mean(v.scores["shift-aware", "moved"])
    )
    G = np.exp(-(pk.pairwise_distances(v.digits.X[:300], metric=pk.ShiftAware((8, 8))) ** 2) / 5000)
    assert not pk.kernels.check_gram(G)


def test_trend_code(chapter):
    v = chapter.after("trend-code")
    assert v.errors["linear"] < 0.6 * min(v.errors["k-NN"], v.errors["Gaussian"])
    chapter.says(
        f"of {v.errors['linear']:.1f}"
        f" ppm against {v.errors['k-NN']:.1f}"
        f" and {v.errors['Gaussian']:.1f}"
    )


def test_concentrate(chapter):
    v = chapter.after("concentrate")
    chapter.says(f"{v.ratios[2]:.2f} of the distance")
    chapter.says(f"at {v.ratios[1000]:.2f}")


def test_lab_noise(chapter):
    (knn, linear), (knn_noisy, linear_noisy) = (
        labs.noise_columns(columns=columns).readout.split()[-3::2] for columns in (0, 2000)
    )
    chapter.says(f"from {knn[:-1]} to {knn_noisy[:-1]}", f"from {linear} to {linear_noisy}")


def test_noises_table(chapter):
    v = chapter.after("noises-table")
    mean = {(t, name): np.mean(s) for t, row in v.results.items() for name, s in row.items()}
    assert abs(mean["quiet", "Gaussian"] - mean["quiet", "linear"]) < 0.02
    assert all(mean["quiet", name] < mean["clean", name] - 0.04 for name in v.results["clean"])
    assert mean["quiet", "k-NN"] < mean["quiet", "linear"] - 0.04
    assert max(v.results["loud"]["Gaussian"]) < min(v.results["loud"]["linear"]) - 0.1
    assert min(score for (table, _), score in mean.items() if "," in table) > 0.92  # the cures
    assert max(v.results["echoed"]["Gaussian"]) < min(v.results["echoed"]["linear"])
    assert mean["echoed", "k-NN"] == pytest.approx(np.mean(v.y == -1), abs=0.02)
    chapter.says(f"{mean['echoed', 'linear']:.2f} to the kernel's {mean['echoed', 'Gaussian']:.2f}")
    chapter.says(
        f"at {np.mean(v.results['quiet']['Gaussian']):.2f}"
        f" against {np.mean(v.results['quiet']['linear']):.2f}"
    )
    chapter.says(
        f"{np.mean(v.results['loud']['linear']):.2f}"
        f" against {np.mean(v.results['loud']['Gaussian']):.2f}"
    )


def test_spectrum(chapter):
    v = chapter.after("spectrum")
    assert v.spectrum("banana", "ananas", 2) == 8
    s, t = v.sequences[:2]
    assert v.spectrum(s, t, 3) == v.Spectrum(3)([s], [t]).item()
    chapter.says(*datasets.synthetic.MOTIFS)


def test_motifs(chapter):
    v = chapter.after("motifs")
    means = v.accuracy.mean(axis=1)
    assert abs(means[0] - 0.5) < 0.05
    assert means[-1] < means.max() - 0.03
    G = v.Spectrum(12)(v.sequences[:200])
    assert np.mean(G[np.triu_indices(200, 1)] == 0) > 0.99
    chapter.says(
        f"of length {v.accuracy.mean(axis=1).argmax() + 1}"
        f" reach {v.accuracy.mean(axis=1).max():.2f}"
    )


def test_quiz_keys():
    question, variances, x = QUIZ["mahalanobis"], np.array([9, 0.25]), np.array([15, 6])
    assert question.answer == pytest.approx(pk.Mahalanobis(np.diag(variances))([0, 0], x))
    slips = [question.answer**2, np.linalg.norm(x), np.linalg.norm(x / variances)]
    assert [mistake.value for mistake in question.mistakes] == pytest.approx(slips, abs=0.005)
    assert QUIZ["spectrum"].answer == pk.kernels.Spectrum(2)(["ATATA"], ["TATAC"]).item()
    models = [option.settings["model"] for option in QUIZ["extrapolate"].options]
    assert QUIZ["extrapolate"].key == [models.index("k-NN")]
