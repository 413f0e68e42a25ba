"""The first cell of the course: does everything the chapters need work here?"""

import platform
from importlib.metadata import version

import anywidget
from IPython.display import display

from protokit import datasets
from protokit.models.knn import KNNClassifier
from protokit.ui.panel import Panel

PACKAGES = ["protokit-course", "numpy", "scikit-learn", "matplotlib", "ipywidgets", "anywidget"]


class RoundTrip(anywidget.AnyWidget):
    """Says that widgets work only after a message has gone to the kernel and come back."""

    _esm = """export default { render({ model, el }) {
        el.style.color = "var(--jp-content-font-color1)";
        el.textContent = "Widgets: waiting for the kernel.";
        model.on("msg:custom", () => (el.textContent = "Widgets work. You are ready."));
        model.send("ping");
    } };"""


class WidgetCheck(Panel):
    """Shows the outcome of the round trip or, where widgets cannot appear, the cure."""

    def __init__(self) -> None:
        trip = RoundTrip()
        trip.on_msg(lambda *_: trip.send("pong"))
        super().__init__([trip])

    def still(self) -> tuple[dict[str, str], dict[str, str]]:
        text = (
            "Widgets are not running on this page, so labs appear as still pictures. For live "
            "labs, start JupyterLab with `python start.py` or `protokit lab`, and run this cell."
        )
        return {"text/plain": text}, {}


def check_setup() -> None:
    """Print the versions in use, fit a model on bundled data, and try a widget."""
    print(f"Python {platform.python_version()}")
    print(", ".join(f"{package} {version(package)}" for package in PACKAGES[:3]))
    print(", ".join(f"{package} {version(package)}" for package in PACKAGES[3:]))
    penguins = datasets.penguins()
    KNNClassifier().fit(penguins.X, penguins.y).predict(penguins.X)
    print(f"The library works: it loaded {len(penguins.X)} penguins and fitted a model.")
    display(WidgetCheck())
