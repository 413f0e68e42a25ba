"""Running an attempt on a task's inputs, and working out what went wrong."""

import inspect
import io
import linecache
import traceback
import warnings
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from protokit.core.validation import Floats
from protokit.practice.task import Case, Function, Task

READABLE = 40  # An input of up to this many numbers can be followed by hand.
CONSTANT = "Your function gives the same answer whatever its input. Use the arguments."
WRONG_VALUE = "The result has the right form, but not the right value."


@dataclass(frozen=True)
class Trial:
    """One call of a function. `changed` names an argument that the call altered."""

    case: Case
    result: Any = None
    error: BaseException | None = None
    changed: str = ""
    printed: str = ""


@dataclass(frozen=True)
class Finding:
    """The outcome of a check.

    `message` is Markdown. `trial` is a smallest input on which the attempt fails, and `detail`
    is plain text about the exception that it raised there.
    """

    status: Literal["passed", "failed", "not attempted"]
    message: str
    trial: Trial | None = None
    detail: str = ""


def examine(task: Task, attempt: Function) -> Finding:
    """Check an attempt, and if it is wrong, say how as exactly as its behavior allows."""
    try:
        inspect.signature(attempt).bind(*task.parameters)
    except TypeError:
        first_line = f"def {task.name}({', '.join(task.parameters)}):"
        return Finding("failed", f"Keep the first line as `{first_line}`.")
    trials = [run(task, attempt, case) for case in task.inputs()]
    if all(isinstance(trial.error, NotImplementedError) for trial in trials):
        return Finding("not attempted", _unwritten(trials[0], attempt))
    failures = [trial for trial in trials if find_fault(task, trial)]
    if not failures:
        return Finding("passed", f"It passes on all {len(trials)} inputs.")

    smallest = min(failures, key=lambda trial: max(size(trial.case), READABLE))
    fault = find_fault(task, smallest)
    if smallest.changed:
        return Finding("failed", fault, smallest)
    diagnosis = diagnose(task, trials, smallest)
    return Finding("failed", diagnosis or fault, smallest, describe_error(smallest, attempt))


def run(task: Task, function: Function, case: Case) -> Trial:
    """Call a function on a copy of the arguments."""
    arguments, printed = deepcopy(case), io.StringIO()
    try:
        # What NumPy would warn about shows up as a NaN in the result, and is reported there.
        with redirect_stdout(printed), warnings.catch_warnings(action="ignore"):
            result = function(*arguments)
    except (Exception, SystemExit) as error:
        return Trial(case, error=error, printed=printed.getvalue())
    pairs = zip(task.parameters, case, arguments, strict=True)
    changed = [name for name, old, new in pairs if not (callable(old) or np.array_equal(old, new))]
    return Trial(case, result, changed=changed[0] if changed else "", printed=printed.getvalue())


def find_fault(task: Task, trial: Trial) -> str:
    """Say what is wrong with one trial, or nothing if it is right."""
    if trial.error is not None:
        return "Your function stopped with an error."
    if trial.changed:
        return (
            f"Your function changed its input `{trial.changed}`, which would damage the caller's "
            f"data. Work on `{trial.changed}.copy()`, since `+=`, `-=` and `[…] =` overwrite."
        )
    wanted = task(*trial.case)
    if fault := find_wrong_form(trial.result, wanted, any_width=task.any_width):
        return fault
    if not task.accept:
        return "" if same(trial.result, wanted) else WRONG_VALUE
    parts = isinstance(wanted, tuple)
    result = tuple(map(np.asarray, trial.result)) if parts else np.asarray(trial.result)
    return "" if task.accept(result, *trial.case) else WRONG_VALUE


def find_wrong_form(
    result: Any, wanted: Any, what: str = "The result", *, any_width: bool = False
) -> str:
    """Say why a result could not be right, whatever its values."""
    if result is None or result is ...:
        return f"{what} is `{result}`. End your function with `return`; `print` only shows a value."
    if isinstance(wanted, tuple):
        several = isinstance(result, tuple | list) or np.ndim(result) > 0
        if not several or len(result) != len(wanted):
            return f"Return {len(wanted)} things, separated by commas, as the statement lists them."
        pairs = enumerate(zip(result, wanted, strict=True), start=1)
        faults = (find_wrong_form(*pair, f"Part {i} of the result") for i, pair in pairs)
        return next(filter(None, faults), "")
    try:
        numbers = np.asarray(result)
    except ValueError:
        return f"{what} has parts of different lengths, but it should be {_shape(wanted)}."
    if numbers.dtype.kind == "c":
        return f"{what} holds complex numbers. For a symmetric matrix, use `eigh` and not `eig`."
    if numbers.dtype.kind not in "biuf":
        kind = type(result).__name__
        return f"{what} is a `{kind}` that NumPy cannot read as numbers. Return {_shape(wanted)}."
    widened = any_width and numbers.ndim == 2 and len(numbers) == len(wanted)
    if numbers.shape != np.shape(wanted) and not widened:
        fault = f"{what} is {_shape(numbers)}, but it should be {_shape(wanted)}."
        if numbers.squeeze().shape == np.squeeze(wanted).shape:
            fault += " NumPy would silently broadcast this shape into wrong answers later on."
        return fault
    if not np.isfinite(numbers).all():
        return (
            f"{what} holds NaN or infinity. Look for a division by 0, the mean of nothing, or the "
            "root of a number that rounding made slightly negative."
        )
    return ""


