"""Running an attempt on a task's inputs, and working out what went wrong."""

import inspect
import io
import traceback
import warnings
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from protokit.practice.task import Case, Function, Task


@dataclass(frozen=True)
class Trial:
    """One call of a function. `changed` names an argument that the call altered."""

    case: Case
    result: Any = None
    error: Exception | None = None
    changed: str = ""
    printed: str = ""


@dataclass(frozen=True)
class Finding:
    """The outcome of a check. `trial` is the smallest input on which the attempt fails."""

    status: Literal["passed", "failed", "not attempted"]
    message: str
    trial: Trial | None = None


def examine(task: Task, attempt: Function) -> Finding:
    """Check an attempt, and if it is wrong, say how as exactly as its behavior allows."""
    names = list(inspect.signature(task.solution).parameters)
    try:
        inspect.signature(attempt).bind(*names)
    except TypeError:
        return Finding("failed", f"Keep the first line as `def {task.name}({', '.join(names)}):`.")
    trials = [run(attempt, case, names) for case in task.inputs()]
    if all(isinstance(trial.error, NotImplementedError) for trial in trials):
        return Finding("not attempted", "Replace `raise NotImplementedError` with your code.")
    failures = [(trial, fault) for trial in trials if (fault := find_fault(task, trial))]
    if not failures:
        return Finding("passed", f"Right on all {len(trials)} inputs.")

    smallest, fault = failures[0]
    if smallest.changed:
        return Finding("failed", fault, smallest)
    if is_constant(trials):
        constant = "Your function gives the same answer whatever its input. Use the arguments."
        return Finding("failed", constant, smallest)
    for diagnosis, behavior in task.mistakes:
        if behaves_like(behavior, [trial for trial, _ in failures], names):
            return Finding("failed", diagnosis, smallest)
    return Finding("failed", fault, smallest)


def run(function: Function, case: Case, names: list[str]) -> Trial:
    """Call a function on a copy of the arguments."""
    arguments, printed = deepcopy(case), io.StringIO()
    try:
        # What NumPy would warn about shows up as a NaN in the result, and is reported there.
        with redirect_stdout(printed), warnings.catch_warnings(action="ignore"):
            result = function(*arguments)
    except Exception as error:
        return Trial(case, error=error, printed=printed.getvalue())
    pairs = zip(names, case, arguments, strict=True)
    changed = [name for name, old, new in pairs if not (callable(old) or np.array_equal(old, new))]
    return Trial(case, result, changed=changed[0] if changed else "", printed=printed.getvalue())


def find_fault(task: Task, trial: Trial) -> str:
    """Say what is wrong with one trial, or nothing if it is right."""
    if trial.error:
        return describe_error(trial.error)
    if trial.changed:
        return (
            f"Your function changed its input `{trial.changed}`, which would damage the caller's "
            f"data. Work on `{trial.changed}.copy()`, or avoid `-=` and `[…] =` on it."
        )
    wanted = task(*deepcopy(trial.case))
    if fault := find_wrong_form(trial.result, wanted):
        return fault
    if task.accept:
        parts = trial.result if isinstance(wanted, tuple) else None
        result = np.asarray(trial.result) if parts is None else tuple(map(np.asarray, parts))
        right = task.accept(result, *trial.case)
    else:
        right = same(trial.result, wanted)
    return "" if right else "The result has the right form, but not the right value."


def find_wrong_form(result: Any, wanted: Any, what: str = "The result") -> str:
    """Say why a result could not be right, whatever its values."""
    if result is None or result is ...:
        return f"{what} is `{result}`. End your function with `return`; `print` only shows a value."
    if isinstance(wanted, tuple):
        if not isinstance(result, tuple | list) or len(result) != len(wanted):
            return f"Return {len(wanted)} things, separated by commas, as the statement lists them."
        pairs = enumerate(zip(result, wanted, strict=True), start=1)
        faults = (find_wrong_form(*pair, f"Part {i} of the result") for i, pair in pairs)
        return next(filter(None, faults), "")
    try:
        numbers = np.asarray(result)
    except ValueError:
        return f"{what} has rows of different lengths. It should have shape {np.shape(wanted)}."
    if numbers.dtype.kind not in "biuf":
        return f"{what} should hold real numbers, but it is a `{type(result).__name__}` of others."
    if numbers.shape != np.shape(wanted):
        fault = f"{what} is {_shape(numbers)}, but it should be {_shape(wanted)}."
        if numbers.size == np.size(wanted):
            fault += " NumPy would silently broadcast this shape into wrong answers later on."
        return fault
    if not np.isfinite(numbers).all():
        return (
            f"{what} holds NaN or infinity. Look for a division by 0, the mean of nothing, or the "
            "root of a number that rounding made slightly negative."
        )
    return ""


def describe_error(error: Exception) -> str:
    """Name an exception, and the learner's own line that led to it."""
    message = f"Your function raised `{type(error).__name__}: {error}`"
    frames = traceback.extract_tb(error.__traceback__)[1:]
    # The deepest line in the attempt's own cell, rather than a line inside NumPy.
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    if not own:
        return message
    line = f"\n\n    {own[-1].line}" if own[-1].line else ""
    return f"{message} at line {own[-1].lineno} of its cell:{line}"


def behaves_like(behavior: Function, failures: list[Trial], names: list[str]) -> bool:
    """Does the attempt, wherever it fails, fail just as this mistake does?"""
    twins = [(trial, run(behavior, trial.case, names)) for trial in failures]
    # Crashing alike is no evidence, since many different slips crash.
    return any(not trial.error for trial in failures) and all(
        bool(twin.error) if trial.error else not twin.error and same(trial.result, twin.result)
        for trial, twin in twins
    )


def is_constant(trials: list[Trial]) -> bool:
    """Is every answer the same, or made of one and the same number?"""
    if any(trial.error or trial.result is None for trial in trials):
        return False
    try:
        values = np.concatenate([np.ravel(trial.result).astype(float) for trial in trials])
    except (ValueError, TypeError):
        return False
    if not np.isfinite(values).all():
        return False
    return len(set(values)) == 1 or all(same(t.result, trials[0].result) for t in trials)


def same(result: Any, wanted: Any) -> bool:
    """Are they equal in shape, and in value up to rounding?"""
    try:
        if isinstance(wanted, tuple):
            return all(same(*pair) for pair in zip(result, wanted, strict=True))
        result, wanted = np.asarray(result, dtype=float), np.asarray(wanted, dtype=float)
    except (ValueError, TypeError):
        return False
    return result.shape == wanted.shape and np.allclose(result, wanted, 1e-6, 1e-6, equal_nan=True)


def _shape(value: Any) -> str:
    return f"an array of shape {np.shape(value)}" if np.ndim(value) else "a single number"
