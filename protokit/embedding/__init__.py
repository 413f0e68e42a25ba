"""Texts and pictures as vectors, through a model that someone else has trained."""

from protokit.embedding.vectors import PICTURE_MODEL, TEXT_MODEL, embed

__all__ = ["PICTURE_MODEL", "TEXT_MODEL", "embed"]