def diagnose(task: Task, trials: list[Trial], shown: Trial) -> str:
    """Name the usual mistake that explains the failure shown, if the evidence is good."""
    likely = []
    for diagnosis, behavior in task.mistakes:
        if not _alike(shown, run(task, behavior, shown.case)):
            continue
        twins = [(trial, run(task, behavior, trial.case)) for trial in trials]
        wrong = [pair for pair in twins if any(find_fault(task, trial) for trial in pair)]
        # Crashing alike is no evidence, since many different slips crash.
        matches = [trial for trial, twin in wrong if _alike(trial, twin) and trial.error is None]
        if matches and all(_alike(*pair) for pair in wrong):
            return diagnosis
        # An attempt with two faults agrees with this mistake on some inputs only.
        if shown.error is None and any(_beyond_chance(trial.result) for trial in matches):
            likely.append(diagnosis)
    return CONSTANT if is_constant(trials) else next(iter(likely), "")


def describe_error(trial: Trial, attempt: Function) -> str:
    """Name a trial's exception, and the learner's own line that led to it."""
    if trial.error is None:
        return ""
    message = f"{type(trial.error).__name__}: {trial.error}"
    for name, number, line in _own_lines(trial, attempt)[-1:]:
        return f"In {name}, line {number} of its cell:\n    {line}\n{message}"
    return message


def is_constant(trials: list[Trial]) -> bool:
    """Is every answer the same, or made of one and the same number?"""
    answers = [_numbers(trial.result) for trial in trials]
    if not all(len(answer) and np.isfinite(answer).all() for answer in answers):
        return False
    return len(set(np.concatenate(answers))) == 1 or all(same(a, answers[0]) for a in answers)


def same(result: Any, wanted: Any) -> bool:
    """Are they equal in shape, and in value up to rounding?"""
    if result is None:  # which NumPy would read as NaN
        return False
    try:
        if isinstance(wanted, tuple):
            return all(same(*pair) for pair in zip(result, wanted, strict=True))
        result, wanted = np.asarray(result, dtype=complex), np.asarray(wanted, dtype=complex)
    except (ValueError, TypeError, OverflowError):
        return False
    return result.shape == wanted.shape and np.allclose(result, wanted, 1e-6, 1e-6, equal_nan=True)


def size(case: Case) -> int:
    """Count the numbers in an input."""
    return sum(np.size(argument) for argument in case)


def _alike(trial: Trial, twin: Trial) -> bool:
    if trial.error is None and twin.error is None:
        return same(trial.result, twin.result)
    return type(trial.error) is type(twin.error)


def _beyond_chance(result: Any) -> bool:
    """A label or a chosen setting can agree by luck. Many values, or long decimals, do not."""
    values = _numbers(result)
    values = values[np.isfinite(values)]
    return len(values) >= 10 or bool(np.any(np.abs(values - values.round(3)) > 1e-9))


def _numbers(result: Any) -> Floats:
    """Return the numbers in a result, in one row."""
    parts = result if isinstance(result, tuple) else [result]
    try:
        return np.concatenate([np.ravel(np.real(part)).astype(float) for part in parts])
    except (ValueError, TypeError, OverflowError):
        return np.empty(0)


def _own_lines(trial: Trial, attempt: Function) -> list[tuple[str, int, str]]:
    """Return the calls that led to an exception, keeping those in the learner's notebook."""
    assert trial.error is not None
    notebook = getattr(attempt, "__globals__", None)
    return [
        (frame.f_code.co_name, number, linecache.getline(frame.f_code.co_filename, number).strip())
        for frame, number in traceback.walk_tb(trial.error.__traceback__)
        if frame.f_globals is notebook
    ]


def _unwritten(trial: Trial, attempt: Function) -> str:
    calls = [name for name, _, _ in _own_lines(trial, attempt)]
    if len(calls) > 1:
        return f"It calls `{calls[-1]}`, which is not written yet."
    return "Replace `raise NotImplementedError` with your code."


def _shape(value: Any) -> str:
    return f"an array of shape {np.shape(value)}" if np.ndim(value) else "a single number"
