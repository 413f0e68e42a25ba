"""Exact nearest-neighbor search. `direct.py` defines the answer; the other files find it faster."""

from protokit.search.exact import nearest

__all__ = ["nearest"]
