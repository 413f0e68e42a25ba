"""Put a student's answers, and the cells they added, into a fresh copy of the set.

Questions, tests and points come from the set alone, so deleting, editing or copying them changes
nothing.
"""

import json
import re
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from protokit.teaching.grading import limits
from protokit.teaching.grading.outputs import Outputs
from protokit.teaching.grading.problem_set import Cell, ProblemSet, is_answer, role


@dataclass
class Rebuilt:
    notebook: Any
    notes: list[str]
    attempted: bool


def rebuild(problems: ProblemSet, content: bytes) -> Rebuilt:
    """Raise a ValueError that completes "The file ..." if `content` is not this set."""
    released = problems.released.cells
    copies, added = _match(released, _read_cells(content))
    if not any(is_answer(released[place]) for place in copies) and any(map(is_answer, released)):
        raise ValueError(f"has none of the answer cells of {problems.name}")
    cells, notes, attempted = list(added[-1]), [], False
    for place, (given, cell) in enumerate(zip(released, problems.master.cells, strict=True)):
        cell, mine, name = deepcopy(cell), copies[place], role(cell).get("grade_id")
        if is_answer(cell):
            mine = [copy for copy in mine if copy.source.strip() not in ("", given.source.strip())]
            attempted |= bool(mine)
            if len(mine) > 1:
                notes.append(f"{name} was answered in {len(mine)} cells, and all were used")
            if not copies[place]:
                notes.append(f"the answer cell {name} was missing")
            if mine:
                cells += _fill(cell, mine)
            elif not copies[place] or (role(cell)["grade"] and added[place] + added[place - 1]):
                # The answer may be in a cell of the student's own. A stub would replace their
                # function, and an untouched written answer would score 0 unread.
                comment = "# " if cell.cell_type == "code" else ""
                cell.source = f"{comment}No answer in this cell. See the cells around it."
        elif name and cell.cell_type == "code":
            if not mine:
                notes.append(f"{name} was deleted and has been restored")
            elif any(copy.source.strip() != given.source.strip() for copy in mine):
                notes.append(f"{name} differed from the released cell and has been restored")
            elif len(mine) > 1:
                notes.append(f"{name} was duplicated and counts once")
        elif name and (written := _written_into(given, mine)):
            # Editors other than JupyterLab let a student answer inside the question's own cell.
            notes.append(f"{name} was changed, and the new text now stands below it")
            added[place] = written + added[place]
        elif not name and mine:
            _fill(cell, mine[-1:])  # The instructor left this cell open to changes.
        cells += [cell, *added[place]]
    notebook = deepcopy(problems.master)
    notebook.cells, notebook.nbformat_minor = cells, 5
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return Rebuilt(notebook, notes, attempted)


def _match(
    released: list[Cell], cells: list[tuple[Cell, list[str]]]
) -> tuple[dict[int, list[Cell]], dict[int, list[Cell]]]:
    """Return the student's copies of each released cell, and their own cells that follow it."""
    places = {}
    for place, cell in enumerate(released):
        places[f"name {role(cell).get('grade_id')}"] = places[f"id {cell.get('id')}"] = place
        if not is_answer(cell):  # Some editors drop both ids.
            places[f"text {cell.source.strip()}"] = place
    for key in ("name None", "id None", "text "):
        places.pop(key, None)
    copies, added, last = defaultdict(list), defaultdict(list), -1
    for cell, keys in cells:
        if found := [places[key] for key in keys if key in places]:
            last = found[0]
            copies[last].append(cell)
        elif cell.source.strip():
            added[last].append(_as_text(cell))
    return copies, added


def _fill(cell: Cell, versions: list[Cell]) -> list[Cell]:
    """Write the answer into `cell`. Return earlier versions of code, which run before it."""
    if cell.cell_type == "code":
        cell.source, cell.outputs = versions[-1].source, versions[-1].get("outputs", [])
        return [_as_text(version) for version in versions[:-1]]
    cell.source = "\n\n".join(version.source for version in versions)
    if pictures := {k: v for part in versions for k, v in part.get("attachments", {}).items()}:
        cell.attachments = pictures
    _as_text(cell)
    return []


def _written_into(given: Cell, copies: list[Cell]) -> list[Cell]:
    """Return the copies of a read-only text that have new lines, cut down to those lines."""
    old = {line.strip() for line in given.source.splitlines()} - {""}
    for copy in copies:
        lines = copy.source.splitlines()
        copy.source = "\n".join(line for line in lines if line.strip() not in old).strip()
    return [_as_text(copy) for copy in copies if copy.source]


def _as_text(cell: Cell) -> Cell:
    """Formgrader obeys HTML in Markdown. A space disarms a tag and leaves $a<b$ the same."""
    if cell.cell_type == "markdown":
        cell.source = re.sub(r"<(?=[A-Za-z/!?])", "< ", cell.source)
    return cell


def _read_cells(content: bytes) -> list[tuple[Cell, list[str]]]:
    """Return clean copies of the cells, each with the keys by which it may be recognized."""
    try:
        cells = [_read_cell(cell) for cell in json.loads(content)["cells"][: limits.CELLS + 1]]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ValueError("is cut off, damaged or not a notebook") from None
    if len(cells) > limits.CELLS:
        raise ValueError(f"has more than {limits.CELLS} cells")
    return cells


def _read_cell(raw: dict[str, Any]) -> tuple[Cell, list[str]]:
    from nbformat import NotebookNode

    source = "".join(raw["source"]).replace("\r\n", "\n").encode(errors="replace").decode()
    cell = NotebookNode(cell_type="markdown", metadata=NotebookNode(), source=source)
    if raw["cell_type"] == "code":
        outputs = Outputs()
        for output in raw.get("outputs") or []:
            outputs.add(output["output_type"], output)
        cell.update(cell_type="code", execution_count=None, outputs=outputs.kept)
    elif raw.get("attachments"):  # A derivation may be a pasted photograph.
        cell.attachments = {k: Outputs.pictures(v) for k, v in raw["attachments"].items()}
    name = ((raw.get("metadata") or {}).get("nbgrader") or {}).get("grade_id")
    return cell, [f"name {name}", f"id {raw.get('id')}", f"text {source.strip()}"]
