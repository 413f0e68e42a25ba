"""Quizzes and practice tasks by chapter, and what to do next, for a terminal or a notebook."""

from dataclasses import dataclass

from protokit import markup, progress
from protokit.chapters import CHAPTERS
from protokit.practice.tasks import TASKS
from protokit.progress import Record
from protokit.quizzes import files

HEADER = ("Chapter", "Quiz", "At first try", "Practice")
MOST_ADVICE = 5


@dataclass(frozen=True)
class Report:
    """A row for each chapter, and advice with the most pressing first."""

    rows: list[tuple[str, str, str, str]]
    advice: list[str]
    notice: str | None = None

    def __repr__(self) -> str:
        width = max(len(row[0]) for row in self.rows)
        table = [f"{a:{width}}  {b:>8}  {c:>12}  {d:>8}" for a, b, c, d in [HEADER, *self.rows]]
        lines = [*table, "", "What next", *(f"- {line}" for line in self.advice)]
        return "\n".join([self.notice, "", *lines] if self.notice else lines)

    def _repr_html_(self) -> str:
        def row(cells: tuple[str, ...], tag: str) -> str:
            title, *counts = map(markup.plain, cells)
            rest = "".join(f"<{tag}>{count}</{tag}>" for count in counts)
            return f'<tr><{tag} style="text-align: left">{title}</{tag}>{rest}</tr>'

        notice = f"<p>{markup.plain(self.notice)}</p>" if self.notice else ""
        body = "".join(row(cells, "td") for cells in self.rows)
        advice = "".join(f"<li>{markup.plain(line)}</li>" for line in self.advice)
        table = f"<table><thead>{row(HEADER, 'th')}</thead><tbody>{body}</tbody></table>"
        return f"{notice}{table}<p><b>What next</b></p><ul>{advice}</ul>"


def show_progress() -> Report:
    """Return your progress. As the last line of a cell, it appears as a table.

    A question or task counts as done if the latest attempt at it was right.
    """
    saved = progress.load()
    rows, mend, confirm, unfinished = [], [], [], {}
    for number, (_, title) in CHAPTERS.items():
        questions = files.load(number).questions if number in files.names() else ()
        tasks = [task for task in TASKS.values() if task.chapter == number]
        answers = [saved.records["quiz"].get(f"{number}/{q.id}") for q in questions]
        attempts = [saved.records["practice"].get(task.id) for task in tasks]
        at_once = sum(record.first_correct for record in answers if record)
        first_try = str(at_once) if any(answers) else "-"
        rows.append((f"{number} {title}", _done(answers), first_try, _done(attempts)))

        for question, record in zip(questions, answers, strict=True):
            reread = f'Reread "{question.reread}" in chapter {question.chapter or number}'
            if record and not record.last_correct:
                mend.append(f"{reread}, then try quiz {number} again.")
            elif record and not record.first_correct:
                confirm.append(f"{reread}: a question on it took more than one try.")
        for task, record in zip(tasks, attempts, strict=True):
            if record and not record.last_correct:
                mend.append(f"Finish {task.name} in practice {number}.")

        started = any(answers + attempts)
        untried = [task.name for task, record in zip(tasks, attempts, strict=True) if not record]
        if not all(answers):
            step = (
                "Answer the rest of quiz {0}." if any(answers) else "Take chapter {0} and its quiz."
            )
            unfinished[step.format(number)] = started
        elif untried:
            unfinished[f"Try {', '.join(untried)} in practice {number}."] = started

    # Someone who has skipped a chapter is not sent back to it while another is half done.
    onward = [step for step, started in unfinished.items() if started] or list(unfinished)
    mend = list(dict.fromkeys(mend))[: MOST_ADVICE - 1]
    advice = [*mend, *onward[:1], *dict.fromkeys(confirm)][:MOST_ADVICE]
    return Report(rows, advice or ["Every quiz and practice task is done."], saved.notice)


def _done(records: list[Record | None]) -> str:
    right = sum(record.last_correct for record in records if record)
    return f"{right} of {len(records)}" if records else "-"
