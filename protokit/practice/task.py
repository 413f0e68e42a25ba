"""A practice task: its solution, its test inputs, its hints and its usual mistakes."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Function = Callable[..., Any]
Case = tuple[Any, ...]


@dataclass
class Task:
    """The statement and the stub are in the practice notebook, under the solution's name.

    Attributes
    ----------
    cases
        Yields argument tuples from a random generator, the smallest first.
    hints, explanation
        Markdown: the hints in order, and the text that goes with the solution.
    accept
        For a task with several right answers: `accept(result, *case)` says if this is one.
    any_width
        The result is a matrix of features, which may have any number of columns.
    draw
        `draw(ax, result, *case)` pictures a result, where that helps.
    """

    solution: Function
    cases: Callable[[np.random.Generator], Iterable[Case]]
    hints: list[str]
    explanation: str
    accept: Callable[..., Any] | None = None
    any_width: bool = False
    draw: Function | None = None
    mistakes: list[tuple[str, Function]] = field(default_factory=list)
    chapter: str = ""  # set when the chapter's folder is scanned

    @property
    def name(self) -> str:
        return self.solution.__name__

    @property
    def id(self) -> str:
        """What progress is saved under."""
        return f"{self.chapter}/{self.name}"

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.solution).parameters)

    def __call__(self, *arguments: Any) -> Any:
        return self.solution(*arguments)

    def mistake(self, diagnosis: str, behavior: Function) -> None:
        """Name a usual mistake. An attempt that behaves like `behavior` gets this diagnosis."""
        self.mistakes.append((diagnosis, behavior))

    def inputs(self) -> list[Case]:
        return list(self.cases(np.random.default_rng(0)))


def task(**details: Any) -> Callable[[Function], Task]:
    """Make a task of the solution that follows."""
    return lambda solution: Task(solution, **details)
