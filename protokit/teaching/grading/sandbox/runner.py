"""Run a whole submission, so that one bad cell costs only the points that depend on it."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from protokit.teaching.grading import limits
from protokit.teaching.grading.limits import Limits
from protokit.teaching.grading.outputs import STOPPED, Outputs, error_name, points_earned
from protokit.teaching.grading.problem_set import Cell, ProblemSet, is_test, name_of
from protokit.teaching.grading.sandbox.kernel import Kernel, OurFault, Stopped
from protokit.teaching.grading.sandbox.walls import Walls


async def run(problems: ProblemSet, notebook: Any, walls: Walls, caps: Limits) -> list[str]:
    """Fill in the outputs, and return what went wrong. Raise OurFault if it happens twice."""
    for last_try in (False, True):
        kernel = Kernel(walls, problems.asked, caps.megabytes)
        try:
            notes = await _run_cells(kernel, problems, notebook.cells, caps)
            if last_try or not kernel.was_killed:
                break
        except (OurFault, OSError) as error:
            if last_try:
                raise OurFault(str(error)) from None
        finally:
            await kernel.stop()
    return notes


async def _run_cells(
    kernel: Kernel, problems: ProblemSet, cells: list[Cell], caps: Limits
) -> list[str]:
    allowed = limits.SLOW_CELLS * max(caps.seconds, Limits.seconds)
    finished: list[tuple[str, str, int]] = []
    trouble, faults = defaultdict(list), []
    for number, cell in enumerate(cells, 1):
        if cell.cell_type != "code":
            continue
        name, outputs, author = name_of(cell) or f"cell {number}", Outputs(), problems.author(cell)
        ours = author != "student" and cell.source in problems.independent
        seconds = max(caps.seconds, limits.OUR_SECONDS) if ours else caps.seconds
        ours &= kernel.seconds <= allowed
        what = ""
        try:
            if kernel.seconds > allowed:
                raise Stopped(f"did not run, as the submission had used up its {allowed} s")
            if not kernel.alive:
                await _restore(kernel, finished)
            await kernel.run(cell.source, author, outputs, seconds)
            finished.append((cell.source, author, seconds))
        except Stopped as reason:
            outputs.fail(STOPPED, f"The cell {reason}.")
            trouble[what := str(reason)].append(name)
        cell.outputs, cell.execution_count = outputs.kept, number
        error = error_name(cell)
        if ours and error and "raises-exception" not in cell.metadata.get("tags", []):
            faults.append(f"the set's own cell {name} {what or f'raised {error}'}")
        # A failed test shows in the points. These errors would not, or are not about the answer.
        unseen = not is_test(cell) and error not in ("", STOPPED, "NotImplementedError")
        if unseen or error in ("MemoryError", "ModuleNotFoundError", "OSError"):
            trouble[f"raised {error}"].append(name)
        if outputs.was_cut:
            trouble["printed more output than is kept"].append(name)
    tests = filter(is_test, cells)
    if faults and any(points_earned(test) != problems.points[name_of(test)] for test in tests):
        raise OurFault(faults[0])
    return [f"{_listed(names)} {what}" for what, names in trouble.items()]


async def _restore(kernel: Kernel, finished: list[tuple[str, str, int]]) -> None:
    """Start a kernel, and run again the cells that ended well. Drop any that now does not."""
    await kernel.start()
    for place, (code, author, seconds) in enumerate(finished):
        with suppress(Stopped):
            await kernel.run(code, author, Outputs(), seconds)
        if not kernel.alive:
            del finished[place]
            raise Stopped("did not run, as an earlier cell stopped the restarted kernel")


def _listed(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more cells" if len(names) > 4 else "")
