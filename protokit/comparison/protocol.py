"""Set test rows aside, tune every method by cross-validation, and test the winner once."""

import warnings
from dataclasses import dataclass
from os import PathLike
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
from threadpoolctl import threadpool_limits

from protokit.comparison import scores
from protokit.comparison.gaps import leader, standings
from protokit.comparison.grid import Search, Setting
from protokit.comparison.meanings import DIRECTIONS, Lookup, Meaning, embed_column
from protokit.comparison.meter import Tell, meter
from protokit.comparison.methods import (
    BOOSTING,
    CONSTANT,
    LANDMARKS,
    Method,
    methods,
    points_stored,
)
from protokit.comparison.reasons import explain_rows
from protokit.comparison.result import Comparison
from protokit.comparison.splits import fold_rows
from protokit.comparison.tuning import search_for
from protokit.core.validation import Floats, Ints, check_count
from protokit.datasets.table import Source, Table, read_table
from protokit.datasets.table.account import quoted
from protokit.embedding import TEXT_MODEL
from protokit.kernels import median_heuristic

FOLDS = 5
EXACT_ROWS = 2_000  # training rows up to which the kernel model is exact
TUNING_ROWS = 5_000
CATEGORIES = 20
MOST_FEATURES = 4_000  # once categories are columns; some methods solve a system of that size
MOST_NUMBERS = 100_000_000  # rows times those features
PERIODS = 10  # stretches of the test's time that are taken to be independent


def compare(
    table: Source,
    target: str | int,
    *,
    seed: int = 0,
    progress: Any = True,
    model: str | PathLike[str] | None = None,
    **reading: Any,
) -> Comparison:
    """Compare the course's methods with a constant guess and boosted trees, on a table.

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
    model : str or path, optional
        For the columns of free text named by `embed=[…]`, as in `protokit.embed`.
    **reading
        The options of `protokit.datasets.read_table`, such as `group`, `time`, `drop` and `keep`.

    Examples
    --------
    >>> x = np.linspace(-1, 1, 100)
    >>> result = compare(pd.DataFrame({"x": x, "y": x**2}), "y", progress=False)
    >>> result.measure, result.beats_guess
    ('RMS error', True)
    """
    check_count("seed", seed, 0)
    with meter(progress) as tell:
        data = read_table(table, target, progress=lambda done: tell("Reading", done), **reading)
        _check_width(data)
        return _compare(data, _embed(data, model), seed, tell)


def _embed(data: Table, model: str | PathLike[str] | None) -> dict[str, Lookup]:
    if model and not data.free_text:
        raise ValueError(
            "A model is for free text. Name a column that holds some (--embed COLUMN)."
        )
    model = model or TEXT_MODEL
    if data.free_text:
        data.notes.append(
            f"Embedded {quoted(data.free_text)} with {model}. Inside each fold, such a column was "
            f"cut to the {DIRECTIONS} directions that vary most, and scaled to weigh as much as "
            "the ordinary columns together."
        )
    return {name: embed_column(data.X[name], model) for name in data.free_text}


