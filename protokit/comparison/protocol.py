"""Set test rows aside, tune every method by cross-validation, and test the winner once."""

import warnings
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from tqdm import tqdm

from protokit.comparison import scores
from protokit.comparison.methods import CONSTANT, LANDMARKS, Setting, methods, points_stored
from protokit.comparison.reasons import explain_rows
from protokit.comparison.result import Comparison
from protokit.core.validation import Floats, Ints, check_count
from protokit.datasets.table import Source, Table, read_table
from protokit.kernels import median_heuristic

FOLDS = 5
EXACT_ROWS = 2_000  # training rows up to which the kernel model is exact
TUNING_ROWS = 5_000
CATEGORIES = 20


def compare(
    table: Source, target: str | int, *, seed: int = 0, progress: Any = True, **reading: Any
) -> Comparison:
    """Compare the course's methods, and a constant guess, on a table.

    Parameters
    ----------
    table : path or DataFrame
        A CSV, TSV or xlsx file, or a DataFrame, with one row per example.
    target : str
        The column to predict.
    seed : int
        Draws the test rows and the folds.
    progress : bool or callable
        Whether to show a progress bar, or a function to call with the share of the work done.
    **reading
        `task`, `drop`, `text`, `decimal`, `skip_rows`, `header`, `separator`, `encoding` and
        `sheet`, as for `protokit.datasets.read_table`.

    Examples
    --------
    >>> x = np.linspace(-1, 1, 100)
    >>> result = compare(pd.DataFrame({"x": x, "y": x**2}), "y", progress=False)
    >>> result.measure, result.beats_guess
    ('RMS error', True)
    """
    check_count("seed", seed, 0)
    data = read_table(table, target, **reading)
    X, y, measure = data.X, np.array(data.y.tolist()), scores.choose_measure(data)
    train, test = _split(data, seed)
    large = len(train) > EXACT_ROWS
    candidates = methods(data.task, large)
    tuning = _tuning_rows(data, train)
    notes = [*data.notes, *_describe(len(train), len(test), len(tuning), large)]

    summary = _tune(candidates, _folds(data, tuning), X, y, measure, progress)
    winner = str(
        summary["score"].idxmin() if measure == scores.ERROR else summary["score"].idxmax()
    )
    if stopped := list(summary.index[~summary.pop("converged")]):
        notes.append(f"Stopped before converging, so the score may be low: {', '.join(stopped)}.")

    # Only now are the test rows used.
    final = Fold.of(X, y, train, test)
    setting = next(s for s in candidates[winner] if s.text == summary["setting"][winner])
    model, _ = final.fit(setting)
    predicted = model.predict(final.held_X)
    guess = final.fit(candidates[CONSTANT][0])[0].predict(final.held_X)
    return Comparison(
        notes=notes,
        task=data.task,
        measure=measure,
        scores=summary,
        winner=winner,
        test_score=scores.score(measure, y[test], predicted),
        test_spread=scores.standard_error(measure, y[test], predicted),
        guess_score=scores.score(measure, y[test], guess),
        beats_guess=scores.beats_guess(measure, y[test], predicted, guess),
        predictions=pd.DataFrame({"actual": y[test], "predicted": predicted}, X.index[test])
        .rename_axis(data.place)
        .sort_index(),
        explanations=explain_rows(data, model, final.preparation, train, test, predicted),
    )


