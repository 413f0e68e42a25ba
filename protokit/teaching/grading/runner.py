"""Run a whole submission, so that one bad cell costs only the points that depend on it."""

import builtins
import os
import shutil
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from protokit.teaching.grading.classroom import SEED_VARIABLE
from protokit.teaching.grading.kernel import Kernel, Stopped
from protokit.teaching.grading.limits import SLOW_CELLS, Limits
from protokit.teaching.grading.outputs import Outputs
from protokit.teaching.grading.problem_set import Cell, is_test, role

STOPPED = "Stopped"


async def run(notebook: Any, files: Path, seed: int, limits: Limits) -> list[str]:
    """Fill in the outputs, working in a copy of the folder `files`. Return what went wrong."""
    with TemporaryDirectory(prefix="pk-", ignore_cleanup_errors=True) as scratch:
        shutil.copytree(files, Path(scratch, "work"))
        kernel = Kernel(Path(scratch), _environment(scratch, seed), limits)
        try:
            return await _run_cells(kernel, notebook.cells)
        finally:
            await kernel.stop()


def error_name(cell: Cell) -> str:
    """Name the kind of error in a cell, or return "". A student's own words never pass."""
    for output in cell.get("outputs", []):
        if output.output_type == "error":
            known = output.ename == STOPPED or hasattr(builtins, output.ename)
            return str(output.ename) if known else "an error"
    return ""


async def _run_cells(kernel: Kernel, cells: list[Cell]) -> list[str]:
    allowed = SLOW_CELLS * max(kernel.limits.seconds, Limits.seconds)
    deadline = monotonic() + allowed
    finished: list[str] = []
    trouble = defaultdict(list)
    for number, cell in enumerate(cells, 1):
        if cell.cell_type != "code":
            continue
        name, outputs = role(cell).get("grade_id", f"cell {number}"), Outputs()
        try:
            if monotonic() > deadline:
                raise Stopped(f"did not run, as the submission had used up its {allowed} s")
            if not kernel.alive:
                await _restore(kernel, finished)
            await kernel.run(cell.source, outputs)
            finished.append(cell.source)
        except Stopped as reason:
            outputs.fail(STOPPED, f"The cell {reason}.")
            trouble[str(reason)].append(name)
        cell.outputs, cell.execution_count = outputs.kept, number
        error = error_name(cell)
        # A failed test shows in the points. These errors would not, or are not about the answer.
        unseen = not is_test(cell) and error not in ("", STOPPED, "NotImplementedError")
        if unseen or error in ("MemoryError", "ModuleNotFoundError"):
            trouble[f"raised {error}"].append(name)
        if outputs.was_cut:
            trouble["printed more output than is kept"].append(name)
    return [f"{_listed(names)} {what}" for what, names in trouble.items()]


async def _restore(kernel: Kernel, finished: list[str]) -> None:
    """Start a kernel, and run again the cells that ended well. Drop any that now does not."""
    await kernel.start()
    for place, code in enumerate(finished):
        with suppress(Stopped):
            await kernel.run(code, Outputs())
        if not kernel.alive:
            del finished[place]
            raise Stopped("did not run, as an earlier cell stopped the restarted kernel")


def _environment(scratch: str, seed: int) -> dict[str, str]:
    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    return {
        **os.environ,
        **one_thread,
        SEED_VARIABLE: str(seed),
        "NBGRADER_EXECUTION": "autograde",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "PYTHONHASHSEED": "0",  # A regrade meets sets in the same order.
        "IPYTHONDIR": str(Path(scratch, "ipython")),
        "PROTOKIT_HOME": str(Path(scratch, "progress")),
    }


def _listed(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more cells" if len(names) > 4 else "")
