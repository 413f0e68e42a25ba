"""One look for every picture."""

from matplotlib.colors import LinearSegmentedColormap

# Okabe and Ito's palette, which color-blind readers can tell apart. Classes differ in marker too.
COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999933", "#777777")
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "<", ">", "h")
INK = "#222222"
GRAY = "#888888"
# Negative values take class 0's color and positive ones class 1's.
SIGNED = LinearSegmentedColormap.from_list("signed", [COLORS[0], "white", COLORS[1]])

# Few inches at a high resolution: text comes out large enough for the back of a room.
WIDTH = 7.2
HEIGHT = 3.1
PIXELS_PER_INCH = 120


def color(c: int) -> str:
    """Return the color of class number c."""
    return COLORS[c % len(COLORS)]


def marker(c: int) -> str:
    """Return the marker of class number c."""
    return MARKERS[c % len(MARKERS)]


def literal(text: object) -> str:
    """Return text that matplotlib will print as it is, not as a formula between dollar signs."""
    return str(text).replace("$", r"\$")
