"""What a piece of text claims, apart from its wording: its numbers and its verdicts, in order.

A verdict is a phrase in bold with one of the verbs below, such as **k-NN beats the linear model**.
A test lists the computed numbers and verdicts. It must account for every verdict in the text and
every number with a decimal point; whole numbers, which also count chapters and steps, are checked
where the test lists them.
"""

import re
from dataclasses import dataclass
from numbers import Integral

import numpy as np

import protokit as pk

VERBS = {1: "beats?|wins? against", -1: "loses? to|trails?", 0: "ties?"}
VERB = re.compile(rf"\b(?:{'|'.join(VERBS.values())})\b", re.IGNORECASE)
NUMBER = r"(?<![\w.])[-−]?\d+(?:,\d{3})*(?:\.\d+)?(?!\d|-NN)"


@dataclass(frozen=True)
class Verdict:
    """`sign` is 1 if the `first` methods beat the `second`, −1 if they lose, and 0 for a tie."""

    first: tuple[str, ...]
    second: tuple[str, ...]
    sign: int

    def is_stated_by(self, phrase):
        before, after = (side.casefold() for side in VERB.split(phrase, maxsplit=1))
        if re.search(r"\b(not|no|never|cannot)\b|n't", before):
            return False
        verb = VERB.search(phrase)[0].casefold()
        [sign] = [sign for sign, verbs in VERBS.items() if re.fullmatch(verbs, verb)]
        if not self.first:  # "all tie"
            return sign == self.sign == 0 and "all" in before.split()
        if sign == 0:
            return self.sign == 0 and _names(self.first + self.second, before + after)
        winners, losers = (self.first, self.second)[:: self.sign or 1]
        left, right = (before, after)[::sign]
        return self.sign != 0 and _names(winners, left) and _names(losers, right)


def _names(names, text):
    return all(name.casefold() in text for name in names)


def verdict(methods, first, second, folds=None, errors=False):
    """Judge by the course's rule. `first` and `second` are each a name or a list of names.

    `methods` holds results of `pk.tune`, or else scores on `folds`, which may be `errors`.
    """
    first, second = ((side,) if isinstance(side, str) else tuple(side) for side in (first, second))

    def sign(a, b):
        if hasattr(a, "folds"):
            gap, lower = pk.gap(a.scores, b.scores, a.folds), a.measure == "RMS error"
        else:
            gap, lower = pk.gap(a, b, folds), errors
        return int(np.sign(gap.mean)) * gap.real * (-1 if lower else 1)

    [agreed] = {sign(methods[a], methods[b]) for a in first for b in second}
    return Verdict(first, second, agreed)


def overall(*contests):
    """The verdict "all tie", which holds if no method is worse than the best of its contest."""
    worse = any("worse" in pk.rank(methods)["verdict"].tolist() for methods in contests)
    return Verdict((), (), int(worse))


def numbers(text):
    """Return the numbers in a text, such as a lab's read-out, as floats."""
    return [_value(written) for written in re.findall(NUMBER, text)]


def stated(text, wholes=()):
    """Return a text's verdicts and decimals, and those of its whole numbers that are asked for."""
    found = []
    for bold, number in re.findall(rf"\*\*(.+?)\*\*|({NUMBER})", text):
        if VERB.search(bold):
            found.append(bold)
        elif bold:
            found += stated(bold, wholes)
        elif "." in number or _value(number) in wholes:
            found.append(number)
    return found


def check(text, *results):
    """Assert that the text states these results, in this order, each rounded as it is written."""
    found = stated(text, [result for result in results if isinstance(result, Integral)])
    assert len(found) == len(results), f"the text states {found}, and the results are {results}"
    for written, result in zip(found, results, strict=True):
        assert _agree(written, result), f"the text states {written}, and the result is {result}"


def _agree(written, result):
    if VERB.search(written) or isinstance(result, Verdict):
        return isinstance(result, Verdict) and VERB.search(written) and result.is_stated_by(written)
    places = len(written.partition(".")[2])
    return abs(_value(written) - result) <= 0.5001 * 10**-places


def _value(written):
    return float(written.replace(",", "").replace("−", "-"))
