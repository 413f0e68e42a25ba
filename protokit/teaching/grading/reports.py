"""The table of grades and the summary of what the class missed."""

import csv
import io
import re
from collections import Counter
from statistics import fmean, median

from protokit.teaching.grading import feedback
from protokit.teaching.grading.classroom import write
from protokit.teaching.grading.problem_set import ProblemSet
from protokit.teaching.grading.records import Records, Result


def write_all(records: Records) -> str:
    """Write every report for everyone graded so far. Return the summary, and where they are."""
    import nbformat

    problems, results, root = records.problems, records.results(), records.room.root
    for result in results:
        student = result.record.id
        notebook = nbformat.read(records.path("autograded", student), 4) if result.scores else None
        write(records.path("feedback", student, ".html"), feedback.page(problems, result, notebook))
    grades, text = root / "grades" / f"{problems.name}.csv", summary(problems, results)
    write(grades.with_name(f"{problems.name}-summary.txt"), text)
    write(grades, table(problems, results))
    return f"{text}\nGrades: {grades}\nFeedback: {records.path('feedback', 'STUDENT', '.html')}"


def table(problems: ProblemSet, results: list[Result]) -> str:
    rows = [["student", "score", "max_score", "status", *map(_as_text, problems.questions)]]
    for result in results:
        points = [""] * len(problems.questions)
        if result.scores:
            earned = map(result.points, problems.questions.values())
            points = ["awaiting marks" if value is None else f"{value:g}" for value in earned]
        score = f"{result.total:g}" if result.scores else ""
        most = f"{sum(problems.points.values()):g}"
        rows.append([_as_text(result.record.student), score, most, _status(result), *points])
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    text = stream.getvalue()
    return text if text.isascii() else f"\ufeff{text}"  # Excel needs this mark to read accents.


def summary(problems: ProblemSet, results: list[Result]) -> str:
    graded = [result for result in results if result.scores]
    states = Counter(result.state for result in results)
    lines = [
        f"{problems.name}: " + ", ".join(f"{n} {state}" for state, n in sorted(states.items()))
    ]
    if graded:
        middle, most = median(result.total for result in graded), sum(problems.points.values())
        lines += [f"Median so far: {middle:g} of {most:g}", "", *_missed(problems, graded)]
    if noted := [result for result in results if result.notes]:
        lines += ["", "To look at:", *(f"  {r.record.student}: {_status(r)}" for r in noted)]
    return "\n".join(lines) + "\n"


def _missed(problems: ProblemSet, graded: list[Result]) -> list[str]:
    """List the questions, the most missed first. Those still being marked come last."""
    width, rows = max(map(len, ["question", *problems.questions])), []
    for question, cells in problems.questions.items():
        most = sum(problems.points[cell] for cell in cells)
        known = [points for result in graded if (points := result.points(cells)) is not None]
        waiting, missed = len(graded) - len(known), sum(points < most for points in known)
        mean = f"{fmean(known):.1f}" if known else "-"
        line = f"{question:<{width}}  {mean:>5} / {most:<3g} {missed:>11} {waiting:>15}"
        rows.append((waiting > 0, fmean(known) / most if known and most else 1, line))
    head = f"{'question':<{width}}  mean points lost points  awaiting marks"
    return [head, *(line for *_, line in sorted(rows))]


def _status(result: Result) -> str:
    status = f"{result.state}: {'; '.join(result.notes)}" if result.notes else result.state
    return _one_field(status)


def _as_text(name: str) -> str:
    """Keep a spreadsheet from taking a name for a formula."""
    name = _one_field(name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def _one_field(text: str) -> str:
    """In many countries a spreadsheet starts a new cell at each semicolon."""
    return re.sub(r';(?=[\s"]*[=+@-])', ";'", text)
