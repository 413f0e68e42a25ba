"""Practice for chapter 07."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from protokit.core.validation import Floats
from protokit.practice.samples import cloud, draw_matrix, floats
from protokit.practice.task import Case, Function, task


def quadratic(x: Floats, z: Floats) -> float:
    return float(x @ z + 1) ** 2


def gaussian(x: Floats, z: Floats) -> float:
    return np.exp(-np.sum((x - z) ** 2) / 2)


def lopsided(x: Floats, z: Floats) -> float:
    return x[0] + 2 * z[0]


@task(
    cases=lambda rng: [
        (quadratic, floats([1, 0], [1, 2], [0, 3])),
        (gaussian, cloud(rng, 1, 2)),
        (gaussian, cloud(rng, 8, 2)),
        (lopsided, floats([1], [2])),
    ],
    hints=[
        "`similarity` takes two single examples, so you need a loop over i and a loop over j.",
        "Compute every entry. You do not yet know that the function is symmetric.",
    ],
    explanation="Filling one triangle and mirroring it would halve the work, but would hide an "
    "asymmetry, which is the first thing to test in a would-be kernel.",
    draw=draw_matrix,
)
def gram_matrix(similarity: Function, X: Floats) -> Floats:
    return np.array([[similarity(x, z) for z in X] for x in X])


gram_matrix.mistake(
    "You compared the columns of X. A Gram matrix compares examples, which are its rows.",
    lambda similarity, X: gram_matrix(similarity, X.T),
)
gram_matrix.mistake(
    "This is only the diagonal, each example with itself. Compare every pair.",
    lambda similarity, X: [similarity(x, x) for x in X],
)
gram_matrix.mistake(
    "You mirrored one triangle, which hides that this function is not symmetric.",
    lambda f, X: np.triu(gram_matrix(f, X)) + np.triu(gram_matrix(f, X), 1).T,
)
gram_matrix.mistake(
    "This is the linear kernel. Use the function that you were given.", lambda _, X: X @ X.T
)


def _matrices(rng: Generator) -> Iterator[Case]:
    for G in ([[2, -1], [-1, 2]], [[1, 2], [2, 1]], [[1, 1], [1, 1]], [[2, 1], [0, 2]]):
        yield (floats(*G),)
    yield (1e-12 * floats([1, 2], [2, 1]),)
    yield (np.outer([1.0, 2, 3], [1, 2, 3]),)
    X = cloud(rng, 12, 2)
    yield (X @ X.T,)
    yield (1e12 * (X @ X.T),)


@task(
    cases=_matrices,
    hints=[
        "Test symmetry first: `np.linalg.eigvalsh` reads only one triangle, and would not notice.",
        "Rounding errors are in proportion to the matrix, so the tolerance must be too: "
        "`1e-10 * np.abs(G).max()`, say.",
    ],
    explanation="Multiplying a matrix by a positive number cannot change whether it is PSD, so "
    "it must not change the verdict. Only a tolerance that scales with the matrix achieves that.",
)
def is_psd(G: Floats) -> bool:
    tolerance = 1e-10 * np.abs(G).max()
    symmetric = np.abs(G - G.T).max() <= tolerance
    return bool(symmetric and np.linalg.eigvalsh(G).min() >= -tolerance)


ENTRIES = "You tested the entries. PSD is about eigenvalues, and neither implies the other."
is_psd.mistake(ENTRIES, lambda G: (G >= 0).all())
is_psd.mistake(ENTRIES, lambda G: (G >= 0).all() and np.allclose(G, G.T))
for fixed, relative in [(0, 1e-10), (1e-9, 0), (0, 0)]:
    is_psd.mistake(
        "You did not test symmetry.",
        lambda G, a=fixed, r=relative: np.linalg.eigvalsh(G).min() >= -a - r * np.abs(G).max(),
    )
is_psd.mistake(
    "You allow nothing for rounding, which turns eigenvalues of 0 into tiny negative ones.",
    lambda G: is_psd((G + G.T) / 2) and np.linalg.eigvalsh(G).min() >= 0 and np.allclose(G, G.T),
)
is_psd.mistake(
    "Your tolerance is a fixed number: too loose for a tiny matrix and too strict for a huge one.",
    lambda G: np.allclose(G, G.T) and np.linalg.eigvalsh(G).min() >= -1e-9,
)


def sigmoid(x: Floats, z: Floats) -> float:
    return float(np.tanh(x @ z))


def box_window(x: Floats, z: Floats) -> float:
    return float(np.linalg.norm(x - z) <= 1)


@task(
    cases=lambda rng: [
        (box_window, floats([0], [0.8], [1.6])),
        (sigmoid, floats([1], [2])),
        (sigmoid, cloud(rng, 9, 2)),
    ],
    hints=[
        r"If $Gv = \lambda v$, then $v^\top G v = \lambda \|v\|^2$.",
        "`values, vectors = np.linalg.eigh(G)` sorts the eigenvalues upward, and the eigenvectors "
        "are the *columns* of `vectors`.",
    ],
    explanation=r"If the function were a kernel, $v^\top G v$ would be the squared length of "
    r"$\sum_i v_i \phi(x^{(i)})$. No squared length is negative, so no $\phi$ exists.",
    accept=lambda v, similarity, X: v @ gram_matrix(similarity, X) @ v < -1e-9 * (v @ v),
)
def counterexample(similarity: Function, X: Floats) -> Floats:
    _, vectors = np.linalg.eigh(gram_matrix(similarity, X))
    return vectors[:, 0]  # the column that goes with the smallest eigenvalue


counterexample.mistake(
    "You took a row of the eigenvector matrix. The eigenvectors are its columns.",
    lambda *case: np.linalg.eigh(gram_matrix(*case))[1][0],
)
counterexample.mistake(
    "This eigenvector has the largest eigenvalue. You need the negative one.",
    lambda *case: np.linalg.eigh(gram_matrix(*case))[1][:, -1],
)
counterexample.mistake(
    "These are the eigenvalues. Return an eigenvector.",
    lambda *case: np.linalg.eigvalsh(gram_matrix(*case)),
)


@task(
    cases=lambda rng: [
        (floats([5, 2, 0], [2, 3, 1], [0, 1, 4]),),
        (np.outer([1.0, 2, 3], [1, 2, 3]),),
        (gram_matrix(gaussian, cloud(rng, 5, 2)),),
        (gram_matrix(quadratic, cloud(rng, 10, 1)),),
    ],
    hints=[
        r"`eigh` gives $G = V \Lambda V^\top$. Split $\Lambda$ evenly between the two sides.",
        "`vectors * np.sqrt(values)` scales each column. First clip the eigenvalues at 0.",
    ],
    explanation=r"With $\Phi = V \Lambda^{1/2}$, $\Phi \Phi^\top = V \Lambda V^\top = G$. Any "
    "rotation of these features does as well: a kernel fixes dot products, not coordinates.",
    accept=lambda Phi, G: np.allclose(Phi @ Phi.T, G, atol=1e-6 * np.abs(G).max()),
    any_width=True,
)
def features_from_gram(G: Floats) -> Floats:
    values, vectors = np.linalg.eigh(G)
    return vectors * np.sqrt(np.maximum(values, 0))  # rounding can leave values just below 0


def _scaled(G: Floats, scale: Function) -> Floats:
    values, vectors = np.linalg.eigh(G)
    return vectors * scale(values)


features_from_gram.mistake(
    "Rounding made an eigenvalue slightly negative, and its root is NaN. Clip at 0 first.",
    lambda G: _scaled(G, np.sqrt),
)
features_from_gram.mistake(
    "The square root is missing, so ΦΦᵀ is G squared.", lambda G: _scaled(G, np.abs)
)
features_from_gram.mistake(
    "This is the transpose. Each row must hold the features of one example.",
    lambda G: features_from_gram(G).T,
)
