"""The widget that shows a lab's picture and read-out, and reports the pointer and the keys."""

from pathlib import Path

import anywidget
import traitlets

from protokit.ui.panel import script

HERE = Path(__file__).parent


class Screen(anywidget.AnyWidget):
    """The browser's side is in screen.js."""

    _esm = script(HERE / "screen.js")
    _css = (HERE / "screen.css").read_text(encoding="utf-8")

    picture = traitlets.Bytes().tag(sync=True)
    readout = traitlets.Unicode().tag(sync=True)
    alt = traitlets.Unicode().tag(sync=True)
    width = traitlets.Int().tag(sync=True)
    # How to use the pointer and the keys; empty where the picture takes neither.
    hint = traitlets.Unicode().tag(sync=True)
