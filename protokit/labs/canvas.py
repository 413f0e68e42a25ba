"""Drawing a figure quickly, again and again.

Most of a matplotlib picture's time goes into its layout, ticks and text. A Canvas renders those
once, keeps the pixels, and for each new picture draws only what was added since.
"""

from collections.abc import Callable
from io import BytesIO
from typing import Any, cast

import numpy as np
from matplotlib.figure import Figure
from PIL import Image


class Canvas:
    """A figure whose present contents become the backdrop of every later picture."""

    def __init__(self, fig: Figure) -> None:
        self.fig = fig
        self._agg = cast(Any, fig.canvas)
        self._agg.draw()
        fig.set_layout_engine("none")
        for ax in fig.axes:
            ax.set_autoscale_on(False)
        self._backdrop = self._agg.copy_from_bbox(fig.bbox)
        self._lasting = {artist for ax in fig.axes for artist in ax.get_children()}

    def paint(self, draw: Callable[[], str]) -> str:
        """Show what `draw` adds to the axes over the backdrop, and return what it returns."""
        for artist in self._added():
            artist.remove()
        for ax in self.fig.axes:
            ax.containers.clear()
        result = draw()
        self._agg.restore_region(self._backdrop)
        for artist in sorted(self._added(), key=lambda artist: artist.get_zorder()):
            self.fig.draw_artist(artist)
        return result

    def encode(self, format: str) -> bytes:
        """Return the picture as "png" or, several times faster, as "jpeg"."""
        buffer = BytesIO()
        image = Image.fromarray(np.asarray(self._agg.buffer_rgba())).convert("RGB")
        image.save(buffer, format, quality=95, subsampling=0)
        return buffer.getvalue()

    def _added(self) -> list[Any]:
        return [a for ax in self.fig.axes for a in ax.get_children() if a not in self._lasting]
