"""Keep a student's Markdown from acting as HTML in Formgrader, and its pictures from being lost."""

import re
from typing import Any
from urllib.parse import unquote

from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

IMG = re.compile(r"""<img\b[^<>]*?\bsrc=["']([^"'\s()]+)["'][^<>]*>""", re.I)
PICTURE = re.compile(r"!\[[^\]\n]{0,300}\]\(\s*([^)\n]+?)(?:\s+\"[^\"\n]*\")?\s*\)")
CODE_MATH_OR_TAG = re.compile(r"(```.*?```|`[^`]*`|\$\$.*?\$\$|\$[^$]*\$)|<(?=[A-Za-z/!?])", re.S)


def as_text(cell: Any) -> list[str]:
    """Mend a Markdown cell in place. Return the pictures that it names but does not hold."""
    attached, missing = cell.pop("attachments", {}), []

    def embed(picture: re.Match[str]) -> str:
        link = unquote(picture[1])
        if re.match(r"data:image/(png|jpeg|gif|webp);base64,[\w+/=]*$", link):
            return f"![picture]({link})"
        for kind, data in attached.get(link.removeprefix("attachment:"), {}).items():
            return f"![picture](data:{kind};base64,{''.join(data.split())})"
        missing.append(re.sub(r"[^\w./: -]", "?", link[:60]))
        return f"(The picture `{missing[-1]}` is not in the file, or cannot be shown.)"

    text = PICTURE.sub(embed, IMG.sub(r"![](\1)", cell.source))
    if _has_html(text):
        text = CODE_MATH_OR_TAG.sub(lambda found: found[1] or "&lt;", text)
    if _has_html(text):  # A space disarms a tag wherever it stands.
        text = re.sub(r"<(?=[A-Za-z/!?])", "< ", text)
    cell.source = text
    return missing


class _Spotter(IPythonRenderer):
    found = False

    def block_html(self, html: str) -> str:
        self.found = True
        return ""

    inline_html = block_html


def _has_html(text: str) -> bool:
    """Ask the parser that Formgrader uses, since only it knows where its formulas end."""
    if not re.search("<[A-Za-z/!?]", text):
        return False
    spotter = _Spotter(escape=False)
    MarkdownWithMath(renderer=spotter).render(text)
    return spotter.found
