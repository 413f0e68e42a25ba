"""Markdown and TeX as HTML and MathML, which a browser shows with no script and no network."""

import re
from html import escape, unescape
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

UNSAFE = re.compile(r"href|src|style|class|id|on.*")


def mathml(tex: str, options: dict[str, Any]) -> str:
    """Render one formula. `options` says whether it is in `display_mode`."""
    display = "block" if options["display_mode"] else "inline"
    known = re.sub(r"(\\(?:begin|end))\{(?:aligned|align|gather(?:ed)?)\*?\}", r"\1{align*}", tex)
    try:
        formula = convert_to_element(
            re.sub(r"\\(begin|end)\{equation\*?\}", "", known), display=display
        )
    except Exception:  # It raises many kinds, and TeX that it cannot read is shown as typed.
        return f"<code>{escape(tex)}</code>"
    for part in formula.iter():
        # The library writes symbols as entities, and its own serializer lets \text{<b>} through.
        part.text = unescape(part.text or "")
        part.attrib = {k: unescape(v) for k, v in part.attrib.items() if not UNSAFE.fullmatch(k)}
        if part.tag == "mo" and part.text in ("‖", "|", "⟨", "⟩"):
            part.attrib.setdefault("stretchy", "false")  # In TeX only \left and \right grow.
    return tostring(formula, encoding="unicode", short_empty_elements=False)


def _picture(_: Any, tokens: Any, place: int, *__: Any) -> str:
    link = tokens[place].attrs["src"]
    held = link.startswith("data:image/")
    return f'<img alt="A picture" src="{escape(link)}">' if held else "(picture)"


_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
_markdown.use(
    dollarmath_plugin, renderer=mathml, double_inline=True, allow_labels=False, allow_digits=False
)
_markdown.use(amsmath_plugin, renderer=lambda tex: mathml(tex, {"display_mode": True}))
_markdown.add_render_rule("image", _picture)


def typeset(text: str) -> str:
    r"""Render someone's text. HTML in it stays text.

    >>> "<mo>&lt;</mo><mi>p</mi>" in typeset("$0<p$"), typeset("<b>")
    (True, '<p>&lt;b&gt;</p>\n')
    """
    return str(_markdown.render(text))
