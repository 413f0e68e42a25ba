"""A student's feedback page.

The page never shows what the run printed, since code that hidden tests call can print their data.
It is built from the released notebook, the student's own answers, the scores and the comments.
"""

from html import escape
from typing import Any

from protokit.teaching.grading.problem_set import (
    Cell,
    ProblemSet,
    is_answer,
    is_test,
    question_of,
    role,
)
from protokit.teaching.grading.records import Result
from protokit.teaching.grading.runner import STOPPED, error_name

STYLE = """
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.2rem; margin-top: 2.2rem; border-bottom: 1px solid #8888 }
th, td { padding: .15rem 2rem .15rem 0; text-align: left }
pre { background: #8882; padding: .6rem; white-space: pre-wrap; overflow-wrap: anywhere }
details, .comment { margin: .5rem 0; padding-left: .7rem; border-left: 4px solid #8888 }
.passed { border-color: #0072b2 } .failed { border-color: #d55e00 }
.comment { white-space: pre-wrap; border-color: #e69f00 }
"""


def page(problems: ProblemSet, result: Result, notebook: Any) -> str:
    title = escape(f"{problems.name}: feedback for {result.record.student}")
    body = [f"<h1>{title}</h1>"]
    if notebook is None:
        body.append("<p>Your submission could not be graded. Please tell your instructor.</p>")
    else:
        waiting = " so far. Some answers are awaiting marks" * (result.state != "graded")
        most = sum(problems.points.values())
        body.append(f"<p><strong>{result.total:g} of {most:g} points</strong>{waiting}.</p>")
    if result.notes:
        body += ["<ul>", *(f"<li>{escape(note)}</li>" for note in result.notes), "</ul>"]
    if notebook is not None:
        body += _questions(problems, result, notebook)
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f"<title>{title}</title>\n<style>{STYLE}</style>\n" + "\n".join(body) + "\n</html>\n"
    )


def _questions(problems: ProblemSet, result: Result, notebook: Any) -> list[str]:
    earned = {}
    for question, cells in problems.questions.items():
        most, points = sum(problems.points[cell] for cell in cells), result.points(cells)
        earned[question] = (
            f"awaiting marks ({most:g})" if points is None else f"{points:g} of {most:g}"
        )
    rows = (f"<tr><td>{escape(name)}</td><td>{text}</td></tr>" for name, text in earned.items())
    parts = ["<table><tr><th>Question</th><th>Points</th></tr>", *rows, "</table>"]
    released = {role(cell).get("grade_id"): cell.source for cell in problems.released.cells}
    current = None
    for cell in notebook.cells:
        name = role(cell).get("grade_id", "")
        if name not in released or not (is_answer(cell) or name in problems.points):
            continue
        if question_of(name) != current:
            current = question_of(name)
            points_text = f": {earned[current]}" if current in earned else ""
            parts.append(f"<h2>{escape(current)}{points_text}</h2>")
        if is_answer(cell):
            answer = f"<pre>{escape(cell.source)}</pre>"
            parts.append(f"<details><summary>Your answer</summary>{answer}</details>")
        elif is_test(cell):
            parts.append(_test(cell, released[name], result.scores[name], problems.points[name]))
        if comment := result.comments.get(name):
            parts.append(f'<p class="comment"><strong>Comment:</strong> {escape(comment)}</p>')
    return parts


def _test(cell: Cell, released: str, score: float | None, most: float) -> str:
    passed = score is not None and score >= most
    kind = "Visible test" if released.strip() == cell.source.strip() else "Hidden test"
    points = "awaiting marks" if score is None else f"{score:g} of {most:g}"
    cause = {
        "": "",
        "AssertionError": "The result was wrong.",
        "NotImplementedError": "A function that it needs was not attempted.",
        STOPPED: "It was stopped; see the notes at the top.",
    }.get(error_name(cell), f"The code raised {error_name(cell)}.")
    state = 'class="passed"' if passed else 'class="failed" open'
    return (
        f"<details {state}><summary>{kind}: {points}. {cause}</summary>"
        f"<pre>{escape(released.strip())}</pre></details>"
    )
