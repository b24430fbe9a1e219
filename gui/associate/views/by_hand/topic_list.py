"""The list of topics, with a heading above each group."""

from collections.abc import Sequence
from typing import override

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from assoclab.gui import theme
from assoclab.gui.associate.views.by_hand.topic import Topic
from assoclab.gui.widgets.labels import format_tooltip, set_accessible_text
from assoclab.gui.widgets.tables.array_model import ModelIndex

_HEADING_ROLE = Qt.ItemDataRole.UserRole
_HEADING_INDENT = 6
_TOPIC_INDENT = 12
_MAX_LINE_PADDING = 8


class TopicList(QListWidget):
    """Row `i` is `topics[i]`. A heading is painted in its group's first row, so the arrow keys skip it."""

    def __init__(self, topics: Sequence[Topic]) -> None:
        super().__init__()
        self._topics = topics
        for topic in topics:
            item = QListWidgetItem(topic.title, self)
            item.setToolTip(format_tooltip(topic.question))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, topic.group.value)
        self.setItemDelegate(_HeadingDelegate(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setCurrentRow(0)
        set_accessible_text(self, "Topics")

    def show_rows(self, rows: Sequence[int]) -> None:
        """Hide every row that is not in `rows`, and make the first of them current if necessary."""
        if rows and self.currentRow() not in rows:
            self.setCurrentRow(rows[0])
        previous_group = None
        for row, topic in enumerate(self._topics):
            self.setRowHidden(row, row not in rows)
            has_heading = row in rows and topic.group is not previous_group
            self.item(row).setData(_HEADING_ROLE, topic.group.value if has_heading else "")
            previous_group = topic.group if row in rows else previous_group
        self._fit_contents()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_contents()

    @override
    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_contents()

    def _fit_contents(self) -> None:
        """Set the width for the longest text, and a line height at which all rows fit, if there is one."""
        metrics = QFontMetrics(_make_heading_font(self.font()))
        texts = (text for topic in self._topics for text in (topic.title, topic.group.value))
        self.setFixedWidth(max(map(metrics.horizontalAdvance, texts)) + _TOPIC_INDENT + theme.MARGIN)
        items = [self.item(row) for row in range(self.count()) if not self.isRowHidden(row)]
        line_counts = [2 if item.data(_HEADING_ROLE) else 1 for item in items]
        available_height = self.viewport().height() // max(1, sum(line_counts))
        line_height = max(metrics.height(), min(available_height, metrics.height() + _MAX_LINE_PADDING))
        for item, line_count in zip(items, line_counts, strict=True):
            item.setSizeHint(QSize(0, line_count * line_height))


class _HeadingDelegate(QStyledItemDelegate):
    @override
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        topic_option = QStyleOptionViewItem(option)
        heading = index.data(_HEADING_ROLE)
        heading_height = option.rect.height() // 2 if heading else 0
        if heading:
            painter.save()
            painter.setFont(_make_heading_font(option.font))
            painter.setPen(QColor(theme.get_colors().muted))
            box = option.rect.adjusted(_HEADING_INDENT, 0, 0, -heading_height)
            painter.drawText(box, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom, heading)
            painter.restore()
        topic_option.rect = option.rect.adjusted(_TOPIC_INDENT, heading_height, -_HEADING_INDENT, 0)
        super().paint(painter, topic_option, index)


def _make_heading_font(font: QFont) -> QFont:
    heading_font = QFont(font)
    heading_font.setWeight(QFont.Weight.DemiBold)
    return heading_font
