"""The picture of a comparison."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from protokit import plots
from protokit.comparison.labels import amounts, families, labels
from protokit.comparison.scores import ERROR

MOST_CLASSES = 10  # for a count in every cell
ALT = (
    "Left: each method's cross-validated score, with its spread. Right: the winner's predictions "
    "for the test rows against the true values."
)


def picture(scores: pd.DataFrame, winner: str, measure: str, predictions: pd.DataFrame) -> Figure:
    """Draw the methods' scores beside the winner's test predictions."""
    fig, (left, right) = plots.figure(2, height=2.7)
    _scores(left, scores, winner, measure)
    actual, predicted = (predictions[name].to_numpy() for name in ("actual", "predicted"))
    if measure == ERROR:
        right.plot(actual, predicted, "o", markersize=3, alpha=0.6 if len(actual) < 2000 else 0.1)
        right.axline((actual[0], actual[0]), slope=1, color=plots.GRAY, linewidth=1)
        right.set(xlabel="true value", ylabel="prediction")
        for axis in (left.xaxis, right.xaxis, right.yaxis):
            amounts(axis)
    else:
        _classes(right, actual, predicted)
    right.set_title(f"{winner} on the test rows", fontsize=10)
    return fig


def key(measure: str, predictions: pd.DataFrame) -> str:
    """Say which class is which, if the picture had to number them."""
    if measure == ERROR or predictions["actual"].nunique() > MOST_CLASSES:
        return ""
    return _sentence(labels(np.union1d(predictions["actual"], predictions["predicted"]))[1])


def distribution(ax: Axes, y: pd.Series) -> str:
    """Draw how many rows have each value of a target. Return the key to any numbered classes."""
    numbered: list[str] = []
    if y.dtype == object:
        counts = y.value_counts().sort_index()
        names, numbered = labels(counts.index)
        ax.bar(range(len(counts)), counts)
        ax.set_xticks(range(len(counts)), names, family=families("".join(names)))
        crowded = len(names) * max(map(len, names)) > 72
        ax.tick_params(axis="x", labelrotation=90 if crowded else 0)
    else:
        ax.hist(y, bins=30)
        amounts(ax.xaxis, 7)
    (title,), undrawn = labels([y.name], 60)
    ax.set_xlabel("the target" if undrawn else title, family=families(title))
    ax.set_ylabel("rows")
    return _sentence(numbered)


def _sentence(numbered: list[str]) -> str:
    return f"In the picture, {', '.join(numbered)}." if numbered else ""


def _scores(ax: Axes, scores: pd.DataFrame, winner: str, measure: str) -> None:
    for row, (name, method) in enumerate(scores.iterrows()):
        marker, color = ("D", plots.COLORS[5]) if name == winner else ("o", plots.COLORS[0])
        ax.errorbar(method["score"], row, xerr=method["spread"], fmt=marker, color=color, capsize=3)
    ax.set_yticks(range(len(scores)), scores.index)
    better = "lower" if measure == ERROR else "higher"
    ax.set(ylim=(len(scores) - 0.5, -0.5), ylabel="method")
    ax.set_xlabel(f"{measure} ({better} is better)")
    ax.set_title("cross-validation", fontsize=10)


def _classes(ax: Axes, actual: np.ndarray, predicted: np.ndarray) -> None:
    classes = np.unique(actual)
    if len(classes) > MOST_CLASSES:
        recalls = [np.mean(predicted[actual == c] == c) for c in classes]
        ax.bar(range(1, len(classes) + 1), sorted(recalls))
        ax.set(xlabel="classes, from the hardest to the easiest", ylabel="share predicted right")
        return
    plots.confusion(ax, actual, predicted)
    names, _ = labels(np.union1d(actual, predicted))
    family = families("".join(names))
    ax.set_xticks(range(len(names)), names, family=family)
    if len(names) * max(map(len, names)) > 24:
        ax.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(names)), names, family=family)
    ax.set_aspect("auto")
