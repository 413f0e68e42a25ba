"""The picture of a comparison."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from protokit import plots
from protokit.comparison.scores import ERROR
from protokit.plots.style import literal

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
    else:
        _classes(right, actual, predicted)
    right.set_title(f"{winner} on the test rows", fontsize=10)
    return fig


def distribution(ax: Axes, y: pd.Series) -> None:
    """Draw how many rows have each value of a target."""
    if y.dtype == object:
        counts = y.value_counts().sort_index()
        ax.bar(range(len(counts)), counts)
        ax.set_xticks(range(len(counts)), [_label(name) for name in counts.index])
        ax.tick_params(axis="x", labelrotation=0 if len(counts) <= 7 else 90)
    else:
        ax.hist(y, bins=30)
    ax.set(xlabel=_label(str(y.name), 60), ylabel="rows")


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
    if len(classes) > 10:  # too many for a count in every cell
        recalls = [np.mean(predicted[actual == c] == c) for c in classes]
        ax.bar(range(1, len(classes) + 1), sorted(recalls))
        ax.set(xlabel="classes, from the hardest to the easiest", ylabel="share predicted right")
        return
    plots.confusion(ax, actual, predicted)
    names = [_label(name) for name in np.union1d(actual, predicted)]
    ax.set_xticks(range(len(names)), names)
    if sum(map(len, names)) > 24:
        ax.set_xticks(range(len(names)), names, rotation=35, ha="right")
    ax.set_yticks(range(len(names)), names)
    ax.set_aspect("auto")


def _label(name: str, most: int = 14) -> str:
    """Shorten a name, and mark with "?" what the font cannot draw."""
    font = get_font(findfont(FontProperties()))
    short = name if len(name) <= most else f"{name[: most - 1]}…"
    return literal("".join(c if font.get_char_index(ord(c)) else "?" for c in short))
