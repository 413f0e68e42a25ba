"""The practice tasks, a module for each chapter. These files hold the solutions."""

from importlib import import_module

from protokit.practice.task import Task

#: Name -> task, in the order of the course.
TASKS: dict[str, Task] = {
    item.name: item
    for number in range(1, 11)
    for item in vars(import_module(f"{__name__}.ch{number:02}")).values()
    if isinstance(item, Task)
}
