"""Results as HTML, for notebooks."""

from __future__ import annotations

import base64
import html


def text_html(text: str) -> str:
    """The first line in bold, where it can wrap, above the rest in its columns."""
    answer, _, details = text.partition("\n")
    details = html.escape(details.strip("\n"))
    return f'<p><b>{html.escape(answer)}</b></p><pre style="white-space: pre-wrap">{details}</pre>'


def table_html(text: str) -> str:
    """Aligned columns, with their heading in bold."""
    heading, _, rows = text.partition("\n")
    return f"<pre><b>{html.escape(heading)}</b>\n{html.escape(rows)}</pre>"


def picture_html(svg: bytes, description: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return f'<img src="{source}" alt="{html.escape(description)}" style="max-width: 100%">'
