"""Interactive pictures, one line each in a notebook: `labs.nearest_neighbor()`.

Keyword arguments choose the settings a lab opens with: `labs.stretch_axis(metric="manhattan")`.
The labs are listed by chapter in ``__init__.pyi``; `base.Lab` explains how to write one.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