@dataclass(frozen=True)
class Fold:
    """Rows to learn from and rows held out, both prepared with what the former alone show."""

    preparation: ColumnTransformer
    X: Floats
    y: NDArray[Any]
    held_X: Floats
    held_y: NDArray[Any]
    median: float

    @classmethod
    def of(cls, X: pd.DataFrame, y: NDArray[Any], train: Ints, held: Ints) -> "Fold":
        """Fill gaps with medians, standardize numbers, and give each category a 0-or-1 column."""
        is_text = (X.dtypes == np.dtype(object)).to_numpy()
        filler = SimpleImputer(strategy="median", keep_empty_features=True)
        encoder = OneHotEncoder(
            handle_unknown="infrequent_if_exist", max_categories=CATEGORIES, sparse_output=False
        )
        steps = [
            ("number", make_pipeline(filler, StandardScaler()), ~is_text),
            ("text", encoder, is_text),
        ]
        preparation = ColumnTransformer(steps)
        points = preparation.fit_transform(X.iloc[train])
        sample = points[:500]
        median = median_heuristic(sample) if np.ptp(sample, axis=0).any() else 1.0
        return cls(
            preparation, points, y[train], preparation.transform(X.iloc[held]), y[held], median
        )

    def fit(self, setting: Setting) -> tuple[Any, bool]:
        """Return the fitted model, and whether its solver converged."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            model = setting.build(self.X, self.median).fit(self.X, self.y)
        return model, not any(issubclass(w.category, ConvergenceWarning) for w in caught)


def _split(data: Table, seed: int) -> tuple[Ints, Ints]:
    """Return shuffled training rows and test rows. A fifth of each class is for testing."""
    order = np.random.default_rng(seed).permutation(len(data.y))
    is_test = _rank_in_class(data, order) % 5 == 2
    return order[~is_test], order[is_test]


def _tuning_rows(data: Table, train: Ints) -> Ints:
    """Sample the shuffled training rows, keeping enough of each class for the folds."""
    return train[(np.arange(len(train)) < TUNING_ROWS) | (_rank_in_class(data, train) < FOLDS)]


def _folds(data: Table, rows: Ints) -> list[tuple[Ints, Ints]]:
    """Deal the rows of each class to the folds in turn."""
    fold = _rank_in_class(data, rows) % FOLDS
    return [(rows[fold != f], rows[fold == f]) for f in range(FOLDS)]


def _rank_in_class(data: Table, rows: Ints) -> Ints:
    if data.task == "regression":
        return np.arange(len(rows))
    labels = data.y.iloc[rows].reset_index(drop=True)
    return labels.groupby(labels).cumcount().to_numpy()


def _tune(
    candidates: dict[str, list[Setting]],
    folds: list[tuple[Ints, Ints]],
    X: pd.DataFrame,
    y: NDArray[Any],
    measure: str,
    progress: Any,
) -> pd.DataFrame:
    """Return a row for each method, describing its best setting."""
    trials = [(name, setting) for name, settings in candidates.items() for setting in settings]
    records, total = [], len(folds) * len(trials)
    with tqdm(
        total=total, desc="Tuning", leave=False, delay=2, disable=progress is not True
    ) as bar:
        for train, held in folds:
            fold = Fold.of(X, y, train, held)
            for name, setting in trials:
                records.append(
                    {"method": name, "setting": setting.text} | _try(fold, setting, measure)
                )
                bar.update()
                if callable(progress):
                    progress(len(records) / total)
    by_setting = pd.DataFrame(records).groupby(["method", "setting"], sort=False)
    means = by_setting.agg(
        score=("score", "mean"),
        spread=("score", "std"),
        points=("points", "median"),
        fit_ms=("fit_ms", "median"),
        predict_ms=("predict_ms", "median"),
        converged=("converged", "all"),
    )
    means["score"] = [float(f"{s:.12g}") for s in means["score"]]  # rounding must not break ties
    by_method = means.groupby("method", sort=False)["score"]
    best = by_method.idxmin() if measure == scores.ERROR else by_method.idxmax()
    return means.loc[best].reset_index("setting").astype({"points": int})


def _try(fold: Fold, setting: Setting, measure: str) -> dict[str, Any]:
    start = perf_counter()
    model, converged = fold.fit(setting)
    fitted = perf_counter()
    predicted = model.predict(fold.held_X)
    return {
        "predict_ms": 1000 * (perf_counter() - fitted),
        "fit_ms": 1000 * (fitted - start),
        "score": scores.score(measure, fold.held_y, predicted),
        "points": points_stored(model),
        "converged": converged,
    }


def _describe(train: int, test: int, tuning: int, large: bool) -> list[str]:
    notes = [
        f"Set {test:,} rows aside for the test. Each method tried nine settings in {FOLDS}-fold "
        f"cross-validation on {'' if tuning == train else f'a sample of {tuning:,} of '}the other "
        f"{train:,}, with gaps filled and scales fitted inside each fold."
    ]
    if large:
        notes.append(
            f"The table is large, so the kernel model is approximate: Nyström ridge with "
            f"{LANDMARKS} landmarks. The winner was fitted again on all {train:,} training rows."
        )
    return notes
