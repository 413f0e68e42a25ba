"""A picture of what one prediction rests on."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from protokit.core.explanation import Explanation
from protokit.core.validation import check_count
from protokit.plots.style import COLORS, GRAY, INK, literal


def explanation(ax: Axes, why: Explanation, top: int = 6) -> None:
    """Draw `model.explain(x)` as one bar for each of the `top` most influential references.

    For a model that predicts with a sum, the bars are its terms, with the remaining terms and
    the bias in gray, so that all the bars add up to f(x). Otherwise they show how close x is.

    >>> import protokit as pk
    >>> model = pk.KNNClassifier(k=2).fit([[0], [1], [5]], ["a", "a", "b"])
    >>> explanation(pk.plots.figure()[1], model.explain([0.25]))
    """
    check_count("top", top)
    names = [f"#{index}" for index in why.indices[:top]]
    if why.labels is not None:
        names = [
            f"{name} ({_short(label)})" for name, label in zip(names, why.labels, strict=False)
        ]
    if why.contributions is None:
        values = list(why.closeness[:top])
        colors = [COLORS[0]] * len(values)
        ax.set_xlabel(f"{why.measure} to the query")
    else:
        values = list(why.contributions[:top])
        colors = [COLORS[1] if value > 0 else COLORS[0] for value in values]
        if len(rest := why.contributions[top:]):
            names.append(f"{len(rest)} others")
            values.append(rest.sum())
        names.append("bias")
        values.append(why.bias)
        colors += [GRAY] * (len(values) - len(colors))
        ax.axvline(0, color=INK, linewidth=0.8)
        ax.set_xlabel(f"contribution to f(x) = {np.sum(values):.3g}")
    bars = ax.barh(range(len(values)), values, color=colors)
    ax.bar_label(bars, fmt="{:.3g}", padding=3, fontsize=9)
    ax.set_yticks(range(len(names)), names)
    ax.margins(x=0.3)
    ax.set(ylim=(len(names) - 0.5, -0.5), ylabel="reference point")
    ax.set_title(f"prediction: {_short(why.prediction)}")


def _short(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else literal(value)
