"""The read-only text of a report, in which each count is a link to the rows that it counts."""

from typing import override

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from assoclab.gui import theme
from assoclab.gui.associate.state.report_excerpt import ReportExcerpt
from assoclab.gui.widgets.labels import set_accessible_text
lazy from assoclab.gui.widgets.tables.rows_dialog import show_rows_with_items

# A long text is inserted in batches, because a single insertion would block the event loop.
_CHARACTERS_PER_BATCH = 60_000

type _Link = tuple[QTextCursor, tuple[int, ...]]
"""A cursor that selects a count, and the itemset that it counts."""


class OutputPane(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True, undoRedoEnabled=False)
        self._excerpt = ReportExcerpt.from_text("")
        self._inserted_length = 0
        self._scroll_pending = False
        self._insert_timer = QTimer(self, interval=1)
        self._insert_timer.timeout.connect(self._insert_next_batch)
        self.setFont(theme.get_monospace_font())
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTextInteractionFlags(
            self.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.document().setDocumentMargin(theme.SPACING)
        set_accessible_text(self, "Associator output")
        self.viewport().setMouseTracking(True)
        self.verticalScrollBar().valueChanged.connect(self._highlight_counts)
        theme.get_notifier().changed.connect(self._on_theme_changed)

    def _on_theme_changed(self) -> None:
        self.setFont(theme.get_monospace_font())
        self._highlight_counts()

    @property
    def is_inserting(self) -> bool:
        """Whether part of the text has yet to be inserted."""
        return self._insert_timer.isActive()

    def show_report(self, excerpt: ReportExcerpt) -> None:
        self._excerpt, self._inserted_length, self._scroll_pending = excerpt, 0, True
        self.setExtraSelections([])
        self.clear()
        self._insert_timer.start()
        self._insert_next_batch()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        scroll_bar = self.verticalScrollBar()
        was_at_end = 0 < scroll_bar.maximum() == scroll_bar.value()
        super().resizeEvent(event)
        if was_at_end:
            scroll_bar.setValue(scroll_bar.maximum())
        self._highlight_counts()

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        link = self._find_link_at(event.position().toPoint())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if link else Qt.CursorShape.IBeamCursor)

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_click = event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection()
        if is_click and (link := self._find_link_at(event.position().toPoint())):
            self._show_rows(link[1])

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """On Enter, show the rows of the next count in the caret's line."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
            return
        caret = self.textCursor()
        for count, itemset in self._find_links(caret.block()):
            if count.selectionEnd() >= caret.position():
                self._show_rows(itemset)
                return

    def _insert_next_batch(self) -> None:
        """Append the next batch of whole lines, and scroll to the rules once they have been inserted."""
        text, rules_line = self._excerpt.text, self._excerpt.index.rules_line
        end = text.find("\n", self._inserted_length + _CHARACTERS_PER_BATCH) + 1 or len(text)
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        is_first_batch, caret = not self._inserted_length, self.textCursor()
        cursor.insertText(text[self._inserted_length : end])
        self._inserted_length = end
        if is_first_batch:
            caret.setPosition(0)
            self.setTextCursor(caret)
        if end == len(text):
            self._insert_timer.stop()
        target_line = self.blockCount() - 1 if rules_line is None else rules_line
        if self._scroll_pending and (not self.is_inserting or self.blockCount() > target_line + 100):
            self._scroll_pending = False
            self.setTextCursor(QTextCursor(self.document().findBlockByNumber(target_line)))
            self.verticalScrollBar().setValue(target_line)
            self._highlight_counts()

    def _find_links(self, block: QTextBlock) -> list[_Link]:
        links, line = [], block.text()
        for count in self._excerpt.index.find_counts(block.blockNumber(), line):
            # Qt measures text positions in UTF-16 code units.
            start = block.position() + len(line[: count.start].encode("utf-16-le", "surrogatepass")) // 2
            cursor = QTextCursor(block)
            cursor.setPosition(start)
            cursor.setPosition(start + count.end - count.start, QTextCursor.MoveMode.KeepAnchor)
            links.append((cursor, count.itemset))
        return links

    def _find_link_at(self, point: QPoint) -> _Link | None:
        for link in self._find_links(self.cursorForPosition(point).block()):
            start = QTextCursor(link[0])
            start.setPosition(link[0].selectionStart())
            if self.cursorRect(start).united(self.cursorRect(link[0])).adjusted(-3, 0, 3, 0).contains(point):
                return link
        return None

    def _highlight_counts(self) -> None:
        """Underline the counts in the visible lines only, so that the cost does not grow with the report."""
        link_format = QTextCharFormat()
        link_format.setForeground(QColor(theme.get_colors().accent))
        link_format.setFontUnderline(True)
        selections, block = [], self.firstVisibleBlock()
        for _ in range(self.viewport().height() // self.fontMetrics().lineSpacing() + 2):
            for cursor, _ in self._find_links(block) if block.isValid() else ():
                selections.append(selection := QTextEdit.ExtraSelection())
                selection.cursor, selection.format = cursor, link_format
            block = block.next()
        self.setExtraSelections(selections)

    def _show_rows(self, itemset: tuple[int, ...]) -> None:
        assert self._excerpt.items is not None
        show_rows_with_items(self, self._excerpt.items, itemset)
