"""Imports go one way, in the order that docs/contributing.md gives."""

import ast
from pathlib import Path

import protokit

PACKAGE = Path(protokit.__file__).parent
LAYERS = [
    "validation waiting explanation base",
    "distances search kernels kernel_base",
    "features models selection",
    "datasets",
    "plots",
    "labs quizzes practice comparison chapters markup progress progress_report setup_check widgets",
    "course teaching cli __main__ __init__",
]
LAYER = {part: number for number, layer in enumerate(LAYERS) for part in layer.split()}


def imported(path):
    """Yield the parts of the package that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for name in node.names:
                top, *rest = f"{prefix}{name.name}".split(".")
                if top == "protokit" and rest and rest[0] in LAYER:
                    yield rest[0]


def test_no_part_imports_from_a_later_layer():
    backward = [
        (str(path.relative_to(PACKAGE)), part)
        for path in PACKAGE.rglob("*.py")
        for part in imported(path)
        if LAYER[part] > LAYER[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert backward == []


def test_the_reader_of_imports_sees_both_forms():
    assert {"datasets", "plots", "models"} <= set(imported(PACKAGE / "labs/ch08_margin.py"))
