"""Lays out a Printout as A4 pages, and paints them. Main thread only.

Each block is laid out in full and then sliced, because Qt's own pagination splits table rows.
"""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPalette,
    QTextDocument,
)

from assoclab.core.explain.document import Heading, Paragraph, Table
from assoclab.core.explain.html_renderer import HtmlPalette
from assoclab.core.explain.print_renderer import build_print_style_sheet, render_print_block
from assoclab.core.explain.printout import Listing, PrintBlock, Printout
from assoclab.gui.printing.tables import HORIZONTAL_PADDING, VERTICAL_PADDING, fit_columns, get_row_tops

DOTS_PER_INCH = 96
"""All lengths are in pixels at this resolution."""
PAGE_SIZE = QSize(794, 1123)
_MARGIN = 60
_TEXT_WIDTH = PAGE_SIZE.width() - 2 * _MARGIN
_TEXT_HEIGHT = PAGE_SIZE.height() - 2 * _MARGIN - 10
_BLOCK_SPACING = 8
_HEADING_SPACING = 10
# A block up to this height is never split. A taller one leaves at least this much before a page break.
_MIN_SLICE_HEIGHT = 130
# A block leaves at least this much after a page break, so that one row or line never stands alone.
_MIN_TAIL_HEIGHT = 44
_MAX_UNSPLIT_LINES = 4
_METERS_PER_INCH = 0.0254
_HEADING_FONT_SIZES = {1: 22, 2: 15, 3: 12}
_STYLE_SHEET = f"""
p, table, ol {{ margin-top: 0; margin-bottom: 0; }}
li {{ margin-bottom: 2px; }}
th, td {{ padding: {VERTICAL_PADDING}px {HORIZONTAL_PADDING}px; font-size: 11px; }}
td.summary {{ padding: 7px; font-size: 12px; }}
td.label {{ padding-left: 0; }}
.line {{ font-size: 10px; }}
"""


class _Slice(NamedTuple):
    """The part of `document` from y = `top` to `bottom`, drawn `offset` below the page's top margin."""

    document: QTextDocument
    top: float
    bottom: float
    offset: float


@dataclass
class Page:
    title: str
    number: int
    slices: list[_Slice] = field(default_factory=list)
    used_height: float = 0

    @property
    def free_height(self) -> float:
        return _TEXT_HEIGHT - self.used_height

    def add_slice(self, document: QTextDocument, top: float, bottom: float) -> None:
        if bottom > top:
            self.slices.append(_Slice(document, top, bottom, self.used_height))
            self.used_height += bottom - top

    def paint(self, painter: QPainter) -> None:
        """Draw the content and the footer in the rectangle of PAGE_SIZE at the origin of `painter`."""
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, QColor("black"))
        for document, top, bottom, offset in self.slices:
            # Inset by 1 pixel, so that the text of adjacent slices is not written to a PDF twice.
            context.clip = QRectF(0, top + 1, _TEXT_WIDTH, bottom - top - 2)
            painter.save()
            painter.translate(_MARGIN, _MARGIN + offset - top)
            painter.setClipRect(QRectF(0, top, _TEXT_WIDTH, bottom - top), Qt.ClipOperation.IntersectClip)
            document.documentLayout().draw(painter, context)
            painter.restore()
        font = _make_font(10)
        painter.setFont(font)
        painter.setPen(QColor(HtmlPalette.muted))
        footer_box = QRectF(_MARGIN, PAGE_SIZE.height() - _MARGIN + 6, _TEXT_WIDTH, 20)
        title = QFontMetricsF(font).elidedText(self.title, Qt.TextElideMode.ElideRight, _TEXT_WIDTH - 60)
        painter.drawText(footer_box, Qt.AlignmentFlag.AlignLeft, title)
        painter.drawText(footer_box, Qt.AlignmentFlag.AlignRight, str(self.number))


class _BlockLayout(NamedTuple):
    block: PrintBlock
    document: QTextDocument
    height: float
    header_height: float
    """The height of a table's header, which is repeated on each page. It is 0 for any other block."""
    break_positions: Sequence[float]
    """The y coordinates at which the block may be split, in ascending order."""

    @property
    def first_slice_height(self) -> float:
        """The least height that the block takes on the page where it starts."""
        return next((top for top in self.break_positions if top >= _MIN_SLICE_HEIGHT), self.height)


def iter_pages(printout: Printout) -> Iterator[Page | None]:
    """Yield each page of `printout` when it is complete, and None after each block, as a point to pause."""
    paginator = _Paginator(printout.title)
    for part in printout.parts:
        group: list[_BlockLayout] = []
        for block in part:
            group.append(_lay_out_block(block))
            yield None
            if not _is_bound_to_next_block(group):
                yield from paginator.add_group(group)
                group = []
        yield from paginator.add_group(group)
        yield paginator.finish_page()


