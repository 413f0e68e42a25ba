import pytest
from ipywidgets.widgets import widget


@pytest.fixture(autouse=True)
def raise_callback_errors(monkeypatch):
    """ipywidgets only logs an error in a button's callback; here it must fail the test."""

    def call_all(self, *args, **kwargs):
        for callback in self.callbacks:
            callback(*args, **kwargs)

    monkeypatch.setattr(widget.CallbackDispatcher, "__call__", call_all)
