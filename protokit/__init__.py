"""Prototype and kernel methods, written to be read.

The public names are listed in ``__init__.pyi``. Each is imported on first use, so that a program
which only fits models never loads matplotlib or ipywidgets.
"""

import sys

import lazy_loader

from protokit.core import moved

sys.meta_path.append(moved.Finder())
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