def _compare(data: Table, meanings: dict[str, Lookup], seed: int, tell: Tell) -> Comparison:
    X, y = data.X, np.array(data.y.tolist())
    measure = scores.choose_measure(y)
    train, test = _split(data, seed)
    large = len(train) > EXACT_ROWS
    tuning = _tuning_rows(data, train)
    folds = [Fold.of(X, y, *rows, meanings) for rows in _folds(data, tuning, FOLDS, seed)]
    candidates = methods(data.task, large, min(len(fold.X) for fold in folds))
    notes = [*data.notes, *_describe(data, len(train), len(test), len(tuning), large)]

    # The threads of boosted trees wait for each other, which stalls them on a busy machine.
    with threadpool_limits(1, "openmp"):
        found, summary = _tune(candidates, folds, measure, tell)
        share = float(np.mean([len(fold.held_X) / len(fold.X) for fold in folds]))
        lower = measure == scores.ERROR
        summary = summary.join(standings({n: f.scores for n, f in found.items()}, share, lower))
        winner = leader(summary["score"], lower)
        own = leader(summary["score"].drop(BOOSTING), lower)

        # Only now are the test rows used.
        tell("Testing the best", 0)
        final = Fold.of(X, y, train, test, meanings)
        models, answers = {}, {}
        for done, name in enumerate(needed := {winner, own, CONSTANT}, 1):
            models[name] = final.fit(candidates[name], found[name].setting)[0]
            answers[name] = models[name].predict(final.held_X)
            tell("Testing the best", done / len(needed))

    if stopped := list(summary.index[~summary.pop("converged")]):
        notes.append(f"Stopped before converging, so the score may be poor: {', '.join(stopped)}.")
    if unfinished := [name for name in found if found[name].open_edges]:
        notes.append(
            "Still improving at the edge of the widest grid, so the score may be poor: "
            f"{', '.join(unfinished)}."
        )
    predicted, guess, units = answers[winner], answers[CONSTANT], _units(data, test)
    return Comparison(
        notes=notes,
        task=data.task,
        measure=measure,
        scores=summary,
        winner=winner,
        test_score=scores.score(measure, y[test], predicted),
        test_spread=scores.standard_error(measure, y[test], predicted, units),
        guess_score=scores.score(measure, y[test], guess),
        beats_guess=scores.beats_guess(measure, y[test], predicted, guess, units),
        predictions=pd.DataFrame({"actual": y[test], "predicted": predicted}, X.index[test])
        .rename_axis(data.place)
        .sort_index(),
        explanations=explain_rows(data, models[own], final.preparation, train, test, answers[own]),
        explained=own,
        target=str(data.y.name),
        file=data.name,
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
    def of(
        cls,
        X: pd.DataFrame,
        y: NDArray[Any],
        train: Ints,
        held: Ints,
        meanings: dict[str, Lookup] | None = None,
    ) -> "Fold":
        """Fill gaps with medians, standardize numbers, and give each category a 0-or-1 column."""
        is_text = (X.dtypes == np.dtype(object)).to_numpy()
        ordinary = ~X.columns.isin(meanings or ())
        filler = SimpleImputer(strategy="median", keep_empty_features=True)
        encoder = OneHotEncoder(
            handle_unknown="infrequent_if_exist", max_categories=CATEGORIES, sparse_output=False
        )
        steps = [
            ("number", make_pipeline(filler, StandardScaler()), ~is_text),
            ("text", encoder, is_text & ordinary),
        ]
        for i, (name, lookup) in enumerate((meanings or {}).items()):
            steps.append((f"meaning{i}", Meaning(lookup, max(1, ordinary.sum())), [name]))
        preparation = ColumnTransformer(steps)
        points = preparation.fit_transform(X.iloc[train])
        sample = points[:500]
        median = median_heuristic(sample) if np.ptp(sample, axis=0).any() else 1.0
        return cls(
            preparation, points, y[train], preparation.transform(X.iloc[held]), y[held], median
        )

    def fit(self, method: Method, setting: Setting) -> tuple[Any, bool]:
        """Return the fitted model, and whether its solver converged."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            model = method.build(self.X, self.median, **setting).fit(self.X, self.y)
        return model, not any(issubclass(w.category, ConvergenceWarning) for w in caught)


def _check_width(data: Table) -> None:
    """Refuse at once a table whose categories would become too many columns."""
    X = data.X
    widths = X.loc[:, X.dtypes == np.dtype(object)].nunique().clip(upper=CATEGORIES)
    widths[list(data.free_text)] = DIRECTIONS
    width = X.shape[1] - len(widths) + int(widths.sum())
    if width > MOST_FEATURES or width * len(X) > MOST_NUMBERS:
        raise ValueError(
            f"With a column for each category, the table has {width:,} features in {len(X):,} "
            f"rows. The limits are {MOST_FEATURES:,} features and {MOST_NUMBERS:,} numbers. Leave "
            f"out text columns, such as {quoted(widths.nlargest(3).index)} (--drop COLUMN)."
        )


def _split(data: Table, seed: int) -> tuple[Ints, Ints]:
    """Return shuffled training rows and test rows: a fifth of the rows, groups or moments."""
    rows = np.random.default_rng(seed).permutation(len(data.y))
    if data.times is not None:
        return _folds(data, rows, 4, seed)[-1]
    # Of the five ways, take one that leaves the rare classes a row for each fold.
    splits = _folds(data, rows, 5, seed)
    return min(splits[::-1], key=lambda split: _rare_classes(data, split[0]))


def _rare_classes(data: Table, rows: Ints) -> int:
    sizes = data.y.iloc[rows].value_counts().reindex(data.y.unique(), fill_value=0)
    return int((sizes < FOLDS).sum()) if data.task == "classification" else 0


def _tuning_rows(data: Table, train: Ints) -> Ints:
    """Sample the shuffled training rows, keeping enough of each class for the folds."""
    labels = data.y.iloc[train]
    first = labels.groupby(labels.to_numpy()).cumcount().to_numpy() < FOLDS
    return train[(np.arange(len(train)) < TUNING_ROWS) | (first & (data.task == "classification"))]


def _folds(data: Table, rows: Ints, n: int, seed: int) -> list[tuple[Ints, Ints]]:
    y = np.array(data.y.iloc[rows].tolist())
    groups, times = (None if key is None else key.iloc[rows] for key in (data.groups, data.times))
    folds = fold_rows(y, n, groups, times, seed)
    for train, held in folds:
        if len(np.unique(y[train])) < 2 and data.task == "classification":
            raise ValueError(
                f"The training rows of one fold are all of the class {str(y[train][0])!r}, so "
                "nothing can be learned there. Each class needs several groups, or early rows."
            )
        if min(len(train), len(held)) < 2:
            raise ValueError("A fold has too few rows to fit or to score. Add rows to the table.")
    return [(rows[train], rows[held]) for train, held in folds]


def _units(data: Table, test: Ints) -> Ints | None:
    """Number the test rows by their group or their period, if they are not independent."""
    if data.groups is not None:
        return pd.factorize(data.groups.iloc[test])[0]
    if data.times is not None:
        moment = pd.factorize(data.times.iloc[test], sort=True)[0]
        return moment * PERIODS // (moment.max() + 1)
    return None


def _tune(
    candidates: dict[str, Method], folds: list[Fold], measure: str, tell: Tell
) -> tuple[dict[str, Search], pd.DataFrame]:
    """Return each method's search, and a table with a row that describes its best setting."""
    found: dict[str, Search] = {}
    trials: dict[str, pd.DataFrame] = {}
    rows = {}

    def report(done: float) -> None:
        tell("Tuning", done / len(candidates))

    def evaluate(setting: Setting) -> Floats:
        trial = pd.DataFrame([_try(fold, method, setting, measure) for fold in folds])
        trials[str(setting)] = trial
        report(len(found) + len(trials) / (len(trials) + 5))  # the grid's final size is unknown
        return trial["score"].to_numpy()

    for name, method in candidates.items():
        trials.clear()
        found[name] = search_for(measure, folds[-1].y, evaluate, method.steps)
        best = trials[str(found[name].setting)]
        rows[name] = {
            "setting": method.text.format(**found[name].setting),
            "score": best["score"].mean(),
            "spread": best["score"].std(),
            "points": int(best["points"].median()),
            "fit_ms": best["fit_ms"].median(),
            "predict_ms": best["predict_ms"].median(),
            "converged": best["converged"].all(),
        }
        report(len(found))
    return found, pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def _try(fold: Fold, method: Method, setting: Setting, measure: str) -> dict[str, Any]:
    start = perf_counter()
    model, converged = fold.fit(method, setting)
    fitted = perf_counter()
    predicted = model.predict(fold.held_X)
    return {
        "predict_ms": 1000 * (perf_counter() - fitted),
        "fit_ms": 1000 * (fitted - start),
        "score": scores.score(measure, fold.held_y, predicted),
        "points": points_stored(model),
        "converged": converged,
    }


def _describe(data: Table, train: int, test: int, tuning: int, large: bool) -> list[str]:
    notes = [
        f"Set {test:,} rows aside for the test. Every method was tuned in the same {FOLDS} folds "
        f"of {'' if tuning == train else f'a sample of {tuning:,} of '}the other "
        f"{train:,}, with gaps filled and scales fitted inside each fold."
    ]
    if data.groups is not None:
        notes.append(
            f"Rows with the same {data.groups.name!r} stayed together, in the test and in the "
            f"folds: {data.groups.nunique():,} groups."
        )
    if data.times is not None:
        notes.append(
            f"The test rows are the latest by {data.times.name!r}, and each fold was scored on "
            "rows later than those it learned from."
        )
    if large:
        notes.append(
            f"The table is large, so the kernel model is approximate: Nyström ridge with "
            f"{LANDMARKS} landmarks. The winner was fitted again on all {train:,} training rows."
        )
    return notes
