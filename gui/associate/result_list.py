"""The result list, with one row for each run."""

from typing import override

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QListWidget, QStyledItemDelegate, QStyleOptionViewItem

from assoclab.core.lab_record.settings import get_data_name
from assoclab.gui import theme
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.widgets.labels import format_tooltip, set_accessible_text, truncate_text
from assoclab.gui.widgets.tables.array_model import ModelIndex

_PADDING = 6
_MAX_OPTION_LINES = 3


class _RecordDelegate(QStyledItemDelegate):
    """Paint the first line of an item's text in bold, and its other lines in the muted color."""

    @override
    def initStyleOption(self, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().initStyleOption(option, index)
        option.text = ""

    @override
    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(60, (index.data().count("\n") + 1) * option.fontMetrics.lineSpacing() + 2 * _PADDING)

    @override
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().paint(painter, option, index)
        text_rect = option.rect.adjusted(_PADDING + 2, _PADDING, -_PADDING, 0)
        painter.save()
        for line_index, line in enumerate(index.data().split("\n")):
            font = QFont(option.font)
            font.setWeight(QFont.Weight.Normal if line_index else QFont.Weight.DemiBold)
            painter.setFont(font)
            painter.setPen(QColor(theme.get_colors().muted if line_index else theme.get_colors().text))
            painter.drawText(
                text_rect,
                0,
                QFontMetrics(font).elidedText(line, Qt.TextElideMode.ElideRight, text_rect.width()),
            )
            text_rect.adjust(0, option.fontMetrics.lineSpacing(), 0, 0)
        painter.restore()


class ResultList(QListWidget):
    current_record_changed = Signal()
    """Emitted when `current_record` becomes another record or None."""

    def __init__(self) -> None:
        super().__init__()
        self.records: list[RunRecord] = []
        self.current_record: RunRecord | None = None
        self.setItemDelegate(_RecordDelegate(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        set_accessible_text(self, "Result list")
        self.currentRowChanged.connect(self._update_current_record)

    def add_record(self, record: RunRecord) -> None:
        self.add_records([record])

    def add_records(self, records: list[RunRecord]) -> None:
        """Append `records`, and select the last of them."""
        for record in records:
            self.records.append(record)
            self.addItem(record.title)
            self.update_label(record)
        self.setCurrentRow(self.count() - 1)

    def select_record(self, record: RunRecord) -> None:
        self.setCurrentRow(self.records.index(record))

    def update_label(self, record: RunRecord) -> None:
        """Set the text and tooltip of the row of `record` from its current state."""
        item = self.item(self.records.index(record))
        data_name = " ".join(truncate_text(get_data_name(record.data), 300).split())
        titles = [record.name, record.default_title] if record.name else [record.default_title]
        heading, options = [*titles, f"{record.status_text}, {data_name}"], record.changed_options
        notes = [f"Notes: {truncate_text(record.notes, 500)}"] if record.notes else []
        option_lines = [*options[: _MAX_OPTION_LINES - 1], ", ".join(options[_MAX_OPTION_LINES - 1 :])]
        item.setText("\n".join(" ".join(line.split()) for line in heading + option_lines + notes if line))
        tooltip_lines = [*heading, *options, *notes, "", "Right-click for options."]
        item.setToolTip(format_tooltip("\n".join(tooltip_lines)))

    def remove_records(self, records: list[RunRecord]) -> None:
        # Qt emits currentRowChanged before it removes the row, when `records` would not match the rows.
        self.blockSignals(True)
        for record in records:
            index = self.records.index(record)
            del self.records[index]
            self.takeItem(index)
        self.blockSignals(False)
        self._update_current_record()

    def _update_current_record(self) -> None:
        record = self.records[self.currentRow()] if self.currentRow() >= 0 else None
        if record is not self.current_record:
            self.current_record = record
            self.current_record_changed.emit()
