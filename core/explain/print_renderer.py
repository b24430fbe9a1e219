"""Rendering of a Printout as HTML, for a web browser and for the PDF's text layout. All text is escaped."""

import base64
import html
import re

from assoclab.core.explain.document import Paragraph
from assoclab.core.explain.html_renderer import HtmlPalette, build_style_sheet, render_block
from assoclab.core.explain.printout import (
    Comment,
    FieldRow,
    Listing,
    NumberedList,
    Picture,
    PictureRow,
    PrintBlock,
    Printout,
)

_PICTURE_ROW_WIDTH = 660
_MAX_LINE_LENGTH = 110
_WIDE_GAP = re.compile(r"(?<=\S) {2,}(?=\S)")
_MIN_BREAK_COLUMN = 20
_FIELD_GAP = '<td class="bare">&nbsp;&nbsp;</td>'
_PRINT_STYLE = f"""
.line {{ font-family: monospace; white-space: pre-wrap; margin: 0 0 0 24px; text-indent: -24px; }}
.field {{ margin-left: 84px; text-indent: -84px; }}
.comment {{ font-style: italic; white-space: pre-wrap; margin-left: 16px; margin-right: 16px; }}
td.bare {{ border-bottom: none; padding: 2px 4px 2px 0; }}
td.label {{ color: {HtmlPalette.muted}; border-bottom: none; white-space: nowrap; }}
"""
_WEB_PAGE_STYLE = (
    "body { font: 15px/1.45 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 56em; "
    "margin: 2em auto; padding: 0 1em; overflow-wrap: break-word; } h2 { margin-top: 1.5em; } "
    "h1, h2, h3 { break-after: avoid; } section + section { break-before: page; margin-top: 4em; } "
    "img { max-width: 100%; height: auto; } tr, img { break-inside: avoid; } "
    ".line { font-size: 12px; margin-left: 4ch; text-indent: -4ch; } "
    ".field { margin-left: 14ch; text-indent: -14ch; } "
    # Without this rule, a long name with no space would push the other columns off the page.
    "td:not(.nowrap, .bare, .label) { overflow-wrap: anywhere; min-width: 6em; }"
)


def build_print_style_sheet() -> str:
    """Return the CSS for the output of `render_print_block`."""
    return build_style_sheet(HtmlPalette()) + _PRINT_STYLE


def render_web_page(printout: Printout) -> str:
    """Return `printout` as a self-contained HTML file, with no external resources and no scripts."""
    parts = ("\n".join(map(render_print_block, part)) for part in printout.parts)
    body = "".join(f"<section>\n{part}\n</section>\n" for part in parts)
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f"<title>{html.escape(printout.title)}</title>\n"
        f"<style>{build_print_style_sheet()}{_WEB_PAGE_STYLE}</style>\n"
        f"</head>\n<body>\n{body}</body>\n</html>\n"
    )


def render_print_block(block: PrintBlock) -> str:
    """Return the HTML of `block`, without links."""
    match block:
        case Listing():
            return "\n".join(map(_render_listing_line, block.text.split("\n")))
        case NumberedList():
            entries = (f"<li>{render_block(Paragraph(entry))}</li>" for entry in block.entries)
            return f"<ol>{''.join(entries)}</ol>"
        case FieldRow():
            width = 72 // len(block.fields)
            cells = (
                f'<td class="label">{html.escape(label)}</td><td width="{width}%">{html.escape(value)}</td>'
                for label, value in block.fields
            )
            return f'<table width="100%"><tr>{_FIELD_GAP.join(cells)}</tr></table>'
        case PictureRow():
            width = _PICTURE_ROW_WIDTH // len(block.pictures)
            cells = (f'<td class="bare">{_render_picture(picture, width)}</td>' for picture in block.pictures)
            return f"<table><tr>{''.join(cells)}</tr></table>"
        case Comment():
            return f'<p class="comment">{html.escape(block.text)}</p>'
        case _:
            return render_block(block)


def _render_listing_line(line: str) -> str:
    """Return the HTML of `line`. One that is too long breaks at a wide gap, as before a rule's metrics."""
    content = html.escape(line) or "&nbsp;"
    if len(line) > _MAX_LINE_LENGTH and (gap := _WIDE_GAP.search(line, _MIN_BREAK_COLUMN)):
        content = f"{html.escape(line[: gap.end()])}<br>{html.escape(line[gap.end() :])}"
    classes = "line field" if line.startswith(("Scheme: ", "Relation: ")) else "line"
    return f'<div class="{classes}" dir="ltr">{content}</div>'


def _render_picture(picture: Picture, width: int) -> str:
    return (
        f'<img src="data:image/png;base64,{base64.b64encode(picture.png).decode()}" '
        f'alt="{html.escape(picture.title)}" width="{width}" '
        f'height="{picture.height * width / picture.width:.0f}">'
    )
