"""A program, a notebook or a command written against a release keeps working."""

import inspect
import json
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

from protokit import labs
from tests.released import pin

OFFERED = json.loads((Path(__file__).parent / "045b34e/offered.json").read_bytes())
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def breaks(old, new):
    """Return the parameters by which a call that suited `old` could go wrong with `new`."""
    now = {name: (place, kind, default) for place, (name, kind, *default) in enumerate(new)}
    broken = []
    for place, (name, kind, *default) in enumerate(old):
        new_place, new_kind, new_default = now.pop(name, (None, None, None))
        moved = kind in POSITIONAL and place != new_place
        if new_kind != kind or moved or (default and default != new_default):
            broken.append(name)
    return broken + [
        n for n, (_, kind, default) in now.items() if not default and "VAR" not in kind
    ]


@pytest.mark.parametrize(
    ("new", "broken"),
    [
        (lambda a, b=1, c=2, **more: 0, []),
        (lambda a=0, b=1: 0, []),
        (lambda a, b=2: 0, ["b"]),
        (lambda a, c=2, b=1: 0, ["b"]),
        (lambda a, *, b=1: 0, ["b"]),
        (lambda a, b=1, *, c: 0, ["c"]),
        (lambda x, b=1: 0, ["a", "x"]),
    ],
)
def test_what_counts_as_a_break(new, broken):
    assert breaks(pin.parameters(lambda a, b=1: 0), pin.parameters(new)) == broken


@pytest.mark.parametrize("module", OFFERED["modules"])
def test_a_module_still_imports(module):
    if ".grading." in module:
        pytest.importorskip("nbgrader")
    assert inspect.ismodule(import_module(module))


def test_names_take_the_same_arguments():
    things = {name: resolve_name(name) for name in OFFERED["names"]}
    signed = {name: old for name, old in OFFERED["names"].items() if old is not None}
    found = {name: breaks(old, pin.parameters(things[name])) for name, old in signed.items()}
    assert {name: broken for name, broken in found.items() if broken} == {}


@pytest.mark.parametrize("name", OFFERED["labs"])
def test_a_lab_takes_the_same_settings(name):
    assert set(OFFERED["labs"][name]) <= set(getattr(labs, name)().settings)


@pytest.mark.parametrize("command", OFFERED["commands"])
def test_a_command_takes_the_same_arguments(command):
    now = pin.commands()[command]
    for name, (count, required, choices) in OFFERED["commands"][command].items():
        new_count, new_required, new_choices = now.pop(name)
        assert new_count == count or (count, new_count) == (None, "?"), name
        assert required or not new_required, name
        assert new_choices is None or set(choices or [None]) <= set(new_choices), name
    assert [name for name, (_, required, _) in now.items() if required] == []


def test_the_keys_of_saved_work_remain():
    now = pin.keys()
    assert set(OFFERED["questions"]) <= set(now["questions"])
    assert {task: now["tasks"].get(task) for task in OFFERED["tasks"]} == OFFERED["tasks"]
    for notebook, cells in OFFERED["cells"].items():
        assert set(cells) <= set(now["cells"][notebook]), notebook
