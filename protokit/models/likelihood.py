"""A Gaussian process's marginal likelihood, and the settings that make it highest."""

import warnings
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.linalg import LinAlgError
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from protokit.core.blocks import cores_for_scipy
from protokit.core.climb import climb
from protokit.core.validation import Floats
from protokit.kernels.base import Examples, Kernel
from protokit.kernels.gradients import Slopes, gram_and_slopes
from protokit.models.cholesky import factorize, invert, solve

MAX_STEPS = 500
LEAST_NOISE = 1e-11  # of the prior variance; exact targets would drive it down until L is lost


def factorize_covariance(G: Floats, noise: float) -> Floats:
    """Return L with L Lᵀ = G + noise·I, unless that is no covariance or is lost in rounding."""
    with suppress(LinAlgError):
        L = factorize(G, noise)
        rounding = 4 * np.finfo(float).eps * len(G) ** 0.5 * G.diagonal()
        if np.all(L.diagonal() ** 2 > rounding):
            return L
    raise LinAlgError(
        f"G + noise·I is not positive definite with noise={noise:g}. If some rows are equal or "
        f"very close, raise the noise, to {1e-8 * np.abs(G.diagonal()).max():.0e} or more. If that "
        "does not help, the kernel is not valid: test it with protokit.kernels.check_gram."
    )


def likelihood_and_slopes(
    kernel: Kernel, noise: float, X: Examples, y: Floats, least: float = 0
) -> tuple[float, Slopes]:
    """Return log p(y), and its slope in the logarithm of each setting and of the noise.

    `least` times the mean prior variance is added to the noise.
    """
    G, kernel_slopes = gram_and_slopes(kernel, X)
    if not np.isfinite(G.max()):
        raise LinAlgError(f"{kernel!r} overflows on these inputs. Scale the features.")
    L = factorize_covariance(G, noise + least * G.diagonal().mean())
    alpha = solve(L, y)
    log_p = -y @ alpha / 2 - np.log(L.diagonal()).sum() - len(y) / 2 * np.log(2 * np.pi)
    W = (np.outer(alpha, alpha) - invert(L)) / 2  # ∂ log p / ∂G = ½ (ααᵀ − (G + noise·I)⁻¹)
    trace = np.trace(W)
    W[np.diag_indices_from(W)] += least * trace / len(W)
    return log_p, kernel_slopes(W) | {"noise": noise * trace}


def most_likely(
    kernel: Kernel, noise: float, X: Examples, y: Floats, fixed: Collection[str]
) -> tuple[Kernel, float]:
    """Return the kernel and the noise at the peak of log p(y) that is uphill from those given."""
    kernel = clone(kernel)
    start = _free_settings(kernel, noise, X, fixed)
    if not start or not y.any():  # For y = 0 there is no peak: any smaller variance is likelier.
        return kernel, noise
    least = LEAST_NOISE if "noise" in start else 0
    cuts = np.cumsum([np.size(value) for value in start.values()])[:-1]

    def apply(logs: Floats) -> float:
        """Put the settings into the kernel, and return the noise."""
        values: dict[str, Any] = {
            name: part if np.ndim(start[name]) else part.item()
            for name, part in zip(start, np.split(np.exp(logs), cuts), strict=True)
        }
        new_noise = values.pop("noise", noise)
        kernel.set_params(**values)
        return new_noise

    def height(logs: Floats) -> tuple[float, Floats]:
        if np.abs(logs).max() < 200:  # further out, a setting's square could overflow
            with suppress(LinAlgError), np.errstate(over="ignore", invalid="ignore"):
                value, slopes = likelihood_and_slopes(kernel, apply(logs), X, y, least)
                return value, np.hstack([slopes[name] for name in start])
        return -np.inf, np.zeros_like(logs)

    # Logarithms keep every setting positive, and make a step mean the same in any unit.
    logs = np.log(np.hstack([np.asarray(value, dtype=float) for value in start.values()]))
    with cores_for_scipy():
        logs, _, steps = climb(height, logs, MAX_STEPS, "choosing the settings")
    if steps >= MAX_STEPS:
        warnings.warn(
            f"The marginal likelihood was still rising after {steps} steps. Standardize X and y, "
            "or fit again from kernel_ and noise_.",
            ConvergenceWarning,
            stacklevel=4,
        )
    noise = apply(logs)
    return kernel, float(noise + least * kernel.diagonal(X).mean())


def _free_settings(
    kernel: Kernel, noise: float, X: Examples, fixed: Collection[str]
) -> dict[str, Any]:
    """Return the settings that have a slope, are above 0 and are not held fixed."""
    values = kernel.get_params() | {"noise": noise}
    names = [*gram_and_slopes(kernel, X[:1])[1](np.ones((1, 1))), "noise"]
    held = set()
    for word in [fixed] if isinstance(fixed, str) or not np.iterable(fixed) else fixed:
        if not (meant := {name for name in names if f"__{name}".endswith(f"__{word}")}):
            raise ValueError(
                f"fixed names {word!r}, which is not a setting that can be chosen. Pick from "
                f"{', '.join(names)}, or give the end of such a name."
            )
        held |= meant
    return {name: values[name] for name in names if name not in held and np.all(values[name])}
