"""The controls a lab can have."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as widgets
import numpy as np

ROUND = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8)


class LogSlider(widgets.SelectionSlider):
    """A slider that stops at round numbers, so that a value named in the text can be reached."""

    def __init__(self, value: float, low: float, high: float, **look: Any) -> None:
        self.min, self.max = float(low), float(high)
        numbers = (float(f"{digits}e{power}") for power in range(-9, 9) for digits in ROUND)
        self.stops = [self.min, *(n for n in numbers if low < n < high), self.max]
        super().__init__(options=_labeled(self.stops), **look)
        self.stop_at(value)

    def stop_at(self, value: float) -> None:
        """Take any value in range. It is one more stop, until the next call."""
        stops = sorted({*self.stops, float(value)})
        with self.hold_sync():
            self.options = _labeled(stops)
            self.index = stops.index(value)


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> widgets.Widget:
    """A slider: over whole numbers if `step` is an int."""
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return kind(value=value, min=low, max=high, step=step, **_look(label, "280px"))


def log_slider(label: str, value: float, low: float, high: float) -> widgets.Widget:
    """A slider on which each step multiplies the value by about the same factor."""
    return LogSlider(value, low, high, **_look(label, "280px"))


def menu(label: str, options: Iterable[Any]) -> widgets.Widget:
    """A choice among options, the first of them chosen."""
    return widgets.Dropdown(options=list(options), **_look(label))


def text(label: str, value: str) -> widgets.Widget:
    """A line of text, which counts once Enter is pressed."""
    return widgets.Text(value=value, continuous_update=False, **_look(label, "280px"))


def checkbox(label: str, value: bool = False) -> widgets.Widget:
    """A switch."""
    return widgets.Checkbox(value=value, indent=False, **_look(label))


def button(label: str, action: Callable[[], None]) -> widgets.Widget:
    """A button. The lab is drawn again after `action` has run."""
    control = widgets.Button(description=label, layout={"width": "auto"})
    control.action = action
    return control


def assign(name: str, control: widgets.Widget, value: Any) -> None:
    """Set a control from code, refusing what ipywidgets would silently clip."""
    if isinstance(control, widgets.Dropdown):
        if value not in control.options:
            raise ValueError(f"{name} must be one of {list(control.options)}, but it is {value!r}.")
    elif hasattr(control, "max"):
        low, high, whole = control.min, control.max, isinstance(control, widgets.IntSlider)
        number = isinstance(value, int | float | np.number)
        slack = 1e-9 * abs(value) if number else 0  # a drag to the edge is off by rounding
        if not number or not low - slack <= value <= high + slack or whole * value % 1:
            kind = "a whole number" if whole else "a number"
            raise ValueError(
                f"{name} must be {kind} from {low:g} to {high:g}, but it is {value!r}."
            )
    if isinstance(control, LogSlider):
        control.stop_at(value)
    else:
        control.value = value


def _labeled(numbers: list[float]) -> list[tuple[str, float]]:
    return [(f"{n:,.0f}" if n >= 1000 else f"{n:.3g}", n) for n in numbers]


def _look(label: str, width: str = "auto") -> dict[str, Any]:
    style = {"description_width": "initial"}
    return {"description": label, "style": style, "layout": {"width": width}}
