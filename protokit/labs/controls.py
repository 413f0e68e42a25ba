"""The controls a lab can have."""

from collections.abc import Callable, Iterable
from math import log10
from numbers import Real
from typing import Any

import ipywidgets as widgets


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> widgets.Widget:
    """A slider: over whole numbers if `step` is an int."""
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return kind(value=value, min=low, max=high, step=step, **_look(label, "280px"))


def log_slider(label: str, value: float, low: float, high: float) -> widgets.Widget:
    """A slider on which each step multiplies the value by the same factor."""
    ends = {"min": log10(low), "max": log10(high), "step": 0.05}
    return widgets.FloatLogSlider(value=value, **ends, **_look(label, "280px"))


def menu(label: str, options: Iterable[Any]) -> widgets.Widget:
    """A choice among options, the first of them chosen."""
    return widgets.Dropdown(options=list(options), **_look(label))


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
        low, high = ends(control)
        low, high = low - 1e-9 * abs(low), high + 1e-9 * abs(high)  # 10**log10(v) is not quite v
        whole = isinstance(control, widgets.IntSlider)
        if not isinstance(value, Real) or not low <= value <= high or whole * value % 1:
            kind = "a whole number" if whole else "a number"
            raise ValueError(
                f"{name} must be {kind} from {low:g} to {high:g}, but it is {value!r}."
            )
    control.value = value


def ends(control: widgets.Widget) -> tuple[float, float]:
    """Return the smallest and largest value of a slider."""
    if isinstance(control, widgets.FloatLogSlider):
        return control.base**control.min, control.base**control.max
    return control.min, control.max


def _look(label: str, width: str = "auto") -> dict[str, Any]:
    style = {"description_width": "initial"}
    return {"description": label, "style": style, "layout": {"width": width}}
