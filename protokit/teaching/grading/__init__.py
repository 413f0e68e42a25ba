"""Releasing and grading problem sets in an nbgrader course. See docs/grading.md."""
