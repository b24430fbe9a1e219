"""Rendering of documents as HTML that both a web browser and Qt's rich text support. All text is escaped."""

import html
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from assoclab.core.explain.document import Block, Heading, Paragraph, Span, Table, Text

type LinkResolver = Callable[[object], str]
"""Returns the URL for the target of a Span."""

CELL_PADDING = 4


@dataclass(frozen=True)
class HtmlPalette:
    """CSS colours. The defaults suit a white background."""

    muted: str = "#59636e"
    border: str = "#d0d5dc"
    tint: str = "#e8f1fb"
    """The background of a summary."""
    link: str = "#0b66c3"
    good: str = "#0a6e4a"
    bad: str = "#c62828"


def build_style_sheet(palette: HtmlPalette, monospace_family: str = "monospace") -> str:
    """Return the CSS for the output of `render_block`."""
    return f"""
h1, h2, h3 {{ font-weight: 600; margin-top: 16px; margin-bottom: 4px; }}
h3 {{ font-size: large; }}
p {{ margin-top: 8px; margin-bottom: 8px; }}
a {{ color: {palette.link}; }}
table {{ border-collapse: collapse; margin-top: 4px; margin-bottom: 4px; }}
th, td {{ padding: {CELL_PADDING}px 8px; vertical-align: top; border-bottom: 1px solid {palette.border}; }}
th {{ color: {palette.muted}; font-weight: 600; }}
td.summary {{ background-color: {palette.tint}; padding: 10px; border-bottom: none; }}
.code {{ font-family: {monospace_family}; white-space: pre-wrap; }}
.nowrap {{ white-space: nowrap; }}
.strong, .good, .bad {{ font-weight: 600; }}
.muted {{ color: {palette.muted}; }}
.good {{ color: {palette.good}; }}
.bad {{ color: {palette.bad}; }}
"""


def render_block(block: Block, resolve_link: LinkResolver | None = None) -> str:
    """Return the HTML of `block`. Without `resolve_link`, links are plain text and actions are omitted."""
    match block:
        case Heading():
            return f"<h{block.level}>{html.escape(block.text)}</h{block.level}>"
        case Paragraph():
            content = _render_text(block.text, resolve_link)
            if block.style == "summary":
                # Qt applies padding to a table cell, but not to a paragraph.
                return f'<table width="100%"><tr><td class="summary">{content}</td></tr></table>'
            return f'<p class="{block.style}">{content}</p>'
        case Table():
            return _render_table(block, resolve_link)


def _render_table(table: Table, resolve_link: LinkResolver | None) -> str:
    column_attributes = [_render_cell_attributes(table, column) for column in range(len(table.headings))]

    def render_row(tag: str, cells: Iterable[Text]) -> str:
        elements = (
            f"<{tag}{attributes}>{_render_text(cell, resolve_link)}</{tag}>"
            for attributes, cell in zip(column_attributes, cells, strict=True)
        )
        return f"<tr>{''.join(elements)}</tr>"

    body = "\n".join(render_row("td", cells) for cells in table.rows)
    start_tag = '<table width="100%">' if table.width_percents else "<table>"
    return f"{start_tag}<thead>{render_row('th', table.headings)}</thead>\n{body}</table>"


def _render_cell_attributes(table: Table, column: int) -> str:
    is_numeric = column in table.numeric_columns
    attributes = ' align="right"' if is_numeric else ' align="left"'
    if is_numeric or column in table.nowrap_columns:
        attributes += ' class="nowrap"'
    if column in table.width_percents:
        attributes += f' width="{table.width_percents[column]}%"'
    return attributes


def _render_text(text: Text, resolve_link: LinkResolver | None) -> str:
    if isinstance(text, str):
        return html.escape(text).replace("\n", "<br>")
    if not isinstance(text, Span):
        return "".join(_render_text(part, resolve_link) for part in text)
    content = _render_text(text.text, resolve_link)
    if text.target is not None and resolve_link:
        return f'<a href="{resolve_link(text.target)}">{content}</a>'
    if text.style == "action":
        return ""
    return f'<span class="{text.style}">{content}</span>' if text.style else content
