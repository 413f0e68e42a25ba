"""Drawings for "which picture" questions. A quiz file names one as "ch01.boundary".

Each is a function `(ax, **settings)` in its chapter's module.
"""

import re
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from protokit.plots.figures import figure, to_png


def find_drawing(name: str) -> Callable[..., Any] | None:
    """Return the function of that name, if there is one."""
    module, _, function = name.partition(".")
    if not re.fullmatch(r"ch\d\d", module) or find_spec(f"{__name__}.{module}") is None:
        return None
    return getattr(import_module(f"{__name__}.{module}"), function, None)


def render(picture: str | Path, settings: dict[str, Any]) -> bytes:
    """Return an option's picture, a file or a drawing, as PNG."""
    if isinstance(picture, Path):
        return picture.read_bytes()
    drawing = find_drawing(picture)
    assert drawing, "checked when the quiz was read"
    fig, ax = figure(width=1.9, height=1.7)
    ax.tick_params(labelsize=8)
    drawing(ax, **settings)
    return to_png(fig)
