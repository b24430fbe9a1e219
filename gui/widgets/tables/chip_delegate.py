"""Paints a cell that lists items, with each item on a chip of its own."""

from typing import override

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPalette
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from assoclab.gui import theme
from assoclab.gui.widgets.tables.array_model import ArrayModel, ModelIndex
from assoclab.gui.widgets.tables.chip_layout import Chip, arrange_chips

_LEFT_MARGIN = 4
CELL_MARGINS = _LEFT_MARGIN + 8
"""The width in pixels that chips do not use. The wide right margin separates adjacent columns of items."""
_CHIP_ALPHA = 26
_CHIP_RADIUS = 3
_LINE_GAP = 3


def get_line_height(metrics: QFontMetrics) -> int:
    """Return the distance in pixels from one line of chips to the next."""
    return metrics.height() + _LINE_GAP


class ChipDelegate(QStyledItemDelegate):
    """The delegate of the columns of `model` that have `get_item_names`."""

    def __init__(self, table: QTableView, model: ArrayModel) -> None:
        super().__init__(table)
        self._model = model

    def arrange_cell(self, index: ModelIndex, rect: QRect, metrics: QFontMetrics) -> list[Chip]:
        """Return the chips of the cell `index`, whose area is `rect`."""
        row, source_indices = index.row(), self._model.source_indices
        get_item_names = self._model.columns[index.column()].get_item_names
        assert get_item_names

        def get_shared_names() -> set[str]:
            nearby_indices = source_indices[max(row - 1, 0) : row + 2].tolist()
            return set.intersection(*(set(get_item_names(nearby)) for nearby in nearby_indices))

        return arrange_chips(
            get_item_names(int(source_indices[row])),
            metrics,
            rect.width() - CELL_MARGINS,
            max(rect.height() // get_line_height(metrics), 1),
            get_shared_names,
        )

    @override
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        option.widget.style().drawControl(
            QStyle.ControlElement.CE_ItemViewItem, option, painter, option.widget
        )
        rect, metrics = option.rect, option.fontMetrics
        if not (chips := self.arrange_cell(index, rect, metrics)):
            return
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        text_color = option.palette.color(
            QPalette.ColorRole.HighlightedText if is_selected else QPalette.ColorRole.Text
        )
        fill_color = QColor(text_color)
        fill_color.setAlpha(_CHIP_ALPHA)
        line_height = get_line_height(metrics)
        top = rect.top() + (rect.height() - (chips[-1].line + 1) * line_height + _LINE_GAP) // 2
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(option.font)
        painter.setBrush(fill_color)
        for chip in chips:
            area = QRect(
                rect.left() + _LEFT_MARGIN + chip.x,
                top + chip.line * line_height,
                chip.width,
                metrics.height(),
            )
            if not chip.is_overflow:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.drawRoundedRect(area, _CHIP_RADIUS, _CHIP_RADIUS)
            painter.setPen(theme.get_colors().muted if chip.is_overflow and not is_selected else text_color)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, chip.text)
        painter.restore()