def _is_bound_to_next_block(group: Sequence[_BlockLayout]) -> bool:
    """Return whether `group` ends with a heading, or with the short paragraph that follows a heading."""
    if isinstance(group[-1].block, Paragraph) and len(group) > 1:
        return isinstance(group[-2].block, Heading) and group[-1].height < _MIN_SLICE_HEIGHT
    return isinstance(group[-1].block, Heading)


class _Paginator:
    def __init__(self, title: str) -> None:
        self._page = Page(title, 1)

    def finish_page(self) -> Page:
        """Return the current page, and start the next."""
        page, self._page = self._page, Page(self._page.title, self._page.number + 1)
        return page

    def add_group(self, group: Sequence[_BlockLayout]) -> Iterator[Page]:
        """Add blocks that must all start on one page. Yield the pages that this completes."""
        if not group:
            return
        required_height = group[-1].first_slice_height + sum(
            layout.height + _BLOCK_SPACING + _HEADING_SPACING for layout in group[:-1]
        )
        if self._page.slices and required_height > self._page.free_height:
            yield self.finish_page()
        for layout in group:
            yield from self._add_block(layout)

    def _add_block(self, layout: _BlockLayout) -> Iterator[Page]:
        if isinstance(layout.block, Heading) and self._page.slices:
            self._page.used_height += _HEADING_SPACING if layout.block.level < 3 else _HEADING_SPACING / 2
        top = 0.0
        while layout.height > (limit := top + self._page.free_height):
            # A row or line that is taller than a page is split at the page's end.
            bottom = max((y for y in layout.break_positions if top < y <= limit), default=limit)
            self._page.add_slice(layout.document, top, bottom)
            yield self.finish_page()
            top = max(top, bottom)
            if layout.header_height < _TEXT_HEIGHT / 2:
                self._page.add_slice(layout.document, 0, layout.header_height)
        self._page.add_slice(layout.document, top, layout.height)
        self._page.used_height += 0 if isinstance(layout.block, Listing) else _BLOCK_SPACING


def _make_font(pixel_size: int) -> QFont:
    font = QFont()
    font.setPixelSize(pixel_size)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


@cache
def _get_layout_device() -> QImage:
    """Return a paint device of DOTS_PER_INCH, so that the layout does not depend on the screen."""
    image = QImage(1, 1, QImage.Format.Format_RGB32)
    image.setDotsPerMeterX(round(DOTS_PER_INCH / _METERS_PER_INCH))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def _lay_out_block(block: PrintBlock) -> _BlockLayout:
    document = QTextDocument()
    document.documentLayout().setPaintDevice(_get_layout_device())
    document.setUseDesignMetrics(True)
    document.setDefaultFont(_make_font(12))
    document.setDocumentMargin(0)
    document.setIndentWidth(28)
    document.setDefaultStyleSheet(build_print_style_sheet() + _STYLE_SHEET)
    document.setTextWidth(_TEXT_WIDTH)
    if isinstance(block, Heading):
        # Qt ignores a font size on the elements h1 to h6.
        document.setDefaultFont(_make_font(_HEADING_FONT_SIZES.get(block.level, 12)))
        document.setHtml(f'<p class="strong">{html.escape(block.text)}</p>')
    elif isinstance(block, Table):
        document.setHtml(render_print_block(replace(block, width_percents={})))
        fit_columns(document, {*block.numeric_columns, *block.nowrap_columns}, bool(block.width_percents))
    else:
        document.setHtml(render_print_block(block))
    height = document.size().height()
    header_height, *tops = get_row_tops(document) if isinstance(block, Table) else _get_line_tops(document)
    break_positions = [top for top in tops[:-1] if height - top >= _MIN_TAIL_HEIGHT]
    return _BlockLayout(block, document, height, header_height, break_positions)


def _get_line_tops(document: QTextDocument) -> list[float]:
    """Return the y coordinate of each line of text in `document`, with 0.0 for the first.

    A short paragraph counts as one line, so that it is not split.
    """
    tops, block = [], document.begin()
    while block.isValid():
        top, text_layout = document.documentLayout().blockBoundingRect(block).top(), block.layout()
        line_count = text_layout.lineCount() if text_layout.lineCount() > _MAX_UNSPLIT_LINES else 1
        tops += [top + text_layout.lineAt(line_index).y() for line_index in range(line_count)]
        block = block.next()
    return [0.0, *tops[1:]]
