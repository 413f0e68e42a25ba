"""The outcome of a comparison, as text for a terminal and as HTML for a notebook."""

from dataclasses import dataclass
from textwrap import fill

import pandas as pd

from protokit.comparison.scores import ERROR
from protokit.core.markup import plain

# JupyterLab spaces out the tables of a cell's output, but not those in a widget or a saved page.
STYLE = "<style>.pk-report :is(th, td) { padding: 0.15em 0.6em; text-align: right }</style>"


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """What `compare` found. Print it, or leave it as the last line of a notebook cell.

    Attributes
    ----------
    notes : list of str
        What was read, what was left out and how the methods were tuned.
    task, measure : str
        The measure is "accuracy", "balanced accuracy" or "RMS error".
    scores : DataFrame
        For each method, its best `setting`, with the mean (`score`) and the standard deviation
        (`spread`) over the folds, and one fold's `points` stored, `fit_ms` and `predict_ms`.
        `behind` is its gap to the best mean, `margin` is half the width of that gap's 95%
        interval, and `verdict` is "best", "tie" or "worse".
    winner : str
        The method with the best mean; of equal means, the simpler. `scores` tells who ties with it.
    test_score, test_spread, guess_score : float
        The winner's score on the test rows, its standard error, and the constant guess's score.
    beats_guess : bool
        Whether the winner's lead on the test rows is more than luck would give.
    predictions : DataFrame
        The `actual` and `predicted` target of each test row.
    explanations : list of str
        What three predictions for test rows rest on.
    explained : str
        The method that made those three: the winner or, if that is the boosted trees, the next.
    target, file : str
        What was predicted, and the name of the file, if the table came from one.
    """

    notes: list[str]
    task: str
    measure: str
    scores: pd.DataFrame
    winner: str
    test_score: float
    test_spread: float
    guess_score: float
    beats_guess: bool
    predictions: pd.DataFrame
    explanations: list[str]
    explained: str = ""
    target: str = ""
    file: str = ""

    def __repr__(self) -> str:
        blocks = []
        for title, content in self._sections():
            if isinstance(content, pd.DataFrame):
                shown = content.map(_printable).rename(index=_printable, columns=_printable)
                lines = shown.to_string().splitlines()
            else:
                lines = [
                    fill(_printable(sentence), 96, subsequent_indent="  ") for sentence in content
                ]
            blocks.append("\n".join([title, "-" * len(title), *lines]))
        return "\n\n".join(blocks)

    def _repr_html_(self) -> str:
        from protokit.comparison.picture import ALT, key, picture
        from protokit.plots.figures import image_tag, to_png

        fig = picture(self.scores, self.winner, self.measure, self.predictions)
        legend = f"<p>{plain(key(self.measure, self.predictions))}</p>"
        return self._html(image_tag(to_png(fig), 864, ALT) + legend)

    def _html(self, image: str = "") -> str:
        parts = []
        for title, content in self._sections():
            parts.append(f"<p><strong>{plain(title)}</strong></p>")
            if isinstance(content, pd.DataFrame):
                shown = content.map(_safe).rename(index=_safe, columns=_safe)
                with pd.option_context("display.max_colwidth", None):
                    parts.append(shown.to_html(escape=False, border=0, classes="pk-report") + image)
                image = ""  # it follows the first table
            else:
                parts.append(f"<ul>{''.join(f'<li>{plain(line)}</li>' for line in content)}</ul>")
        return f"<div>{STYLE}{''.join(parts)}</div>"

    def _sections(self) -> list[tuple[str, list[str] | pd.DataFrame]]:
        better = "lower" if self.measure == ERROR else "higher"
        sections: list[tuple[str, list[str] | pd.DataFrame]] = [
            ("What was read", self.notes),
            (f"Cross-validation: {better} is better; gaps with 95% intervals", self._summary()),
            ("The test", self._verdict()),
        ]
        if self.task == "classification":
            actual, predicted = self.predictions["actual"], self.predictions["predicted"]
            counts = pd.crosstab(actual, predicted)
            classes = counts.index.union(counts.columns)
            counts = counts.reindex(index=classes, columns=classes, fill_value=0)
            title = "Confusion matrix of the test rows: true class down, predicted class across"
            sections.append((title, counts.rename_axis(index=None, columns=None)))
        by = self.explained or self.winner
        title = f"Test predictions of {by} explained: two at random, then a hard one"
        return [*sections, (title, self.explanations)]

    def _summary(self) -> pd.DataFrame:
        s = self.scores
        gaps = s["behind"].map(self._number) + " ± " + s["margin"].map(self._number)
        columns = {
            self.measure: s["score"].map(self._number),
            "behind the best": gaps.where(s["verdict"] != "best", ""),
            "verdict": s["verdict"],
            "points stored": s["points"].map("{:,}".format),
            "fit ms": s["fit_ms"].map("{:,.1f}".format),
            "predict ms": s["predict_ms"].map("{:,.1f}".format),
            "best setting": s["setting"],
        }
        return pd.DataFrame(columns).rename_axis(None)

    def _verdict(self) -> list[str]:
        tied = ", ".join(self.scores.index[self.scores["verdict"] == "tie"])
        subject = f"Predicting {self.target!r}{f' in {self.file}' * bool(self.file)}. "
        outcome = (
            f"No clear winner. The best mean is that of {self.winner}, which ties with: {tied}."
            if tied
            else f"Winner: {self.winner}, by a real gap over every other method."
        )
        return [
            subject * bool(self.target) + outcome,
            f"On the {len(self.predictions):,} untouched test rows its {self.measure} is "
            f"{self._number(self.test_score)} ± {self._number(self.test_spread)} (standard error); "
            f"the constant guess gets {self._number(self.guess_score)}.",
            "That lead is more than chance would give."
            if self.beats_guess
            else "The test does not show that any method beats the constant guess beyond chance.",
        ]

    def _number(self, value: float) -> str:
        if self.measure != ERROR:
            return f"{value:.3f}"
        return f"{value:,.0f}" if 1000 <= value < 1e12 else f"{value:.3g}"


def _safe(value: object) -> str:
    return plain(str(value))


def _printable(value: object) -> str:
    """Keep control characters in a label from acting on the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))
