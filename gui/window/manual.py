"""Shows the manual offline, from the Markdown pages that are installed with the program."""

import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any, override

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeySequence,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from assoclab.gui import theme
from assoclab.gui.widgets.find_bar import FindBar
from assoclab.gui.widgets.labels import set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row, resize_within_screen

_MAX_IMAGE_WIDTH = 820
_PARAGRAPH_SPACING = 8


def _get_docs_directory() -> Path:
    return Path(str(files("assoclab.docs"))).resolve()


class _PageBrowser(QTextBrowser):
    @override
    def loadResource(self, resource_type: int, name: QUrl | str) -> Any:
        image = QImage(str(_get_docs_directory() / QUrl(name).path()))
        if image.isNull():
            return None
        pixel_ratio = self.devicePixelRatioF()
        width = round(min(image.width(), _MAX_IMAGE_WIDTH) * pixel_ratio)
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(pixel_ratio)
        return image


class ManualWindow(QDialog):
    """The manual's window. It follows only links to its own pages, so it opens no network connection."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent.window(), Qt.WindowType.Window)
        self.browser = _PageBrowser(openLinks=False)
        self.browser.document().setDocumentMargin(2 * theme.MARGIN)
        self._history: list[str] = []
        self.back_button = make_button("Back", self._go_back)
        self.back_button.setShortcut(QKeySequence.StandardKey.Back)
        find_bar = FindBar(self.browser, self)
        toolbar = make_row(
            self.back_button, make_button("Contents", lambda: self.show_page("index.md")), None
        )
        toolbar.addWidget(make_button("Find", find_bar.open_search))
        set_accessible_text(self.browser, "Manual page")
        self.setLayout(make_column(toolbar, self.browser, find_bar, margin=theme.MARGIN))
        self.browser.anchorClicked.connect(self._follow_link)
        theme.get_notifier().changed.connect(self._render_page)
        resize_within_screen(self, _MAX_IMAGE_WIDTH + 110, 860)

    def show_page(self, link: str) -> None:
        """Show `link`, which is a file name with an optional anchor, such as `lab.md#heading`."""
        if self._history[-1:] != [link]:
            self._history.append(link)
        self.show()
        self._render_page()
        self.activateWindow()
        self.browser.setFocus()

    def _go_back(self) -> None:
        self._history.pop()
        self._render_page()

    def _follow_link(self, url: QUrl) -> None:
        name = url.path() or self._history[-1].partition("#")[0]
        if url.isRelative() and name in {page.name for page in _get_docs_directory().glob("*.md")}:
            self.show_page(f"{name}#{url.fragment()}".rstrip("#"))

    def _render_page(self) -> None:
        name, _, anchor = self._history[-1].partition("#")
        self.browser.setMarkdown((_get_docs_directory() / name).read_text(encoding="utf-8"))
        document = self.browser.document()
        _style_document(document)
        self.setWindowTitle(document.begin().text() + ("" if name == "index.md" else " - Manual"))
        self.back_button.setEnabled(len(self._history) > 1)
        headings = (block for block in _iter_blocks(document) if block.blockFormat().headingLevel())
        target = next((block for block in headings if _make_anchor(block.text()) == anchor), None)
        scroll_offset = document.documentLayout().blockBoundingRect(target).top() if target else 0
        self.browser.verticalScrollBar().setValue(int(scroll_offset))


def _make_anchor(heading: str) -> str:
    """Return the URL fragment that links to `heading`, as GitHub derives it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _iter_blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


def _style_document(document: QTextDocument) -> None:
    """Set margins, code backgrounds and table borders. Qt applies no style sheet to Markdown."""
    colors, edit_cursor = theme.get_colors(), QTextCursor(document)
    edit_cursor.beginEditBlock()
    for block in _iter_blocks(document):
        block_format, cursor = block.blockFormat(), QTextCursor(block)
        if block_format.headingLevel():
            block_format.setTopMargin(0 if block_format.headingLevel() == 1 else 2.5 * _PARAGRAPH_SPACING)
            block_format.setBottomMargin(_PARAGRAPH_SPACING)
        elif block_format.hasProperty(QTextFormat.Property.BlockCodeFence):
            block_format.setBackground(QColor(colors.window))
            block_format.setNonBreakableLines(False)
        elif not cursor.currentTable():
            block_format.setBottomMargin(_PARAGRAPH_SPACING / 2 if block.textList() else _PARAGRAPH_SPACING)
        cursor.setBlockFormat(block_format)
        _set_code_font_size(block)
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            table_format = table.format()
            table_format.setBorderCollapse(True)
            table_format.setBorder(1)
            table_format.setBorderStyle(table_format.BorderStyle.BorderStyle_Solid)
            table_format.setCellSpacing(0)
            table_format.setTopMargin(_PARAGRAPH_SPACING)
            table_format.setBorderBrush(QColor(colors.border))
            table_format.setCellPadding(5)
            table_format.setBottomMargin(_PARAGRAPH_SPACING)
            table.setFormat(table_format)
    edit_cursor.endEditBlock()


def _set_code_font_size(block: QTextBlock) -> None:
    code_format = QTextCharFormat()
    code_format.setFontPointSize(theme.get_monospace_font().pointSizeF())
    is_code_block = block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeFence)
    for span in block.textFormats():
        if is_code_block or span.format.fontFixedPitch():
            cursor = QTextCursor(block)
            cursor.setPosition(block.position() + span.start)
            cursor.setPosition(block.position() + span.start + span.length, QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(code_format)
