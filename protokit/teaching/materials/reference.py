"""The pages of the API reference. They list the public names; the text is in the docstrings."""

import inspect
from importlib import import_module
from pathlib import Path

import protokit


def write(folder: Path) -> None:
    """Write a page for `protokit` itself and one for each public subpackage."""
    folder.mkdir()
    inner = [name for name in dir(protokit) if inspect.ismodule(getattr(protokit, name))]
    modules = ["protokit", *(f"protokit.{name}" for name in inner)]
    for module in modules:
        (folder / f"{module}.rst").write_text(page(module), encoding="utf-8")
    entries = "".join(f"   {module}\n" for module in modules)
    index = f"API reference\n=============\n\n.. toctree::\n   :maxdepth: 2\n\n{entries}"
    (folder / "index.rst").write_text(index, encoding="utf-8")


def page(name: str) -> str:
    """Return the Sphinx directives that document a module's public classes and functions."""
    module = import_module(name)
    parts = [f"{name}\n{'=' * len(name)}", f".. automodule:: {name}"]
    for member in sorted(module.__all__, key=str.lower):
        thing = getattr(module, member)
        if module is not protokit and getattr(protokit, member, None) is thing:
            continue  # It is on the first page, under its shorter name.
        if inspect.isfunction(thing):
            parts.append(f".. autofunction:: {member}")
        elif inspect.isclass(thing):
            parts.append(f".. autoclass:: {member}")
            parts += [f"   .. automethod:: {method}" for method in _methods(thing)]
    return "\n\n".join(parts) + "\n"


def _methods(kind: type) -> list[str]:
    """Return the documented methods that protokit wrote, leaving out those of other libraries."""
    if kind.__module__.startswith("protokit.chapters"):
        return []  # A lab's methods are for writing labs, not for using them.
    return [
        name
        for name, method in inspect.getmembers(kind, inspect.isfunction)
        if not name.startswith("_") and method.__module__.startswith("protokit") and method.__doc__
    ]
