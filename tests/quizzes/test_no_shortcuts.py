"""A rule that ignores the subject must do no better and no worse than chance."""

import re
from collections import Counter
from math import comb, sqrt

import pytest

from protokit.quizzes import files

QUESTIONS = [q for name in files.names() for q in files.load(name).questions]


def words(text):
    return set(re.findall(r"[a-z]{4,}", text.lower()))


def holds(pattern):
    return lambda q, i: bool(re.search(pattern, q.options[i].text.lower()))


def length(q, i):
    return len(q.options[i].text)


def likeness(q, i):
    return sum(
        len(words(q.options[i].text) & words(o.text)) for o in q.options if o != q.options[i]
    )


#: Each rule picks the options that it scores highest. Its opposite is tried too.
RULES = {
    "longest": length,
    "most words": lambda q, i: len(q.options[i].text.split()),
    "middle length": lambda q, i: -abs(length(q, i) - sorted(len(o.text) for o in q.options)[1]),
    "last": lambda q, i: i,
    "second": lambda q, i: i == 1,
    "third": lambda q, i: i == 2,
    "echoes the prompt": lambda q, i: len(words(q.prompt) & words(q.options[i].text)),
    "most like the others": likeness,
    "absolute": holds(r"\b(always|never|only|every|all|any|no|none|nothing|exactly|cannot)\b"),
    "hedged": holds(r"\b(can|could|may|some|most|about|a little|up to)\b"),
    "gives a reason": holds(r"\b(since|because|so that|as)\b"),
    "has a comma": holds(","),
    "has a formula or a number": holds(r"[$\d]"),
}


def surprise(questions, rule):
    """Return by how many standard deviations the rule's right picks exceed those of chance."""
    excess = variance = 0
    for q in questions:
        scores = [rule(q, i) for i in range(len(q.options))]
        picked = [o.correct for o, s in zip(q.options, scores, strict=True) if s == max(scores)]
        n, k, p = len(scores), len(picked), len(q.key) / len(scores)
        excess += sum(picked) / k - p
        variance += p * (1 - p) / k * (n - k) / (n - 1)
    return excess / sqrt(variance) if variance else 0


@pytest.mark.parametrize("kinds", ["single", "multiple", "picture", "single multiple picture"])
def test_no_rule_stands_out_from_chance(kinds):
    questions = [q for q in QUESTIONS if q.kind in kinds.split()]
    found = {name: surprise(questions, rule) for name, rule in RULES.items()}
    found |= {
        f"not {name}": surprise(questions, lambda q, i, rule=rule: -rule(q, i))
        for name, rule in RULES.items()
    }
    assert {name: round(z, 1) for name, z in found.items() if abs(z) > 1.7} == {}


def test_a_rule_that_knows_the_subject_does_stand_out():
    singles = [q for q in QUESTIONS if q.kind == "single"]
    assert surprise(singles, lambda q, i: q.options[i].correct) > 5


def test_the_number_of_right_options_cannot_be_guessed():
    questions = [q for q in QUESTIONS if q.kind == "multiple"]
    assert {len(q.options) for q in questions} == {4}
    counts = Counter(len(q.key) for q in questions)
    for right in range(1, 5):
        chance = len(questions) * comb(4, right) / 15  # 15 ways to tick at least one box
        assert abs(counts[right] - chance) <= sqrt(chance), counts
